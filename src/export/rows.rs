//! A pass over a list that hands over flat rows as bare cells, which is several times as fast as making nodes.

use std::ops::Range;
use std::rc::Rc;

use indexmap::IndexSet;

use super::json::is_plain;
use crate::model::{Content, Datum, Items, Node, Row, Scan};
use crate::{Result, task};

/// How many rows make a step, where all are read as nodes.
const STEP_ROWS: u64 = 1024;

/// A row's values, each with the number of its column.
pub type Flat<'a> = &'a [(usize, Datum<'a>)];

pub struct Pass {
    items: Rc<dyn Items>,
    /// `None` unless the list begins with a group.
    columns: Option<IndexSet<String>>,
    next: u64,
}

impl Pass {
    pub async fn new(items: &Rc<dyn Items>) -> Result<Self> {
        let is_declared = !items.declared_columns().is_empty();
        let content = if is_declared { Content::Table(items.clone()) } else { Content::List(items.clone()) };
        let columns = Node::from(content).columns().await?.map(IndexSet::from_iter);
        Ok(Self { items: items.clone(), columns, next: 0 })
    }

    pub fn columns(&self) -> Option<&IndexSet<String>> {
        self.columns.as_ref()
    }

    /// Gives some rows to `visit`, and then names those after them that the caller must read as nodes.
    /// `None` at the end.
    pub async fn step(&mut self, mut visit: impl FnMut(Flat)) -> Result<Option<Range<u64>>> {
        task::pace().await;
        let (start, count) = (self.next, self.items.count().await?);
        if count > STEP_ROWS {
            task::report("Exporting", start, count);
        }
        // Rows in memory gain nothing by it, and may hold shared values that only their nodes show to be such.
        let Some(columns) = self.columns.clone().filter(|_| self.items.pass_bytes() > 0) else {
            self.next = count.min(start + STEP_ROWS);
            return Ok((start < count).then_some(start..self.next));
        };
        let mut flat_end = start;
        let mut take = |index: u64, row: Row| {
            if let Some(cells) = row.ok().filter(|cells| index == flat_end && cells.iter().all(is_flat)) {
                visit(cells);
                flat_end += 1;
            }
        };
        self.next += self.items.scan(start, &mut Scan::of(columns, &mut take)).await?;
        Ok((self.next > start).then_some(flat_end..self.next))
    }

    pub async fn node(&self, index: u64) -> Result<Node> {
        self.items.get(index).await?.ok_or(crate::Error::Changed)
    }
}

fn is_flat((_, datum): &(usize, Datum)) -> bool {
    match datum {
        Datum::Scalar(value) => is_plain(value),
        Datum::Text(_) => true,
        Datum::Nested(_) => false,
    }
}
