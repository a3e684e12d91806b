//! A list whose items are changed on their way out, and which costs what the list under it costs.

use std::ops::Range;
use std::rc::Rc;

use async_trait::async_trait;
use futures::future::LocalBoxFuture;

use crate::Result;
use crate::model::{Content, Items, Node, Projection, RecordBatch, Stack, TableSchema, batch_from_nodes};
use crate::source::Access;

pub type ItemChange = Box<dyn Fn(u64, Node) -> LocalBoxFuture<'static, Result<Node>>>;

struct ChangedItems {
    inner: Rc<dyn Items>,
    change: ItemChange,
    keeps_values: bool,
}

/// If the change `keeps_values`, passes over the rows go straight to the format's own quick ways.
/// Anything but a list or a table comes back as it is.
pub fn with_changed_items(mut node: Node, keeps_values: bool, change: ItemChange) -> Node {
    if let Content::List(items) | Content::Table(items) = &mut node.content {
        *items = Rc::new(ChangedItems { inner: items.clone(), change, keeps_values });
    }
    node
}

#[async_trait(?Send)]
impl Items for ChangedItems {
    fn known_count(&self) -> Option<u64> {
        self.inner.known_count()
    }

    async fn count(&self) -> Result<u64> {
        self.inner.count().await
    }

    async fn get(&self, index: u64) -> Result<Option<Node>> {
        let Some(item) = self.inner.get(index).await? else { return Ok(None) };
        (self.change)(index, item).await.map(Some)
    }

    fn estimated_count(&self) -> u64 {
        self.inner.estimated_count()
    }

    fn access(&self) -> Access {
        self.inner.access()
    }

    fn pass_bytes(&self) -> u64 {
        self.inner.pass_bytes()
    }

    fn stated_schema(&self) -> TableSchema {
        self.inner.stated_schema()
    }

    async fn read_batch(&self, rows: Range<u64>, projection: &Projection) -> Result<RecordBatch> {
        match self.keeps_values {
            true => self.inner.read_batch(rows, projection).await,
            false => batch_from_nodes(self, rows, projection).await,
        }
    }

    async fn stack(&self, start: u64, stack: &mut Stack) -> Result<()> {
        if self.keeps_values { self.inner.stack(start, stack).await } else { Ok(()) }
    }
}
