//! Anything with rows as a table: a schema, and batches of chosen columns. See [`Items::read_batch`].

mod batch;
mod builder;
mod by_column;
mod column;
mod column_items;
mod from_nodes;
mod reader;
mod records;
mod schema;
mod values;

use std::rc::Rc;

pub use self::batch::{NestedDecoder, Projection, RecordBatch, RowCursor};
pub use self::builder::BatchBuilder;
pub use self::by_column::ColumnGroup;
pub use self::column::BatchColumn;
use self::column_items::ColumnItems;
pub use self::from_nodes::batch_from_nodes;
pub use self::reader::{BatchReader, report_items};
use self::records::RecordRows;
pub use self::schema::{CellType, ColumnType, TableSchema, preview_schema, whole_schema};
pub use self::values::{ColumnValues, Datum, Strings};
use super::{Content, Items, Node, PythonStep, Section, python_string};
use crate::{Error, Result};

impl Node {
    /// The rows of a table, of a list that begins with a group, or of an array of records.
    pub async fn rows(&self) -> Result<Option<Rc<dyn Items>>> {
        Ok(match &self.content {
            Content::Table(rows) => Some(rows.clone()),
            Content::List(items) => begins_with_group(&**items).await.then(|| items.clone()),
            Content::Array(array) => RecordRows::of(array).map(|rows| Rc::new(rows) as _),
            _ => None,
        })
    }

    /// The names in the [whole schema](whole_schema) of the [rows](Self::rows).
    pub async fn columns(&self) -> Result<Option<Vec<String>>> {
        let Some(rows) = self.rows().await? else { return Ok(None) };
        Ok(Some(whole_schema(&rows).await?.names().cloned().collect()))
    }

    /// The column of a table or a list of groups, if any row has it.
    pub async fn column(&self, name: &str) -> Result<Option<Self>> {
        let Some(rows) = self.rows().await? else { return Ok(None) };
        let mut schema = preview_schema(&rows).await?;
        if !schema.columns.contains_key(name) {
            schema = whole_schema(&rows).await?;
        }
        let Some(column_type) = schema.columns.get(name) else { return Ok(None) };
        let step = PythonStep::new(&[], &format!("[row.get({}) for row in ", python_string(name)), "]");
        let column = Self::list(ColumnItems::new(rows, name, column_type, None)).labelled("column").reached_by(step);
        Ok(Some(column.with_attribute(
            Section::Column,
            "Missing cells",
            "Among numbers, an absent, null or unreadable cell is NaN",
        )))
    }
}

pub async fn begins_with_group(items: &dyn Items) -> bool {
    matches!(items.get(0).await, Ok(Some(Node { content: Content::Group(_), .. })))
}

pub fn not_a_record(row: u64) -> Error {
    Error::Unsupported(format!("row {row} is not a record, so it has no columns"))
}
