//! PyTorch's checkpoint since 1.6: a zip of one folder, with the pickle `data.pkl` and its storages in `data/`.

use super::pickle::{Pickle, TensorStore};
use super::{FolderReader, STORAGE};
use crate::Result;
use crate::container::Folder;
use crate::model::{ByteOrder, Node, PythonStep};

const PICKLE: &str = "data.pkl";

pub const READER: FolderReader =
    FolderReader { claims: |folder| Box::pin(claims(folder)), open: |_, folder| Box::pin(open(folder)) };

/// Anyone may call a file `data.pkl`.
async fn claims(folder: &Folder) -> Result<bool> {
    Ok(folder.contains(PICKLE).await?
        && (folder.contains("version").await? || folder.contains(".data/version").await?))
}

async fn open(folder: Folder) -> Result<Node> {
    let byte_order = match folder.open("byteorder").await? {
        Some(member) if member.source.read_up_to(0, 3).await? == "big" => ByteOrder::Big,
        _ => ByteOrder::Little,
    };
    let source = folder.require(PICKLE).await?.source;
    let pickle = Pickle::read(source, 0).await.map_err(|error| error.within(PICKLE))?;
    let trust = if pickle.globals().all(is_plain_weights) { "" } else { ", weights_only=False" };
    let load =
        PythonStep::new(&["import torch"], "torch.load(", &format!(".open(\"rb\"), map_location=\"cpu\"{trust})"));
    let node = pickle.with_store(TensorStore::new(folder, byte_order)).into_node().await?;
    Ok(node.with_fact(STORAGE, "Format", "PyTorch checkpoint").reached_by(load))
}

/// Whether `torch.load` accepts this class or function without being told to trust the file.
fn is_plain_weights(global: &str) -> bool {
    let in_torch = global.strip_prefix("torch.");
    in_torch.is_some_and(|name| {
        !name.contains('.')
            || ["_utils.", "_tensor.", "storage.", "serialization."].iter().any(|module| name.starts_with(module))
    }) || ["collections.OrderedDict", "collections.Counter"].contains(&global)
}
