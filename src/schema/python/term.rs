//! What an expression stands for, as far as that can be known without running it.

use crate::model::Value;

/// Packages whose names mean the same for our purposes.
pub type Packages = &'static [&'static str];

pub const PYTHON: Packages = &["builtins", "typing", "typing_extensions", "collections", "types", "math"];
pub const DATACLASSES: Packages = &["dataclasses", "muutils", "zanj"];
pub const NUMPY: Packages = &["numpy", "jax", "ml_dtypes"];
pub const TENSORFLOW: Packages = &["tensorflow"];
pub const XTRUCTURE: Packages = &["xtructure"];
/// The package of a name that only a star import can have brought.
pub const ANY_PACKAGE: &str = "*";

#[derive(Clone, Debug, PartialEq)]
pub enum Term {
    Value(Value),
    Ellipsis,
    /// Something from outside the file, by its full dotted name.
    Imported(String),
    /// A name that the file neither binds nor imports.
    Unbound(String),
    Class(usize),
    NestedClass,
    /// With its result, if it is a lambda.
    Function(Option<Box<Term>>),
    Tuple(Vec<Term>),
    List(Vec<Term>),
    /// Keys and values by turns.
    Dict(Vec<Term>),
    /// `A[B, C]`
    Subscript(Box<Term>, Vec<Term>),
    /// `A | B`
    Either(Vec<Term>),
    Call(Box<CallTerm>),
    Unknown,
}

#[derive(Clone, Debug, PartialEq)]
pub struct CallTerm {
    pub callee: Term,
    pub positional: Vec<Term>,
    pub named: Vec<(String, Term)>,
}

impl CallTerm {
    pub fn named(&self, name: &str) -> Option<&Term> {
        self.named.iter().find(|(own, _)| own == name).map(|(_, term)| term)
    }
}

impl Term {
    /// The last part of the name, if it comes from one of `packages`. Libraries export one thing from many modules.
    pub fn name_in(&self, packages: Packages) -> Option<&str> {
        let Self::Imported(path) = self else { return None };
        let (package, _) = path.split_once('.')?;
        path.rsplit('.').next().filter(|_| package == ANY_PACKAGE || packages.contains(&package))
    }

    /// `f` for `f(x)` and for `f[x]`; otherwise the term itself.
    pub fn head(&self) -> &Self {
        match self {
            Self::Call(call) => &call.callee,
            Self::Subscript(head, _) => head,
            other => other,
        }
    }

    /// The argument of this name, if this is a call that has one.
    pub fn named(&self, name: &str) -> Option<&Self> {
        if let Self::Call(call) = self { call.named(name) } else { None }
    }

    pub fn as_str(&self) -> Option<&str> {
        if let Self::Value(value) = self { value.as_str() } else { None }
    }

    pub fn as_int(&self) -> Option<i128> {
        if let Self::Value(Value::Int(number)) = self { Some(*number) } else { None }
    }

    pub fn as_flag(&self) -> Option<bool> {
        if let Self::Value(Value::Bool(flag)) = self { Some(*flag) } else { None }
    }

    /// What a copy costs, in terms or their worth of text, and how deep it is.
    pub fn weigh(&self) -> (usize, usize) {
        let parts: Vec<&Self> = match self {
            Self::Value(Value::Text(text)) | Self::Imported(text) => return (1 + text.len() / size_of::<Self>(), 1),
            Self::Value(Value::Bytes(bytes)) => return (1 + bytes.len() / size_of::<Self>(), 1),
            Self::Function(Some(result)) => vec![result],
            Self::Tuple(items) | Self::List(items) | Self::Dict(items) | Self::Either(items) => items.iter().collect(),
            Self::Subscript(head, items) => items.iter().chain([&**head]).collect(),
            Self::Call(call) => {
                call.positional.iter().chain(call.named.iter().map(|(_, term)| term)).chain([&call.callee]).collect()
            }
            _ => Vec::new(),
        };
        parts.into_iter().map(Self::weigh).fold((1, 1), |(size, depth), part| (size + part.0, depth.max(part.1 + 1)))
    }
}
