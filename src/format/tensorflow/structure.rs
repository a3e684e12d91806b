//! A function's arguments and results as nodes: plain values, and specs in place of tensors.

use super::messages::{DictEntry, Shape, Structure, StructureKind, TensorInfo, TensorSpec, TypeSpec};
use super::{dtypes, malformed};
use crate::model::{Fields, Lazy, Node, PythonStep, Role, Value, python_string};
use crate::{Error, Result};

/// The key of a spec's class, which is also the spec's label.
pub const TYPE: &str = "type";
/// The key of an ExtensionType's fields.
pub const FIELDS: &str = "fields";
pub const TENSOR_SPEC: &str = "TensorSpec";
pub const SPARSE_SPEC: &str = "SparseTensorSpec";
pub const RAGGED_SPEC: &str = "RaggedTensorSpec";

const AS_LIST: &str = "def as_list(shape):\n    return None if shape.rank is None else shape.as_list()";

const SPARSE_CLASS: i32 = 1;
const RAGGED_CLASS: i32 = 3;
const EXTENSION_CLASS: i32 = 13;

pub(super) fn attribute(name: &str) -> PythonStep {
    PythonStep::new(&[], "", &format!(".{name}"))
}

/// The decoder has bounded the depth.
pub(super) fn node(structure: &Structure) -> Result<Node> {
    let unknown = || Error::Unsupported("ndpeek does not read this kind of value in a signature".to_owned());
    Ok(match structure.kind.as_ref().ok_or_else(unknown)? {
        StructureKind::None(()) => Value::Null.into(),
        StructureKind::Float(number) => Value::float(*number).into(),
        StructureKind::Int(number) => Value::Int((*number).into()).into(),
        StructureKind::Text(text) => Value::Text(text.clone()).into(),
        StructureKind::Bool(flag) => Value::Bool(*flag).into(),
        StructureKind::Shape(axes) => shape(axes),
        StructureKind::DType(number) => dtype(*number),
        StructureKind::TensorSpec(TensorSpec { shape, dtype }) => tensor_spec(TENSOR_SPEC, *dtype, shape),
        StructureKind::BoundedTensorSpec(TensorSpec { shape, dtype }) => {
            tensor_spec("BoundedTensorSpec", *dtype, shape)
        }
        StructureKind::TypeSpec(spec) => type_spec(spec)?,
        StructureKind::List(sequence) => list(&sequence.items),
        StructureKind::Tuple(sequence) => list(&sequence.items).labelled("tuple").with_role(Role::Tuple),
        StructureKind::Dict(dict) => {
            let field = |DictEntry { key, value }: &DictEntry| (key.clone(), child(value, PythonStep::key(key)));
            let mut fields: Fields = dict.entries.iter().map(field).collect();
            fields.sort_keys();
            Node::group(fields)
        }
        StructureKind::NamedTuple(tuple) => {
            let names: Vec<&str> = tuple.fields.iter().map(|field| &*field.key).collect();
            let items = list(tuple.fields.iter().map(|field| &field.value));
            items.labelled(&tuple.name).with_storage_detail("Field names", names.join(", "))
        }
    })
}

pub(super) fn tensor_info(tensor: &TensorInfo) -> Result<Node> {
    match (&tensor.composite, &tensor.sparse) {
        (Some(composite), _) => type_spec(&composite.spec),
        (_, Some(_)) => Ok(tensor_spec(SPARSE_SPEC, tensor.dtype, &tensor.shape)),
        _ => Ok(tensor_spec(TENSOR_SPEC, tensor.dtype, &tensor.shape)),
    }
}

fn child(structure: &Structure, step: PythonStep) -> Lazy {
    Lazy::Ready(node(structure).map(|node| node.reached_by(step)))
}

fn list<'a>(items: impl IntoIterator<Item = &'a Structure>) -> Node {
    let item = |(index, item)| child(item, PythonStep::new(&[], "", &format!("[{index}]")));
    Node::list(items.into_iter().enumerate().map(item).collect::<Vec<_>>())
}

fn shape(shape: &Shape) -> Node {
    let length = |size: i64| Node::from(if size < 0 { Value::Null } else { Value::Int(size.into()) }).into();
    let node = match shape.has_unknown_rank {
        true => Value::Null.into(),
        false => Node::list(shape.axes.iter().map(|axis| length(axis.size)).collect::<Vec<Lazy>>()),
    };
    node.reached_by(PythonStep::new(&[AS_LIST], "as_list(", ")"))
}

fn dtype(number: i32) -> Node {
    let name = dtypes::name(number).map_or(Value::Int(number.into()), |name| Value::Text(name.to_owned()));
    Node::from(name).reached_by(attribute("name"))
}

fn spec<const N: usize>(class: &str, parts: [(&str, Node); N]) -> Node {
    // Once loaded, the spec of an ExtensionType no longer knows the name under which it was stored.
    let step = PythonStep::new(&[], &format!("(lambda spec: {})(", python_string(class)), ")");
    let name = Node::from(Value::Text(class.to_owned())).reached_by(step);
    let fields = [(TYPE, name)].into_iter().chain(parts).map(|(key, node)| (key.to_owned(), node.into()));
    Node::group(fields.collect::<Fields>()).labelled(class)
}

fn tensor_spec(class: &str, number: i32, axes: &Shape) -> Node {
    let dtype = dtype(number).reached_by(attribute("dtype"));
    spec(class, [("dtype", dtype), ("shape", shape(axes).reached_by(attribute("shape")))])
}

fn type_spec(type_spec: &TypeSpec) -> Result<Node> {
    let broken = || malformed(format!("the state of a {} is not as TensorFlow writes it", type_spec.class_name));
    let state = type_spec.state.as_deref().ok_or_else(broken)?;
    match (type_spec.class, tuple(state)) {
        (
            SPARSE_CLASS | RAGGED_CLASS,
            [
                Structure { kind: Some(StructureKind::Shape(axes)) },
                Structure { kind: Some(StructureKind::DType(number)) },
                ..,
            ],
        ) => Ok(tensor_spec(if type_spec.class == SPARSE_CLASS { SPARSE_SPEC } else { RAGGED_SPEC }, *number, axes)),
        (EXTENSION_CLASS, pairs) => {
            let mut fields = Fields::new();
            for pair in pairs {
                let [Structure { kind: Some(StructureKind::Text(name)) }, value] = tuple(pair) else {
                    return Err(broken());
                };
                let step = PythonStep::new(&[], "getattr(", &format!(", {})", python_string(name)));
                fields.insert(name.clone(), child(value, step));
            }
            Ok(spec(&type_spec.class_name, [(FIELDS, Node::group(fields).reached_by(PythonStep::default()))]))
        }
        _ => Ok(spec(&type_spec.class_name, [("state", node(state)?.reached_by(attribute("_serialize()")))])),
    }
}

fn tuple(structure: &Structure) -> &[Structure] {
    match &structure.kind {
        Some(StructureKind::Tuple(sequence) | StructureKind::List(sequence)) => &sequence.items,
        _ => &[],
    }
}
