//! A pass over a table, a batch at a time.

use super::{Projection, RecordBatch};
use crate::model::Items;
use crate::{Result, task};

pub struct BatchReader<'a> {
    rows: &'a dyn Items,
    projection: Projection,
    stage: &'static str,
    next_row: u64,
}

impl<'a> BatchReader<'a> {
    /// `stage` names the pass in reports of progress, and reads like "Sorting".
    pub fn new(rows: &'a dyn Items, projection: Projection, stage: &'static str) -> Self {
        Self { rows, projection, stage, next_row: 0 }
    }

    /// Changes the columns of the batches to come.
    pub fn set_projection(&mut self, projection: Projection) {
        self.projection = projection;
    }

    /// `None` at the end.
    pub async fn next(&mut self) -> Result<Option<RecordBatch>> {
        report_items(self.stage, self.rows, self.next_row).await;
        let batch = self.rows.read_batch(self.next_row..u64::MAX, &self.projection).await?;
        self.next_row = batch.end();
        Ok((batch.row_count > 0).then_some(batch))
    }
}

/// Reports that a pass has come to item `next`, and lets other work in.
pub async fn report_items(stage: &str, items: &dyn Items, next: u64) {
    if next > 0 {
        task::report(stage, next, items.estimated_count().max(next));
    }
    task::pace().await;
}
