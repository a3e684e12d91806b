//! The link's keys. Every control keeps its state under one, and repairs what it reads there to fit the data.
//! They are a stable format: see `docs/links-and-sharing.md`.

use super::setting::{Key, Scope};
use super::theme::Theme;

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

    VIEW: String = "view", Shape;
}

/// Of a key by its name in the link, numbered or not.
pub fn scope(name: &str) -> Scope {
    let name = name.trim_end_matches(|character: char| character.is_ascii_digit());
    SCOPES.iter().find(|(known, _)| *known == name).map_or(Scope::Node, |(_, scope)| *scope)
}
