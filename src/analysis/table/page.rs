//! The cells in view, as text.

use serde::{Deserialize, Serialize};

use crate::model::{Content, Items, Kind, Members, Node, Outline, Value, not_a_record};
use crate::{Error, Result, task};

/// How many of a nested cell's own items are shown.
const MAX_PREVIEWED: u64 = 8;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ShownRow {
    pub index: u64,
    pub cells: Result<Vec<ShownCell>>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ShownCell {
    pub kind: CellKind,
    /// Abbreviated.
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum CellKind {
    /// The row has no such key.
    Absent,
    /// `None`, NaN or NaT.
    Missing,
    Number,
    Text,
    Nested,
    Failed,
}

pub async fn read(rows: &dyn Items, indices: &[u64], columns: &[String]) -> Result<Vec<ShownRow>> {
    // In stored order, since a compressed stream may only go forwards.
    let mut order: Vec<usize> = (0..indices.len()).collect();
    order.sort_unstable_by_key(|place| indices[*place]);
    let mut shown = vec![None; indices.len()];
    for place in order {
        let index = indices[place];
        let cells = match rows.get(index).await {
            Ok(None) => break,
            Ok(Some(Node { content: Content::Group(members), .. })) => Ok(cells(&*members, columns).await),
            Ok(Some(_)) => Err(not_a_record(index)),
            Err(error) if error.is_about_one_item() => Err(error),
            Err(error) => return Err(error),
        };
        shown[place] = Some(ShownRow { index, cells });
        task::pace().await;
    }
    Ok(shown.into_iter().flatten().collect())
}

async fn cells(row: &dyn Members, columns: &[String]) -> Vec<ShownCell> {
    let mut cells = vec![ShownCell { kind: CellKind::Absent, text: String::new() }; columns.len()];
    for position in 0..row.count() {
        let key = row.key(position);
        let Some(column) = columns.iter().position(|name| *name == key) else { continue };
        cells[column] = match row.hint(position) {
            Some(outline) => of_outline(&outline),
            None => match row.get(position).await {
                Ok(node) => of_node(&node).await,
                Err(error) => of_error(&error),
            },
        };
    }
    cells
}

fn of_error(error: &Error) -> ShownCell {
    ShownCell { kind: CellKind::Failed, text: error.to_string() }
}

fn of_outline(outline: &Outline) -> ShownCell {
    let kind = match &outline.value {
        None => return ShownCell { kind: CellKind::Nested, text: outline.summary() },
        Some(Value::Text(_) | Value::Bytes(_) | Value::Bool(_)) => CellKind::Text,
        Some(value) if *value == Value::Null || value.as_f64().is_some_and(f64::is_nan) => CellKind::Missing,
        Some(_) => CellKind::Number,
    };
    ShownCell { kind, text: outline.value.iter().map(Value::to_string).collect() }
}

async fn of_node(node: &Node) -> ShownCell {
    let outline = node.outline();
    let brackets = match (&node.content, outline.kind) {
        (Content::Array(array), _)
            if array.shape().len() <= 1 && array.cell_count() <= MAX_PREVIEWED && array.dtype().is_real() =>
        {
            return match array.values(&array.whole()).await {
                Ok(mut values) if array.shape().is_empty() => of_outline(&Outline { value: values.pop(), ..outline }),
                Ok(values) => nested(["[", "]"], &Vec::from_iter(values.iter().map(Value::to_string))),
                Err(error) => of_error(&error),
            };
        }
        (_, Kind::Group) => ["{", "}"],
        (_, Kind::List) => ["[", "]"],
        _ => return of_outline(&outline),
    };
    let mut parts = Vec::new();
    for index in 0..=MAX_PREVIEWED {
        let Some((key, child)) = node.child_outline(index).await else { break };
        let summary = child.ok().filter(|_| index < MAX_PREVIEWED).map(|child| child.summary());
        let named = |summary| if outline.kind == Kind::Group { format!("{key}: {summary}") } else { summary };
        parts.push(summary.map_or("…".to_owned(), named));
    }
    nested(brackets, &parts)
}

fn nested(brackets: [&str; 2], parts: &[String]) -> ShownCell {
    ShownCell { kind: CellKind::Nested, text: brackets.join(&parts.join(", ")) }
}
