//! The link's keys. Every control keeps its state under one, and repairs what it reads there to fit the data.
//! They are a stable format: see `docs/links-and-sharing.md`.

use super::setting::{Key, Scope};
use super::theme::Theme;
use crate::model::FieldPath;

macro_rules! keys {
    ($($(#[$doc:meta])* $constant:ident: $type:ty = $name:literal, $scope:ident;)*) => {
        $($(#[$doc])* pub const $constant: Key<$type> = Key::new($name);)*
        const SCOPES: &[(&str, Scope)] = &[$(($name, Scope::$scope)),*];
    };
}

keys! {
    THEME: Theme = "theme", Page;
    /// The tree's share of the window, in percent.
    SPLIT: u64 = "split", Page;
    METADATA: bool = "meta", Page;

    /// A Python file's URL, and perhaps a class after a colon.
    SCHEMA: String = "schema", Page;
    /// The same, for a file that the user gave.
    SCHEMA_FILE: String = "schemafile", Page;
    /// Numbered from 0: the bits, the shape and the path of an array to unpack.
    UNPACK: (u64, (Vec<u64>, FieldPath)) = "unpack", Page;
    /// Whether cells at their array's fill value are marked, and left out of the colour range.
    FILL: bool = "fill", Page;

    VIEW: String = "view", Shape;
}

/// Of a key by its name in the link, numbered or not.
pub fn scope(name: &str) -> Scope {
    let name = name.trim_end_matches(|character: char| character.is_ascii_digit());
    SCOPES.iter().find(|(known, _)| *known == name).map_or(Scope::Node, |(_, scope)| *scope)
}
