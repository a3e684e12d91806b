//! A table's columns and their types.

use std::rc::Rc;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::{BatchReader, Projection, RecordBatch};
use crate::model::memo::memoised;
use crate::model::{DType, Items, ValueType};
use crate::{Result, limits};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct TableSchema {
    /// Those that the file states, then the others in the order in which they first appear.
    pub columns: IndexMap<String, ColumnType>,
    /// Whether no row has any other column.
    pub is_complete: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum ColumnType {
    /// Each cell that is not null is one value of this type.
    Scalar(DType),
    /// Each cell that is not null is an array, a list or a group.
    Nested,
    /// Each cell has a type of its own, as in JSON.
    Dynamic,
}

/// Of a cell that is not null.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum CellType {
    Scalar(ValueType),
    Nested,
}

impl TableSchema {
    pub fn names(&self) -> impl Iterator<Item = &String> {
        self.columns.keys()
    }

    /// Adds those of the batch's columns that are new.
    pub fn extend(&mut self, batch: &RecordBatch) -> Result<()> {
        for name in batch.columns.keys() {
            if !self.columns.contains_key(name) {
                self.columns.insert(name.clone(), ColumnType::Dynamic);
            }
        }
        limits::check_members(self.columns.len() as u64).map_err(|error| error.within("the columns"))
    }
}

impl CellType {
    pub fn name(self) -> &'static str {
        match self {
            Self::Scalar(value_type) => value_type.name(),
            Self::Nested => "nested",
        }
    }
}

/// As far as the first batch shows it.
pub async fn preview_schema(rows: &Rc<dyn Items>) -> Result<Rc<TableSchema>> {
    /// Memoised apart from the whole schema.
    struct Preview(Rc<TableSchema>);

    let infer = async { Ok(Preview(Rc::new(infer_schema(&**rows, 1).await?))) };
    Ok(memoised(rows, infer).await?.0.clone())
}

/// This takes a pass, unless the file states all its columns.
pub async fn whole_schema(rows: &Rc<dyn Items>) -> Result<Rc<TableSchema>> {
    memoised(rows, infer_schema(&**rows, u64::MAX)).await
}

async fn infer_schema(rows: &dyn Items, max_batches: u64) -> Result<TableSchema> {
    let mut schema = rows.stated_schema();
    let mut reader = BatchReader::new(rows, Projection::NamesOnly, "Finding the columns");
    let mut batches = 0;
    while !schema.is_complete && batches < max_batches {
        match reader.next().await? {
            Some(batch) => schema.extend(&batch)?,
            None => schema.is_complete = true,
        }
        batches += 1;
    }
    Ok(schema)
}
