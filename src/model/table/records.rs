//! An array of records as rows, in C order.

use async_trait::async_trait;

use crate::Result;
use crate::model::{Array, Cells, DType, Datum, Field, Fields, Items, Node, Record, Region, Scan, Value};
use crate::source::Access;

/// One step of a pass.
const STEP_BYTES: usize = 1 << 20;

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

    /// Up to `most` records from row `start`, going no further than the end of the last axis.
    async fn read(&self, start: u64, most: u64) -> Result<(u64, Cells)> {
        let mut region = Region::cell(&self.array.whole().index_of(start));
        if let Some((range, length)) = region.0.last_mut().zip(self.array.shape().last()) {
            range.end = (range.start + most).min(*length);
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

    fn declared_columns(&self) -> Vec<String> {
        self.record.fields.iter().map(|field| field.name.clone()).collect()
    }

    async fn scan(&self, start: u64, scan: &mut Scan) -> Result<u64> {
        if start >= self.array.cell_count() {
            self.array.verify().await?;
            return Ok(0);
        }
        let size = self.record.size;
        let (count, records) = self.read(start, STEP_BYTES.div_ceil(size.max(1)) as u64).await?;
        let mut wanted: Vec<_> = self.record.fields.iter().map(|field| (scan.column(&field.name), field)).collect();
        wanted.retain(|(column, _)| scan.wants(*column));
        let mut cells = Vec::new();
        for row in 0..count as usize {
            let record = &records.bytes()[row * size..][..size];
            let datum =
                |field| if is_nested(field) { Datum::Nested((&[]).into()) } else { value(field, record).into() };
            cells.clear();
            cells.extend(wanted.iter().map(|(column, field)| (*column, datum(field))));
            scan.visit(start + row as u64, Ok(&cells));
        }
        Ok(count)
    }
}
