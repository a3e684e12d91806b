//! The key under which a shared ZANJ keeps what an array's cells and axes mean. zanj itself has no place for that.

use serde_json::json;

use super::Json;
use crate::model::{Annotations, Content, NamedAxis, Node};

pub const KEY: &str = "__ndpeek__";

pub fn to_json(Annotations { axes, long_name, units, fill, batch_axes, .. }: &Annotations) -> String {
    let axes: Vec<_> = axes.iter().map(|axis| json!({ "name": axis.name, "coordinates": axis.coordinates })).collect();
    // Python's JSON has NaN, which serde_json lacks.
    let fill = fill.as_ref().map_or_else(|| "null".to_owned(), |fill| fill.to_json());
    let [axes, long_name, units] = [json!(axes), json!(long_name), json!(units)];
    format!(
        r#"{{"axes": {axes}, "long_name": {long_name}, "units": {units}, "fill": {fill}, "batch_axes": {batch_axes}}}"#
    )
}

/// `node` is the array that `marked` stands for.
pub(super) fn annotated(node: Node, marked: &Json) -> Node {
    let (Content::Array(array), Some(own)) = (&node.content, marked.get(KEY)) else { return node };
    let text = |json: &Json, key: &str| json.get(key)?.as_string();
    let axis = |json: Json| NamedAxis { name: text(&json, "name"), coordinates: text(&json, "coordinates") };
    let axes: Vec<NamedAxis> = own.get("axes").into_iter().flat_map(|axes| axes.items()).map(axis).collect();
    let fill = own.get("fill").and_then(|fill| {
        let mut cell = Vec::new();
        array.dtype().encode(&fill.value().ok().filter(|value| value.as_f64().is_some())?, &mut cell).ok()?;
        Some(array.dtype().decode(&cell))
    });
    let annotations = Annotations {
        axes: if axes.len() == array.shape().len() { axes } else { Vec::new() },
        long_name: text(&own, "long_name"),
        units: text(&own, "units"),
        fill,
        batch_axes: own.get("batch_axes").and_then(|count| count.as_u64()).unwrap_or(0).min(array.shape().len() as u64)
            as usize,
        ..Annotations::default()
    };
    Node { content: Content::Array(array.clone().annotated(|all| *all = annotations)), ..node }
}
