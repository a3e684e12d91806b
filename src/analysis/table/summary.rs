//! What a table's header says of each column: its type, what is missing, and how its values are spread.

use serde::{Deserialize, Serialize};

use super::filter::is_missing;
use super::histogram::StreamingHistogram;
use super::order::Rank;
use crate::Result;
use crate::model::{CellType, ColumnValues, Datum, RecordBatch, TableSchema, Value};

/// With more different texts than this, a column's spread is that of their lengths.
const MAX_CATEGORIES: usize = 24;
const MAX_CATEGORY_BYTES: usize = 200;
/// Later columns are named, but not summarised.
const MAX_COLUMNS: usize = 20_000;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct TableSummary {
    pub rows: u64,
    /// How many rows could not be read as records, and the first of them.
    pub bad_rows: Option<(u64, u64)>,
    pub columns: Vec<(String, Option<ColumnSummary>)>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ColumnSummary {
    /// Of the cells that are not null, in the order in which they appear.
    pub types: Vec<CellType>,
    /// Cells that are absent, `None`, NaN or NaT.
    pub missing: u64,
    pub spread: Spread,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Spread {
    None,
    /// Of the finite numbers.
    Numbers {
        min: Value,
        max: Value,
        bars: Vec<u64>,
    },
    /// The commonest first.
    Categories(Vec<(Value, u64)>),
    /// Of texts, in characters.
    Lengths {
        min: u64,
        max: u64,
        bars: Vec<u64>,
    },
}

/// A summary in the making.
pub struct Summariser {
    schema: TableSchema,
    rows: u64,
    bad_rows: Option<(u64, u64)>,
    /// In the order of the schema.
    columns: Vec<ColumnTally>,
}

#[derive(Default)]
struct ColumnTally {
    types: Vec<CellType>,
    present: u64,
    numbers: StreamingHistogram,
    extremes: Option<[(Rank, Value); 2]>,
    categories: Vec<(Value, u64)>,
    has_many_categories: bool,
    lengths: StreamingHistogram,
}

impl Summariser {
    pub fn new(stated: TableSchema) -> Self {
        Self { schema: stated, rows: 0, bad_rows: None, columns: Vec::new() }
    }

    pub fn add(&mut self, batch: &RecordBatch) -> Result<()> {
        self.rows += batch.row_count as u64;
        if let Some(first) = batch.unreadable_rows.first() {
            let (count, _) = self.bad_rows.get_or_insert((0, batch.start + u64::from(*first)));
            *count += batch.unreadable_rows.len() as u64;
        }
        self.schema.extend(batch)?;
        self.columns.resize_with(self.schema.columns.len().min(MAX_COLUMNS), ColumnTally::default);
        for (name, column) in &batch.columns {
            if let Some(tally) = self.schema.columns.get_index_of(name).and_then(|at| self.columns.get_mut(at)) {
                tally.add_all(&column.values);
            }
        }
        Ok(())
    }

    /// Of the rows so far.
    pub fn summary(&self) -> TableSummary {
        let empty = ColumnTally::default();
        let column = |(at, name): (usize, &String)| {
            (name.clone(), (at < MAX_COLUMNS).then(|| self.columns.get(at).unwrap_or(&empty).summary(self.rows)))
        };
        let columns = self.schema.names().enumerate().map(column).collect();
        TableSummary { rows: self.rows, bad_rows: self.bad_rows, columns }
    }
}

impl ColumnTally {
    fn add_all(&mut self, values: &ColumnValues) {
        for cell_type in values.types() {
            if !self.types.contains(&cell_type) {
                self.types.push(cell_type);
            }
        }
        values.iter().for_each(|datum| self.add(&datum));
    }

    #[inline]
    fn add(&mut self, datum: &Datum) {
        self.present += u64::from(!is_missing(datum));
        match datum {
            Datum::Scalar(value @ (Value::Bool(_) | Value::Bytes(_))) => {
                self.count_category(|known| known == value, value.held_bytes(), || value.clone());
            }
            Datum::Scalar(value) => self.add_number(value),
            Datum::Text(text) => {
                self.lengths.add(text.bytes().filter(|byte| byte & 0xC0 != 0x80).count() as f64);
                self.count_category(|known| known.as_str() == Some(text), text.len(), || Value::Text((*text).into()));
            }
            Datum::Nested(_) => {}
        }
    }

    #[inline]
    fn add_number(&mut self, value: &Value) {
        let Some(number) = value.as_f64().filter(|number| number.is_finite()) else { return };
        let (low, high) = self.numbers.range();
        self.numbers.add(number);
        if (number <= low || number >= high || self.extremes.is_none())
            && let Some(rank) = Rank::of(value)
        {
            match self.extremes.get_or_insert_with(|| [(rank, value.clone()), (rank, value.clone())]) {
                [min, _] if rank < min.0 => *min = (rank, value.clone()),
                [_, max] if rank > max.0 => *max = (rank, value.clone()),
                _ => {}
            }
        }
    }

    /// `copy` makes the value, which holds `bytes`, if it is new.
    fn count_category(&mut self, is_it: impl Fn(&Value) -> bool, bytes: usize, copy: impl FnOnce() -> Value) {
        if self.has_many_categories {
            return;
        }
        match self.categories.iter().position(|(known, _)| is_it(known)) {
            Some(at) => self.categories[at].1 += 1,
            None if self.categories.len() == MAX_CATEGORIES || bytes > MAX_CATEGORY_BYTES => {
                self.has_many_categories = true;
                self.categories = Vec::new();
            }
            None => self.categories.push((copy(), 1)),
        }
    }

    fn summary(&self, rows: u64) -> ColumnSummary {
        let lengths = self.lengths.bars();
        let (shortest, longest) = self.lengths.range();
        let spread = match self.extremes.clone() {
            Some([(_, min), (_, max)]) => Spread::Numbers { min, max, bars: self.numbers.bars() },
            None if !self.categories.is_empty() => {
                let mut counts = self.categories.clone();
                counts.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
                Spread::Categories(counts)
            }
            None if !lengths.is_empty() => Spread::Lengths { min: shortest as u64, max: longest as u64, bars: lengths },
            None => Spread::None,
        };
        ColumnSummary { types: self.types.clone(), missing: rows - self.present, spread }
    }
}
