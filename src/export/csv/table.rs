//! A table or a list as CSV.

use std::rc::Rc;

use super::{end_row, push_header};
use crate::export::cell::push_csv;
use crate::export::json::{JsonWriter, PythonKey};
use crate::export::repeats::Repeats;
use crate::export::rows::{RowBlock, RowPass};
use crate::export::sink::Batched;
use crate::model::{Content, DType, Datum, Items, Node, TableSchema, whole_schema};
use crate::spreadsheet::{push_csv_field, push_csv_text};
use crate::{Error, Result};

pub async fn write(items: &Rc<dyn Items>, out: &mut Batched<'_>) -> Result<()> {
    let mut pass = RowPass::new(items).await;
    let mut repeats = Repeats::default();
    let schema = if pass.has_columns() { Some(whole_schema(items).await?) } else { None };
    if let Some(schema) = &schema {
        push_header(&mut out.text, schema.names());
    }
    while let Some(block) = pass.next().await? {
        if let Some(schema) = &schema {
            write_flat_rows(out, &block, schema).await?;
        }
        for index in block.rest {
            let mut row = RowWriter { text: &mut out.text, index, repeats: &mut repeats };
            let pushed = async { row.push(&pass.node(index).await?, schema.as_deref()).await };
            pushed.await.map_err(|error| error.within(format!("row {index}")))?;
            out.flush_if_full().await?;
        }
    }
    Ok(())
}

async fn write_flat_rows(out: &mut Batched<'_>, block: &RowBlock, schema: &TableSchema) -> Result<()> {
    let mut columns: Vec<_> = schema.names().map(|name| block.batch.cells(name)).collect();
    for _ in 0..block.flat_rows {
        for cells in &mut columns {
            match cells.next().flatten() {
                Some(Datum::Scalar(value)) => push_csv(&mut out.text, &value),
                Some(Datum::Text(string)) => push_csv_text(&mut out.text, string),
                _ => {}
            }
            out.text.push(',');
        }
        end_row(&mut out.text);
        if out.is_full() {
            out.flush().await?;
        }
    }
    Ok(())
}

struct RowWriter<'a> {
    text: &'a mut String,
    index: u64,
    repeats: &'a mut Repeats,
}

impl RowWriter<'_> {
    /// Without a schema, a list or a vector fills the row, and anything else is its one field.
    async fn push(&mut self, row: &Node, schema: Option<&TableSchema>) -> Result<()> {
        match (&row.content, schema) {
            (Content::Group(cells), Some(schema)) => {
                for name in schema.names() {
                    self.push_cell(Some(PythonKey::Name(name.clone())), cells.find(name).await?).await?;
                }
            }
            (_, Some(_)) => return Err(Error::Request("this has no columns; a .jsonl can hold it".to_owned())),
            (Content::List(cells), None) => {
                for place in 0..cells.count().await? {
                    self.push_cell(Some(PythonKey::Index(place)), cells.get(place).await?).await?;
                }
            }
            (Content::Array(array), None) if array.shape().len() == 1 && !matches!(array.dtype(), DType::Record(_)) => {
                for value in array.values(&array.whole()).await? {
                    push_csv(self.text, &value);
                    self.text.push(',');
                }
                array.verify().await?;
            }
            _ => self.push_cell(None, Some(row.clone())).await?,
        }
        end_row(self.text);
        Ok(())
    }

    /// A cell that is more than a value is written as its JSON.
    async fn push_cell(&mut self, key: Option<PythonKey>, cell: Option<Node>) -> Result<()> {
        match cell {
            None => {}
            Some(Node { content: Content::Value(value), .. }) => push_csv(self.text, &value),
            Some(nested) => {
                let mut bytes = Vec::new();
                let path = [PythonKey::Index(self.index)].into_iter().chain(key).collect();
                let mut json =
                    JsonWriter { path, repeats: std::mem::take(self.repeats), ..JsonWriter::new(&mut bytes) };
                json.node(&nested).await?;
                *self.repeats = json.finish().await?;
                push_csv_field(self.text, &String::from_utf8_lossy(&bytes));
            }
        }
        self.text.push(',');
        Ok(())
    }
}
