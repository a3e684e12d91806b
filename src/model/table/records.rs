//! An array of records as rows, in C order.

use std::ops::Range;

use async_trait::async_trait;

use super::{BatchColumn, ColumnType, Datum, Projection, RecordBatch, TableSchema};
use crate::Result;
use crate::model::{Array, Cells, DType, Field, Fields, Items, Node, Record, Region, Value};
use crate::source::Access;

const BATCH_BYTES: u64 = 1 << 20;

pub struct RecordRows {
    array: Array,
    record: Record,
}

impl RecordRows {
    pub fn of(array: &Array) -> Option<Self> {
        let DType::Record(record) = array.dtype() else { return None };
        // Such records have no bytes: only their fields can be read.
        let holds_objects = record.fields.iter().any(|field| field.dtype == DType::Object);
        (!holds_objects).then(|| Self { array: array.clone(), record: record.clone() })
    }

    /// Up to `max_rows` records from row `start`, going no further than the end of the last axis.
    async fn read(&self, start: u64, max_rows: u64) -> Result<(u64, Cells)> {
        let mut region = Region::cell(&self.array.whole().index_of(start));
        if let Some((range, length)) = region.0.last_mut().zip(self.array.shape().last()) {
            range.end = (range.start + max_rows).min(*length);
        }
        Ok((region.cell_count(), self.array.read(&region).await?))
    }
}

fn is_nested(field: &Field) -> bool {
    !field.shape.is_empty() || matches!(field.dtype, DType::Record(_))
}

fn value(field: &Field, record: &[u8]) -> Value {
    Cells::first_value(&field.dtype, field.byte_order, &record[field.offset..])
}

#[async_trait(?Send)]
impl Items for RecordRows {
    fn known_count(&self) -> Option<u64> {
        Some(self.array.cell_count())
    }

    async fn count(&self) -> Result<u64> {
        Ok(self.array.cell_count())
    }

    async fn get(&self, index: u64) -> Result<Option<Node>> {
        if index >= self.array.cell_count() {
            return Ok(None);
        }
        let (_, record) = self.read(index, 1).await?;
        let mut cells = Fields::new();
        for field in &self.record.fields {
            let cell = match is_nested(field) {
                true => {
                    let stored = record.bytes()[field.offset..].to_vec();
                    Node::from(Array::from_bytes(field.dtype.clone(), field.byte_order, field.shape.clone(), stored)?)
                }
                false => value(field, record.bytes()).into(),
            };
            cells.insert(field.name.clone(), cell.into());
        }
        Ok(Some(Node::group(cells)))
    }

    fn access(&self) -> Access {
        self.array.profile().access
    }

    fn pass_bytes(&self) -> u64 {
        self.array.bytes()
    }

    fn stated_schema(&self) -> TableSchema {
        let column = |field: &Field| {
            let column_type =
                if is_nested(field) { ColumnType::Nested } else { ColumnType::Scalar(field.dtype.clone()) };
            (field.name.clone(), column_type)
        };
        TableSchema { columns: self.record.fields.iter().map(column).collect(), is_complete: true }
    }

    async fn read_batch(&self, rows: Range<u64>, projection: &Projection) -> Result<RecordBatch> {
        let mut batch = RecordBatch { start: rows.start, ..RecordBatch::default() };
        if rows.start >= self.array.cell_count() {
            self.array.verify().await?;
            return Ok(batch);
        }
        let size = self.record.size;
        // Fields may overlap, and the narrowest are widened.
        let cell_bytes = self.record.fields.iter().map(|field| field.dtype.size().max(size_of::<u64>()) as u64);
        let max_rows = (BATCH_BYTES / cell_bytes.sum::<u64>().max(size as u64).max(1)).max(1);
        let (count, records) = self.read(rows.start, max_rows.min(rows.end.saturating_sub(rows.start))).await?;
        batch.row_count = count as usize;
        let filled_rows = if projection.has_cells() { batch.row_count } else { 0 };
        for field in self.record.fields.iter().filter(|field| projection.includes(&field.name)) {
            let mut column = BatchColumn::EMPTY;
            for row in 0..filled_rows {
                match is_nested(field) {
                    true => column.push(row as u32, Datum::Nested(&[])),
                    false => column.push(row as u32, Datum::of(&value(field, &records.bytes()[row * size..]))),
                }
            }
            batch.columns.insert(field.name.clone(), column);
        }
        Ok(batch)
    }
}
