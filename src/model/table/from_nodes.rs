//! Batches from a list of groups, for sources that have no quicker way than [`Items::get`].

use std::ops::Range;

use futures::future::LocalBoxFuture;

use super::{BatchBuilder, Datum, Projection, RecordBatch};
use crate::Result;
use crate::model::{Content, Items, Members, Node, Value};

const MAX_BATCH_ROWS: usize = 256;
/// Rows may all refer to one long text, which a batch copies for each.
const MAX_BATCH_BYTES: usize = 4 << 20;
/// How many of the nodes in a nested cell go into the text that describes it.
const MAX_DESCRIBED_NODES: u64 = 64;

pub async fn batch_from_nodes(
    items: &(impl Items + ?Sized),
    rows: Range<u64>,
    projection: &Projection,
) -> Result<RecordBatch> {
    build(&|index| items.get(index), &|| items.count(), rows, projection).await
}

/// Not generic, so that the download holds one copy for all kinds of list.
async fn build<'a>(
    get: &dyn Fn(u64) -> LocalBoxFuture<'a, Result<Option<Node>>>,
    count: &dyn Fn() -> LocalBoxFuture<'a, Result<u64>>,
    rows: Range<u64>,
    projection: &Projection,
) -> Result<RecordBatch> {
    let mut builder = BatchBuilder::new(rows.start, projection);
    let mut bytes = 0;
    for index in rows.take(MAX_BATCH_ROWS) {
        match get(index).await {
            Ok(None) => break,
            Ok(Some(Node { content: Content::Group(row), .. })) => bytes += push_row(&mut builder, &*row).await,
            Ok(Some(_)) => builder.reject_row(),
            Err(error) if error.is_about_one_item() && index < count().await? => builder.reject_row(),
            Err(error) => return Err(error),
        }
        if bytes >= MAX_BATCH_BYTES {
            break;
        }
    }
    Ok(builder.finish())
}

/// Gives about how many bytes that took.
async fn push_row(builder: &mut BatchBuilder<'_>, row: &dyn Members) -> usize {
    let mut bytes = 0;
    for position in 0..row.count() {
        let key = row.key(position);
        bytes += key.len();
        let Some(column) = builder.column(&key) else { continue };
        match row.get(position).await {
            Ok(Node { content: Content::Value(value), .. }) => {
                bytes += size_of::<Value>() + value.held_bytes();
                builder.push(column, Datum::of(&value));
            }
            other => {
                let text = describe(other.ok()).await;
                bytes += size_of::<Value>() + text.len();
                builder.push(column, Datum::Nested(text.as_bytes()));
            }
        }
    }
    builder.finish_row();
    bytes
}

async fn describe(cell: Option<Node>) -> String {
    let mut text = String::new();
    let mut pending = Vec::from_iter(cell);
    let mut room = MAX_DESCRIBED_NODES;
    while let Some(node) = pending.pop() {
        text += &(node.outline().summary() + " ");
        let mut index = 0;
        while room > 0
            && let Some((_, child)) = node.child_at(index).await
        {
            pending.extend(child);
            index += 1;
            room -= 1;
        }
    }
    text
}
