//! A batch from a source that is read row by row.

use indexmap::IndexMap;

use super::batch::KeyOrder;
use super::{BatchColumn, Datum, Projection, RecordBatch};

pub struct BatchBuilder<'a> {
    projection: &'a Projection,
    start: u64,
    /// The one being built.
    row: u32,
    columns: IndexMap<String, BatchColumn>,
    /// How many columns the finished rows have.
    settled_columns: usize,
    key_order: KeyOrder,
    unreadable_rows: Vec<u32>,
}

impl<'a> BatchBuilder<'a> {
    pub fn new(start: u64, projection: &'a Projection) -> Self {
        Self {
            projection,
            start,
            row: 0,
            columns: IndexMap::new(),
            settled_columns: 0,
            key_order: KeyOrder::default(),
            unreadable_rows: Vec::new(),
        }
    }

    /// The index in the table of the row being built.
    pub fn next_index(&self) -> u64 {
        self.start + u64::from(self.row)
    }

    /// Notes that the row has this key, and gives the number of its column if its cell is wanted. The number stands
    /// until a row is [rejected](Self::reject_row).
    pub fn column(&mut self, name: &str) -> Option<usize> {
        if !self.projection.includes(name) {
            return None;
        }
        let known = self.columns.get_index_of(name);
        let number = known.unwrap_or_else(|| self.columns.insert_full(name.to_owned(), BatchColumn::EMPTY).0);
        self.projection.has_cells().then_some(number)
    }

    /// A key that is given again keeps its first place and takes the last value, as in Python.
    #[inline]
    pub fn push(&mut self, column: usize, datum: Datum) {
        let cells = &mut self.columns[column];
        if !cells.pop(self.row) {
            self.key_order.columns.push(column as u32);
        }
        cells.push(self.row, datum);
    }

    #[inline]
    pub fn finish_row(&mut self) {
        self.key_order.row_ends.push(self.key_order.columns.len() as u32);
        self.settled_columns = self.columns.len();
        self.row += 1;
    }

    /// Finishes the row as an unreadable one, which has no cells and adds no columns.
    pub fn reject_row(&mut self) {
        let first_key = self.key_order.start_of(self.row as usize);
        for column in self.key_order.columns.drain(first_key..) {
            self.columns[column as usize].pop(self.row);
        }
        self.columns.truncate(self.settled_columns);
        self.unreadable_rows.push(self.row);
        self.finish_row();
    }

    pub fn finish(self) -> RecordBatch {
        RecordBatch {
            start: self.start,
            row_count: self.row as usize,
            columns: self.columns,
            unreadable_rows: self.unreadable_rows,
            key_order: Some(self.key_order),
            decoder: None,
        }
    }
}
