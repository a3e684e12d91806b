//! The link's keys. Every control keeps its state under one, and repairs what it reads there to fit the data.
//! They are a stable format: see `docs/links-and-sharing.md`.

use super::compare::Ranking;
use super::theme::Theme;
use super::tree::branches::BranchKey;
use crate::analysis::browse::Column;
use crate::analysis::overview::Measure;
use crate::link;
use crate::model::FieldPath;
pub use crate::view::keys::*;
use crate::view::setting::{Key, SettingScope};

crate::link_keys! {
    THEME: Theme = "theme", Page;
    /// The tree's share of the window, in percent.
    SPLIT: u64 = "split", Page;
    METADATA: bool = "meta", Page;
    EMBED: bool = "embed", Page;

    SEARCH: String = link::key::SEARCH, Page;
    /// Branches of the tree, besides those on the way to the selection.
    OPEN: Vec<BranchKey> = link::key::OPEN, Page;
    CLOSED: Vec<BranchKey> = link::key::CLOSED, Page;
    /// Whether dotted names are shown as nested groups.
    FOLD_NAMES: bool = "fold", Page;
    /// The column that a group's contents are sorted by, and whether it descends.
    CHILDREN_ORDER: (Column, bool) = "by", Node;
    /// The numbers of a document's folded lines.
    FOLDED_LINES: Vec<usize> = "folded", Node;

    /// A Python file's URL, and perhaps a class after a colon.
    SCHEMA: String = link::key::SCHEMA, Page;
    /// The same, for a file that the user gave.
    SCHEMA_FILE: String = link::key::SCHEMA_FILE, Page;
    /// Numbered from 0: the bits, the shape and the path of an array to unpack.
    UNPACK: (u64, (Vec<u64>, FieldPath)) = link::key::UNPACK, Page;

    /// The overview's column to sort by, and whether it descends.
    ORDER: (Measure, bool) = "order", Node;
    MEASURE: Measure = "measure", Node;
    /// The fields to plot across layers: a path with stars, `largest` or `all`.
    FAMILY: String = "across", Node;
    EVERY_CASE: bool = "findings", Node;

    /// Which of the open files is B. A is the one that the selection is in.
    COMPARE: usize = "compare", Page;
    /// Numbered by side: where in A and in B the comparison starts.
    FIELD: FieldPath = "field", Page;
    RTOL: f64 = "rtol", Page;
    ATOL: f64 = "atol", Page;
    CHANGES_ONLY: bool = "changes", Page;
    RANKING: Ranking = "rank", Node;
    /// Whether A - B is coloured as A and B are.
    ONE_SCALE: bool = "onescale", Shape;
}

/// Of a key by its name in the link, numbered or not.
pub fn scope(name: &str) -> SettingScope {
    let name = link::unnumbered(name);
    SCOPES
        .iter()
        .chain(crate::view::keys::SCOPES)
        .find(|(known, _)| *known == name)
        .map_or(SettingScope::Node, |(_, scope)| *scope)
}
