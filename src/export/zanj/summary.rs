//! What a stub says about the columns of its rows.

use std::rc::Rc;

use indexmap::IndexMap;
use serde::Serialize;

use crate::Result;
use crate::export::rows::{RowBlock, RowPass};
use crate::model::{CellType, Content, Items, Node, ValueType};

#[derive(Clone, Default, Serialize)]
pub struct StubColumn {
    types: Vec<JsonType>,
    len: u64,
}

/// What Python makes of a cell's JSON.
#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
enum JsonType {
    #[serde(rename = "NoneType")]
    None,
    Bool,
    Int,
    Float,
    Str,
    List,
    Dict,
}

impl StubColumn {
    fn add(&mut self, json_type: JsonType) {
        if !self.types.contains(&json_type) {
            self.types.push(json_type);
        }
        self.len += 1;
    }
}

/// `None` unless every row is a group.
pub async fn columns(rows: &Rc<dyn Items>) -> Result<Option<IndexMap<String, StubColumn>>> {
    let mut pass = RowPass::new(rows).await;
    if !pass.has_columns() {
        return Ok(None);
    }
    let stated = rows.stated_schema();
    let mut columns: IndexMap<_, _> = stated.names().map(|name| (name.clone(), StubColumn::default())).collect();
    while let Some(block) = pass.next().await? {
        add_flat_rows(&mut columns, &block);
        for index in block.rest {
            let Content::Group(cells) = pass.node(index).await?.content else { return Ok(None) };
            for place in 0..cells.count() {
                columns.entry(cells.key(place)).or_default().add(JsonType::of_node(&cells.get(place).await?));
            }
        }
    }
    Ok(Some(columns))
}

fn add_flat_rows(columns: &mut IndexMap<String, StubColumn>, block: &RowBlock) {
    let number_of = |name: &String| {
        let entry = columns.entry(name.clone());
        let number = entry.index();
        entry.or_default();
        number
    };
    let numbers: Vec<usize> = block.batch.columns.keys().map(number_of).collect();
    let mut cursor = block.batch.row_cursor();
    for _ in 0..block.flat_rows {
        cursor.next_row(|column, datum| columns[numbers[column]].add(JsonType::of_cell(datum.cell_type())));
    }
}

impl JsonType {
    fn of_cell(cell_type: CellType) -> Self {
        match cell_type {
            CellType::Scalar(ValueType::Null) => Self::None,
            CellType::Scalar(ValueType::Bool) => Self::Bool,
            CellType::Scalar(ValueType::Int) => Self::Int,
            CellType::Scalar(ValueType::Float(_)) => Self::Float,
            CellType::Scalar(ValueType::Text) => Self::Str,
            _ => Self::Dict,
        }
    }

    fn of_node(cell: &Node) -> Self {
        match &cell.content {
            Content::Value(value) => Self::of_cell(CellType::Scalar(value.value_type())),
            Content::List(items) | Content::Table(items) if items.known_count() < Some(super::THRESHOLD) => Self::List,
            _ => Self::Dict,
        }
    }
}
