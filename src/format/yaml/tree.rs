//! A parsed stream as nodes. A tag is a node's label, and an alias is the node that it names.

use std::rc::Rc;

use async_trait::async_trait;

use super::entries::{self, MappingEntries};
use super::scalar;
use super::stream::{Id, ItemBody, YamlStream};
use crate::format::numpy::Descr;
use crate::model::{Array, FieldPath, Items, Members, Node, PythonStep, Role, Shared, Strided, Value};
use crate::source::Source;
use crate::source::cache::CacheHandle;
use crate::{Error, Result, human};

const ARRAY_TAG: &str = "arraydata";
const PYTHON_SETUP: [&str; 4] =
    ["import re", "import numpy as np", "import yaml", include_str!("loader.py.txt").trim_ascii_end()];
/// A mapping with fewer entries is quicker to index again than to keep.
const MIN_CACHED_ENTRIES: usize = 16;
const ENTRY_BYTES: usize = 80;

/// One document is the root itself, and several make a list.
pub fn root(stream: YamlStream) -> Result<Node> {
    let tree = Rc::new(Tree { stream, number: Shared::new_document(), mappings: CacheHandle::default() });
    let load = |before, after| PythonStep::new(&PYTHON_SETUP, before, &format!(".read_bytes(), CoreLoader){after}"));
    Ok(match (&tree.stream.documents[..], &tree.stream.failure) {
        ([], Some(failure)) => return Err(failure.clone()),
        ([], None) => Node::from(Value::Null).reached_by(load("yaml.load(", "")),
        ([only], None) => tree.node(*only, 0)?.reached_by(load("yaml.load(", "")),
        _ => Node::list(Documents(tree)).reached_by(load("list(yaml.load_all(", ")")),
    })
}

struct Tree {
    stream: YamlStream,
    number: usize,
    mappings: CacheHandle<MappingEntries>,
}

/// A collection, and how many keys lead to it from the root of its document by the path that was taken.
struct Collection {
    tree: Rc<Tree>,
    id: Id,
    depth: usize,
}

struct Documents(Rc<Tree>);
struct Sequence(Collection);
struct Mapping(Collection, Rc<MappingEntries>);

impl Tree {
    fn node(self: &Rc<Self>, id: Id, depth: usize) -> Result<Node> {
        let stream = &self.stream;
        let place = || Collection { tree: self.clone(), id, depth };
        let mut node = match stream.item(id).body {
            ItemBody::Mapping(_) if stream.tag(id) == Some(ARRAY_TAG) => self.array(id)?.into(),
            ItemBody::Mapping(_) => Node::group(Mapping(place(), self.entries(id)?)),
            ItemBody::Sequence(_) => Node::list(Sequence(place())),
            _ => scalar::value(stream, id)?.into(),
        };
        node.label = stream.tag(id).and_then(scalar::label).map(str::to_owned);
        node.role = stream.tag(id).and_then(scalar::label).and_then(Role::of_python_type);
        // A merge can bring any collection into a second mapping, without an anchor of its own.
        if stream.item(id).is_anchored || (stream.has_merges && !stream.children(id).is_empty()) {
            node.shared = Some(Shared { id: (self.number, id as usize), anchor: None });
        }
        Ok(node)
    }

    fn entries(&self, mapping: Id) -> Result<Rc<MappingEntries>> {
        if let Some(entries) = self.mappings.get(mapping.into()) {
            return Ok(entries);
        }
        let entries = Rc::new(entries::entries(&self.stream, mapping)?);
        if entries.len() >= MIN_CACHED_ENTRIES {
            self.mappings.put(mapping.into(), entries.clone(), entries.len() * ENTRY_BYTES);
        }
        Ok(entries)
    }

    fn array(&self, id: Id) -> Result<Array> {
        let stream = &self.stream;
        let entries = self.entries(id)?;
        let lacks = |what: &str| Error::malformed(ARRAY_TAG, format!("it has no {what}"));
        let part = |name: &str| entries.get(name).map(|entry| stream.target(entry.value)).ok_or_else(|| lacks(name));
        let Descr { dtype, byte_order } = stream.text(part("dtype")?).parse()?;
        let ItemBody::Sequence(_) = stream.item(part("shape")?).body else { return Err(lacks("tuple for a shape")) };
        let length = |axis: &Id| stream.text(stream.target(*axis)).parse().map_err(|_| lacks("shape of counts"));
        let shape = stream.children(part("shape")?).iter().map(length).collect::<Result<Vec<u64>>>()?;
        let ItemBody::Binary(data) = stream.item(part("data")?).body else { return Err(lacks("binary data")) };

        let data = stream.binaries[data as usize].clone();
        let stored = data.size();
        let array = Strided::new(Rc::new(data), 0, dtype, byte_order).c_order(shape)?;
        if array.bytes() != stored {
            let stored = human::counted(stored, "byte");
            let needed = human::count(array.bytes());
            return Err(Error::malformed(ARRAY_TAG, format!("it has {stored}, but its shape and dtype take {needed}")));
        }
        Ok(array)
    }

    /// From the root of its document, unless the item is written where no path leads, as in a key.
    fn path_to(&self, mut id: Id) -> Option<FieldPath> {
        let stream = &self.stream;
        let mut keys = Vec::new();
        while stream.item(id).parent != id {
            let parent = stream.item(id).parent;
            let position = stream.children(parent).binary_search(&id).ok()?;
            keys.push(match stream.item(parent).body {
                ItemBody::Sequence(_) => position.to_string(),
                _ if stream.tag(parent) == Some(ARRAY_TAG) || position % 2 == 0 => return None,
                _ => {
                    let name = entries::name(stream, stream.target(stream.children(parent)[position - 1]));
                    (MappingEntries::get(&*self.entries(parent).ok()?, &name)?.value == id).then_some(name)?
                }
            });
            id = parent;
        }
        Some(keys.into_iter().rev().collect())
    }
}

impl Collection {
    /// A child that is written somewhere else, by an alias or a merge, links to that place.
    fn child(&self, id: Id) -> Result<Node> {
        let tree = &self.tree;
        let target = self.tree.stream.target(id);
        let depth = self.depth + 1;
        let mut node = tree.node(target, depth)?;
        if target != id || tree.stream.item(id).parent != self.id {
            let anchor = tree.path_to(target).map(|path| (depth, path));
            node.shared = Some(Shared { id: (tree.number, target as usize), anchor });
        }
        Ok(node)
    }
}

#[async_trait(?Send)]
impl Items for Documents {
    /// A document that could not be read is the last item.
    fn known_count(&self) -> Option<u64> {
        Some(self.0.stream.documents.len() as u64 + u64::from(self.0.stream.failure.is_some()))
    }

    async fn count(&self) -> Result<u64> {
        Ok(self.known_count().unwrap_or(0))
    }

    async fn get(&self, index: u64) -> Result<Option<Node>> {
        let YamlStream { documents, failure, .. } = &self.0.stream;
        match failure {
            Some(failure) if index == documents.len() as u64 => Err(failure.clone()),
            _ => at(documents, index).map(|root| self.0.node(root, 0)).transpose(),
        }
    }
}

#[async_trait(?Send)]
impl Items for Sequence {
    fn known_count(&self) -> Option<u64> {
        Some(self.0.tree.stream.children(self.0.id).len() as u64)
    }

    async fn count(&self) -> Result<u64> {
        Ok(self.known_count().unwrap_or(0))
    }

    async fn get(&self, index: u64) -> Result<Option<Node>> {
        at(self.0.tree.stream.children(self.0.id), index).map(|item| self.0.child(item)).transpose()
    }
}

fn at(items: &[Id], index: u64) -> Option<Id> {
    items.get(usize::try_from(index).ok()?).copied()
}

#[async_trait(?Send)]
impl Members for Mapping {
    fn count(&self) -> usize {
        self.1.len()
    }

    fn key(&self, index: usize) -> String {
        self.1.get_index(index).map(|(key, _)| key.clone()).unwrap_or_default()
    }

    fn typed_key(&self, index: usize) -> Value {
        entries::typed_key(&self.0.tree.stream, self.1[index].key)
    }

    async fn get(&self, index: usize) -> Result<Node> {
        let entry = self.1[index];
        let step = PythonStep::new(&[], "", &format!("[{}]", entries::literal(&self.0.tree.stream, entry.key)));
        Ok(self.0.child(entry.value)?.reached_by(step))
    }

    fn index_of(&self, key: &str) -> Option<usize> {
        self.1.get_index_of(key)
    }
}
