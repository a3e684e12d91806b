//! What a table's header says of each column: its type, what is missing, and how its values are spread.

use serde::{Deserialize, Serialize};

use super::filter::is_missing;
use super::histogram::Histogram;
use super::order::Rank;
use crate::model::{Datum, Row, Value};

/// With more different texts than this, a column's spread is that of their lengths.
const MOST_CATEGORIES: usize = 24;
const LONGEST_CATEGORY_BYTES: usize = 200;
/// Later columns are named, but not summarised.
const MOST_COLUMNS: usize = 20_000;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Summary {
    pub rows: u64,
    /// How many rows could not be read as records, and the first of them.
    pub bad_rows: Option<(u64, u64)>,
    pub columns: Vec<(String, Option<ColumnSummary>)>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ColumnSummary {
    /// As Python names them, in the order in which they appear.
    pub types: Vec<String>,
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
    Categories(Vec<(String, u64)>),
    /// Of texts, in characters.
    Lengths {
        min: u64,
        max: u64,
        bars: Vec<u64>,
    },
}

/// A summary in the making.
#[derive(Default)]
pub struct Summariser {
    rows: u64,
    bad_rows: Option<(u64, u64)>,
    columns: Vec<Column>,
}

#[derive(Default)]
struct Column {
    types: Vec<&'static str>,
    present: u64,
    numbers: Histogram,
    extremes: Option<[(Rank, Value); 2]>,
    categories: Vec<(String, u64)>,
    has_many_texts: bool,
    lengths: Histogram,
}

impl Summariser {
    pub fn add(&mut self, index: u64, row: Row) {
        self.rows += 1;
        let Ok(cells) = row else { return self.bad_rows.get_or_insert((0, index)).0 += 1 };
        for (column, datum) in cells.iter().filter(|(column, _)| *column < MOST_COLUMNS) {
            if *column >= self.columns.len() {
                self.columns.resize_with(column + 1, Column::default);
            }
            self.columns[*column].add(datum);
        }
    }

    /// `names` are the columns' in the scan.
    pub fn summary<'a>(&self, names: impl IntoIterator<Item = &'a String>) -> Summary {
        let (empty, Self { rows, bad_rows, columns }) = (Column::default(), self);
        let column = |(at, name): (usize, &String)| {
            (name.clone(), (at < MOST_COLUMNS).then(|| columns.get(at).unwrap_or(&empty).summary(*rows)))
        };
        Summary { rows: *rows, bad_rows: *bad_rows, columns: names.into_iter().enumerate().map(column).collect() }
    }
}

impl Column {
    #[inline]
    fn add(&mut self, datum: &Datum) {
        let type_name = match datum {
            Datum::Scalar(Value::Null) => return,
            Datum::Scalar(value) => value.type_name(),
            Datum::Text(_) => "str",
            Datum::Nested(_) => "nested",
        };
        if !self.types.iter().any(|known| std::ptr::eq(*known, type_name) || *known == type_name) {
            self.types.push(type_name);
        }
        self.present += u64::from(!is_missing(datum));
        match datum {
            Datum::Scalar(Value::Bool(flag)) => self.count(if *flag { "True" } else { "False" }),
            Datum::Scalar(bytes @ Value::Bytes(_)) if !self.has_many_texts => self.count(&bytes.to_string()),
            Datum::Scalar(value) => self.add_number(value),
            Datum::Text(text) => {
                self.lengths.add(text.bytes().filter(|byte| byte & 0xC0 != 0x80).count() as f64);
                self.count(text);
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

    fn count(&mut self, text: &str) {
        if self.has_many_texts {
            return;
        }
        match self.categories.iter().position(|(known, _)| known == text) {
            Some(at) => self.categories[at].1 += 1,
            None if self.categories.len() == MOST_CATEGORIES || text.len() > LONGEST_CATEGORY_BYTES => {
                (self.has_many_texts, self.categories) = (true, Vec::new());
            }
            None => self.categories.push((text.to_owned(), 1)),
        }
    }

    fn summary(&self, rows: u64) -> ColumnSummary {
        let (lengths, (shortest, longest)) = (self.lengths.bars(), self.lengths.range());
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
        let types = self.types.iter().map(|name| (*name).to_owned()).collect();
        ColumnSummary { types, missing: rows - self.present, spread }
    }
}
