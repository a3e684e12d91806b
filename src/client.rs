//! The caller's side of the engine: passes that are shared among the workers of a pool.

mod compare;
mod map_reduce;
mod overview;
mod scan;

pub use self::compare::Backlog;
pub use self::overview::Overview;
pub use self::scan::{ArrayScan, scan};
