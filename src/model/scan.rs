//! A pass over the rows of a table, which hands over their cells without making nodes of them.

use std::borrow::Cow;

use indexmap::IndexSet;

use super::{Content, Items, Node, Value};
use crate::{Error, Result, limits, task};

/// How many rows make one step of a pass, where rows are read one by one.
const STEP_ROWS: u64 = 256;
/// How many of the values in a nested cell stand for it, where it has no text of its own.
const MOST_DESCRIBED: usize = 64;

/// What a row holds in one column.
#[derive(Clone, Debug, PartialEq)]
pub enum Datum<'a> {
    /// Never text.
    Scalar(Value),
    Text(Cow<'a, str>),
    /// A group, a list, an array or something unreadable, as the text in which a search looks.
    Nested(Cow<'a, [u8]>),
}

/// A row's cells with the numbers of their columns, each column at most once; or why it has none.
pub type Row<'a> = Result<&'a [(usize, Datum<'a>)]>;

pub struct Scan<'a> {
    /// Those asked for, then the others as they are met.
    pub columns: IndexSet<String>,
    /// Only the columns numbered below this get cells.
    wanted: usize,
    visited: u64,
    visit: &'a mut dyn FnMut(u64, Row),
}

impl From<Value> for Datum<'_> {
    fn from(value: Value) -> Self {
        match value {
            Value::Text(text) => Self::Text(text.into()),
            other => Self::Scalar(other),
        }
    }
}

impl Datum<'_> {
    async fn of(node: Result<Node>) -> Self {
        let mut text = String::new();
        let mut pending = match node {
            Ok(Node { content: Content::Value(value), .. }) => return value.into(),
            other => Vec::from_iter(other),
        };
        let mut room = MOST_DESCRIBED;
        while let Some(node) = pending.pop() {
            text += &(node.outline().summary() + " ");
            for index in 0..room as u64 {
                let Some((_, child)) = node.child_at(index).await else { break };
                pending.extend(child);
                room -= 1;
            }
        }
        Self::Nested(text.into_bytes().into())
    }
}

impl<'a> Scan<'a> {
    /// `visit` gets the cells of every column.
    pub fn of_all(visit: &'a mut dyn FnMut(u64, Row)) -> Self {
        Self { columns: IndexSet::new(), wanted: usize::MAX, visited: 0, visit }
    }

    /// `visit` gets the cells of `columns` alone, numbered in that order.
    pub fn of(columns: IndexSet<String>, visit: &'a mut dyn FnMut(u64, Row)) -> Self {
        Self { wanted: columns.len(), columns, visited: 0, visit }
    }

    /// The column's number.
    pub fn column(&mut self, name: &str) -> usize {
        self.columns.get_index_of(name).unwrap_or_else(|| self.columns.insert_full(name.to_owned()).0)
    }

    pub fn wants(&self, column: usize) -> bool {
        column < self.wanted
    }

    pub fn visit(&mut self, index: u64, row: Row) {
        (self.visit)(index, row);
    }

    /// Visits every row, and counts them. `stage` reads like "Sorting".
    pub async fn run(&mut self, rows: &dyn Items, stage: &str) -> Result<u64> {
        while self.step(rows, stage).await? {}
        Ok(self.visited)
    }

    /// Visits the next few rows, and says whether there were any.
    pub async fn step(&mut self, rows: &dyn Items, stage: &str) -> Result<bool> {
        let visited = rows.scan(self.visited, self).await?;
        self.visited += visited;
        limits::check_members(self.columns.len() as u64).map_err(|error| error.within("the columns"))?;
        report(stage, rows, self.visited).await;
        Ok(visited > 0)
    }

    /// One step of a pass over rows that have no quicker way than [`Items::get`].
    pub async fn step_by_nodes(&mut self, rows: &(impl Items + ?Sized), start: u64) -> Result<u64> {
        for index in start..start + STEP_ROWS {
            match rows.get(index).await {
                Ok(None) => return Ok(index - start),
                Ok(Some(Node { content: Content::Group(members), .. })) => {
                    let mut cells = Vec::new();
                    for position in 0..members.count() {
                        let column = self.column(&members.key(position));
                        if self.wants(column) {
                            cells.push((column, Datum::of(members.get(position).await).await));
                        }
                    }
                    self.visit(index, Ok(&cells));
                }
                Ok(Some(_)) => self.visit(index, Err(not_a_record(index))),
                Err(error) if error.is_about_one_item() && index < rows.count().await? => self.visit(index, Err(error)),
                Err(error) => return Err(error),
            }
        }
        Ok(STEP_ROWS)
    }
}

pub fn not_a_record(row: u64) -> Error {
    Error::Unsupported(format!("row {row} is not a record, so it has no columns"))
}

/// Ends a step of a pass that has come to item `next`.
pub(super) async fn report(stage: &str, items: &dyn Items, next: u64) {
    task::report(stage, next, items.estimated_count().max(next));
    task::pace().await;
}
