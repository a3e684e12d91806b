//! One column of a batch: its values, and which rows they belong to.

use std::ops::Range;

use super::{ColumnValues, Datum};
use crate::model::Value;

/// A row in neither list lacks the column. Validity is kept as lists of rows, not as bitmaps, so that a table in
/// which each row has keys of its own takes room for its cells alone.
#[derive(Debug)]
pub struct BatchColumn {
    pub values: ColumnValues,
    /// The row of each value, counted from the start of the batch. Rising.
    pub valid_rows: Vec<u32>,
    /// Rising.
    pub null_rows: Vec<u32>,
}

impl BatchColumn {
    pub const EMPTY: Self = Self { values: ColumnValues::EMPTY, valid_rows: Vec::new(), null_rows: Vec::new() };

    /// `row` comes after all those that have a cell.
    #[inline]
    pub fn push(&mut self, row: u32, datum: Datum) {
        if matches!(datum, Datum::Scalar(Value::Null)) {
            self.null_rows.push(row);
        } else {
            self.valid_rows.push(row);
            self.values.push(datum);
        }
    }

    /// Removes the last cell if it is that of `row`, and says whether it was.
    #[inline]
    pub(super) fn pop(&mut self, row: u32) -> bool {
        if self.valid_rows.pop_if(|last| *last == row).is_some() {
            self.values.truncate(self.valid_rows.len());
            return true;
        }
        self.null_rows.pop_if(|last| *last == row).is_some()
    }

    /// One item for each of `rows`, which is `None` where the row lacks the column.
    pub fn cells(&self, rows: Range<usize>) -> impl Iterator<Item = Option<Datum<'_>>> {
        let first_from = |listed: &[u32]| listed.partition_point(|row| (*row as usize) < rows.start);
        let mut next_value = first_from(&self.valid_rows);
        let mut next_null = first_from(&self.null_rows);
        rows.map(move |row| {
            if self.valid_rows.get(next_value) == Some(&(row as u32)) {
                next_value += 1;
                Some(self.values.get(next_value - 1))
            } else if self.null_rows.get(next_null) == Some(&(row as u32)) {
                next_null += 1;
                Some(Datum::NULL)
            } else {
                None
            }
        })
    }

    /// The cells that are not null, each with its row.
    pub fn valid_cells(&self) -> impl Iterator<Item = (usize, Datum<'_>)> {
        self.valid_rows.iter().enumerate().map(|(index, row)| (*row as usize, self.values.get(index)))
    }

    pub fn heap_bytes(&self) -> usize {
        let listed_rows = self.valid_rows.len() + self.null_rows.len();
        listed_rows * size_of::<u32>() + self.values.heap_bytes()
    }
}
