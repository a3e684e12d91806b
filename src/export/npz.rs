//! NumPy's `.npz`. Its keys are flat, so nested ones are joined with slashes.

use super::archive::{ArchiveWriter, MemberNames};
use super::npy::Npy;
use super::repeats::Repeats;
use super::{Sink, scalar_array};
use crate::model::{Array, ColumnGroup, Content, FieldPath, Node, Walk};
use crate::{Error, Result};

pub async fn write(node: Node, name: &str, sink: &mut dyn Sink) -> Result<()> {
    let mut archive = ArchiveWriter::stored(sink);
    let mut names = MemberNames::default();
    let mut repeats = Repeats::default();
    let mut walk = Walk::new(FieldPath::default(), node);
    while let Some(mut visit) = walk.next().await {
        let path = visit.path.clone();
        let step = async {
            let node = visit.node.clone()?;
            if let Some(first) = repeats.reference(&node, || path.clone()).await {
                return Err(Error::Unsupported(format!("an .npz cannot refer back to \"{first}\"; a .zanj can")));
            }
            let Some(array) = leaf(&node).await? else {
                visit.node = Ok(by_column(node).await?);
                visit.first_seen = None;
                walk.enter(&visit);
                return Ok(());
            };
            let key = if path.is_root() { name.to_owned() } else { path.keys().join("/") };
            archive.start(&names.claim(&key, "npy")?)?;
            Npy::of(array).await?.write(&mut archive).await
        };
        step.await.map_err(|error| if path.is_root() { error } else { error.within(&path) })?;
    }
    archive.finish().await
}

/// A table as the group of its columns. Anything else stays as it is.
async fn by_column(node: Node) -> Result<Node> {
    let Some(rows) = node.rows().await? else { return Ok(node) };
    Ok(Node::group(ColumnGroup::new(rows).await?))
}

/// The array that stands for `node`, or `None` if its children do.
async fn leaf(node: &Node) -> Result<Option<Array>> {
    match &node.content {
        Content::Value(value) => scalar_array(value).map(Some),
        Content::Opaque { .. } => Err(super::opaque()),
        _ => super::as_array(node).await,
    }
}
