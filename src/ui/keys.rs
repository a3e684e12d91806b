//! The link's keys. Every control keeps its state under one, and repairs what it reads there to fit the data.
//! They are a stable format: see `docs/links-and-sharing.md`.

use super::array::{AxisRole, RangeChoice};
use super::compare::Ranking;
use super::setting::{Key, SettingScope};
use super::theme::Theme;
use super::tree::branches::BranchKey;
use super::views::Escaped;
use crate::analysis::browse::Column;
use crate::analysis::overview::Measure;
use crate::analysis::{ColourMap, ComplexPart, Scale, Shade};
use crate::link;
use crate::model::{FieldPath, Slice};

macro_rules! keys {
    ($($(#[$doc:meta])* $constant:ident: $type:ty = $name:expr, $scope:ident;)*) => {
        $($(#[$doc])* pub const $constant: Key<$type> = Key::new($name);)*
        const SCOPES: &[(&str, SettingScope)] = &[$(($name, SettingScope::$scope)),*];
    };
}

keys! {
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
    /// Whether cells at their array's fill value are marked, and left out of the colour range.
    FILL: bool = "fill", Page;

    VIEW: String = link::key::VIEW, Shape;
    SLICE: Slice = "slice", Shape;
    /// One for each axis.
    AXES: Vec<AxisRole> = "axes", Shape;
    /// Numbered by axis: the sibling that labels it, or nothing.
    LABELS: String = "labels", Shape;
    PART: ComplexPart = "part", Shape;
    /// The rows and the columns of a plane that are in view.
    ZOOM: Vec<(f64, f64)> = "zoom", Shape;
    /// The part of a line that is in view.
    SPAN: (f64, f64) = "span", Shape;
    /// The x and the y of a scatter plot that are in view.
    BOUNDS: Vec<(f64, f64)> = "bounds", Shape;
    /// The index of the cell in focus, and of the other corner of a selection.
    CELL: Vec<u64> = "cell", Shape;
    UNTIL: Vec<u64> = "until", Shape;
    COLOURS: ColourMap = "colours", Shape;
    SCALE: Scale = "scale", Shape;
    RANGE: RangeChoice = "range", Shape;
    SHADE: Shade = "shade", Shape;
    /// Whether a histogram's counts are on a log scale.
    LOG_COUNTS: bool = "logcounts", Shape;
    CHUNKS: bool = "chunks", Shape;

    /// The column that a table is sorted by.
    SORT: String = "sort", Node;
    DESCENDING: bool = "desc", Node;
    /// Columns, each with its condition.
    WHERE: Vec<(Escaped, Escaped)> = "where", Node;
    FIND: String = "find", Node;
    HIDE: Vec<Escaped> = "hide", Node;
    /// The place, among the rows shown, of the one to mark and scroll to.
    ROW: u64 = "row", Node;
    /// The columns that are plotted.
    X: String = "x", Node;
    Y: String = "y", Node;
    JOIN: bool = "join", Node;
    LOG_Y: bool = "logy", Node;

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
    SCOPES.iter().find(|(known, _)| *known == name).map_or(SettingScope::Node, |(_, scope)| *scope)
}
