//! Questions about all the rows of a table, each answered in one pass and in bounded memory.

mod filter;
mod histogram;
mod order;
mod page;
mod series;
mod summary;

use std::cell::RefCell;
use std::ops::Range;
use std::rc::Rc;

use serde::{Deserialize, Serialize};

use self::filter::RowFilter;
use self::order::{SortBound, Sorter};
pub use self::page::{CellKind, ShownCell, ShownRow};
pub use self::series::Series;
pub use self::summary::{ColumnSummary, Spread, Summariser, TableSummary};
use super::is_costly_to_pass;
use crate::model::{Array, BatchReader, Items, preview_schema};
use crate::{Error, Result, human};

/// What sorting may hold at once. A larger table is put in order a window at a time, with a pass for each.
const SORT_BYTES: usize = 192 << 20;
const MAX_UNASKED_LOCAL_BYTES: u64 = 16 << 30;
const MAX_PLOTTED: usize = 6;

/// Which rows are shown, and in what order.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Query {
    /// Columns, each with a condition such as `>= 0.5`, `1..9`, `= train`, `!missing` or text to look for.
    pub filters: Vec<(String, String)>,
    /// Text to look for in every column.
    pub find: String,
    pub sort: Option<Sort>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Sort {
    pub column: String,
    pub descending: bool,
}

/// What is known of a table from its first rows.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TablePreview {
    pub columns: Vec<String>,
    pub count: Option<u64>,
    pub estimated_count: u64,
    /// What a pass reads, if that is so much that it should wait to be asked for.
    pub costly_bytes: Option<u64>,
}

pub struct Table {
    rows: Rc<dyn Items>,
    sort_bytes: usize,
    selection: RefCell<Option<Rc<SelectionWindow>>>,
    /// The latest, each with its array.
    plotted: RefCell<Vec<(Series, Array)>>,
    /// Kept by whoever has made it.
    pub summary: RefCell<Option<TableSummary>>,
}

/// A window on the rows that a query selects.
struct SelectionWindow {
    query: Query,
    count: u64,
    /// Where each window so far begins: its place in the order, and the last row before it.
    windows: Vec<(u64, Option<SortBound>)>,
    start: u64,
    rows: Vec<u32>,
}

impl Query {
    /// Whether it can leave rows out.
    pub fn is_selective(&self) -> bool {
        !self.filters.is_empty() || !self.find.is_empty()
    }
}

impl Table {
    pub fn new(rows: Rc<dyn Items>) -> Self {
        Self::sorting_within(rows, SORT_BYTES)
    }

    pub fn sorting_within(rows: Rc<dyn Items>, sort_bytes: usize) -> Self {
        Self {
            rows,
            sort_bytes,
            selection: RefCell::default(),
            plotted: RefCell::default(),
            summary: RefCell::default(),
        }
    }

    pub fn rows(&self) -> &Rc<dyn Items> {
        &self.rows
    }

    pub async fn preview(&self) -> Result<TablePreview> {
        Ok(TablePreview {
            columns: preview_schema(&self.rows).await?.names().cloned().collect(),
            count: self.rows.known_count(),
            estimated_count: self.rows.estimated_count(),
            costly_bytes: Some(self.rows.pass_bytes())
                .filter(|bytes| is_costly_to_pass(&*self.rows) || *bytes > MAX_UNASKED_LOCAL_BYTES),
        })
    }

    /// How many rows `query` selects.
    pub async fn count(&self, query: &Query) -> Result<u64> {
        if *query == Query::default() { self.rows.count().await } else { Ok(self.selection(query, None).await?.count) }
    }

    /// The indices of the rows at these `places` in the query's order. With no query they may run past the end.
    pub async fn indices(&self, query: &Query, places: Range<u64>) -> Result<Vec<u64>> {
        if *query == Query::default() {
            return Ok(places.collect());
        }
        let end = places.end.min(self.count(query).await?);
        let mut indices = Vec::new();
        while places.start + (indices.len() as u64) < end {
            let place = places.start + indices.len() as u64;
            let selection = self.selection(query, Some(place)).await?;
            let rows = selection.rows[(place - selection.start) as usize..].iter();
            indices.extend(rows.take((end - place) as usize).copied().map(u64::from));
        }
        Ok(indices)
    }

    /// The cells of `columns` in the rows at these `places`. Fewer come back where the rows end.
    pub async fn page(&self, query: &Query, places: Range<u64>, columns: &[String]) -> Result<Vec<ShownRow>> {
        page::read(&*self.rows, &self.indices(query, places).await?, columns).await
    }

    pub async fn numbers(&self, series: &Series) -> Result<Array> {
        let known = self.plotted.borrow().iter().find(|(known, _)| known == series).map(|(_, array)| array.clone());
        if let Some(array) = known {
            return Ok(array);
        }
        let array = series.read(self.rows.clone()).await?;
        let mut plotted = self.plotted.borrow_mut();
        plotted.insert(0, (series.clone(), array.clone()));
        plotted.truncate(MAX_PLOTTED);
        Ok(array)
    }

    /// The window that holds `place`, which is below the count; or any window.
    async fn selection(&self, query: &Query, place: Option<u64>) -> Result<Rc<SelectionWindow>> {
        loop {
            let known = self.selection.borrow().clone().filter(|known| known.query == *query);
            let holds =
                |known: &SelectionWindow, place| (known.start..known.start + known.rows.len() as u64).contains(&place);
            let windows = match known {
                Some(known) if place.is_none_or(|place| holds(&known, place)) => return Ok(known),
                Some(known) => known.windows.clone(),
                None => vec![(0, None)],
            };
            let window = windows.partition_point(|(start, _)| *start <= place.unwrap_or(0)) - 1;
            let selection = self.select(query, windows, window).await?;
            self.selection.replace(Some(Rc::new(selection)));
        }
    }

    async fn select(
        &self,
        query: &Query,
        mut windows: Vec<(u64, Option<SortBound>)>,
        window: usize,
    ) -> Result<SelectionWindow> {
        let (start, after) = windows[window].clone();
        let sorted = query.sort.as_ref().map(|sort| sort.column.as_str());
        let descending = query.sort.as_ref().is_some_and(|sort| sort.descending);
        let filter = RowFilter::new(query);
        let stage = if sorted.is_some() { "Sorting" } else { "Filtering" };
        let mut reader = BatchReader::new(&*self.rows, filter.projection(sorted), stage);
        let mut sorter = Sorter::new(descending, after, self.sort_bytes, self.rows.estimated_count());
        let mut count = 0;
        while let Some(batch) = reader.next().await? {
            if batch.end() > u32::MAX.into() {
                let total = self.rows.estimated_count().max(batch.end());
                let [what, limit] = [total, u32::MAX.into()].map(|rows| human::counted(rows, "row"));
                return Err(Error::Limit { what: format!("a query on {what}"), limit });
            }
            let mut keys = sorted.map(|name| batch.cells(name));
            for (row, is_selected) in (batch.start..).zip(filter.mask(&batch)) {
                let key = keys.as_mut().and_then(Iterator::next).flatten();
                if is_selected {
                    sorter.add(row as u32, key.as_ref());
                    count += 1;
                }
            }
        }
        let (rows, last) = sorter.finish().await;
        if rows.is_empty() && start > 0 {
            return Err(Error::Changed);
        }
        windows.truncate(window + 1);
        windows.extend(last.map(|last| (start + rows.len() as u64, Some(last))));
        Ok(SelectionWindow { query: query.clone(), count, windows, start, rows })
    }
}
