//! How a Zarr store is known, without the reader that opens it.

use futures::future::{LocalBoxFuture, join_all};

use crate::Result;
use crate::container::Folder;

/// The files that make a folder a node. Where there are several, the first counts.
pub const NODE_FILES: [&str; 4] = ["zarr.json", ".zarray", ".zgroup", ".zmetadata"];

/// Never lists the folder, which may hold a million chunks or be a URL.
pub fn claims(folder: &Folder) -> LocalBoxFuture<'_, Result<bool>> {
    Box::pin(async move {
        let answers = join_all(NODE_FILES.map(|name| folder.contains(name))).await;
        // Some hosts refuse a missing file rather than say that it is missing.
        if answers.contains(&Ok(true)) { Ok(true) } else { answers.into_iter().try_fold(false, |_, answer| answer) }
    })
}
