//! A table or a list as CSV.

use std::rc::Rc;

use indexmap::IndexSet;

use super::{end_row, push_header};
use crate::export::cell::push_csv;
use crate::export::json::{Json, Key};
use crate::export::repeats::Repeats;
use crate::export::rows::{Flat, Pass};
use crate::export::sink::Batched;
use crate::model::{Content, DType, Datum, Items, Node};
use crate::spreadsheet::{push_csv_field, push_csv_text};
use crate::{Error, Result};

pub async fn write(items: &Rc<dyn Items>, out: &mut Batched<'_>) -> Result<()> {
    let (mut pass, mut repeats) = (Pass::new(items).await?, Repeats::default());
    let names = pass.columns().cloned();
    names.iter().for_each(|names| push_header(&mut out.text, names));
    let mut places = vec![None; names.as_ref().map_or(0, IndexSet::len)];
    while let Some(rest) = pass.step(|row| push_flat(&mut out.text, row, &mut places)).await? {
        for index in rest {
            let mut row = Row { text: &mut out.text, index, repeats: &mut repeats };
            let pushed = async { row.push(&pass.node(index).await?, names.as_ref()).await };
            pushed.await.map_err(|error| error.within(format!("row {index}")))?;
            out.flush_if_full().await?;
        }
        out.flush_if_full().await?;
    }
    Ok(())
}

/// `places` is room in which to note where each column's cell is.
fn push_flat(text: &mut String, row: Flat, places: &mut [Option<usize>]) {
    row.iter().enumerate().for_each(|(place, (column, _))| places[*column] = Some(place));
    for place in places {
        match place.take().map(|place| &row[place].1) {
            Some(Datum::Scalar(value)) => push_csv(text, value),
            Some(Datum::Text(string)) => push_csv_text(text, string),
            _ => {}
        }
        text.push(',');
    }
    end_row(text);
}

struct Row<'a> {
    text: &'a mut String,
    index: u64,
    repeats: &'a mut Repeats,
}

impl Row<'_> {
    /// Without `names`, a list or a vector fills the row, and anything else is its one field.
    async fn push(&mut self, row: &Node, names: Option<&IndexSet<String>>) -> Result<()> {
        match (&row.content, names) {
            (Content::Group(cells), Some(names)) => {
                for name in names {
                    self.push_cell(Some(Key::Name(name.clone())), cells.find(name).await?).await?;
                }
            }
            (_, Some(_)) => return Err(Error::Request("this has no columns; a .jsonl can hold it".to_owned())),
            (Content::List(cells), None) => {
                for place in 0..cells.count().await? {
                    self.push_cell(Some(Key::Index(place)), cells.get(place).await?).await?;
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
    async fn push_cell(&mut self, key: Option<Key>, cell: Option<Node>) -> Result<()> {
        match cell {
            None => {}
            Some(Node { content: Content::Value(value), .. }) => push_csv(self.text, &value),
            Some(nested) => {
                let (mut bytes, path) = (Vec::new(), [Key::Index(self.index)].into_iter().chain(key).collect());
                let mut json = Json { path, repeats: std::mem::take(self.repeats), ..Json::new(&mut bytes) };
                json.node(&nested).await?;
                *self.repeats = json.finish().await?;
                push_csv_field(self.text, &String::from_utf8_lossy(&bytes));
            }
        }
        self.text.push(',');
        Ok(())
    }
}
