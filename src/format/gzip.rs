//! A gzipped file, which opens as what it holds. <https://www.rfc-editor.org/rfc/rfc1952>

use std::rc::Rc;

use super::{FILE_SIZE, Probe};
use crate::Result;
use crate::codec::Decoded;
use crate::container::{FolderEntry, Member};
use crate::model::{Node, PythonStep, Section};
use crate::source::Cached;

/// How a step begins that reads its file through a stream.
const OPENING: &str = ".open(\"rb\")";
/// Opening takes a pass, which up to this size goes unnoticed.
const QUICK_BYTES: u64 = 2 << 20;

pub fn is_gzip(probe: &Probe) -> bool {
    probe.head.starts_with(b"\x1f\x8b\x08")
}

pub fn is_slow_to_open(entry: &FolderEntry) -> bool {
    entry.name.to_lowercase().ends_with(".gz") && entry.size.is_some_and(|size| size > QUICK_BYTES)
}

/// The file inside, named without the `.gz`.
pub async fn unpacked(member: &Member) -> Result<Member> {
    let source = Cached::over(Rc::new(Decoded::of_gzip(member.source.clone()).await?));
    let stem = member.name.rsplit_once('.').filter(|(_, ending)| ending.eq_ignore_ascii_case("gz"));
    Ok(Member { folder: member.folder.clone(), ..Member::new(stem.map_or(&member.name, |(stem, _)| stem), source) })
}

/// Makes the node of the file inside say that it was gzipped, to people and to Python.
pub fn wrapped(mut node: Node) -> Node {
    match node.python.first_mut() {
        Some(step) if step.after.starts_with(OPENING) => {
            step.setup.push("import gzip".to_owned());
            step.before += "gzip.open(";
            step.after.insert(OPENING.len(), ')');
        }
        _ => {
            let setup = ["import gzip", "import tempfile", "from pathlib import Path", GUNZIP];
            node = node.reached_by(PythonStep::new(&setup, "gunzip(", ")"));
        }
    }
    let sizes = node
        .attributes
        .iter_mut()
        .filter(|attribute| attribute.section == Section::Storage && attribute.name == FILE_SIZE);
    sizes.for_each(|attribute| attribute.name = "Size without gzip".to_owned());
    node
}

const GUNZIP: &str = "def gunzip(path):
    plain = Path(tempfile.mkdtemp(), path.name.removesuffix(\".gz\"))
    plain.write_bytes(gzip.decompress(path.read_bytes()))
    return plain";
