//! ZANJ: a zip of one JSON tree, in which stubs stand for `.npy` and `.jsonl` members.
//! <https://github.com/mivanit/ZANJ>. The markers in the tree are muutils', and are read by [`json`].

use std::collections::HashMap;

use super::json::{self, Json, StubScope};
use super::{FolderReader, foreign, with_member_details};
use crate::container::{Folder, Member};
use crate::model::{Node, PythonStep, Section, TimeBase, TimeUnit};
use crate::{Result, human};

const TREE: &str = "__zanj__.json";
const META: &str = "__zanj_meta__.json";
/// A section, a name, and the keys that lead to the value in the metadata.
const ATTRIBUTES: [(Section, &str, &[&str]); 8] = [
    (Section::Written, "Python", &["sysinfo", "python", "version"]),
    (Section::Written, "PyTorch", &["sysinfo", "pytorch", "torch.__version__"]),
    (Section::Written, "CUDA", &["sysinfo", "pytorch", "torch.version.cuda"]),
    (Section::Written, "GPUs", &["sysinfo", "pytorch", "torch.cuda.device_count()"]),
    (Section::ZanjSettings, "Inline array mode", &["zanj_cfg", "array_mode"]),
    (Section::ZanjSettings, "External array threshold", &["zanj_cfg", "external_array_threshold"]),
    (Section::ZanjSettings, "External list threshold", &["zanj_cfg", "external_list_threshold"]),
    (Section::ZanjSettings, "Error mode", &["zanj_cfg", "error_mode"]),
];

pub const READER: FolderReader =
    FolderReader { claims: |folder| Box::pin(folder.contains(TREE)), open: |_, folder| Box::pin(open(folder)) };

async fn open(folder: Folder) -> Result<Node> {
    // In the order in which they are stored.
    let meta = document(&folder, META).await.map(|(meta, _)| meta);
    let (tree, member) = document(&folder, TREE).await?;
    let lengths = meta.as_ref().map(list_lengths).unwrap_or_default();
    let mut node = tree.node_in(&StubScope::of_archive(folder, lengths)).await?;
    if tree.get("$ref").is_none() {
        node = with_member_details(node, &member);
    }
    node = node.in_format("ZANJ");
    // The metadata is only a hint, so the data opens without it.
    node = match meta {
        Ok(meta) => with_metadata(node, &meta),
        Err(error) => node.with_attribute(Section::Written, "Not known", error.to_string()),
    };
    let setup = json::python_setup(&[json::PYTHON_DECODER, include_str!("zanj/read.py")]);
    Ok(node.reached_by(PythonStep::new(&setup, "read_zanj(", ")")))
}

async fn document(folder: &Folder, name: &str) -> Result<(Json, Member)> {
    let member = folder.require(name).await?;
    let read = async {
        foreign::refuse_stand_in(&member).await?;
        json::parse(member.source.read_whole("a JSON document").await?).await
    };
    Ok((read.await.map_err(|error| error.within(name))?, member))
}

fn list_lengths(meta: &Json) -> HashMap<String, u64> {
    let members = meta.get("externals_info").map(|members| members.entries()).unwrap_or_default();
    let lists = members.into_iter().filter(|(name, _)| name.ends_with(".jsonl"));
    lists.filter_map(|(name, info)| Some((name, info.get("len(data)")?.as_u64()?))).collect()
}

fn with_metadata(mut node: Node, meta: &Json) -> Node {
    let find = |keys: &[&str]| keys.iter().try_fold(meta.clone(), |json, key| json.get(key));
    if let Some(seconds) = find(&["timestamp"]).and_then(|time| time.value().ok()?.as_f64()) {
        let time = TimeUnit::of(TimeBase::Second).date_text(seconds as i64);
        node = node.with_attribute(Section::Written, "When", time.replace('T', " ") + " UTC");
    }
    for (section, name, keys) in ATTRIBUTES {
        if let Some(value) = find(keys).filter(|value| value.text() != b"null") {
            node = node.with_attribute(section, name, value.as_attribute());
        }
    }
    if let Some(method) = find(&["zanj_cfg", "compress"]) {
        let name = match method.text() {
            b"0" | b"false" => "none",
            b"8" | b"true" => "deflate",
            b"12" => "bzip2",
            b"14" => "LZMA",
            _ => &method.to_string(),
        };
        node = node.with_attribute(Section::ZanjSettings, "Compression", name);
    }
    match find(&["zanj_cfg", "serialization_handlers"]).map(|handlers| handlers.entries().len()) {
        Some(count @ 1..) => {
            node.with_attribute(Section::ZanjSettings, "Serialization handlers", human::count(count as u64))
        }
        _ => node,
    }
}
