//! Some neighbouring rows of a table, held column by column.

use std::borrow::Cow;
use std::rc::Rc;

use async_trait::async_trait;
use indexmap::{IndexMap, IndexSet};

use super::{BatchColumn, Datum};
use crate::Result;
use crate::model::{Node, Stack};

/// Which columns a batch is to have.
#[derive(Clone, Debug)]
pub enum Projection {
    All,
    Only(IndexSet<String>),
    /// All of them, without their cells.
    NamesOnly,
}

#[derive(Default)]
pub struct RecordBatch {
    /// The index of its first row in the table. Its other row numbers count from there.
    pub start: u64,
    pub row_count: usize,
    /// The chosen columns that any of its rows has, in the order in which they first appear.
    pub columns: IndexMap<String, BatchColumn>,
    /// Rising. These rows have no cells, and [`Items::get`](crate::model::Items::get) tells what is wrong with them.
    pub unreadable_rows: Vec<u32>,
    /// `None` if every row has every column, in their order.
    pub key_order: Option<KeyOrder>,
    /// Without one, a nested cell holds only text that describes it.
    pub decoder: Option<Rc<dyn NestedDecoder>>,
}

/// Which columns each row has, in the row's own order.
#[derive(Default)]
pub struct KeyOrder {
    /// Row after row.
    pub(super) columns: Vec<u32>,
    pub(super) row_ends: Vec<u32>,
}

/// Reads nested cells, which a batch keeps as their format stores them.
#[async_trait(?Send)]
pub trait NestedDecoder {
    /// The text in which a search looks.
    fn searchable<'a>(&self, stored: &'a [u8]) -> Cow<'a, [u8]>;

    /// Pushes the cell if it is plainly an array, and says whether it did.
    fn stack(&self, stored: &[u8], stack: &mut Stack) -> bool;

    async fn open(&self, stored: &[u8]) -> Result<Node>;
}

/// Goes through a batch row by row, for the formats that are written so.
pub struct RowCursor<'a> {
    key_order: Option<&'a KeyOrder>,
    /// Each with the index of its next value.
    columns: Vec<(&'a BatchColumn, usize)>,
    next_row: u32,
}

impl Projection {
    pub fn includes(&self, column: &str) -> bool {
        match self {
            Self::All | Self::NamesOnly => true,
            Self::Only(names) => names.contains(column),
        }
    }

    pub fn has_cells(&self) -> bool {
        !matches!(self, Self::NamesOnly)
    }
}

impl RecordBatch {
    /// The index in the table of the row after its last.
    pub fn end(&self) -> u64 {
        self.start + self.row_count as u64
    }

    /// An empty one if no row here has it.
    pub fn column(&self, name: &str) -> &BatchColumn {
        static ABSENT: BatchColumn = BatchColumn::EMPTY;
        self.columns.get(name).unwrap_or(&ABSENT)
    }

    /// One item for each row. See [`BatchColumn::cells`].
    pub fn cells(&self, name: &str) -> impl Iterator<Item = Option<Datum<'_>>> + use<'_> {
        self.column(name).cells(0..self.row_count)
    }

    /// The first row from `row` on that is unreadable, or else the count of rows.
    pub fn readable_until(&self, row: usize) -> usize {
        let next = self.unreadable_rows.partition_point(|unreadable| (*unreadable as usize) < row);
        self.unreadable_rows.get(next).map_or(self.row_count, |unreadable| *unreadable as usize)
    }

    /// The text in which a search looks, for one of its nested cells.
    pub fn searchable<'a>(&self, stored: &'a [u8]) -> Cow<'a, [u8]> {
        self.decoder.as_ref().map_or(stored.into(), |decoder| decoder.searchable(stored))
    }

    pub fn row_cursor(&self) -> RowCursor<'_> {
        let columns = self.columns.values().map(|column| (column, 0)).collect();
        RowCursor { key_order: self.key_order.as_ref(), columns, next_row: 0 }
    }

    pub fn memory_bytes(&self) -> usize {
        let keys = self.key_order.as_ref().map_or(0, |order| order.columns.len() + order.row_ends.len());
        let columns = self.columns.values().map(|column| size_of::<BatchColumn>() + column.heap_bytes());
        keys * size_of::<u32>() + columns.sum::<usize>()
    }
}

impl KeyOrder {
    pub(super) fn start_of(&self, row: usize) -> usize {
        row.checked_sub(1).map_or(0, |before| self.row_ends[before] as usize)
    }
}

impl<'a> RowCursor<'a> {
    /// Gives `visit` each cell of the next row, in the row's own order, with the number of its column in the batch.
    #[inline]
    pub fn next_row(&mut self, mut visit: impl FnMut(usize, Datum<'a>)) {
        let row = self.next_row;
        self.next_row += 1;
        let keys =
            self.key_order.map(|order| &order.columns[order.start_of(row as usize)..order.start_of(row as usize + 1)]);
        for position in 0..keys.map_or(self.columns.len(), <[u32]>::len) {
            let number = keys.map_or(position, |keys| keys[position] as usize);
            let (column, next_value) = &mut self.columns[number];
            let is_valid = column.valid_rows.get(*next_value) == Some(&row);
            visit(number, if is_valid { column.values.get(*next_value) } else { Datum::NULL });
            *next_value += usize::from(is_valid);
        }
    }
}
