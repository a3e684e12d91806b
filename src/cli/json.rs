//! Python's JSON, put together as text, since serde_json has neither `NaN` nor integers of any size.

use crate::model::Value;

pub fn text(value: Option<impl serde::Serialize>) -> Option<String> {
    value.map(|value| serde_json::json!(value).to_string())
}

pub fn float(number: Option<f64>) -> Option<String> {
    number.map(|number| Value::float(number).to_json())
}

/// Of the fields that have a value.
pub fn object(fields: impl IntoIterator<Item = (&'static str, Option<String>)>) -> String {
    let fields = fields.into_iter().filter_map(|(name, json)| Some(format!("\"{name}\":{}", json?)));
    format!("{{{}}}", fields.collect::<Vec<_>>().join(","))
}

pub fn list(items: impl IntoIterator<Item = String>) -> String {
    format!("[{}]", items.into_iter().collect::<Vec<_>>().join(","))
}
