//! What every layer uses. The crate's root exports it, so that paths stay short.

pub mod error;
pub mod human;
pub mod limits;
pub mod link;
pub mod part;
pub mod sort;
pub mod spreadsheet;
pub mod task;
