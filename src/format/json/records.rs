//! The quick ways through many items: straight from their text to cells, with no nodes between.

use std::borrow::Cow;

use super::cursor::{Cursor, Step};
use super::marker::{Meaning, is_marker_key};
use super::{Json, inline};
use crate::limits;
use crate::model::{Datum, Scan, Stack, Value, not_a_record};

/// A longer item is read as a list of its own, a part at a time.
const LONGEST_FLATTENED_BYTES: usize = 1 << 20;

/// Reads rows for a [`Scan`].
#[derive(Default)]
pub struct RecordReader {
    /// The keys of the latest row as written, with their colons and columns. The next row most likely has the same.
    keys: Vec<(Vec<u8>, usize)>,
    /// For each column, one more than the index of the latest row that had it.
    latest_rows: Vec<u64>,
    /// Empty; kept for its allocation.
    cells: Vec<(usize, Datum<'static>)>,
}

/// Reads scalars and evenly nested lists for a [`Stack`].
#[derive(Default)]
pub struct Flattener {
    shape: Vec<u64>,
    values: Vec<Value>,
}

impl RecordReader {
    pub fn visit(&mut self, index: u64, text: &[u8], line: u64, scan: &mut Scan) {
        let (mut cells, known_columns) = (std::mem::take(&mut self.cells), scan.columns.len());
        let read = self.read(index, text, scan, &mut cells);
        if !matches!(read, Ok(true)) {
            // What is not a row adds no columns.
            scan.columns.truncate(known_columns);
            self.keys.clear();
        }
        match read {
            Ok(true) => scan.visit(index, Ok(&cells)),
            Ok(false) => scan.visit(index, Err(not_a_record(index))),
            Err(fault) => scan.visit(index, Err(fault.explain(text, line))),
        }
        // Collecting in place keeps the allocation while ending the borrow of `text`.
        cells.clear();
        self.cells = cells.into_iter().map(|(column, _)| (column, Datum::Scalar(Value::Null))).collect();
    }

    /// Says whether the row is a record.
    fn read<'a>(
        &mut self,
        index: u64,
        text: &'a [u8],
        scan: &mut Scan,
        cells: &mut Vec<(usize, Datum<'a>)>,
    ) -> Step<bool> {
        let mut cursor = Cursor::new(text);
        if cursor.peek()? != b'{' {
            return cursor.skip().and_then(|_| cursor.finish()).map(|()| false);
        }
        let (mut has_next, mut position, mut is_record) = (cursor.enter(b'}')?, 0, true);
        while has_next {
            cursor.peek()?;
            let column = match self.keys.get(position) {
                Some((key, column)) if cursor.take(key) => *column,
                _ => {
                    let (start, key) = (cursor.at, cursor.key()?);
                    if is_marker_key(key.as_written()) && cursor.peek()? == b'"' {
                        is_record = matches!(Meaning::of_marker(&cursor.string()?.name()), Meaning::Record(_));
                        has_next = cursor.another(b'}')?;
                        continue;
                    }
                    let column = scan.column(&key.name());
                    self.expect(position, &text[start..cursor.at], column);
                    column
                }
            };
            if scan.wants(column) {
                if std::mem::replace(&mut self.latest_rows[column], index + 1) == index + 1 {
                    cells.retain(|(other, _)| *other != column);
                }
                cells.push((column, datum(&mut cursor)?));
            } else {
                cursor.skip()?;
            }
            position += 1;
            has_next = cursor.another(b'}')?;
        }
        cursor.finish().map(|()| is_record)
    }

    fn expect(&mut self, position: usize, key: &[u8], column: usize) {
        self.keys.resize(self.keys.len().max(position + 1), Default::default());
        let expected = &mut self.keys[position];
        expected.0.clear();
        expected.0.extend(key);
        expected.1 = column;
        self.latest_rows.resize(self.latest_rows.len().max(column + 1), 0);
    }
}

#[inline]
fn datum<'a>(cursor: &mut Cursor<'a>) -> Step<Datum<'a>> {
    Ok(match cursor.peek()? {
        b'"' => {
            let string = cursor.string()?;
            string.decode().map_or_else(|_| Datum::Nested(string.as_written().into()), Datum::Text)
        }
        b'[' | b'{' => {
            let text = cursor.skip()?;
            wrapped_scalar(text).map_or_else(|| Datum::Nested(unescaped(text)), Datum::from)
        }
        _ => Datum::Scalar(cursor.word()?),
    })
}

/// With its strings as they read, so that a search finds `ö` where Python wrote `\u00f6`.
fn unescaped(text: &[u8]) -> Cow<'_, [u8]> {
    if memchr::memchr(b'\\', text).is_none() {
        return text.into();
    }
    let (mut cursor, mut plain) = (Cursor::new(text), Vec::new());
    while let Some(ahead) = memchr::memchr(b'"', &text[cursor.at..]) {
        plain.extend(&text[cursor.at..=cursor.at + ahead]);
        cursor.at += ahead;
        let Ok(string) = cursor.string() else { break };
        plain.extend(string.name().bytes().chain(*b"\""));
    }
    plain.extend(&text[cursor.at..]);
    plain.into()
}

/// The value of an object that stands for one: a fallback record, or an array with no axes.
fn wrapped_scalar(text: &[u8]) -> Option<Value> {
    text.strip_prefix(b"{").filter(|rest| rest.trim_ascii_start().starts_with(b"\"__"))?;
    let json = Json::of_checked(text);
    match Meaning::of(&json)? {
        Meaning::Fallback(fallback) => Some(fallback.value()),
        Meaning::InlineArray(..) => inline::only_value(&json),
        _ => None,
    }
}

impl Flattener {
    /// Pushes an item, or its cell in `column`. It declines whatever is not plain.
    pub fn push(&mut self, text: &[u8], column: Option<&str>, stack: &mut Stack) -> Option<()> {
        let text = column.map_or(Some(text), |column| cell(text, column))?;
        let mut cursor = Cursor::new((text.len() <= LONGEST_FLATTENED_BYTES).then_some(text)?);
        self.shape.clear();
        self.values.clear();
        self.flatten(&mut cursor, 0)?;
        cursor.finish().ok()?;
        stack.push(&self.shape, self.values.drain(..));
        Some(())
    }

    fn flatten(&mut self, cursor: &mut Cursor, axis: usize) -> Option<()> {
        if cursor.peek().ok()? != b'[' {
            self.values.push(match datum(cursor).ok()? {
                Datum::Scalar(value) => value,
                Datum::Text(text) => Value::Text(text.into_owned()),
                Datum::Nested(_) => return None,
            });
            return (axis == self.shape.len()).then_some(());
        }
        // The way down to the first value sets the shape, which the rest must keep to.
        let is_first = self.values.is_empty() && axis + 1 < limits::AXES;
        self.shape.extend(is_first.then_some(0));
        let (mut has_next, mut count) = (axis < self.shape.len() && cursor.enter(b']').ok()?, 0);
        while has_next {
            self.flatten(cursor, axis + 1)?;
            count += 1;
            has_next = cursor.another(b']').ok()?;
        }
        if is_first {
            self.shape[axis] = count;
        }
        (count > 0 && self.shape[axis] == count).then_some(())
    }
}

/// The text of a row's cell.
fn cell<'a>(row: &'a [u8], column: &str) -> Option<&'a [u8]> {
    let (mut cursor, mut found) = (Cursor::new(row), b"null".as_slice());
    cursor.peek().ok().filter(|first| *first == b'{')?;
    let mut has_next = cursor.enter(b'}').ok()?;
    while has_next {
        let (key, value) = (cursor.key().ok()?, cursor.skip().ok()?);
        if key.is(column) {
            found = value;
        }
        has_next = cursor.another(b'}').ok()?;
    }
    cursor.finish().ok().map(|()| found)
}
