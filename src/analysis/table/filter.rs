//! The conditions that people type into a column's filter, and the search of all columns.

use std::cmp::Ordering;

use super::Query;
use super::order::Rank;
use crate::model::{BatchColumn, ColumnValues, Datum, Projection, RecordBatch, Value};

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

pub struct RowFilter {
    conditions: Vec<Condition>,
    find: Option<FilterOperand>,
}

struct Condition {
    column: String,
    test: Test,
    is_negated: bool,
}

enum Test {
    Missing,
    Compares(Accepts, FilterOperand),
    /// With both ends.
    Between(FilterOperand, FilterOperand),
    Matches(FilterOperand),
}

struct FilterOperand {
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

impl RowFilter {
    pub fn new(query: &Query) -> Self {
        let condition = |(column, text): &(String, String)| {
            let negated = text.trim().strip_prefix('!');
            let test = Test::parse(negated.unwrap_or(text).trim());
            Condition { column: column.clone(), test, is_negated: negated.is_some() }
        };
        let find = (!query.find.is_empty()).then(|| FilterOperand::new(&query.find));
        Self { conditions: query.filters.iter().map(condition).collect(), find }
    }

    /// The columns that it looks at, and `also`.
    pub fn projection(&self, also: Option<&str>) -> Projection {
        if self.find.is_some() {
            return Projection::All;
        }
        let tested = self.conditions.iter().map(|condition| condition.column.as_str());
        Projection::Only(tested.chain(also).map(str::to_owned).collect())
    }

    /// Whether each row is selected. A row that cannot be read has no cells.
    pub fn mask(&self, batch: &RecordBatch) -> Vec<bool> {
        let mut selected = vec![true; batch.row_count];
        for Condition { column, test, is_negated } in &self.conditions {
            for (is_selected, cell) in selected.iter_mut().zip(batch.cells(column)) {
                *is_selected = *is_selected && test.holds_in(batch, cell.as_ref()) != *is_negated;
            }
        }
        let Some(find) = &self.find else { return selected };
        let mut unmatched = selected.clone();
        for column in batch.columns.values() {
            find.strike_out(&mut unmatched, batch, column);
        }
        selected.iter().zip(unmatched).map(|(is_selected, is_unmatched)| *is_selected && !is_unmatched).collect()
    }
}

impl Test {
    fn parse(text: &str) -> Self {
        let comparison = COMPARISONS.iter().find_map(|(sign, holds)| Some((*holds, text.strip_prefix(sign)?)));
        let ends =
            text.split_once("..").map(|(low, high)| (FilterOperand::new(low.trim()), FilterOperand::new(high.trim())));
        match (comparison, ends) {
            (Some((holds, operand)), _) => Self::Compares(holds, FilterOperand::new(operand.trim())),
            (_, Some((low, high))) if !low.text.is_empty() && !high.text.is_empty() => Self::Between(low, high),
            _ if text.eq_ignore_ascii_case("missing") => Self::Missing,
            _ => Self::Matches(FilterOperand::new(text)),
        }
    }

    fn holds_in(&self, batch: &RecordBatch, cell: Option<&Datum>) -> bool {
        match cell {
            Some(Datum::Nested(stored)) => self.holds(Some(&Datum::Nested(&batch.searchable(stored)))),
            _ => self.holds(cell),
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

impl FilterOperand {
    /// Quotes keep signs, spaces and digits as text.
    fn new(typed: &str) -> Self {
        let quoted = typed.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
        let text = quoted.unwrap_or(typed).to_owned();
        let lower_case = text.to_lowercase();
        let number = lower_case.parse().map(Value::Int).or_else(|_| lower_case.parse().map(Value::float)).ok();
        let number = number.or_else(|| lower_case.parse().map(Value::Bool).ok()).filter(|_| quoted.is_none());
        Self { text, lower_case, number }
    }

    /// How a cell compares with this, if they are of a kind.
    fn place(&self, datum: &Datum) -> Option<Ordering> {
        match (datum, &self.number) {
            (Datum::Text(text), None) => Some((*text).cmp(self.text.as_str())),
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

    /// Clears the flag of each row whose cell matches. It looks only at the cells that the column has.
    fn strike_out(&self, rows: &mut [bool], batch: &RecordBatch, column: &BatchColumn) {
        if self.is_in(&Datum::NULL) {
            column.null_rows.iter().for_each(|row| rows[*row as usize] = false);
        }
        let is_numeric =
            matches!(column.values, ColumnValues::Bool(_) | ColumnValues::Int(_) | ColumnValues::Float(..));
        if is_numeric && self.number.is_none() {
            return;
        }
        let matches = |datum: Datum| match datum {
            Datum::Nested(stored) => self.is_in_text(&batch.searchable(stored)),
            plain => self.is_in(&plain),
        };
        for (row, datum) in column.valid_cells() {
            rows[row] = rows[row] && !matches(datum);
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
