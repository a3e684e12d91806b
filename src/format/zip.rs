//! A zip, which opens as what it holds, and a file of several zips, which is a list of them.

use std::ops::Range;

use super::{FileReader, Readers};
use crate::container::Zip;
use crate::model::{Caveat, Lazy, Node, PythonStep};
use crate::source::{SourceRef, SourceWindow};
use crate::{Result, human};

pub const READER: FileReader = FileReader {
    claims: |probe| Zip::is_zip(&probe.head),
    open: |readers, member| Box::pin(open(readers, member.source)),
};

const CUT_OUT: &str = "def cut_out(path, start, end):
    part = Path(tempfile.mkdtemp(), path.name)
    with path.open(\"rb\") as file:
        file.seek(start)
        part.write_bytes(file.read(end - start))
    return part";

async fn open(readers: Readers, source: SourceRef) -> Result<Node> {
    let extents = Zip::find_all(&source).await?;
    let unread = Caveat::unread(&source, extents.last().map_or(0, |last| last.end), None).await?;
    let node = match &extents[..] {
        [only] => open_one(readers, source, only.clone()).await?,
        _ => {
            let item = |extent: &Range<u64>| one_of_several(readers, source.clone(), extent.clone());
            let format = format!("{}, end to end", human::counted(extents.len() as u64, "zip"));
            Node::list(Vec::from_iter(extents.iter().map(item))).in_format(format)
        }
    };
    Ok(node.with_caveat(unread))
}

async fn open_one(readers: Readers, mut source: SourceRef, extent: Range<u64>) -> Result<Node> {
    if extent.start > 0 || extent.end < source.size() {
        source = SourceWindow::over(source, extent.start, extent.end - extent.start)?;
    }
    readers.open_archive(Zip::open(source).await?).await
}

fn one_of_several(readers: Readers, source: SourceRef, extent: Range<u64>) -> Lazy {
    Lazy::new(None, move || {
        let opening = open_one(readers, source.clone(), extent.clone());
        let setup = ["import tempfile", "from pathlib import Path", CUT_OUT];
        let step = PythonStep::new(&setup, "cut_out(", &format!(", {}, {})", extent.start, extent.end));
        async move { Ok(opening.await?.reached_by(step)) }
    })
}
