//! PyTorch's tensors, as the functions of `torch._utils` rebuild them: views of storages kept outside the pickle.

use std::cell::RefCell;
use std::collections::HashMap;

use super::object::{Object, Pickle, PickleItem};
use super::{machine, malformed};
use crate::container::{Folder, Member};
use crate::format::sparse::{self, Indices};
use crate::format::with_member_details;
use crate::model::{Array, ByteOrder, Cells, Content, DType, Node, Outline, PythonStep, Strided, c_strides};
use crate::source::{SourceRef, SourceWindow};
use crate::{Error, Result, human};

/// Parameters and subclasses wrap a tensor, though never this deeply.
const MAX_WRAPPERS: usize = 8;
const STORAGE_DTYPES: [(&str, &str); 16] = [
    ("Bool", "bool"),
    ("Byte", "uint8"),
    ("Char", "int8"),
    ("Short", "int16"),
    ("Int", "int32"),
    ("Long", "int64"),
    ("Half", "float16"),
    ("BFloat16", "bfloat16"),
    ("Float", "float32"),
    ("Double", "float64"),
    ("ComplexFloat", "complex64"),
    ("ComplexDouble", "complex128"),
    ("QInt8", "int8"),
    ("QUInt8", "uint8"),
    ("QInt32", "int32"),
    ("Untyped", "uint8"),
];

/// The folder of a checkpoint, which has a `data/KEY` for each storage.
pub struct TensorStore {
    folder: Folder,
    byte_order: ByteOrder,
    /// Kept so that a storage is verified once, however many tensors view it.
    opened: RefCell<HashMap<String, Member>>,
}

impl TensorStore {
    pub fn new(folder: Folder, byte_order: ByteOrder) -> Self {
        Self { folder, byte_order, opened: RefCell::default() }
    }

    async fn open(&self, key: &str) -> Result<Option<Member>> {
        if let Some(member) = self.opened.borrow().get(key) {
            return Ok(Some(member.clone()));
        }
        let member = self.folder.open(&format!("data/{key}")).await?;
        self.opened.borrow_mut().extend(member.clone().map(|member| (key.to_owned(), member)));
        Ok(member)
    }
}

/// `None` if the item is not a tensor.
pub async fn node(pickle: &Pickle, item: PickleItem) -> Result<Option<Node>> {
    match unwrapped(pickle, item) {
        Some(("_rebuild_sparse_tensor", &[layout, parts])) => sparse_node(pickle, layout, parts).await,
        Some((function, arguments)) => match TensorView::of(pickle, function, arguments) {
            Some(view) => view.node(pickle).await.map(Some),
            None => Ok(None),
        },
        None => Ok(None),
    }
}

/// Opening a storage reads its zip header, and a download is not started just to fill in a row.
pub fn hint(pickle: &Pickle, item: PickleItem) -> Option<Outline> {
    pickle.store.as_ref().filter(|store| store.folder.is_remote())?;
    let (function, arguments) = unwrapped(pickle, item)?;
    let view = TensorView::of(pickle, function, arguments)?;
    let dtype = view.dtype(pickle, identifier(pickle, view.storage)?.0).ok()?;
    Some(Outline::of_array(&dtype, &view.shape))
}

/// The function of `torch._utils` that makes the tensor itself, and its arguments.
fn unwrapped(pickle: &Pickle, item: PickleItem) -> Option<(&str, &[PickleItem])> {
    let (mut function, mut arguments, _) = pickle.call(item)?;
    for _ in 0..MAX_WRAPPERS {
        match (function, arguments) {
            ("torch._utils._rebuild_parameter" | "torch._utils._rebuild_parameter_with_state", [tensor, ..]) => {
                (function, arguments, _) = pickle.call(*tensor)?;
            }
            ("torch._tensor._rebuild_from_type" | "torch._tensor._rebuild_from_type_v2", [inner, _, own, ..]) => {
                (function, arguments) = (pickle.global(*inner)?, pickle.items(*own)?);
            }
            _ => break,
        }
    }
    Some((function.strip_prefix("torch._utils.")?, arguments))
}

struct TensorView {
    storage: PickleItem,
    offset: u64,
    shape: Vec<u64>,
    strides: Vec<u64>,
    /// Where the storage is untyped.
    dtype: Option<PickleItem>,
    flags: Option<PickleItem>,
    /// `(scheme, scale, zero point)`, with an axis if they are tensors.
    quantisation: Option<PickleItem>,
}

impl TensorView {
    fn of(pickle: &Pickle, function: &str, arguments: &[PickleItem]) -> Option<Self> {
        let (&[storage, offset, shape, strides], rest) = arguments.split_first_chunk()?;
        let at = |place: usize| rest.get(place).copied();
        let (dtype, flags, quantisation) = match function {
            "_rebuild_tensor" | "_rebuild_tensor_v2" => (None, at(2), None),
            "_rebuild_tensor_v3" => (at(2), at(3), None),
            "_rebuild_qtensor" => (None, None, at(0)),
            _ => return None,
        };
        let offset = offset.count()?;
        let shape = pickle.counts(shape)?;
        let strides = pickle.counts(strides)?;
        Some(Self { storage, offset, shape, strides, dtype, flags, quantisation })
    }

    fn dtype(&self, pickle: &Pickle, storage_class: &str) -> Result<DType> {
        let class = storage_class.rsplit('.').next().unwrap_or_default();
        let name = match self.dtype.and_then(|dtype| pickle.global(dtype)) {
            Some(global) => global.trim_start_matches("torch."),
            None => {
                let known = STORAGE_DTYPES.iter().find(|(known, _)| class.strip_suffix("Storage") == Some(known));
                known.map_or(class, |(_, name)| name)
            }
        };
        DType::from_name(name).ok_or_else(|| Error::Unsupported(format!("the dtype {name} is not supported")))
    }

    async fn node(&self, pickle: &Pickle) -> Result<Node> {
        let (class, member) = open_storage(pickle, self.storage).await?;
        let dtype = self.dtype(pickle, &class)?;
        let byte_order = pickle.store.as_ref().map_or(ByteOrder::Little, |store| store.byte_order);
        let start = self.offset.saturating_mul(dtype.size() as u64);
        let cells = Strided::new(member.source.clone(), start, dtype, byte_order);
        let array = cells.with_strides(self.shape.clone(), &self.strides)?;

        let is_set = |flag| self.flags.and_then(|flags| pickle.lookup(flags, flag)).is_some_and(PickleItem::is_true);
        let mut node = Node::from(negated(array, is_set("neg"), is_set("neg") != is_set("conj")));
        if self.offset > 0 || self.strides != c_strides(&self.shape) {
            let view = format!("from cell {} of its storage, strides {:?}", human::count(self.offset), self.strides);
            node = node.with_storage_detail("View", view);
        }
        if let Some(quantisation) = self.quantisation {
            let text = match pickle.items(quantisation) {
                Some([_, PickleItem::Float(scale), PickleItem::Int(zero)]) => {
                    format!("scale {scale}, zero point {zero}")
                }
                _ => "a scale and a zero point for each channel".to_owned(),
            };
            node =
                node.labelled("quantised").with_storage_detail("Quantisation", format!("integers as stored; {text}"));
            node = node.reached_by(PythonStep::new(&[], "", ".int_repr()"));
        }
        Ok(if pickle.store.is_some() { with_member_details(node, &member) } else { node })
    }
}

/// The class and the key in `('storage', class, key, device, count)`.
fn identifier(pickle: &Pickle, storage: PickleItem) -> Option<(&str, &str)> {
    let Object::Persistent(identifier) = pickle.object(storage)? else { return None };
    let [_, class, key, ..] = pickle.items(*identifier)? else { return None };
    pickle.global(*class).zip(pickle.text(*key))
}

/// The storage's class and its bytes.
async fn open_storage(pickle: &Pickle, storage: PickleItem) -> Result<(String, Member)> {
    if let Some(("torch.storage._load_from_bytes", [saved], _)) = pickle.call(storage)
        && let Some(blob) = pickle.blob(*saved)
    {
        return embedded_storage(blob.open(&pickle.source, None).await?).await;
    }
    let (class, key) = identifier(pickle, storage).ok_or_else(|| malformed("a tensor has no valid storage"))?;
    let missing = || Error::MissingMember(format!("the storage data/{key}"));
    let store = pickle.store.as_ref().ok_or_else(missing)?;
    Ok((class.to_owned(), store.open(key).await?.ok_or_else(missing)?))
}

/// `pickle.dump` saves a storage as five pickles, of which the fourth names it, then a count and the cells.
async fn embedded_storage(saved: SourceRef) -> Result<(String, Member)> {
    let mut class = None;
    let mut end = 0;
    for _ in 0..5 {
        let part = machine::run(&saved, end).await?;
        class = class.or(identifier(&part, part.root).map(|(class, _)| class.to_owned()));
        end = part.end;
    }
    let start = end + size_of::<u64>() as u64;
    let cells = SourceWindow::over(saved.clone(), start, saved.size().saturating_sub(start))?;
    Ok((class.ok_or_else(|| malformed("a storage has no class"))?, Member::new("", cells)))
}

/// The `neg` and `conj` flags are not applied to the stored bytes.
fn negated(array: Array, real: bool, imaginary: bool) -> Array {
    let dtype = array.dtype().clone();
    let (size, parts) = match dtype {
        DType::Complex(float) if real || imaginary => (float.size(), [real, imaginary]),
        DType::Float(_) | DType::Int(_) if real => (dtype.size(), [true; 2]),
        _ => return array,
    };
    array.map(dtype.clone(), move |cells| {
        let mut bytes = cells.bytes().to_vec();
        for (part, _) in bytes.chunks_exact_mut(size).zip(parts.iter().cycle()).filter(|(_, negate)| **negate) {
            match dtype {
                DType::Int(int) => part.copy_from_slice(&(-int.decode(part)).to_le_bytes()[..size]),
                _ => part[size - 1] ^= 0x80,
            }
        }
        Ok(Cells::Packed(bytes.into()))
    })
}

/// `None` for the layouts that are shown as their parts: blocks by column, batches and dense trailing axes.
async fn sparse_node(pickle: &Pickle, layout: PickleItem, parts: PickleItem) -> Result<Option<Node>> {
    let layout = pickle.call(layout).and_then(|(_, arguments, _)| pickle.text(*arguments.first()?)).unwrap_or_default();
    let mut arrays = Vec::new();
    let mut shape = None;
    for part in pickle.items(parts).unwrap_or_default().iter().take(4) {
        let view =
            unwrapped(pickle, *part).and_then(|(function, arguments)| TensorView::of(pickle, function, arguments));
        match view {
            Some(view) => {
                if let Content::Array(array) = view.node(pickle).await?.content {
                    arrays.push(array);
                }
            }
            None => shape = shape.or(pickle.counts(*part)),
        }
    }
    let (Some(values), Some(shape)) = (arrays.pop(), shape) else { return Ok(None) };
    let indices = match (layout, &arrays[..], values.shape().len(), shape.len()) {
        ("torch.sparse_coo", [_], 1, 1..) => Indices::Coordinates(arrays),
        ("torch.sparse_csr", [pointers, columns], 1, 2) | ("torch.sparse_bsr", [pointers, columns], 3, 2) => {
            Indices::ByRow { pointers: pointers.clone(), columns: columns.clone() }
        }
        ("torch.sparse_csc", [pointers, rows], 1, 2) => {
            Indices::ByColumn { pointers: pointers.clone(), rows: rows.clone() }
        }
        _ => return Ok(None),
    };
    let node = sparse::open(indices, values, shape)?.labelled(layout.trim_start_matches("torch."));
    Ok(Some(node.reached_by(PythonStep::new(&[], "", ".to_dense()"))))
}
