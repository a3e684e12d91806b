//! A pass over a list that is to be written. Flat rows come in batches, which is several times as fast as making
//! nodes of them.

use std::ops::Range;
use std::rc::Rc;

use super::json::is_plain;
use crate::model::{BatchColumn, ColumnValues, Datum, Items, Node, Projection, RecordBatch, begins_with_group};
use crate::{Error, Result, task};

/// How many rows make a block, where all are read as nodes.
const NODE_BLOCK_ROWS: u64 = 1024;

pub struct RowPass {
    items: Rc<dyn Items>,
    has_columns: bool,
    next_row: u64,
}

/// Neighbouring rows: first those that are flat, then the rest.
pub struct RowBlock {
    pub batch: RecordBatch,
    /// How many rows at the start of the batch hold nothing but JSON's scalars.
    pub flat_rows: usize,
    /// To be read as [nodes](RowPass::node), which also refuses any that is unreadable.
    pub rest: Range<u64>,
}

impl RowPass {
    pub async fn new(items: &Rc<dyn Items>) -> Self {
        let has_columns = !items.stated_schema().columns.is_empty() || begins_with_group(&**items).await;
        Self { items: items.clone(), has_columns, next_row: 0 }
    }

    pub fn has_columns(&self) -> bool {
        self.has_columns
    }

    /// `None` at the end.
    pub async fn next(&mut self) -> Result<Option<RowBlock>> {
        task::pace().await;
        let start = self.next_row;
        let count = self.items.count().await?;
        if count > NODE_BLOCK_ROWS {
            task::report("Exporting", start, count);
        }
        // Rows in memory gain nothing by batches, and may hold shared values that only their nodes show to be such.
        let block = if self.has_columns && self.items.pass_bytes() > 0 {
            let batch = self.items.read_batch(start..u64::MAX, &Projection::All).await?;
            let flat_rows =
                batch.columns.values().filter_map(first_unflat_row).fold(batch.readable_until(0), usize::min);
            RowBlock { rest: start + flat_rows as u64..batch.end(), batch, flat_rows }
        } else {
            RowBlock { batch: RecordBatch::default(), flat_rows: 0, rest: start..count.min(start + NODE_BLOCK_ROWS) }
        };
        self.next_row = block.rest.end;
        Ok((self.next_row > start).then_some(block))
    }

    pub async fn node(&self, index: u64) -> Result<Node> {
        self.items.get(index).await?.ok_or(Error::Changed)
    }
}

fn first_unflat_row(column: &BatchColumn) -> Option<usize> {
    let is_flat = |datum: &Datum| match datum {
        Datum::Scalar(value) => is_plain(value),
        Datum::Text(_) => true,
        Datum::Nested(_) => false,
    };
    // The first value of a typed column speaks for all.
    let telling = if matches!(column.values, ColumnValues::Mixed(_)) { usize::MAX } else { 1 };
    column.valid_cells().take(telling).find(|(_, datum)| !is_flat(datum)).map(|(row, _)| row)
}
