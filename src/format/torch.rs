//! PyTorch's checkpoint since 1.6: a zip of one folder, with the pickle `data.pkl` and its storages in `data/`.

use super::FolderReader;
use super::pickle::{Pickle, TensorStore};
use crate::container::Folder;
use crate::model::{ByteOrder, Caveat, Node, PythonStep};
use crate::{Error, Result};

const PICKLE: &str = "data.pkl";

pub const READER: FolderReader =
    FolderReader { claims: |folder| Box::pin(claims(folder)), open: |_, folder| Box::pin(open(folder)) };

/// Anyone may call a file `data.pkl`.
async fn claims(folder: &Folder) -> Result<bool> {
    Ok(folder.contains(PICKLE).await?
        && (folder.contains("version").await? || folder.contains(".data/version").await?))
}

async fn open(folder: Folder) -> Result<Node> {
    let byte_order = byte_order(&folder).await?;
    let caveat = folder.lacks_checksums().then_some(Caveat::NoChecksums);
    let source = folder.require(PICKLE).await?.source;
    let pickle = Pickle::read(source, 0).await.map_err(|error| error.within(PICKLE))?;
    // PyTorch's restricted unpickler knows only the opcodes of protocol 2.
    let load = load_step(pickle.protocol == 2 && pickle.globals().all(is_plain_weights));
    let node = pickle.with_store(TensorStore::new(folder, byte_order)).into_node().await?;
    Ok(node.in_format("PyTorch checkpoint").with_caveat(caveat).reached_by(load))
}

async fn byte_order(folder: &Folder) -> Result<ByteOrder> {
    let Some(member) = folder.open("byteorder").await? else { return Ok(ByteOrder::Little) };
    match &member.source.read_up_to(0, 16).await?[..] {
        b"little" => Ok(ByteOrder::Little),
        b"big" => Ok(ByteOrder::Big),
        _ => Err(Error::malformed("as a PyTorch checkpoint", "its byteorder is neither little nor big")),
    }
}

pub(super) fn load_step(weights_only: bool) -> PythonStep {
    let trust = if weights_only { "" } else { ", weights_only=False" };
    let load =
        PythonStep::new(&["import torch"], "torch.load(", &format!(".open(\"rb\"), map_location=\"cpu\"{trust})"));
    PythonStep { unpickles: true, steps_forward_only: true, ..load }
}

/// Whether `torch.load` accepts this class or function without being told to trust the file.
fn is_plain_weights(global: &str) -> bool {
    let in_torch = global.strip_prefix("torch.");
    in_torch.is_some_and(|name| {
        !name.contains('.')
            || ["_utils.", "_tensor.", "storage.", "serialization."].iter().any(|module| name.starts_with(module))
    }) || ["collections.OrderedDict", "collections.Counter"].contains(&global)
}
