//! One node as the fields of an object in Python's JSON.

use indexmap::IndexMap;

use crate::Result;
use crate::analysis::Statistics;
use crate::cli::json::{object, text};
use crate::engine::jobs::{CountChildren, Description, ListNames};
use crate::engine::{Place, Pool};
use crate::model::{Fact, Kind};

pub async fn fields(
    pool: &Pool,
    place: &Place,
    node: &Description,
    statistics: Option<&Statistics>,
) -> Result<Vec<(&'static str, Option<String>)>> {
    let (outline, names) = (&node.outline, pool.run(&ListNames(place.clone())).await?);
    let len = match outline.kind {
        Kind::List | Kind::Table => Some(pool.run(&CountChildren(place.clone())).await?),
        _ => outline.len.filter(|_| outline.kind == Kind::Group),
    };
    let figures =
        |statistics: &Statistics| object(statistics.named().iter().map(|(name, value)| (*name, Some(value.to_json()))));
    Ok(vec![
        ("kind", text(Some(outline.kind.name()))),
        ("type", text(outline.label.as_ref())),
        ("keys", text(names.keys)),
        ("len", text(len)),
        ("columns", text(names.columns)),
        ("dtype", text(node.array.as_ref().map(|array| array.dtype.to_string()))),
        ("shape", text(node.array.as_ref().map(|array| &array.shape))),
        ("bytes", text(outline.bytes)),
        ("value", node.value.as_ref().map(|value| value.to_json())),
        ("stats", statistics.map(figures)),
        ("anchor", text(node.anchor.as_ref().map(ToString::to_string))),
        ("notes", text(Some(&node.caveats).filter(|caveats| !caveats.is_empty()))),
        ("metadata", text(Some(by_section(&node.facts)).filter(|sections| !sections.is_empty()))),
    ])
}

pub fn by_section(facts: &[Fact]) -> IndexMap<&str, IndexMap<&str, &str>> {
    let mut sections = IndexMap::<_, IndexMap<_, _>>::new();
    for Fact { section, name, text } in facts {
        sections.entry(section.as_str()).or_default().insert(name.as_str(), text.as_str());
    }
    sections
}
