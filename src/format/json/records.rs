//! Rows straight from their text into a batch, with no nodes between.

use super::cells::read_cell;
use super::cursor::{Cursor, Parsed};
use super::marker::{Meaning, is_marker_key};
use crate::model::{BatchBuilder, Projection, RecordBatch};

pub struct RecordReader<'a> {
    builder: BatchBuilder<'a>,
    /// Those of the latest row. The next row most likely has the same.
    keys: Vec<ExpectedKey>,
}

#[derive(Default)]
struct ExpectedKey {
    /// With its quotes and its colon.
    written: Vec<u8>,
    /// `None` if its cell is not wanted.
    column: Option<usize>,
}

impl<'a> RecordReader<'a> {
    pub fn new(start: u64, projection: &'a Projection) -> Self {
        Self { builder: BatchBuilder::new(start, projection), keys: Vec::new() }
    }

    pub fn next_index(&self) -> u64 {
        self.builder.next_index()
    }

    pub fn push_row(&mut self, text: &[u8]) {
        if let Ok(true) = self.read(text) {
            self.builder.finish_row();
        } else {
            self.builder.reject_row();
            self.keys.clear();
        }
    }

    pub fn finish(self) -> RecordBatch {
        self.builder.finish()
    }

    /// Says whether the row is a record.
    fn read(&mut self, text: &[u8]) -> Parsed<bool> {
        let mut cursor = Cursor::new(text);
        if cursor.peek()? != b'{' {
            return Ok(false);
        }
        let mut has_next = cursor.enter(b'}')?;
        let mut position = 0;
        let mut is_record = true;
        while has_next {
            cursor.peek()?;
            let column = match self.keys.get(position) {
                Some(key) if cursor.take(&key.written) => key.column,
                _ => {
                    let start = cursor.at;
                    let key = cursor.key()?;
                    if is_marker_key(key.as_written()) && cursor.peek()? == b'"' {
                        is_record = matches!(Meaning::of_marker(&cursor.string()?.name()), Meaning::Record(_));
                        has_next = cursor.another(b'}')?;
                        continue;
                    }
                    let column = self.builder.column(&key.name());
                    self.expect(position, &text[start..cursor.at], column);
                    column
                }
            };
            match column {
                Some(column) => read_cell(&mut cursor, |datum| self.builder.push(column, datum))?,
                None => _ = cursor.skip()?,
            }
            position += 1;
            has_next = cursor.another(b'}')?;
        }
        cursor.finish().map(|()| is_record)
    }

    fn expect(&mut self, position: usize, written: &[u8], column: Option<usize>) {
        if position == self.keys.len() {
            self.keys.push(ExpectedKey::default());
        }
        let key = &mut self.keys[position];
        key.written.clear();
        key.written.extend(written);
        key.column = column;
    }
}
