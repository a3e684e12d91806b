//! The link's keys for the views of arrays and tables. They are a stable format: see `docs/links-and-sharing.md`.

use super::setting::{Key, SettingScope};
use super::table::Escaped;
use super::{AxisRole, ComplexPart, RangeChoice};
use crate::analysis::{ColourMap, Scale, Shade, TopOrder};
use crate::link;
use crate::model::Slice;

#[macro_export]
#[doc(hidden)]
macro_rules! link_keys {
    ($($(#[$doc:meta])* $constant:ident: $type:ty = $name:expr, $scope:ident;)*) => {
        $($(#[$doc])* pub const $constant: Key<$type> = Key::new($name);)*
        pub const SCOPES: &[(&str, SettingScope)] = &[$(($name, SettingScope::$scope)),*];
    };
}

link_keys! {
    /// Whether cells at their array's fill value are marked, and left out of the colour range.
    FILL: bool = "fill", Page;

    VIEW: String = link::key::VIEW, Shape;
    /// A NumPy expression in `x`. The keys below are then about its value.
    EXPR: String = link::key::EXPR, Shape;
    SLICE: Slice = "slice", Shape;
    /// One for each axis.
    AXES: Vec<AxisRole> = "axes", Shape;
    /// Numbered by axis: the sibling that labels it, or nothing.
    LABELS: String = "labels", Shape;
    /// Numbered by axis: where the panels begin among those of its slice, if they do not all fit.
    FROM: u64 = "from", Shape;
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
    /// The values that get the colours of categories, if not those of the array.
    CLASSES: Vec<f64> = "classes", Shape;
    /// The sibling that colours the points of a scatter plot.
    COLOUR_BY: String = "colourby", Shape;
    TOP: TopOrder = "top", Shape;
    /// What is said under the title, and in a figure.
    CAPTION: String = "caption", Node;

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
}
