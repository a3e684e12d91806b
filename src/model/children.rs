//! The children of groups, lists and tables. Each is read when asked for, and fails on its own.

use std::ops::Range;
use std::rc::Rc;

use async_trait::async_trait;
use futures::future::LocalBoxFuture;
use indexmap::IndexMap;

use super::{Node, Outline, Projection, RecordBatch, Stack, TableSchema, Value, batch_from_nodes};
use crate::Result;
use crate::source::Access;

/// The children of a group.
#[async_trait(?Send)]
pub trait Members {
    fn count(&self) -> usize;

    /// `index` is below `count`, here and in the other methods.
    fn key(&self, index: usize) -> String;

    /// The key as Python has it, where a format has keys other than strings.
    fn typed_key(&self, index: usize) -> Value {
        Value::Text(self.key(index))
    }

    async fn get(&self, index: usize) -> Result<Node>;

    fn index_of(&self, key: &str) -> Option<usize> {
        (0..self.count()).find(|index| self.key(*index) == key)
    }

    /// The child that a path's step names. It may be one that could not be listed.
    async fn find(&self, key: &str) -> Result<Option<Node>> {
        match self.index_of(key) {
            Some(index) => self.get(index).await.map(Some),
            None => Ok(None),
        }
    }

    /// What is known of a child that would cost a read to [`get`](Self::get).
    fn hint(&self, _index: usize) -> Option<Outline> {
        None
    }
}

/// The items of a list, or the rows of a table.
#[async_trait(?Send)]
pub trait Items {
    /// The count, if it is known without a pass over the data.
    fn known_count(&self) -> Option<u64>;

    async fn count(&self) -> Result<u64>;

    /// `None` past the end.
    async fn get(&self, index: u64) -> Result<Option<Node>>;

    /// The count, or a guess at it from what has been read.
    fn estimated_count(&self) -> u64 {
        self.known_count().unwrap_or(0)
    }

    /// See [`Members::hint`].
    fn hint(&self, _index: u64) -> Option<Outline> {
        None
    }

    fn access(&self) -> Access {
        Access { in_memory: true, ..Access::default() }
    }

    /// What a pass over the items reads, unless they are in memory.
    fn pass_bytes(&self) -> u64 {
        0
    }

    /// What the file says of the columns apart from its rows, so that even an empty table has them.
    fn stated_schema(&self) -> TableSchema {
        TableSchema::default()
    }

    /// The table and the name, if these items are a column.
    fn as_column(&self) -> Option<(&Rc<dyn Items>, &str)> {
        None
    }

    /// The first few of `rows`: as many as are best read at once, in a few megabytes. The batch is empty only if
    /// there are none. A checksum that [`count`](Self::count) does not verify is verified on reading past the end.
    async fn read_batch(&self, rows: Range<u64>, projection: &Projection) -> Result<RecordBatch> {
        batch_from_nodes(self, rows, projection).await
    }

    /// A short cut for reading the items as an array: pushes some from `start` on. It may stop anywhere, and the item
    /// at which it stopped is then read by [`get`](Self::get).
    async fn stack(&self, _start: u64, _stack: &mut Stack) -> Result<()> {
        Ok(())
    }
}

/// A node, its failure, or a way to read it later.
#[derive(Clone)]
#[allow(clippy::large_enum_variant, reason = "a box would cost every ready node an allocation")]
pub enum Lazy {
    Ready(Result<Node>),
    Deferred { hint: Option<Box<Outline>>, load: Rc<dyn Fn() -> LocalBoxFuture<'static, Result<Node>>> },
}

impl Lazy {
    /// `load` runs each time the node is wanted; the engine keeps the nodes that are in use.
    pub fn new<F: Future<Output = Result<Node>> + 'static>(
        hint: Option<Outline>,
        load: impl Fn() -> F + 'static,
    ) -> Self {
        Self::Deferred { hint: hint.map(Box::new), load: Rc::new(move || Box::pin(load())) }
    }

    pub async fn get(&self) -> Result<Node> {
        match self {
            Self::Ready(node) => node.clone(),
            Self::Deferred { load, .. } => load().await,
        }
    }
}

impl From<Node> for Lazy {
    fn from(node: Node) -> Self {
        Self::Ready(Ok(node))
    }
}

/// A group held in memory. Inserting a key again keeps its first place and takes the last value, as in Python.
pub type Fields = IndexMap<String, Lazy>;

#[async_trait(?Send)]
impl Members for Fields {
    fn count(&self) -> usize {
        self.len()
    }

    fn key(&self, index: usize) -> String {
        self.get_index(index).map(|(key, _)| key.clone()).unwrap_or_default()
    }

    async fn get(&self, index: usize) -> Result<Node> {
        self[index].get().await
    }

    fn index_of(&self, key: &str) -> Option<usize> {
        self.get_index_of(key)
    }

    fn hint(&self, index: usize) -> Option<Outline> {
        match &self[index] {
            Lazy::Deferred { hint, .. } => hint.as_deref().cloned(),
            Lazy::Ready(_) => None,
        }
    }
}

/// A list held in memory.
#[async_trait(?Send)]
impl Items for Vec<Lazy> {
    fn known_count(&self) -> Option<u64> {
        Some(self.len() as u64)
    }

    async fn count(&self) -> Result<u64> {
        Ok(self.len() as u64)
    }

    async fn get(&self, index: u64) -> Result<Option<Node>> {
        match usize::try_from(index).ok().and_then(|index| self.as_slice().get(index)) {
            Some(item) => item.get().await.map(Some),
            None => Ok(None),
        }
    }
}
