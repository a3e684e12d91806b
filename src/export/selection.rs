//! The rows of a table that a query selects, in its order.

use std::cell::RefCell;
use std::rc::Rc;

use async_trait::async_trait;

use crate::analysis::table::{Query, Table};
use crate::model::{Content, Items, Node, Projection, TableSchema, whole_schema};
use crate::{Error, Result, task};

/// Filling the buffer may take a pass over the table, so it is as large as memory comfortably allows.
const BUFFER_BYTES: u64 = 96 << 20;
/// About what a row takes as a node, besides its stored bytes.
const ROW_OVERHEAD_BYTES: u64 = 512;

struct SelectedRows {
    table: Rc<Table>,
    query: Query,
    count: u64,
    schema: Rc<TableSchema>,
    buffer_rows: u64,
    /// The place of its first row, and the rows.
    buffer: RefCell<(u64, Vec<Option<Result<Node>>>)>,
}

/// `table` holds the rows of `node`.
pub async fn selection(node: &Node, table: Rc<Table>, query: Query) -> Result<Node> {
    let all = table.rows();
    let total = all.count().await?;
    let row_bytes = all.pass_bytes() / total.max(1);
    let count = table.count(&query).await?;
    // Rows are then read one by one, which verifies no checksum.
    all.read_batch(total..u64::MAX, &Projection::NamesOnly).await?;
    let rows = SelectedRows {
        count,
        schema: whole_schema(all).await?,
        buffer_rows: (BUFFER_BYTES / (2 * row_bytes + ROW_OVERHEAD_BYTES)).max(1),
        buffer: RefCell::default(),
        table,
        query,
    };
    Ok(Node { content: Content::Table(Rc::new(rows)), shared: None, ..node.clone() })
}

impl SelectedRows {
    /// In stored order, since a compressed stream may only go forwards.
    async fn fill_buffer(&self, start: u64) -> Result<()> {
        self.buffer.take();
        let indices = self.table.indices(&self.query, start..start + self.buffer_rows).await?;
        let mut rows = vec![None; indices.len()];
        let mut order = Vec::from_iter(indices.into_iter().zip(0..));
        order.sort_unstable();
        for (index, place) in order {
            rows[place] = self.table.rows().get(index).await.transpose();
            task::pace().await;
        }
        self.buffer.replace((start, rows));
        Ok(())
    }

    fn buffered(&self, place: u64) -> Option<Result<Node>> {
        let (start, rows) = &*self.buffer.borrow();
        rows.as_slice().get(usize::try_from(place.checked_sub(*start)?).ok()?)?.clone()
    }
}

#[async_trait(?Send)]
impl Items for SelectedRows {
    fn known_count(&self) -> Option<u64> {
        Some(self.count)
    }

    fn stated_schema(&self) -> TableSchema {
        TableSchema::clone(&self.schema)
    }

    async fn count(&self) -> Result<u64> {
        Ok(self.count)
    }

    async fn get(&self, place: u64) -> Result<Option<Node>> {
        if place >= self.count {
            return Ok(None);
        }
        if let Some(row) = self.buffered(place) {
            return row.map(Some);
        }
        self.fill_buffer(place).await?;
        self.buffered(place).ok_or(Error::Changed)?.map(Some)
    }
}
