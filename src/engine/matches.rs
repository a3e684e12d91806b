//! The fields that a path in an expression names. A star in a key stands for any text.

use super::{Engine, Place};
use crate::model::{Array, Content, FieldPath};
use crate::part::call_in;
use crate::{Error, Result, export, human, limits, task};

/// In natural order. There is at least one.
pub async fn find(engine: &Engine, Place { document, path: pattern }: &Place) -> Result<Vec<FieldPath>> {
    if !pattern.has_stars() {
        return Ok(vec![pattern.clone()]);
    }
    let mut paths = vec![FieldPath::default()];
    for key in pattern.keys() {
        let mut children = Vec::new();
        for path in &paths {
            children.extend(
                matching_keys(engine, &document.at(path.clone()), key).await?.into_iter().map(|key| path.child(key)),
            );
            if children.len() > limits::STACKED_FIELDS {
                return Err(too_many());
            }
            task::pace().await;
        }
        paths = children;
    }
    if paths.is_empty() { Err(Error::Request(format!("no field matches {pattern}"))) } else { Ok(paths) }
}

impl Engine {
    pub(super) async fn first_match(&self, pattern: &Place) -> Result<Place> {
        if !pattern.path.has_stars() {
            return Ok(pattern.clone());
        }
        let engine = self;
        let paths = call_in!(derive, find(engine: &'a Engine, pattern: &'a Place) -> Vec<FieldPath>).await?;
        Ok(pattern.document.at(paths.into_iter().next().unwrap_or_default()))
    }
}

fn too_many() -> Error {
    Error::Limit { what: "this stack".to_owned(), limit: human::counted(limits::STACKED_FIELDS as u64, "field") }
}

async fn matching_keys(engine: &Engine, parent: &Place, pattern: &str) -> Result<Vec<String>> {
    if !pattern.contains('*') {
        return match engine.node(&parent.child(pattern)).await {
            Err(Error::NoSuchField { .. }) => Ok(Vec::new()),
            found => found.map(|_| vec![pattern.to_owned()]),
        };
    }
    let node = engine.node(parent).await?;
    let count = node.child_count().await?;
    if count > limits::MEMBERS {
        return Err(too_many());
    }
    let mut keys: Vec<String> =
        (0..count).map(|index| node.key_at(index)).filter(|key| starred(pattern, key).is_some()).collect();
    keys.sort_by_cached_key(|key| human::natural_key(key));
    Ok(keys)
}

/// The part of `key` from the first star to the last, if it matches.
fn starred<'a>(pattern: &str, key: &'a str) -> Option<&'a str> {
    let (first, rest) = pattern.split_once('*')?;
    let (middle, last) = rest.rsplit_once('*').unwrap_or(("", rest));
    let inner = key.strip_prefix(first)?.strip_suffix(last)?;
    middle.split('*').try_fold(inner, |rest, piece| Some(rest.split_once(piece)?.1)).map(|_| inner)
}

/// What tells `path` from the other matches of `pattern`.
pub fn name(pattern: &FieldPath, path: &FieldPath) -> String {
    pattern
        .keys()
        .iter()
        .zip(path.keys())
        .filter_map(|(pattern, key)| starred(pattern, key))
        .collect::<Vec<_>>()
        .join("/")
}

/// The field as an array. A lone value has no axes.
pub async fn operand(engine: &Engine, place: &Place) -> Result<Array> {
    let array = match engine.node(place).await?.content {
        Content::Value(value) => export::scalar_array(&value),
        _ => engine.array_at(place).await,
    };
    // A broken row would pass for a missing value.
    let array = array.and_then(|array| array.annotations.unreadable.clone().map_or(Ok(array), Err));
    array.map_err(|error| place.blame(error))
}
