//! One column of a table as a list. A row without that cell gives `None`.

use std::rc::Rc;

use async_trait::async_trait;

use super::{ColumnType, Datum, Projection, RecordBatch, not_a_record};
use crate::Result;
use crate::model::{Content, Items, Node, Stack, Value};
use crate::source::Access;
use crate::source::cache::CacheHandle;

pub struct ColumnItems {
    rows: Rc<dyn Items>,
    name: String,
    column_type: ColumnType,
    /// All the rows, if the column has been read ahead along with its neighbours.
    preloaded: Option<Rc<RecordBatch>>,
    /// Stacking stops at a cell that it cannot take, and goes on in the same batch after it.
    latest: CacheHandle<RecordBatch>,
}

impl ColumnItems {
    pub fn new(rows: Rc<dyn Items>, name: &str, column_type: &ColumnType, preloaded: Option<Rc<RecordBatch>>) -> Self {
        Self {
            rows,
            name: name.to_owned(),
            column_type: column_type.clone(),
            preloaded,
            latest: CacheHandle::default(),
        }
    }

    /// One that holds `row`, unless that is past the end.
    async fn batch_with(&self, row: u64) -> Result<Rc<RecordBatch>> {
        let latest = || self.latest.get(0).filter(|batch| (batch.start..batch.end()).contains(&row));
        if let Some(batch) = self.preloaded.clone().or_else(latest) {
            return Ok(batch);
        }
        let projection = Projection::Only([self.name.clone()].into());
        let batch = Rc::new(self.rows.read_batch(row..u64::MAX, &projection).await?);
        self.latest.put(0, batch.clone(), batch.memory_bytes());
        Ok(batch)
    }

    async fn get_from_row(&self, index: u64) -> Result<Option<Node>> {
        let Some(row) = self.rows.get(index).await? else { return Ok(None) };
        let Content::Group(cells) = &row.content else { return Err(not_a_record(index)) };
        Ok(Some(cells.find(&self.name).await?.map_or(Value::Null.into(), |cell| Node { python: Vec::new(), ..cell })))
    }
}

#[async_trait(?Send)]
impl Items for ColumnItems {
    fn known_count(&self) -> Option<u64> {
        self.rows.known_count()
    }

    fn estimated_count(&self) -> u64 {
        self.rows.estimated_count()
    }

    async fn count(&self) -> Result<u64> {
        self.rows.count().await
    }

    async fn get(&self, index: u64) -> Result<Option<Node>> {
        let Some(batch) = &self.preloaded else { return self.get_from_row(index).await };
        if index >= batch.end() {
            return Ok(None);
        }
        let row = index as usize;
        let cell = batch.column(&self.name).cells(row..row + 1).next().flatten();
        match (cell.unwrap_or(Datum::NULL), &batch.decoder) {
            (Datum::Nested(stored), Some(decoder)) => decoder.open(stored).await.map(Some),
            (Datum::Nested(_), None) => self.get_from_row(index).await,
            (plain, _) => Ok(plain.into_value().map(Node::from)),
        }
    }

    fn access(&self) -> Access {
        self.rows.access()
    }

    fn pass_bytes(&self) -> u64 {
        self.rows.pass_bytes()
    }

    fn as_column(&self) -> Option<(&Rc<dyn Items>, &str)> {
        Some((&self.rows, &self.name))
    }

    async fn stack(&self, start: u64, stack: &mut Stack) -> Result<()> {
        let batch = self.batch_with(start).await?;
        let first = (start - batch.start) as usize;
        for cell in batch.column(&self.name).cells(first..batch.readable_until(first)) {
            match (cell.unwrap_or(Datum::NULL), &self.column_type) {
                (Datum::Nested(stored), _) => {
                    if !batch.decoder.as_ref().is_some_and(|decoder| decoder.stack(stored, stack)) {
                        break;
                    }
                }
                (plain, ColumnType::Scalar(dtype)) => stack.push_as(dtype, &[], plain.into_value()),
                (plain, _) => stack.push(&[], plain.into_value()),
            }
            if !stack.has_room() {
                break;
            }
        }
        Ok(())
    }
}
