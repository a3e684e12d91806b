//! What a stub says about the columns of its rows.

use std::collections::BTreeSet;

use indexmap::IndexMap;
use serde::Serialize;

use crate::Result;
use crate::export::json::{is_plain, item};
use crate::model::{Content, Items, Node, Value};

#[derive(Default, Serialize)]
pub struct Column {
    /// Python's names for what its cells are in the JSON.
    types: BTreeSet<&'static str>,
    len: u64,
}

/// `None` unless every row is a group.
pub async fn columns(rows: &dyn Items) -> Result<Option<IndexMap<String, Column>>> {
    let mut columns = IndexMap::<String, Column>::new();
    for index in 0.. {
        let Some(row) = item(rows, index).await else { break };
        let Content::Group(cells) = row?.content else { return Ok(None) };
        for place in 0..cells.count() {
            let column = columns.entry(cells.key(place)).or_default();
            column.types.insert(type_name(&cells.get(place).await?));
            column.len += 1;
        }
    }
    Ok(Some(columns))
}

fn type_name(cell: &Node) -> &'static str {
    match &cell.content {
        Content::Value(Value::Null) => "NoneType",
        Content::Value(Value::Float(..)) => "float",
        Content::Value(value) if is_plain(value) => value.type_name(),
        Content::List(items) | Content::Table(items) if items.known_count() < Some(super::THRESHOLD) => "list",
        _ => "dict",
    }
}
