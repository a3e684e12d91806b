//! The value of a scalar, by its tag or else by YAML 1.2's core schema.

use super::stream::{Id, ItemBody, YamlStream};
use crate::model::{DType, Value};
use crate::{Error, Result};

const STANDARD_PREFIX: &str = "tag:yaml.org,2002:";

/// A tag as people write it, unless it says no more than the node's kind does.
pub fn label(tag: &str) -> Option<&str> {
    match tag.strip_prefix(STANDARD_PREFIX) {
        Some("str" | "int" | "float" | "bool" | "null" | "map" | "seq" | "binary") => None,
        Some(name) => Some(name),
        None => Some(tag.strip_prefix('!').unwrap_or(tag)).filter(|name| !name.is_empty()),
    }
}

pub fn value(stream: &YamlStream, id: Id) -> Result<Value> {
    let text = stream.text(id);
    match (&stream.item(id).body, stream.tag(id)) {
        (ItemBody::Binary(index), _) => stream.binaries[*index as usize].decode_all().map(Value::Bytes),
        (_, Some(tag)) => tagged(tag, text),
        (ItemBody::Plain(_), None) => Ok(plain(text).unwrap_or_else(|| Value::Text(text.to_owned()))),
        _ => Ok(Value::Text(text.to_owned())),
    }
}

fn tagged(tag: &str, text: &str) -> Result<Value> {
    let dtype = DType::from_name(tag).filter(|dtype| matches!(dtype, DType::Int(_) | DType::Float(_)));
    let value = match (tag.strip_prefix(STANDARD_PREFIX), label(tag)) {
        (Some("null"), _) => Some(Value::Null),
        (Some("bool"), _) => boolean(text),
        (Some("int"), _) => integer(text),
        (Some("float"), _) => float(text).map(Value::float),
        // An empty scalar names a unique object, such as a type or a primitive.
        (_, Some(name)) if text.is_empty() && tag != "error" => Some(Value::Text(name.to_owned())),
        _ if tag == "bool_" => boolean(text.trim_start_matches("np.").trim_end_matches('_')),
        _ => dtype.map_or_else(|| Some(Value::Text(text.to_owned())), |dtype| numpy_scalar(&dtype, text)),
    };
    let name = tag.trim_start_matches(STANDARD_PREFIX);
    value.ok_or_else(|| Error::malformed(name, format!("\"{}\"", Value::Text(text.to_owned()).abbreviated(60))))
}

/// From its `repr`: `0.1` in NumPy 1, and `np.float32(0.1)` or `np.longdouble('0.1')` in NumPy 2.
fn numpy_scalar(dtype: &DType, text: &str) -> Option<Value> {
    let argument = text.strip_prefix("np.").and_then(|call| call.split_once('(')?.1.strip_suffix(')'));
    let number = argument.map_or(text, |argument| argument.trim_matches('\''));
    match dtype {
        DType::Int(int) => number.parse().ok().filter(|number| int.range().contains(number)).map(Value::Int),
        DType::Float(width) => Some(Value::Float(width.round(number.parse().ok().or_else(|| float(number))?), *width)),
        _ => None,
    }
}

fn plain(text: &str) -> Option<Value> {
    match text {
        "" | "~" | "null" | "Null" | "NULL" => Some(Value::Null),
        _ => boolean(text).or_else(|| integer(text)).or_else(|| float(text).map(Value::float)),
    }
}

fn boolean(text: &str) -> Option<Value> {
    match text {
        "true" | "True" | "TRUE" => Some(Value::Bool(true)),
        "false" | "False" | "FALSE" => Some(Value::Bool(false)),
        _ => None,
    }
}

fn integer(text: &str) -> Option<Value> {
    let (digits, radix) = match text.split_at_checked(2) {
        Some(("0x", digits)) => (digits, 16),
        Some(("0o", digits)) => (digits, 8),
        _ => (text.strip_prefix(['-', '+']).unwrap_or(text), 10),
    };
    if digits.is_empty() || !digits.chars().all(|digit| digit.is_digit(radix)) {
        return None;
    }
    let sign = if text.starts_with('-') { "-" } else { "" };
    match radix {
        10 => Some(
            text.parse().map_or_else(|_| Value::BigInt([sign, digits.trim_start_matches('0')].concat()), Value::Int),
        ),
        _ => i128::from_str_radix(digits, radix).ok().map(Value::Int),
    }
}

fn float(text: &str) -> Option<f64> {
    match text.strip_prefix(['-', '+']).unwrap_or(text) {
        ".inf" | ".Inf" | ".INF" => Some(if text.starts_with('-') { f64::NEG_INFINITY } else { f64::INFINITY }),
        _ if matches!(text, ".nan" | ".NaN" | ".NAN") => Some(f64::NAN),
        // Rust's grammar is the core schema's, but for the words `inf` and `nan`.
        unsigned if unsigned.starts_with(|first: char| first == '.' || first.is_ascii_digit()) => text.parse().ok(),
        _ => None,
    }
}
