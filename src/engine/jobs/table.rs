//! Jobs on the rows of a table.

use std::ops::Range;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::Result;
use crate::analysis::table::{Query, ShownRow, Summariser, TablePreview, TableSummary};
use crate::engine::{Engine, Job, Place, Updates};
use crate::model::{BatchReader, Projection};
use crate::task::Throttle;

/// Reads only the first rows.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct PreviewTable(pub Place);

impl Job for PreviewTable {
    const NAME: &str = "preview table";
    /// With the worker that should summarise the table: another, if that can open it cheaply.
    type Output = (TablePreview, usize);
    type Update = ();

    async fn run(self, engine: &Engine, _: &Updates<()>) -> Result<Self::Output> {
        let table = engine.table(&self.0).await?;
        let access = table.rows().access();
        let is_shared = !access.remote
            && !access.in_memory
            && engine.is_worth_opening_again(&self.0.document, table.rows().pass_bytes()).await?;
        Ok((table.preview().await.map_err(|error| self.0.blame(error))?, is_shared.into()))
    }
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct SummariseTable(pub Place);

impl Job for SummariseTable {
    const NAME: &str = "summarise table";
    type Output = TableSummary;
    /// Of the rows so far.
    type Update = TableSummary;

    async fn run(self, engine: &Engine, updates: &Updates<TableSummary>) -> Result<TableSummary> {
        let table = engine.table(&self.0).await?;
        if let Some(summary) = table.summary.borrow().clone() {
            return Ok(summary);
        }
        let mut summariser = Summariser::new(table.rows().stated_schema());
        let mut reader = BatchReader::new(&**table.rows(), Projection::All, "Summarising the columns");
        let throttle = Throttle::new(Duration::from_millis(50), Duration::from_millis(400));
        let blame = |error| self.0.blame(error);
        while let Some(batch) = reader.next().await.map_err(blame)? {
            summariser.add(&batch).map_err(blame)?;
            if throttle.is_due() {
                updates.send(&summariser.summary()).await?;
            }
        }
        let summary = summariser.summary();
        table.summary.replace(Some(summary.clone()));
        Ok(summary)
    }
}

/// Puts the rows that a query selects in order, and counts them.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct SelectRows {
    pub place: Place,
    pub query: Query,
}

impl Job for SelectRows {
    const NAME: &str = "select rows";
    type Output = u64;
    type Update = ();

    async fn run(self, engine: &Engine, _: &Updates<()>) -> Result<u64> {
        engine.table(&self.place).await?.count(&self.query).await.map_err(|error| self.place.blame(error))
    }
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct ReadRows {
    pub place: Place,
    pub query: Query,
    /// Places in the query's order.
    pub range: Range<u64>,
    pub columns: Vec<String>,
}

impl Job for ReadRows {
    const NAME: &str = "read rows";
    type Output = Vec<ShownRow>;
    type Update = ();

    async fn run(self, engine: &Engine, _: &Updates<()>) -> Result<Vec<ShownRow>> {
        let Self { place, query, range, columns } = self;
        engine.table(&place).await?.page(&query, range, &columns).await.map_err(|error| place.blame(error))
    }
}
