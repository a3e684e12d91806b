//! TensorFlow's files are known by their names, which TensorFlow itself depends on.

use futures::future::LocalBoxFuture;

use crate::container::Folder;
use crate::format::Probe;
use crate::{Error, Result};

pub const SAVED_MODEL: &str = "saved_model.pb";
pub const INDEX_SUFFIX: &str = ".index";

/// An index is a table whose first key is empty, so its first two lengths are 0 and its value starts with field 1.
pub fn claims_file(probe: &Probe) -> bool {
    probe.name == SAVED_MODEL || (probe.name.ends_with(INDEX_SUFFIX) && matches!(probe.head[..], [0, 0, _, 8, ..]))
}

pub fn claims_folder(folder: &Folder) -> LocalBoxFuture<'_, Result<bool>> {
    Box::pin(async move { Ok(main_file(folder).await?.is_some()) })
}

/// A SavedModel's graph, or the index of a checkpoint that has the folder to itself.
/// Among other files a checkpoint is one entry, so that it hides none of them.
pub async fn main_file(folder: &Folder) -> Result<Option<String>> {
    if folder.contains(SAVED_MODEL).await? {
        return Ok(Some(SAVED_MODEL.to_owned()));
    }
    let entries = match folder.list().await {
        Err(Error::Unsupported(_)) => return Ok(None),
        entries => entries?,
    };
    let Some(prefix) = entries.iter().find_map(|entry| entry.name.strip_suffix(INDEX_SUFFIX)) else { return Ok(None) };
    let is_shard = |name: &str| name.strip_prefix(prefix).is_some_and(|rest| rest.starts_with(".data-"));
    let is_part =
        |name: &str| name == "checkpoint" || matches!(name.strip_prefix(prefix), Some(INDEX_SUFFIX | ".meta"));
    let has_shards = entries.iter().any(|entry| is_shard(&entry.name));
    let is_alone = entries.iter().all(|entry| is_shard(&entry.name) || is_part(&entry.name));
    Ok((has_shards && is_alone).then(|| format!("{prefix}{INDEX_SUFFIX}")))
}
