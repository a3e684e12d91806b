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

/// Whether `folder`, which holds nothing but `child`, is a group that has no metadata, rather than a wrapping
/// around a store. A store is usually named `.zarr`, and zipping one adds a folder of any name.
pub async fn is_implicit_group(folder: &Folder, child: &str) -> bool {
    let is_named_as_store = |name: &str| name.trim_end_matches('/').to_lowercase().ends_with(".zarr");
    let is_zipped = is_zipped(&folder.subfolder(child)).await;
    !is_named_as_store(child) && is_zipped.is_some_and(|zipped| !zipped || is_named_as_store(folder.prefix()))
}

/// `None` if the folder is not a node.
pub async fn is_zipped(node: &Folder) -> Option<bool> {
    for name in NODE_FILES {
        if let Ok(Some(member)) = node.open(name).await {
            return Some(member.packing.is_some());
        }
    }
    None
}
