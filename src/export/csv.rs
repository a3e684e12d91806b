//! CSV: a matrix without a header, or named columns under one.

mod table;

use super::cell::{push_csv, value_at};
use super::runs::Runs;
use super::sink::{Batched, Sink};
use crate::model::{Array, ByteOrder, Cells, Content, DType, Members, Node, Record, Region};
use crate::spreadsheet::push_csv_text;
use crate::{Error, Result, limits, task};

/// How many cells of a group's columns are in memory at once.
const BATCH_CELLS: u64 = 1 << 18;

pub async fn write(node: &Node, sink: &mut dyn Sink) -> Result<()> {
    let mut out = Batched::new(sink);
    match &node.content {
        Content::Group(members) => write_group(&**members, &mut out).await?,
        Content::List(items) | Content::Table(items) => table::write(items, &mut out).await?,
        _ => write_array(&super::require_array(node).await?, &mut out).await?,
    }
    out.flush().await
}

/// Each field is written with a comma after it, and this turns the last into the end of the line.
fn end_row(text: &mut String) {
    if text.ends_with(',') {
        text.pop();
    }
    // A blank line would be skipped rather than read as a row with one empty field.
    text.push_str(if text.is_empty() || text.ends_with('\n') { "\"\"\n" } else { "\n" });
}

fn push_header<'a>(text: &mut String, names: impl IntoIterator<Item = &'a String>) {
    for name in names {
        push_csv_text(text, name);
        text.push(',');
    }
    end_row(text);
}

async fn write_array(array: &Array, out: &mut Batched<'_>) -> Result<()> {
    let width = match (array.shape(), array.dtype()) {
        ([] | [_], DType::Record(record)) => return write_records(array, record, out).await,
        ([] | [_], _) => 1,
        ([_, width], dtype) if !matches!(dtype, DType::Record(_)) => *width,
        _ => return Err(Error::Request("this has more axes than CSV's rows and columns; take a slice".to_owned())),
    };
    let mut runs = Runs::new(array);
    let mut column = 0;
    while let Some((cells, count)) = runs.next().await? {
        for index in 0..count {
            if out.is_full() {
                out.flush().await?;
            }
            push_csv(&mut out.text, &value_at(&cells, array.dtype(), index));
            out.text.push(',');
            column += 1;
            if column == width {
                end_row(&mut out.text);
                column = 0;
            }
        }
    }
    Ok(())
}

/// One value in each record.
struct Leaf<'a> {
    name: String,
    dtype: &'a DType,
    byte_order: ByteOrder,
    offset: usize,
}

/// Named as `position.x` and `colour[2]`.
fn find_leaves<'a>(record: &'a Record, prefix: &str, start: usize, leaves: &mut Vec<Leaf<'a>>) -> Result<()> {
    for field in &record.fields {
        let cells = Region::whole(&field.shape);
        limits::check_members(cells.cell_count().saturating_add(leaves.len() as u64))?;
        for position in 0..cells.cell_count() {
            let index = if field.shape.is_empty() { String::new() } else { format!("{:?}", cells.index_of(position)) };
            let name = format!("{prefix}{}{index}", field.name);
            let offset = start + field.offset + position as usize * field.dtype.size();
            match &field.dtype {
                DType::Record(inner) => find_leaves(inner, &format!("{name}."), offset, leaves)?,
                dtype => leaves.push(Leaf { name, dtype, byte_order: field.byte_order, offset }),
            }
        }
    }
    Ok(())
}

async fn write_records(array: &Array, record: &Record, out: &mut Batched<'_>) -> Result<()> {
    let mut leaves = Vec::new();
    find_leaves(record, "", 0, &mut leaves)?;
    push_header(&mut out.text, leaves.iter().map(|leaf| &leaf.name));
    let mut runs = Runs::new(array);
    while let Some((cells, count)) = runs.next().await? {
        for bytes in (0..count).map(|index| &cells.bytes()[index * record.size..]) {
            for leaf in &leaves {
                push_csv(&mut out.text, &Cells::first_value(leaf.dtype, leaf.byte_order, &bytes[leaf.offset..]));
                out.text.push(',');
            }
            end_row(&mut out.text);
            out.flush_if_full().await?;
        }
    }
    Ok(())
}

/// A group whose fields are the columns.
async fn write_group(members: &dyn Members, out: &mut Batched<'_>) -> Result<()> {
    let names: Vec<String> = (0..members.count()).map(|index| members.key(index)).collect();
    let mut columns = Vec::<Array>::new();
    for (index, name) in names.iter().enumerate() {
        let column =
            async { super::as_array(&members.get(index).await?).await }.await.map_err(|error| error.within(name))?;
        let column = column.filter(|column| column.shape().len() == 1 && !matches!(column.dtype(), DType::Record(_)));
        let column = column.filter(|column| columns.first().is_none_or(|first| first.shape() == column.shape()));
        let refusal = "a group is a table only if each field has one axis, of the same length";
        columns.push(column.ok_or_else(|| Error::Request(refusal.to_owned()).within(name))?);
    }
    push_header(&mut out.text, &names);
    let rows = columns.first().map_or(0, Array::cell_count);
    let batch = (BATCH_CELLS / columns.len().max(1) as u64).max(1);
    for start in (0..rows).step_by(batch as usize) {
        task::report("Exporting", start, rows);
        let region = Region(Vec::from_iter(Some(start..rows.min(start + batch))));
        let cells = futures::future::try_join_all(columns.iter().map(|column| column.read(&region))).await?;
        for row in 0..region.cell_count() as usize {
            for (column, cells) in columns.iter().zip(&cells) {
                push_csv(&mut out.text, &value_at(cells, column.dtype(), row));
                out.text.push(',');
            }
            end_row(&mut out.text);
        }
        out.flush().await?;
    }
    futures::future::try_join_all(columns.iter().map(|column| column.verify())).await?;
    Ok(())
}
