//! What a worker asks the page about a local file. A dropped folder cannot be posted to a worker, so the page looks
//! up each member as it is wanted.
//!
//! A question is posted as `[bytes, port]`, and answered on that port with `[bytes, file]`. A worker that cannot read
//! posts `[blob, port]`, and gets `[bytes, contents]`.

use serde::{Deserialize, Serialize};

use crate::Result;
use crate::container::FolderEntry;

#[derive(Serialize, Deserialize)]
pub struct Question {
    pub id: u32,
    pub about: About,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub enum About {
    /// There is no file in the answer if it is a folder.
    Itself,
    /// A file in the local folder, or beside the local file.
    Member(String),
    Listing(String),
}

/// The entries, for a listing.
pub type Answer = Result<Vec<FolderEntry>>;
