//! safetensors: the length of a JSON header, the header, then each tensor's cells in C order.
//! <https://github.com/huggingface/safetensors#format>

use async_trait::async_trait;
use indexmap::IndexMap;

use super::json::{self, Json};
use super::{FileReader, Probe};
use crate::container::Member;
use crate::model::{
    Array, ByteOrder, Caveat, DType, FloatType, Members, Node, PythonStep, Section, Strided, cell_count,
};
use crate::source::SourceRef;
use crate::{Error, Result, human, limits};

const LENGTH_BYTES: u64 = 8;

pub const READER: FileReader = FileReader { claims, open: |_, member| Box::pin(open(member)) };

struct TensorGroup {
    source: SourceRef,
    data_start: u64,
    tensors: IndexMap<String, Result<TensorEntry>>,
}

struct TensorEntry {
    dtype: DType,
    shape: Vec<u64>,
    /// From the end of the header.
    bytes: std::ops::Range<u64>,
}

/// There is no signature, but no text has these zeros before its brace. With a length that lies, the name must tell.
fn claims(probe: &Probe) -> bool {
    let is_named = || probe.name.to_lowercase().ends_with(".safetensors");
    (probe.head.get(8..10) == Some(b"{\"") && is_named())
        || matches!(probe.head[..], [_, _, _, _, _, 0, 0, 0, b'{', b'"' | b'}' | b' ' | b'\n' | b'\r' | b'\t', ..])
}

async fn open(member: Member) -> Result<Node> {
    let source = member.source;
    let length = source.read(0..LENGTH_BYTES).await?.first_chunk().map_or(0, |bytes| u64::from_le_bytes(*bytes));
    limits::check_header(length)?;
    let data_start = LENGTH_BYTES + length;
    let header = json::parse(source.read(LENGTH_BYTES..data_start).await?).await;
    let mut header = header.map_err(|error| error.within("the safetensors header"))?.entries();
    let metadata = header.shift_remove("__metadata__");
    limits::check_members(header.len() as u64)?;
    let mut tensors: IndexMap<_, _> =
        header.into_iter().map(|(name, entry)| (name, TensorEntry::new(&entry))).collect();
    refuse_overlaps(&mut tensors);
    // The writer sorts by dtype and then by name, which puts layer 10 before layer 2.
    tensors.sort_by_cached_key(|name, _| human::natural_key(name));

    let needs_torch = |tensor: &TensorEntry| matches!(tensor.dtype, DType::Float(float) if float.size() == 1 || float == FloatType::BF16);
    let module = if tensors.values().flatten().any(needs_torch) { "safetensors.torch" } else { "safetensors.numpy" };
    let (function, after) = if member.packing.is_some() { ("load", ".read_bytes())") } else { ("load_file", ")") };
    let load = PythonStep::new(&[&format!("import {module}")], &format!("{module}.{function}("), after);
    let load = PythonStep { steps_forward_only: module.ends_with("torch"), ..load };
    // A tensor that is refused may own the rest.
    let end = tensors.values().try_fold(0, |end, tensor| Some(tensor.as_ref().ok()?.bytes.end.max(end)));
    let unread = Caveat::unread(&source, data_start.saturating_add(end.unwrap_or(u64::MAX)), None).await?;
    let node = Node::group(TensorGroup { source, data_start, tensors }).in_format("safetensors");
    Ok(with_metadata(node, metadata).with_caveat(unread).reached_by(load))
}

pub(super) fn with_metadata(node: Node, metadata: Option<Json>) -> Node {
    let entries = metadata.iter().flat_map(Json::entries);
    entries.fold(node, |node, (name, value)| node.with_attribute(Section::Metadata, &name, value.as_attribute()))
}

fn malformed(cause: impl ToString) -> Error {
    Error::malformed("safetensors", cause)
}

/// Nothing tells which of two tensors owns the bytes that both claim.
fn refuse_overlaps(tensors: &mut IndexMap<String, Result<TensorEntry>>) {
    let ranges = tensors.values().enumerate().filter_map(|(index, tensor)| Some((&tensor.as_ref().ok()?.bytes, index)));
    let mut ranges: Vec<_> =
        ranges.filter(|(bytes, _)| !bytes.is_empty()).map(|(bytes, index)| (bytes.start, bytes.end, index)).collect();
    ranges.sort_unstable();
    let mut furthest = 0;
    let mut its_owner = 0;
    for (start, end, index) in ranges {
        if start < furthest {
            for spoiled in [its_owner, index] {
                tensors[spoiled] = Err(malformed("its bytes overlap those of another tensor"));
            }
        }
        (furthest, its_owner) = (furthest, its_owner).max((end, index));
    }
}

impl TensorEntry {
    fn new(entry: &Json) -> Result<Self> {
        let counts = |key: &str| {
            let counts = entry.get(key).and_then(|list| list.as_counts());
            counts.ok_or_else(|| malformed(format!("it has no valid {key}")))
        };
        let code = entry.get("dtype").and_then(|code| code.as_string()).ok_or_else(|| malformed("it has no dtype"))?;
        let dtype = dtype(&code).ok_or_else(|| Error::Unsupported(format!("the dtype {code:.60} is not supported")))?;
        let shape = counts("shape")?;
        let size = cell_count(&shape).and_then(|cells| cells.checked_mul(dtype.size() as u64));
        match counts("data_offsets")?[..] {
            [start, end] if size.is_some() && end.checked_sub(start) == size => {
                Ok(Self { dtype, shape, bytes: start..end })
            }
            _ => Err(malformed("its data_offsets do not suit its shape and dtype")),
        }
    }
}

fn dtype(code: &str) -> Option<DType> {
    let name = match code {
        "F8_E4M3" => "float8_e4m3fn".to_owned(),
        "F8_E8M0" => "float8_e8m0fnu".to_owned(),
        _ => {
            let families =
                [("BOOL", "bool"), ("BF", "bfloat"), ("F", "float"), ("I", "int"), ("U", "uint"), ("C", "complex")];
            families
                .iter()
                .find_map(|(short, long)| Some(format!("{long}{}", code.strip_prefix(short)?.to_lowercase())))?
        }
    };
    DType::from_name(&name).filter(|dtype| dtype.size() <= 8)
}

impl TensorGroup {
    fn array(&self, tensor: &TensorEntry) -> Result<Array> {
        let start = self.data_start.saturating_add(tensor.bytes.start);
        Strided::new(self.source.clone(), start, tensor.dtype.clone(), ByteOrder::Little).c_order(tensor.shape.clone())
    }
}

#[async_trait(?Send)]
impl Members for TensorGroup {
    fn count(&self) -> usize {
        self.tensors.len()
    }

    fn key(&self, index: usize) -> String {
        self.tensors.get_index(index).map(|(key, _)| key.clone()).unwrap_or_default()
    }

    async fn get(&self, index: usize) -> Result<Node> {
        let tensor = self.tensors[index].as_ref().map_err(Clone::clone)?;
        let offset = human::count(self.data_start.saturating_add(tensor.bytes.start));
        Ok(Node::from(self.array(tensor)?).with_storage_detail("Starts at byte", offset))
    }

    fn index_of(&self, key: &str) -> Option<usize> {
        self.tensors.get_index_of(key)
    }
}
