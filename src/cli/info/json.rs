//! One node as an object of Python's JSON.

use indexmap::IndexMap;
use serde_json::json;

use crate::Result;
use crate::analysis::Statistics;
use crate::engine::jobs::{CountChildren, Description, ListNames};
use crate::engine::{Place, Pool};
use crate::model::{Fact, Kind};

pub async fn object(pool: &Pool, place: &Place, node: &Description, statistics: Option<&Statistics>) -> Result<String> {
    let (outline, names) = (&node.outline, pool.run(&ListNames(place.clone())).await?);
    let len = match outline.kind {
        Kind::List | Kind::Table => Some(pool.run(&CountChildren(place.clone())).await?),
        _ => outline.len.filter(|_| outline.kind == Kind::Group),
    };
    let figures =
        |statistics: &Statistics| braced(statistics.named().iter().map(|(name, value)| (*name, value.to_json())));
    let fields = [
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
        ("metadata", text(Some(by_section(&node.facts)).filter(|sections| !sections.is_empty()))),
    ];
    Ok(braced(fields.into_iter().filter_map(|(name, json)| Some((name, json?)))))
}

fn text(value: Option<impl serde::Serialize>) -> Option<String> {
    value.map(|value| json!(value).to_string())
}

/// Put together as text, since serde_json has neither `NaN` nor integers of any size.
fn braced(fields: impl Iterator<Item = (&'static str, String)>) -> String {
    format!("{{{}}}", fields.map(|(name, json)| format!("\"{name}\":{json}")).collect::<Vec<_>>().join(","))
}

pub fn by_section(facts: &[Fact]) -> IndexMap<&str, IndexMap<&str, &str>> {
    let mut sections = IndexMap::<_, IndexMap<_, _>>::new();
    for Fact { section, name, text } in facts {
        sections.entry(section.as_str()).or_default().insert(name.as_str(), text.as_str());
    }
    sections
}
