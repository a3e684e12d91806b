//! An array as nested JSON lists, with an object for each record.

use crate::export::cell::{push_json, push_json_string, value_at};
use crate::export::runs::Runs;
use crate::export::sink::Batched;
use crate::model::{Array, Cells, DType, Field, Record};
use crate::{Result, limits};

/// The brackets and commas between cells that come in C order.
struct Nesting<'a> {
    shape: &'a [u64],
    index: Vec<u64>,
}

impl<'a> Nesting<'a> {
    fn new(shape: &'a [u64]) -> Self {
        Self { shape, index: vec![0; shape.len()] }
    }

    fn open(&self, text: &mut String) {
        text.extend(self.index.iter().rev().take_while(|at| **at == 0).map(|_| '['));
    }

    /// Whether the outermost list is now closed.
    fn close(&mut self, text: &mut String) -> bool {
        for (at, length) in self.index.iter_mut().zip(self.shape).rev() {
            *at += 1;
            if *at < *length {
                text.push_str(", ");
                return false;
            }
            *at = 0;
            text.push(']');
        }
        true
    }
}

pub async fn write(array: &Array, out: &mut Batched<'_>) -> Result<()> {
    write_each(array, 0, "", out).await
}

pub async fn write_lines(array: &Array, out: &mut Batched<'_>) -> Result<()> {
    write_each(array, 1, "\n", out).await
}

/// Writes the part at each index of the first `outer_axes`, then `ending`.
async fn write_each(array: &Array, outer_axes: usize, ending: &str, out: &mut Batched<'_>) -> Result<()> {
    let (outer, inner) = array.shape().split_at(outer_axes);
    if array.cell_count() == 0 {
        let empty = empty_lists(inner)? + ending;
        let parts: u64 = outer.iter().product();
        limits::check_whole("a list of empty lists", parts.saturating_mul(empty.len() as u64))?;
        out.text.extend((0..parts).map(|_| empty.as_str()));
    }
    let mut runs = Runs::new(array);
    let mut nesting = Nesting::new(inner);
    let dtype = array.dtype();
    while let Some((cells, count)) = runs.next().await? {
        for index in 0..count {
            nesting.open(&mut out.text);
            match dtype {
                DType::Record(record) => push_record(&mut out.text, record, &cells.bytes()[index * record.size..])?,
                _ => push_json(&mut out.text, &value_at(&cells, dtype, index)),
            }
            if nesting.close(&mut out.text) {
                out.text.push_str(ending);
            }
            if out.is_full() {
                out.flush().await?;
            }
        }
    }
    Ok(())
}

/// `[[], []]` for the shape (2, 0, 5).
fn empty_lists(shape: &[u64]) -> Result<String> {
    let Some((length @ 1.., rest)) = shape.split_first() else { return Ok("[]".to_owned()) };
    let item = empty_lists(rest)? + ", ";
    limits::check_whole("a list of empty lists", length.saturating_mul(item.len() as u64))?;
    Ok(format!("[{}]", item.repeat(*length as usize).trim_end_matches(", ")))
}

fn push_record(text: &mut String, record: &Record, bytes: &[u8]) -> Result<()> {
    text.push('{');
    for (place, field) in record.fields.iter().enumerate() {
        text.push_str(if place == 0 { "" } else { ", " });
        push_json_string(text, &field.name);
        text.push_str(": ");
        push_field(text, field, &bytes[field.offset..])?;
    }
    text.push('}');
    Ok(())
}

fn push_field(text: &mut String, field: &Field, bytes: &[u8]) -> Result<()> {
    let count = limits::check_whole("a record's field", field.shape.iter().product())?;
    if count == 0 {
        text.push_str(&empty_lists(&field.shape)?);
    }
    let mut nesting = Nesting::new(&field.shape);
    for cell in (0..count).map(|index| &bytes[index * field.dtype.size()..]) {
        nesting.open(text);
        match &field.dtype {
            DType::Record(inner) => push_record(text, inner, cell)?,
            dtype => push_json(text, &Cells::first_value(dtype, field.byte_order, cell)),
        }
        nesting.close(text);
    }
    Ok(())
}
