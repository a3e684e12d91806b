//! The values of one column in a batch, in a vector of their type.

use std::ops::Range;

use super::CellType;
use crate::model::{FloatType, TimeUnit, Value, ValueType};

/// One cell, borrowed from its batch.
#[derive(Clone, Debug, PartialEq)]
pub enum Datum<'a> {
    /// Never text.
    Scalar(Value),
    Text(&'a str),
    /// A group, a list, an array or something unreadable, for the batch's [`super::NestedDecoder`].
    Nested(&'a [u8]),
}

/// None of them is null.
#[derive(Debug)]
pub enum ColumnValues {
    Bool(Vec<bool>),
    Int(Vec<i64>),
    Float(Vec<f64>, FloatType),
    DateTime(Vec<i64>, TimeUnit),
    Text(Strings),
    /// Of several types, or of one that has no vector of its own.
    Mixed(MixedValues),
}

/// Texts laid end to end.
#[derive(Debug, Default)]
pub struct Strings {
    text: String,
    ends: Vec<usize>,
}

#[derive(Debug, Default)]
pub struct MixedValues {
    cells: Vec<MixedCell>,
    text: String,
    nested: Vec<u8>,
    /// What the scalars hold apart from themselves.
    heap_bytes: usize,
}

#[derive(Debug)]
enum MixedCell {
    Scalar(Value),
    Text(Range<usize>),
    Nested(Range<usize>),
}

impl<'a> Datum<'a> {
    pub const NULL: Self = Self::Scalar(Value::Null);

    pub fn of(value: &'a Value) -> Self {
        match value {
            Value::Text(text) => Self::Text(text),
            other => Self::Scalar(other.clone()),
        }
    }

    /// `None` for a nested cell.
    #[inline]
    pub fn into_value(self) -> Option<Value> {
        match self {
            Self::Scalar(value) => Some(value),
            Self::Text(text) => Some(Value::Text(text.to_owned())),
            Self::Nested(_) => None,
        }
    }

    pub fn cell_type(&self) -> CellType {
        match self {
            Self::Scalar(value) => CellType::Scalar(value.value_type()),
            Self::Text(_) => CellType::Scalar(ValueType::Text),
            Self::Nested(_) => CellType::Nested,
        }
    }
}

impl ColumnValues {
    /// The first value that is pushed settles the type.
    pub const EMPTY: Self = Self::Int(Vec::new());

    pub fn len(&self) -> usize {
        match self {
            Self::Bool(flags) => flags.len(),
            Self::Int(numbers) | Self::DateTime(numbers, _) => numbers.len(),
            Self::Float(numbers, _) => numbers.len(),
            Self::Text(strings) => strings.ends.len(),
            Self::Mixed(mixed) => mixed.cells.len(),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    #[inline]
    pub fn get(&self, index: usize) -> Datum<'_> {
        match self {
            Self::Bool(flags) => Datum::Scalar(Value::Bool(flags[index])),
            Self::Int(numbers) => Datum::Scalar(Value::Int(numbers[index].into())),
            Self::Float(numbers, float) => Datum::Scalar(Value::Float(numbers[index], *float)),
            Self::DateTime(counts, unit) => Datum::Scalar(Value::DateTime(counts[index], *unit)),
            Self::Text(strings) => Datum::Text(strings.get(index)),
            Self::Mixed(mixed) => mixed.get(index),
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = Datum<'_>> {
        (0..self.len()).map(|index| self.get(index))
    }

    /// The types of the values, in order, which may repeat.
    pub fn types(&self) -> impl Iterator<Item = CellType> {
        let telling = if matches!(self, Self::Mixed(_)) { usize::MAX } else { 1 };
        self.iter().take(telling).map(|datum| datum.cell_type())
    }

    /// Nothing is converted: a value of another type makes the column mixed.
    #[inline]
    pub fn push(&mut self, datum: Datum) {
        match (&mut *self, &datum) {
            (Self::Float(numbers, own), Datum::Scalar(Value::Float(number, float))) if own == float => {
                numbers.push(*number);
            }
            (Self::Int(numbers), Datum::Scalar(Value::Int(number))) if let Ok(number) = i64::try_from(*number) => {
                numbers.push(number);
            }
            (Self::Text(strings), Datum::Text(text)) => strings.push(text),
            (Self::Bool(flags), Datum::Scalar(Value::Bool(flag))) => flags.push(*flag),
            (Self::DateTime(counts, own), Datum::Scalar(Value::DateTime(count, unit))) if own == unit => {
                counts.push(*count);
            }
            (Self::Mixed(mixed), _) => mixed.push(datum),
            _ => self.retype_and_push(datum),
        }
    }

    #[cold]
    fn retype_and_push(&mut self, datum: Datum) {
        *self = match (&datum, self.is_empty()) {
            (Datum::Scalar(Value::Bool(_)), true) => Self::Bool(Vec::new()),
            (Datum::Scalar(Value::Int(number)), true) if i64::try_from(*number).is_ok() => Self::Int(Vec::new()),
            (Datum::Scalar(Value::Float(_, float)), true) => Self::Float(Vec::new(), *float),
            (Datum::Scalar(Value::DateTime(_, unit)), true) => Self::DateTime(Vec::new(), *unit),
            (Datum::Text(_), true) => Self::Text(Strings::default()),
            _ => {
                let mut mixed = MixedValues::default();
                self.iter().for_each(|earlier| mixed.push(earlier));
                Self::Mixed(mixed)
            }
        };
        self.push(datum);
    }

    pub(super) fn truncate(&mut self, length: usize) {
        match self {
            Self::Bool(flags) => flags.truncate(length),
            Self::Int(numbers) | Self::DateTime(numbers, _) => numbers.truncate(length),
            Self::Float(numbers, _) => numbers.truncate(length),
            Self::Text(strings) => strings.truncate(length),
            Self::Mixed(mixed) => mixed.cells.truncate(length),
        }
    }

    pub(super) fn heap_bytes(&self) -> usize {
        match self {
            Self::Bool(flags) => flags.len(),
            Self::Int(_) | Self::DateTime(..) | Self::Float(..) => self.len() * size_of::<u64>(),
            Self::Text(strings) => strings.text.len() + size_of_val(&strings.ends[..]),
            Self::Mixed(mixed) => {
                size_of_val(&mixed.cells[..]) + mixed.text.len() + mixed.nested.len() + mixed.heap_bytes
            }
        }
    }
}

impl Strings {
    #[inline]
    pub fn push(&mut self, text: &str) {
        self.text.push_str(text);
        self.ends.push(self.text.len());
    }

    #[inline]
    pub fn get(&self, index: usize) -> &str {
        &self.text[self.start_of(index)..self.ends[index]]
    }

    #[inline]
    fn start_of(&self, index: usize) -> usize {
        index.checked_sub(1).map_or(0, |before| self.ends[before])
    }

    fn truncate(&mut self, length: usize) {
        self.ends.truncate(length);
        self.text.truncate(self.start_of(self.ends.len()));
    }
}

impl MixedValues {
    fn get(&self, index: usize) -> Datum<'_> {
        match &self.cells[index] {
            MixedCell::Scalar(value) => Datum::Scalar(value.clone()),
            MixedCell::Text(range) => Datum::Text(&self.text[range.clone()]),
            MixedCell::Nested(range) => Datum::Nested(&self.nested[range.clone()]),
        }
    }

    fn push(&mut self, datum: Datum) {
        self.cells.push(match datum {
            Datum::Scalar(value) => {
                self.heap_bytes += value.held_bytes();
                MixedCell::Scalar(value)
            }
            Datum::Text(text) => {
                self.text.push_str(text);
                MixedCell::Text(self.text.len() - text.len()..self.text.len())
            }
            Datum::Nested(stored) => {
                self.nested.extend_from_slice(stored);
                MixedCell::Nested(self.nested.len() - stored.len()..self.nested.len())
            }
        });
    }
}
