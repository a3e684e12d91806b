//! What the tree says of a file before anything is selected: folded names, search, totals and thumbnails.

mod catalogue;
mod folds;
mod preview;
mod query;
mod thumbnail;

pub use self::catalogue::{Catalogue, Column, Totals};
pub use self::folds::{FoldEntry, Level};
pub use self::preview::Preview;
pub use self::query::SearchQuery;
pub use self::thumbnail::Thumbnail;
