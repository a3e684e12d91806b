//! The entries of a mapping by the text of their keys, with those that `<<` merges in.

use std::collections::HashSet;

use indexmap::IndexMap;

use super::scalar;
use super::stream::{Id, ItemBody, YamlStream};
use crate::model::{Value, python_string};
use crate::{Result, limits};

/// A key that is a collection is written out only so far, since it may hold aliases of any size.
const MAX_KEY_BYTES: usize = 200;

#[derive(Clone, Copy)]
pub struct MappingEntry {
    /// Never an alias.
    pub key: Id,
    pub value: Id,
}

pub type MappingEntries = IndexMap<String, MappingEntry>;

/// A mapping's own entries win over merged ones, and an earlier merged mapping over a later one.
pub fn entries(stream: &YamlStream, mapping: Id) -> Result<MappingEntries> {
    let mut entries = MappingEntries::new();
    let mut seen = HashSet::new();
    let mut pending = vec![mapping];
    // One aliased text can spell any number of keys.
    let mut key_bytes = 0;
    while let Some(source) = pending.pop() {
        if stream.has_merges && !seen.insert(source) {
            continue;
        }
        for [key, value] in stream.children(source).as_chunks().0 {
            let entry = MappingEntry { key: stream.target(*key), value: *value };
            if let Some(merged) = merged_mappings(stream, entry) {
                pending.extend(merged.into_iter().rev());
                limits::check_members(pending.len() as u64).map_err(|error| error.within("the merged mappings"))?;
                continue;
            }
            let mut name = name(stream, entry.key);
            key_bytes += name.len() as u64;
            limits::check_whole("a mapping with keys", key_bytes)?;
            // `1` and `"1"` are two keys with one text.
            if entries.get(&name).is_some_and(|other| !is_same_key(stream, other.key, entry.key)) {
                name = format!("{name} (#{})", entries.len());
            }
            let place = entries.entry(name).or_insert(entry);
            if source == mapping {
                *place = entry;
            }
        }
    }
    Ok(entries)
}

fn merged_mappings(stream: &YamlStream, MappingEntry { key, value }: MappingEntry) -> Option<Vec<Id>> {
    let value = stream.is_merge_key(key).then(|| stream.target(value))?;
    let merged = match stream.item(value).body {
        ItemBody::Sequence(_) => stream.children(value).iter().map(|item| stream.target(*item)).collect(),
        _ => vec![value],
    };
    merged.iter().all(|item| matches!(stream.item(*item).body, ItemBody::Mapping(_))).then_some(merged)
}

fn is_collection(stream: &YamlStream, id: Id) -> bool {
    matches!(stream.item(id).body, ItemBody::Sequence(_) | ItemBody::Mapping(_))
}

fn is_same_key(stream: &YamlStream, first: Id, second: Id) -> bool {
    let are_scalars = !is_collection(stream, first) && !is_collection(stream, second);
    first == second || (are_scalars && typed_key(stream, first) == typed_key(stream, second))
}

/// As Python's `str` gives it.
pub fn name(stream: &YamlStream, key: Id) -> String {
    match typed_key(stream, key) {
        Value::Text(text) => text,
        Value::Float(number, _) if number.is_finite() => Value::float(number).to_string(),
        other => other.to_string(),
    }
}

/// A collection has no [`Value`], and comes back as its text.
pub fn typed_key(stream: &YamlStream, key: Id) -> Value {
    if is_collection(stream, key) {
        return Value::Text(literal(stream, key));
    }
    scalar::value(stream, key).unwrap_or_else(|_| Value::Text(stream.text(key).to_owned()))
}

/// The key in Python's source.
pub fn literal(stream: &YamlStream, key: Id) -> String {
    let mut text = String::new();
    write_literal(stream, key, &mut text);
    text
}

fn write_literal(stream: &YamlStream, id: Id, text: &mut String) {
    if !is_collection(stream, id) {
        let value = typed_key(stream, id);
        return text.push_str(&match if text.is_empty() { value } else { value.abbreviated(MAX_KEY_BYTES) } {
            Value::Text(word) if word.chars().all(|letter| letter.is_alphanumeric() || "_- ".contains(letter)) => {
                format!("'{word}'")
            }
            Value::Text(other) => python_string(&other),
            Value::Float(number, _) if number.is_finite() => Value::float(number).to_string(),
            Value::Float(number, _) => format!("float('{number}')"),
            other => other.to_string(),
        });
    }
    text.push('(');
    let items = stream.children(id);
    for (index, item) in items.iter().enumerate() {
        text.push_str(if index == 0 { "" } else { ", " });
        if text.len() > MAX_KEY_BYTES {
            text.push_str("...");
            break;
        }
        write_literal(stream, stream.target(*item), text);
    }
    text.push_str(if items.len() == 1 { ",)" } else { ")" });
}
