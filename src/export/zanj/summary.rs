//! What a stub says about the columns of its rows.

use std::rc::Rc;

use indexmap::IndexMap;
use serde::Serialize;

use crate::Result;
use crate::export::json::is_plain;
use crate::export::rows::{Flat, Pass};
use crate::model::{Content, Datum, Items, Node, Value};

#[derive(Clone, Default, Serialize)]
pub struct Column {
    /// Python's names for what its cells are in the JSON.
    types: Vec<&'static str>,
    len: u64,
}

impl Column {
    fn add(&mut self, type_name: &'static str) {
        if !self.types.contains(&type_name) {
            self.types.push(type_name);
        }
        self.len += 1;
    }
}

/// `None` unless every row is a group.
pub async fn columns(rows: &Rc<dyn Items>) -> Result<Option<IndexMap<String, Column>>> {
    let mut pass = Pass::new(rows).await?;
    let Some(names) = pass.columns() else { return Ok(None) };
    let mut columns: IndexMap<_, _> = names.iter().map(|name| (name.clone(), Column::default())).collect();
    while let Some(rest) = pass.step(|row| add_flat(&mut columns, row)).await? {
        for index in rest {
            let Content::Group(cells) = pass.node(index).await?.content else { return Ok(None) };
            for place in 0..cells.count() {
                columns.entry(cells.key(place)).or_default().add(node_type(&cells.get(place).await?));
            }
        }
    }
    Ok(Some(columns))
}

fn add_flat(columns: &mut IndexMap<String, Column>, row: Flat) {
    for (column, datum) in row {
        columns[*column].add(if let Datum::Scalar(value) = datum { value_type(value) } else { "str" });
    }
}

fn value_type(value: &Value) -> &'static str {
    match value {
        Value::Null => "NoneType",
        Value::Float(..) => "float",
        _ => value.type_name(),
    }
}

fn node_type(cell: &Node) -> &'static str {
    match &cell.content {
        Content::Value(value) if is_plain(value) => value_type(value),
        Content::List(items) | Content::Table(items) if items.known_count() < Some(super::THRESHOLD) => "list",
        _ => "dict",
    }
}
