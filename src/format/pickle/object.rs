//! What a pickle holds: a graph, which may share objects and have cycles.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use super::TensorStore;
use super::blob::Blob;
use super::entries::PickleEntries;
use crate::Result;
use crate::model::Value;
use crate::source::SourceRef;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum PickleItem {
    None,
    Bool(bool),
    Int(i64),
    Float(f64),
    /// By its place in [`Pickle::objects`].
    Object(usize),
}

pub enum Object {
    BigInt(Box<Result<Value>>),
    Text(String),
    Bytes(Blob),
    /// Python 2's `str`, which held both text and bytes.
    OldText(Blob),
    Tuple(Vec<PickleItem>),
    List(Vec<PickleItem>),
    Set(Vec<PickleItem>),
    /// Keys and values in turn.
    Dict(Vec<PickleItem>),
    /// A class or a function, as `module.name`.
    Global(String),
    /// Something kept outside the pickle, by its identifier.
    Persistent(PickleItem),
    Call(Box<PickledCall>),
}

/// An object that Python would make by a call and then fill.
pub struct PickledCall {
    pub callee: PickleItem,
    pub arguments: PickleItem,
    /// Whether the call is to the `__new__` of a class.
    pub is_new: bool,
    pub state: PickleItem,
    pub appended: Vec<PickleItem>,
    /// Keys and values in turn.
    pub assigned: Vec<PickleItem>,
}

pub struct Pickle {
    pub source: SourceRef,
    pub objects: Vec<Object>,
    /// For each object, whether it is referred to more than once.
    pub is_shared: Vec<bool>,
    pub root: PickleItem,
    pub protocol: u8,
    /// Where in the source it ends.
    pub end: u64,
    /// See [`crate::model::Shared::id`].
    pub number: usize,
    pub store: Option<TensorStore>,
    /// The keys of shared dicts, which are worked out once however many paths lead there.
    pub shared_entries: RefCell<HashMap<usize, Rc<PickleEntries>>>,
}

impl Pickle {
    pub fn object(&self, item: PickleItem) -> Option<&Object> {
        if let PickleItem::Object(index) = item { self.objects.get(index) } else { None }
    }

    /// Of a tuple or a list.
    pub fn items(&self, item: PickleItem) -> Option<&[PickleItem]> {
        if let Object::Tuple(items) | Object::List(items) = self.object(item)? { Some(items) } else { None }
    }

    /// Of a tuple, a list, a subclass of one, or a set. Nothing else has any.
    pub fn sequence(&self, item: PickleItem) -> &[PickleItem] {
        match self.object(item) {
            Some(Object::Tuple(items) | Object::List(items) | Object::Set(items)) => items,
            Some(Object::Call(call)) => &call.appended,
            _ => &[],
        }
    }

    /// Its place, if it is referred to more than once.
    pub fn shared_index(&self, item: PickleItem) -> Option<usize> {
        if let PickleItem::Object(index) = item { self.is_shared[index].then_some(index) } else { None }
    }

    /// Every class and function that the pickle names.
    pub fn globals(&self) -> impl Iterator<Item = &str> {
        (0..self.objects.len()).filter_map(|index| self.global(PickleItem::Object(index)))
    }

    /// Keys and values in turn, of a dict or a subclass of it.
    pub fn pairs(&self, item: PickleItem) -> Option<&[PickleItem]> {
        match self.object(item)? {
            Object::Dict(pairs) => Some(pairs),
            Object::Call(call) if !call.assigned.is_empty() => Some(&call.assigned),
            _ => None,
        }
    }

    /// A dict's value.
    pub fn lookup(&self, dict: PickleItem, key: &str) -> Option<PickleItem> {
        self.pairs(dict)?.as_chunks().0.iter().find(|[own, _]| self.text(*own) == Some(key)).map(|[_, value]| *value)
    }

    pub fn text(&self, item: PickleItem) -> Option<&str> {
        match self.object(item)? {
            Object::Text(text) => Some(text),
            Object::OldText(blob) | Object::Bytes(blob) => std::str::from_utf8(blob.held()?).ok(),
            _ => None,
        }
    }

    pub fn blob(&self, item: PickleItem) -> Option<&Blob> {
        if let Object::Bytes(blob) | Object::OldText(blob) = self.object(item)? { Some(blob) } else { None }
    }

    pub fn global(&self, item: PickleItem) -> Option<&str> {
        if let Object::Global(name) = self.object(item)? { Some(name) } else { None }
    }

    /// The name of what is called, its arguments, and the rest of the call.
    pub fn call(&self, item: PickleItem) -> Option<(&str, &[PickleItem], &PickledCall)> {
        let Object::Call(call) = self.object(item)? else { return None };
        Some((self.global(call.callee).unwrap_or("object"), self.items(call.arguments).unwrap_or_default(), call))
    }

    /// A shape, strides or a `torch.Size`.
    pub fn counts(&self, item: PickleItem) -> Option<Vec<u64>> {
        let items = match self.call(item) {
            Some(("torch.Size", [lengths], _)) => self.items(*lengths)?,
            _ => self.items(item)?,
        };
        items.iter().map(|item| item.count()).collect()
    }
}

impl PickleItem {
    pub fn count(self) -> Option<u64> {
        if let Self::Int(number) = self { u64::try_from(number).ok() } else { None }
    }

    pub fn is_true(self) -> bool {
        matches!(self, Self::Bool(true) | Self::Int(1))
    }
}
