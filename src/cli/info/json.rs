//! One node as the fields of an object in Python's JSON.

use indexmap::IndexMap;

use crate::Result;
use crate::analysis::Statistics;
use crate::cli::json::{object, text};
use crate::client::Pool;
use crate::engine::Place;
use crate::engine::jobs::{ChildNames, CountChildren, Description};
use crate::model::{Annotations, Attribute, AttributeValue, Kind};

pub async fn length(pool: &Pool, place: &Place, Description { outline, .. }: &Description) -> Result<Option<u64>> {
    Ok(match outline.kind {
        Kind::List | Kind::Table => Some(pool.run(&CountChildren(place.clone())).await?),
        _ => outline.len.filter(|_| outline.kind == Kind::Group),
    })
}

pub fn fields(
    node: &Description,
    names: ChildNames,
    len: Option<u64>,
    statistics: Option<&Statistics>,
) -> Vec<(&'static str, Option<String>)> {
    let outline = &node.outline;
    let figures =
        |statistics: &Statistics| object(statistics.named().iter().map(|(name, value)| (*name, Some(value.to_json()))));
    let annotations = node.array.as_ref().map(|array| &array.annotations);
    vec![
        ("kind", text(Some(outline.kind.name()))),
        ("type", text(outline.label.as_ref())),
        ("keys", text(names.keys)),
        ("len", text(len)),
        ("columns", text(names.columns)),
        ("dtype", text(node.array.as_ref().map(|array| array.dtype.to_string()))),
        ("shape", text(node.array.as_ref().map(|array| &array.shape))),
        ("axes", text(annotations.filter(|annotations| !annotations.axes.is_empty()).map(axis_names))),
        ("units", text(annotations.and_then(|annotations| annotations.units.as_ref()))),
        ("bytes", text(outline.bytes)),
        ("value", node.value.as_ref().map(|value| value.to_json())),
        ("stats", statistics.map(figures)),
        ("anchor", text(node.anchor.as_ref().map(ToString::to_string))),
        ("notes", text(Some(&node.caveats).filter(|caveats| !caveats.is_empty()))),
        ("attributes", users_own(&node.attributes)),
        ("metadata", text(Some(as_text(&node.attributes)).filter(|sections| !sections.is_empty()))),
    ]
}

fn axis_names(annotations: &Annotations) -> Vec<Option<&str>> {
    annotations.axes.iter().map(|axis| axis.name.as_deref()).collect()
}

fn users_own(attributes: &[Attribute]) -> Option<String> {
    let own = attributes.iter().filter(|attribute| attribute.section.is_users_own());
    let entries: Vec<_> = own.map(|attribute| (attribute.name.clone(), attribute.value.clone())).collect();
    (!entries.is_empty()).then(|| AttributeValue::Object(entries.into()).to_json())
}

fn as_text(attributes: &[Attribute]) -> IndexMap<&str, IndexMap<&str, String>> {
    let mut sections = IndexMap::<_, IndexMap<_, _>>::new();
    for Attribute { section, name, value } in attributes {
        sections.entry(section.heading()).or_default().insert(name.as_str(), value.to_string());
    }
    sections
}
