//! The one model of declared fields, whichever library declared them.

use std::collections::BTreeMap;
use std::rc::Rc;

use indexmap::IndexMap;

use crate::human;
use crate::model::{BitLayout, Content, DType, Node, Role, Value};

/// A chosen class, and every class that it leads to.
pub struct Declaration {
    pub(super) root: usize,
    /// By place in the file.
    pub(super) classes: BTreeMap<usize, Class>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Library {
    ExtensionType,
    Xtructure,
    Dataclass,
    /// A dataclass that ignores fields that it does not declare.
    Muutils,
}

pub struct Class {
    pub name: String,
    pub library: Library,
    pub fields: IndexMap<String, DeclaredField>,
    /// An ExtensionType's `__name__`, under which a SavedModel stores its specs.
    pub registered_name: Option<String>,
    /// The bits of one slot, if xtructure can save this class as words and a tail.
    pub aggregate_bits: Option<u64>,
}

pub struct DeclaredField {
    pub line: usize,
    /// As a tree row shows it.
    pub annotation: String,
    pub declared: Type,
    pub default: Option<Default>,
}

#[derive(Clone)]
pub enum Default {
    Constant(Rc<Node>),
    /// The source of an expression whose value only running it would give.
    Code(String),
}

#[derive(Clone)]
pub enum Type {
    Any,
    /// `int`, `float`, `bool`, `str`, `bytes` or `None`.
    Scalar(&'static str),
    Literal(Rc<[Value]>),
    NdArray,
    Tensor,
    TensorShape,
    TensorDtype,
    /// A ragged or sparse tensor, by the name of its spec.
    Composite(&'static str),
    /// `list[A]`, or a tuple of any length.
    Sequence(Rc<Type>, Brackets),
    Tuple(Rc<[Type]>, Brackets),
    /// Of keys, and of values.
    Mapping(Rc<[Type; 2]>),
    Union(Rc<[Type]>),
    Class(usize),
    Descriptor(Rc<Descriptor>),
    /// A part of a SavedModel, in which each spec of this class is described by it.
    SpecsOf(usize),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Brackets {
    List,
    Tuple,
    /// TensorFlow's tuples also take a string, as its characters.
    ExtensionTuple,
}

/// xtructure's `FieldDescriptor`.
pub struct Descriptor {
    pub element: Element,
    /// As stored, after the batch's axes and those of the enclosing fields.
    pub shape: Vec<u64>,
    /// Packed only in a file, which says so itself.
    pub bits: Option<u32>,
    /// Packed in memory too, of which a file says nothing.
    pub packed: Option<BitLayout>,
    pub fill: Option<Value>,
}

pub enum Element {
    Leaf(DType),
    Class(usize),
}

impl Type {
    pub fn parts(&self) -> &[Self] {
        match self {
            Self::Sequence(item, _) => std::slice::from_ref(item),
            Self::Tuple(parts, _) | Self::Union(parts) => parts,
            Self::Mapping(parts) => &parts[..],
            _ => &[],
        }
    }

    /// The classes that it names, at any depth.
    pub fn classes(&self) -> Vec<usize> {
        match self {
            Self::Class(class) | Self::SpecsOf(class) => vec![*class],
            Self::Descriptor(descriptor) => match descriptor.element {
                Element::Class(class) => vec![class],
                Element::Leaf(_) => Vec::new(),
            },
            other => other.parts().iter().flat_map(Self::classes).collect(),
        }
    }

    pub fn holds_a_class(&self) -> bool {
        matches!(self, Self::Class(_) | Self::SpecsOf(_)) || self.parts().iter().any(Self::holds_a_class)
    }
}

impl Class {
    /// Whether `node` is a SavedModel's spec of this class.
    pub fn has_spec(&self, node: &Node) -> bool {
        let name = node.label.as_ref().and_then(|label| label.strip_suffix(".Spec"));
        name.is_some_and(|name| match &self.registered_name {
            Some(registered) => name == registered,
            None => name.rsplit('.').next() == Some(&self.name),
        })
    }
}

impl Declaration {
    pub(super) fn class(&self, class: usize) -> &Class {
        &self.classes[&class]
    }

    /// The chosen class describes the root; or each row of a table; or its own specs in a SavedModel.
    pub(super) fn type_of_root(&self, root: &Node) -> Type {
        let is_saved_model = root.role == Some(Role::SavedModel);
        match root.content {
            Content::Table(_) => Type::Sequence(Type::Class(self.root).into(), Brackets::List),
            _ if is_saved_model && self.class(self.root).library == Library::ExtensionType => Type::SpecsOf(self.root),
            _ => Type::Class(self.root),
        }
    }

    /// Whether laying it over data adds no default and unpacks nothing.
    pub(super) fn keeps_values(&self) -> bool {
        let mut fields = self.classes.values().flat_map(|class| class.fields.values());
        fields.all(|field| field.default.is_none() && !matches!(field.declared, Type::Descriptor(_)))
    }

    /// As Python would spell it.
    pub(super) fn spell(&self, declared: &Type) -> String {
        let parts = |between| declared.parts().iter().map(|part| self.spell(part)).collect::<Vec<_>>().join(between);
        match declared {
            Type::Any => "Any".to_owned(),
            Type::Scalar(name) => (*name).to_owned(),
            Type::Literal(values) => {
                let values: Vec<String> =
                    values.iter().map(|value| Node::from(value.clone()).outline().summary()).collect();
                format!("Literal[{}]", values.join(", "))
            }
            Type::NdArray => "np.ndarray".to_owned(),
            Type::Tensor => "tf.Tensor".to_owned(),
            Type::TensorShape => "tf.TensorShape".to_owned(),
            Type::TensorDtype => "tf.DType".to_owned(),
            Type::Composite(spec) => format!("tf.{}", spec.trim_end_matches("Spec")),
            Type::Sequence(_, Brackets::List) => format!("list[{}]", parts("")),
            Type::Sequence(..) => format!("tuple[{}, ...]", parts("")),
            Type::Tuple(..) => format!("tuple[{}]", parts(", ")),
            Type::Mapping(_) => format!("Mapping[{}]", parts(", ")),
            Type::Union(_) => parts(" | "),
            Type::Class(class) | Type::SpecsOf(class) => self.class(*class).name.clone(),
            Type::Descriptor(descriptor) => descriptor.spell(|class| &self.class(class).name),
        }
    }
}

impl Descriptor {
    /// `uint8[6, 9] at 3 bits`
    pub fn spell<'a>(&self, class_name: impl Fn(usize) -> &'a str) -> String {
        let (name, shape, bits) = match (&self.packed, &self.element) {
            (Some(layout), _) => (layout.dtype.to_string(), &layout.shape, Some(layout.bits)),
            (None, Element::Leaf(dtype)) => (dtype.to_string(), &self.shape, self.bits),
            (None, Element::Class(class)) => (class_name(*class).to_owned(), &self.shape, None),
        };
        let shape = if shape.is_empty() { String::new() } else { format!("{shape:?}") };
        let bits = bits.map(|bits| format!(" at {}", human::counted(bits.into(), "bit")));
        format!("{name}{shape}{}", bits.unwrap_or_default())
    }
}
