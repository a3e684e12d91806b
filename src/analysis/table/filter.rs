//! The conditions that people type into a column's filter, and the search of all columns.

use std::cmp::Ordering;

use indexmap::IndexSet;

use super::Query;
use super::order::Rank;
use crate::model::{Datum, Row, Scan, Value};

type Accepts = fn(Ordering) -> bool;

/// Longer signs come first, so that `<=` is not taken for `<`.
const COMPARISONS: [(&str, Accepts); 6] = [
    ("<=", Ordering::is_le),
    (">=", Ordering::is_ge),
    ("==", Ordering::is_eq),
    ("<", Ordering::is_lt),
    (">", Ordering::is_gt),
    ("=", Ordering::is_eq),
];

pub struct Filter {
    /// Each with its column, and whether it must hold or must not.
    conditions: Vec<(usize, bool, Test)>,
    find: Option<Operand>,
}

enum Test {
    Missing,
    Compares(Accepts, Operand),
    /// With both ends.
    Between(Operand, Operand),
    Matches(Operand),
}

struct Operand {
    text: String,
    lower_case: String,
    number: Option<Value>,
}

pub fn is_missing(datum: &Datum) -> bool {
    match datum {
        Datum::Scalar(Value::Null) => true,
        Datum::Scalar(value @ (Value::Float(..) | Value::DateTime(..) | Value::Duration(..))) => {
            value.as_f64().is_some_and(f64::is_nan)
        }
        _ => false,
    }
}

impl Filter {
    /// Adds the columns that it looks at to `columns`.
    pub fn new(query: &Query, columns: &mut IndexSet<String>) -> Self {
        let condition = |(column, text): &(String, String)| {
            let negated = text.trim().strip_prefix('!');
            (columns.insert_full(column.clone()).0, negated.is_none(), Test::parse(negated.unwrap_or(text).trim()))
        };
        let find = (!query.find.is_empty()).then(|| Operand::new(&query.find));
        Self { conditions: query.filters.iter().map(condition).collect(), find }
    }

    /// A scan that gives `visit` the cells of `columns`, and whatever else the filter needs.
    pub fn scan<'a>(&self, columns: IndexSet<String>, visit: &'a mut dyn FnMut(u64, Row)) -> Scan<'a> {
        if self.find.is_none() {
            return Scan::of(columns, visit);
        }
        let mut scan = Scan::of_all(visit);
        scan.columns = columns;
        scan
    }

    /// A row that cannot be read has no cells.
    pub fn accepts(&self, row: &Row) -> bool {
        let cells = row.as_deref().unwrap_or_default();
        let cell = |wanted| cells.iter().find(|(column, _)| *column == wanted).map(|(_, datum)| datum);
        self.conditions.iter().all(|(column, expected, test)| test.holds(cell(*column)) == *expected)
            && self.find.as_ref().is_none_or(|find| cells.iter().any(|(_, datum)| find.is_in(datum)))
    }
}

impl Test {
    fn parse(text: &str) -> Self {
        let comparison = COMPARISONS.iter().find_map(|(sign, holds)| Some((*holds, text.strip_prefix(sign)?)));
        let ends = text.split_once("..").map(|(low, high)| (Operand::new(low.trim()), Operand::new(high.trim())));
        match (comparison, ends) {
            (Some((holds, operand)), _) => Self::Compares(holds, Operand::new(operand.trim())),
            (_, Some((low, high))) if !low.text.is_empty() && !high.text.is_empty() => Self::Between(low, high),
            _ if text.eq_ignore_ascii_case("missing") => Self::Missing,
            _ => Self::Matches(Operand::new(text)),
        }
    }

    fn holds(&self, cell: Option<&Datum>) -> bool {
        let Some(datum) = cell else { return matches!(self, Self::Missing) };
        match self {
            Self::Missing => is_missing(datum),
            Self::Compares(holds, operand) => operand.place(datum).is_some_and(holds),
            Self::Between(low, high) => {
                low.place(datum).is_some_and(Ordering::is_ge) && high.place(datum).is_some_and(Ordering::is_le)
            }
            Self::Matches(operand) => operand.is_in(datum),
        }
    }
}

impl Operand {
    /// Quotes keep signs, spaces and digits as text.
    fn new(typed: &str) -> Self {
        let quoted = typed.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
        let (text, lower_case) = (quoted.unwrap_or(typed).to_owned(), quoted.unwrap_or(typed).to_lowercase());
        let number = lower_case.parse().map(Value::Int).or_else(|_| lower_case.parse().map(Value::float)).ok();
        let number = number.or_else(|| lower_case.parse().map(Value::Bool).ok()).filter(|_| quoted.is_none());
        Self { text, lower_case, number }
    }

    /// How a cell compares with this, if they are of a kind.
    fn place(&self, datum: &Datum) -> Option<Ordering> {
        match (datum, &self.number) {
            (Datum::Text(text), None) => Some(text.as_ref().cmp(&self.text)),
            (Datum::Text(text), Some(_)) => (*text == self.text).then_some(Ordering::Equal),
            (Datum::Scalar(date @ Value::DateTime(..)), _) if !is_missing(datum) => {
                // A day stands for all its moments.
                let date = date.to_string();
                Some(date.get(..self.text.len()).unwrap_or(&date).cmp(&self.text.replace(' ', "T")))
            }
            (Datum::Scalar(Value::Bytes(bytes)), _) => Some(bytes.as_slice().cmp(self.text.as_bytes())),
            // What is typed is what is shown, which is the shortest text in the cell's own type.
            (Datum::Scalar(Value::Float(cell, float)), Some(Value::Float(typed, _))) => {
                cell.partial_cmp(&float.round(*typed))
            }
            (Datum::Scalar(value), Some(number)) => Some(Rank::of(value)?.cmp(&Rank::of(number)?)),
            _ => None,
        }
    }

    /// Text matches in any case and at any place; a number must be equal.
    fn is_in(&self, datum: &Datum) -> bool {
        match (datum, &self.number) {
            (Datum::Text(text), _) => self.is_in_text(text.as_bytes()),
            (Datum::Nested(text), _) => self.is_in_text(text),
            (Datum::Scalar(Value::Bytes(bytes)), _) => self.is_in_text(bytes),
            (Datum::Scalar(Value::Null), _) => matches!(self.lower_case.as_str(), "none" | "null"),
            (Datum::Scalar(Value::Float(cell, _)), _) if cell.is_nan() => self.lower_case == "nan",
            (Datum::Scalar(value @ (Value::DateTime(..) | Value::Complex(..) | Value::BigInt(_))), _) => {
                self.is_in_text(value.to_string().as_bytes())
            }
            (Datum::Scalar(value), Some(number)) => {
                matches!(value, Value::Bool(_)) == matches!(number, Value::Bool(_))
                    && self.place(datum) == Some(Ordering::Equal)
            }
            (Datum::Scalar(_), None) => false,
        }
    }

    fn is_in_text(&self, text: &[u8]) -> bool {
        let needle = self.lower_case.as_bytes();
        let Some(&first) = needle.first().filter(|_| needle.is_ascii()) else {
            return String::from_utf8_lossy(text).to_lowercase().contains(&self.lower_case);
        };
        let begins_at =
            |at: usize| text[at..].get(..needle.len()).is_some_and(|part| part.eq_ignore_ascii_case(needle));
        text.len() >= needle.len() && memchr::memchr2_iter(first, first.to_ascii_uppercase(), text).any(begins_at)
    }
}
