//! From an annotation to a type. An ExtensionType allows few annotations, and a dataclass allows all.

use std::rc::Rc;

use super::{ClassReader, Refusal};
use crate::format::tensorflow::structure::{RAGGED_SPEC, SPARSE_SPEC};
use crate::model::Value;
use crate::schema::fields::{Brackets, Library, Type};
use crate::schema::python::{NUMPY, PYTHON, TENSORFLOW, Term};

const SCALARS: [&str; 5] = ["int", "float", "bool", "str", "bytes"];
const MAX_NESTED_QUOTES: usize = 4;

pub struct AnnotationReader<'a> {
    reader: &'a ClassReader,
    is_extension: bool,
    /// The quoted annotations being followed, so that an alias that names itself comes to an end.
    quotes: Vec<String>,
}

impl<'a> AnnotationReader<'a> {
    pub fn new(reader: &'a ClassReader, library: Library) -> Self {
        Self { reader, is_extension: library == Library::ExtensionType, quotes: Vec::new() }
    }

    pub fn read(&mut self, term: &Term) -> Result<Type, Refusal> {
        let known = match term {
            Term::Value(Value::Null) => Some(Type::Scalar("None")),
            Term::Value(Value::Text(quoted)) => self.quoted(quoted)?,
            Term::Either(options) => Some(Type::Union(self.read_all(options)?)),
            Term::Class(place) => self.class(*place),
            Term::Subscript(head, arguments) => self.generic(head, arguments)?,
            _ => self.name(term),
        };
        match (known, term.head()) {
            (Some(known), _) => Ok(known),
            _ if !self.is_extension => Ok(Type::Any),
            (_, Term::Unbound(name)) => Err(format!("{name} names nothing in this file")),
            (_, Term::Imported(path)) => {
                Err(unsupported(path.trim_start_matches("builtins.").trim_start_matches("*.")))
            }
            (_, Term::Class(place)) => Err(unsupported(&self.reader.module.classes[*place].name)),
            _ => Err(unsupported("this")),
        }
    }

    fn read_all(&mut self, terms: &[Term]) -> Result<Rc<[Type]>, Refusal> {
        terms.iter().map(|term| self.read(term)).collect()
    }

    fn quoted(&mut self, text: &str) -> Result<Option<Type>, Refusal> {
        if self.quotes.len() >= MAX_NESTED_QUOTES || self.quotes.iter().any(|quote| quote == text) {
            return Ok(None);
        }
        self.quotes.push(text.to_owned());
        let declared = self.read(&self.reader.module.evaluate(text))?;
        self.quotes.pop();
        Ok(Some(declared))
    }

    fn class(&self, place: usize) -> Option<Type> {
        let library = self.reader.libraries[place]?;
        (!self.is_extension || library == Library::ExtensionType).then_some(Type::Class(place))
    }

    fn name(&self, term: &Term) -> Option<Type> {
        let python = term.name_in(PYTHON).unwrap_or_default();
        if let Some(scalar) = SCALARS.into_iter().find(|scalar| *scalar == python) {
            return Some(Type::Scalar(scalar));
        }
        Some(match (self.is_extension, python, term.name_in(TENSORFLOW)) {
            (_, "NoneType", _) => Type::Scalar("None"),
            (true, _, Some("Tensor")) => Type::Tensor,
            (true, _, Some("TensorShape")) => Type::TensorShape,
            (true, _, Some("DType")) => Type::TensorDtype,
            (true, _, Some("RaggedTensor")) => Type::Composite(RAGGED_SPEC),
            (true, _, Some("SparseTensor")) => Type::Composite(SPARSE_SPEC),
            (false, "list" | "List", _) => Type::Sequence(Type::Any.into(), Brackets::List),
            (false, "tuple" | "Tuple", _) => Type::Sequence(Type::Any.into(), Brackets::Tuple),
            (false, "dict" | "Dict", _) => Type::Mapping([Type::Any, Type::Any].into()),
            (false, ..) if matches!(term.name_in(NUMPY), Some("ndarray" | "NDArray")) => Type::NdArray,
            _ => return None,
        })
    }

    fn generic(&mut self, head: &Term, arguments: &[Term]) -> Result<Option<Type>, Refusal> {
        let brackets = if self.is_extension { Brackets::ExtensionTuple } else { Brackets::Tuple };
        Ok(Some(match (self.is_extension, head.name_in(PYTHON).unwrap_or_default(), arguments) {
            (_, "Annotated", [inner, ..]) => self.read(inner)?,
            (_, "Union", options) => Type::Union(self.read_all(options)?),
            (_, "Optional", [option]) => Type::Union([self.read(option)?, Type::Scalar("None")].into()),
            (_, "tuple" | "Tuple", [item, Term::Ellipsis]) => Type::Sequence(self.read(item)?.into(), brackets),
            (_, "tuple" | "Tuple", items) => Type::Tuple(self.read_all(items)?, brackets),
            (true, "Mapping", [key, value]) | (false, "dict" | "Dict", [key, value]) => {
                let key = self.read(key)?;
                if self.is_extension && !can_be_a_key(&key) {
                    return Err("a mapping's key cannot hold a tensor, a shape or a class".to_owned());
                }
                Type::Mapping([key, self.read(value)?].into())
            }
            (false, "list" | "List", [item]) => Type::Sequence(self.read(item)?.into(), Brackets::List),
            (false, "Literal", values) => {
                let value = |term: &Term| if let Term::Value(value) = term { Some(value.clone()) } else { None };
                values.iter().map(value).collect::<Option<_>>().map_or(Type::Any, Type::Literal)
            }
            (false, ..) if matches!(head, Term::Class(_)) || head.name_in(NUMPY).is_some() => self.read(head)?,
            _ => return Ok(None),
        }))
    }
}

fn can_be_a_key(key: &Type) -> bool {
    !matches!(key, Type::Tensor | Type::TensorShape | Type::Composite(_) | Type::Class(_))
        && key.parts().iter().all(can_be_a_key)
}

fn unsupported(name: &str) -> Refusal {
    format!(
        "an ExtensionType cannot hold {name}; it takes scalars, tensors, shapes, dtypes, other ExtensionTypes, \
         and Tuple[...], Mapping[...] or Union[...] of those"
    )
}
