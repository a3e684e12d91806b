//! The part of a node that a slice names.

use std::ops::Range;
use std::rc::Rc;

use async_trait::async_trait;

use crate::model::{
    Content, Items, Node, Projection, RecordBatch, Selector, Slice, Span, TableSchema, batch_from_nodes,
};
use crate::{Error, Result};

struct SlicedItems {
    all: Rc<dyn Items>,
    span: Span,
}

/// One index or range takes items from any list or table. Anything more needs an array.
pub async fn part(node: &Node, slice: &Slice) -> Result<Node> {
    match (&node.content, &slice.0[..]) {
        (_, [] | [Selector::Ellipsis]) => Ok(node.clone()),
        (Content::List(all) | Content::Table(all), [selector]) => {
            let items = SlicedItems { all: all.clone(), span: selector.resolve(all.count().await?)? };
            let content = match node.content {
                _ if !items.span.keeps_axis => return items.get(0).await?.ok_or(Error::Changed),
                Content::Table(_) => Content::Table(Rc::new(items)),
                _ => Content::List(Rc::new(items)),
            };
            Ok(Node { content, shared: None, ..node.clone() })
        }
        _ => match super::as_array(node).await? {
            Some(array) => array.slice(slice).map(Node::from),
            None => Err(Error::Request(format!("this {} cannot be sliced as [{slice}]", node.kind().name()))),
        },
    }
}

#[async_trait(?Send)]
impl Items for SlicedItems {
    fn known_count(&self) -> Option<u64> {
        Some(self.span.count)
    }

    fn stated_schema(&self) -> TableSchema {
        self.all.stated_schema()
    }

    fn pass_bytes(&self) -> u64 {
        if self.span.step == 1 { self.all.pass_bytes() } else { 0 }
    }

    async fn count(&self) -> Result<u64> {
        Ok(self.span.count)
    }

    async fn get(&self, index: u64) -> Result<Option<Node>> {
        if index < self.span.count { self.all.get(self.span.place(index)).await } else { Ok(None) }
    }

    async fn read_batch(&self, rows: Range<u64>, projection: &Projection) -> Result<RecordBatch> {
        if self.span.step != 1 {
            return batch_from_nodes(self, rows, projection).await;
        }
        let [start, end] = [rows.start, rows.end].map(|row| self.span.place(row.min(self.span.count)));
        Ok(RecordBatch { start: rows.start, ..self.all.read_batch(start..end, projection).await? })
    }
}
