//! Anything with rows as a table, and a table's columns as lists.

mod records;

use std::rc::Rc;

use async_trait::async_trait;
use indexmap::IndexSet;

use self::records::RecordRows;
use super::memo::remembered;
use super::{Content, Items, Node, PythonStep, Row, Scan, Section, Stack, Value, not_a_record, python_string};
use crate::Result;
use crate::source::Access;

/// One cell of each row. A row without that cell gives `None`.
struct Column {
    rows: Rc<dyn Items>,
    name: String,
}

impl Node {
    /// The rows of a table, of a list that begins with a group, or of an array of records.
    pub async fn rows(&self) -> Result<Option<Rc<dyn Items>>> {
        Ok(match &self.content {
            Content::Table(rows) => Some(rows.clone()),
            Content::List(items) => {
                matches!(items.get(0).await, Ok(Some(Self { content: Content::Group(_), .. }))).then(|| items.clone())
            }
            Content::Array(array) => RecordRows::of(array).map(|rows| Rc::new(rows) as _),
            _ => None,
        })
    }

    /// The columns of all the [rows](Self::rows), in the order in which they first appear. This may take a pass.
    pub async fn columns(&self) -> Result<Option<Vec<String>>> {
        let Some(rows) = self.rows().await? else { return Ok(None) };
        Ok(Some(all_columns(&rows).await?.iter().cloned().collect()))
    }

    /// The column of a table or a list of groups, if any row has it.
    pub async fn column(&self, name: &str) -> Result<Option<Self>> {
        let Some(rows) = self.rows().await? else { return Ok(None) };
        if !first_columns(&*rows).await?.contains(name) && !all_columns(&rows).await?.contains(name) {
            return Ok(None);
        }
        let step = PythonStep::new(&[], &format!("[row.get({}) for row in ", python_string(name)), "]");
        let column = Self::list(Column { rows, name: name.to_owned() }).labelled("column").reached_by(step);
        Ok(Some(column.with_attribute(
            Section::Column,
            "Missing cells",
            "Among numbers, an absent, null or unreadable cell is NaN",
        )))
    }
}

/// The columns of as many rows as are read at once.
pub async fn first_columns(rows: &dyn Items) -> Result<IndexSet<String>> {
    columns(rows, false).await
}

async fn all_columns(rows: &Rc<dyn Items>) -> Result<Rc<IndexSet<String>>> {
    remembered(rows, columns(&**rows, true)).await
}

async fn columns(rows: &dyn Items, to_the_end: bool) -> Result<IndexSet<String>> {
    let mut ignore = |_, _: Row| {};
    let mut scan = Scan::of(IndexSet::new(), &mut ignore);
    scan.columns.extend(rows.declared_columns());
    while scan.step(rows, "Finding the columns").await? && to_the_end {}
    Ok(scan.columns)
}

#[async_trait(?Send)]
impl Items for Column {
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
        let Some(row) = self.rows.get(index).await? else { return Ok(None) };
        let Content::Group(cells) = &row.content else { return Err(not_a_record(index)) };
        Ok(Some(cells.find(&self.name).await?.map_or(Value::Null.into(), |cell| Node { python: Vec::new(), ..cell })))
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

    async fn stack(&self, start: u64, column: Option<&str>, stack: &mut Stack) -> Result<()> {
        match column {
            None => self.rows.stack(start, Some(&self.name), stack).await,
            Some(_) => Ok(()),
        }
    }
}
