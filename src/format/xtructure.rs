//! xtructure's `.npz`: one member for each leaf of a tree of dataclasses, named by its path with dots between.
//! <https://github.com/tinker495/Xtructure>

mod packing;

use std::rc::Rc;

use futures::stream::{self, StreamExt};
use indexmap::IndexMap;

pub use self::packing::{aggregate_rows, aggregate_shape, padded_bytes, unpack};
use super::FolderReader;
use super::numpy::npz::Npz;
use crate::container::Folder;
use crate::model::{
    BitLayout, Content, DType, Fields, Lazy, Members, Node, PythonStep, Role, Section, Value, python_string,
};
use crate::{Error, Result, human, limits};

const CLASS_NAME: &str = "__xtructure_class_name__";
const CLASS_MODULE: &str = "__xtructure_class_module__";
const BITPACK: &str = ".__xtructure_bitpack__.";
const HEADERS_AT_ONCE: usize = 8;

/// In Python, a nested class is the members under its prefix.
const NESTED: &str = "def nested(members, prefix):
    return {key.removeprefix(prefix): members[key] for key in members if key.startswith(prefix)}";

pub const READER: FolderReader =
    FolderReader { claims: |folder| Box::pin(Npz::has(folder, CLASS_NAME)), open: |_, folder| Box::pin(open(folder)) };

/// What `default()` puts in an unused cell, where every version of xtructure agrees on it.
pub fn default_fill(dtype: &DType) -> Option<Value> {
    match dtype {
        DType::Int(int) if !int.is_signed() => Some(Value::Int(*int.range().end())),
        DType::Float(float) => Some(Value::Float(f64::INFINITY, *float)),
        _ => None,
    }
}

async fn open(folder: Folder) -> Result<Node> {
    let npz = Rc::new(Npz::list(folder).await?);
    let mut is_packed = IndexMap::new();
    for key in npz.keys().filter(|key| ![CLASS_NAME, CLASS_MODULE].contains(key)) {
        let field = key.split_once(BITPACK).map(|(field, _)| field);
        is_packed.insert(field.unwrap_or(key), field.is_some());
    }
    let reads = is_packed.iter().map(async |(name, is_packed)| (*name, leaf(&npz, name, *is_packed).await));
    let mut leaves: Vec<(&str, Result<Node>)> = stream::iter(reads).buffered(HEADERS_AT_ONCE).collect().await;

    let class = text(&npz, CLASS_NAME).await?;
    let module = text(&npz, CLASS_MODULE).await.ok();
    let is_aggregate = class.ends_with("Packed") && is_packed.keys().eq(&["words", "tail"]);
    let batch = shared_axes(&leaves);
    for (_, leaf) in &mut leaves {
        if let Ok(Node { content: Content::Array(array), .. }) = leaf {
            let fill = default_fill(array.dtype()).filter(|_| array.annotations.bits.is_none() && !is_aggregate);
            *array =
                array.clone().annotated(|annotations| (annotations.batch_axes, annotations.fill) = (batch.len(), fill));
        }
    }
    let mut root = nest(leaves, 1)?.labelled(&class).in_format("xtructure");
    if let Some(module) = module {
        root = root.with_storage_detail("Class", format!("{module}.{class}"));
    }
    if !batch.is_empty() {
        root = root.with_role(Role::Batch).with_attribute(
            Section::Batch,
            "Shape",
            format!("{}, the axes that all fields share", human::shape(&batch)),
        );
    }
    Ok(root.reached_by(Npz::load_step()))
}

/// The file does not say where the batch ends, so this is a guess until a declaration settles it.
fn shared_axes(leaves: &[(&str, Result<Node>)]) -> Vec<u64> {
    let mut shapes = leaves.iter().filter_map(|(_, leaf)| Some(leaf.as_ref().ok()?.outline().shape));
    let mut shared = shapes.next().unwrap_or_default();
    for shape in shapes {
        shared.truncate(shared.iter().zip(&shape).take_while(|(a, b)| a == b).count());
    }
    if leaves.len() == 1 {
        shared.truncate(1);
    }
    shared
}

/// Groups the leaves by the parts of their names.
fn nest(leaves: Vec<(&str, Result<Node>)>, depth: usize) -> Result<Node> {
    limits::check_nesting(depth)?;
    let mut by_head: IndexMap<&str, Vec<_>> = IndexMap::new();
    for (name, leaf) in leaves {
        by_head.entry(name.split_once('.').map_or(name, |(head, _)| head)).or_default().push((name, leaf));
    }
    let mut fields = Fields::new();
    for (head, members) in by_head {
        // A leaf cannot also be a class, so names that clash stay whole.
        if members.iter().any(|(name, _)| *name == head) {
            fields.extend(members.into_iter().map(|(name, leaf)| (name.to_owned(), Lazy::Ready(keyed(name, leaf)))));
            continue;
        }
        let inner = members.into_iter().map(|(name, leaf)| (&name[head.len() + 1..], leaf)).collect();
        fields.insert(head.to_owned(), nest(inner, depth + 1)?.reached_by(under(&format!("{head}."))).into());
    }
    Ok(Node::group(fields))
}

fn under(prefix: &str) -> PythonStep {
    PythonStep::new(&[NESTED], "nested(", &format!(", {})", python_string(prefix)))
}

/// Gives a leaf the step that picks it from the members of its own class.
fn keyed(name: &str, leaf: Result<Node>) -> Result<Node> {
    let mut leaf = leaf?;
    let is_packed = matches!(&leaf.content, Content::Array(array) if array.annotations.bits.is_some());
    if is_packed {
        leaf.python[0] = PythonStep::key(&format!("{name}{BITPACK}data"));
    } else {
        leaf.python = vec![PythonStep::key(name)];
    }
    Ok(leaf)
}

async fn leaf(npz: &Npz, name: &str, is_packed: bool) -> Result<Node> {
    if !is_packed {
        return member(npz, name).await;
    }
    let key = |part: &str| format!("{name}{BITPACK}{part}");
    let shape = numbers(npz, &key("shape")).await?;
    let [bits] = numbers(npz, &key("bits")).await?[..] else { return Err(malformed(&key("bits"), "one number")) };
    let mut layout = BitLayout::new(u32::try_from(bits).unwrap_or(u32::MAX), shape);
    if npz.find(&key("dtype")).await?.is_some() {
        let dtype = DType::from_name(&text(npz, &key("dtype")).await?).filter(DType::is_real);
        layout.dtype = dtype.ok_or_else(|| malformed(&key("dtype"), "a number's dtype"))?;
    }
    match member(npz, &key("data")).await? {
        data if data.outline().shape.len() == 1 => unpack(data, &layout),
        _ => Err(malformed(&key("data"), "one row of bytes")),
    }
}

async fn member(npz: &Npz, key: &str) -> Result<Node> {
    npz.find(key).await?.ok_or_else(|| Error::MissingMember(format!("the member {key}.npy")))
}

/// The cells of a member that describes others, and so is small.
async fn values(npz: &Npz, key: &str) -> Result<Vec<Value>> {
    let Content::Array(array) = member(npz, key).await?.content else { return Err(malformed(key, "an array")) };
    limits::check_axes(usize::try_from(array.cell_count()).unwrap_or(usize::MAX))?;
    let values = array.values(&array.whole()).await?;
    array.verify().await?;
    Ok(values)
}

async fn numbers(npz: &Npz, key: &str) -> Result<Vec<u64>> {
    let count = |value| if let Value::Int(number) = value { u64::try_from(number).ok() } else { None };
    values(npz, key).await?.into_iter().map(count).collect::<Option<_>>().ok_or_else(|| malformed(key, "counts"))
}

async fn text(npz: &Npz, key: &str) -> Result<String> {
    match &values(npz, key).await?[..] {
        [Value::Text(text)] => Ok(text.clone()),
        _ => Err(malformed(key, "one string")),
    }
}

fn malformed(key: &str, expected: &str) -> Error {
    Error::malformed("xtructure", format!("the member {key} should hold {expected}"))
}
