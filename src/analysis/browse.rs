//! What the tree says of a file before anything is selected: folded names, search, totals and thumbnails.

mod catalogue;
mod folds;
mod glance;
mod query;
mod thumbnail;

pub use self::catalogue::{Catalogue, Column, Totals};
pub use self::folds::{Entry, Level};
pub use self::glance::Glance;
pub use self::query::Query;
pub use self::thumbnail::Thumbnail;
use crate::source::http;

/// How much work that nobody asked for may download. Whatever else the worker downloads meanwhile counts too.
#[derive(Clone, Copy)]
pub struct Allowance {
    began_at: u64,
    bytes: u64,
}

impl Allowance {
    pub fn new(bytes: u64) -> Self {
        Self { began_at: http::fetched_bytes(), bytes }
    }

    pub fn spent(self) -> u64 {
        http::fetched_bytes() - self.began_at
    }

    pub fn left(self) -> u64 {
        self.bytes.saturating_sub(self.spent())
    }

    /// Never true of work on local files, even with an allowance of nothing.
    pub fn is_overspent(self) -> bool {
        self.spent() > self.bytes
    }
}
