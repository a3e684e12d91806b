//! The job that finds what could label an axis.

use serde::{Deserialize, Serialize};

use super::{Child, ListChildren};
use crate::Result;
use crate::analysis::expr::AxisSource;
use crate::engine::vocabulary::Vocabulary;
use crate::engine::{Document, Engine, Job, Operand, Place, Subject, Updates};
use crate::model::{Content, DType, Kind};

/// A larger group is not searched for labels.
const MAX_SIBLINGS: u64 = 64;

/// For each axis: the flat arrays and lists beside its field that are as long, and the tokens of its model.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct FindLabels {
    pub document: Document,
    pub axes: Vec<Option<AxisSource>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LabelSource {
    /// Its name in the link.
    pub key: String,
    /// As long as the whole axis in the file.
    pub subject: Subject,
    pub is_text: bool,
    /// Whether the file says that it belongs to the axis, so that it is no guess.
    pub is_stated: bool,
    /// Whether it is more likely meant for this axis than for another of the same length.
    pub is_plausible: bool,
}

impl LabelSource {
    pub fn is_sibling(&self) -> bool {
        self.subject.operand == Operand::Field
    }

    pub fn axis_name(&self) -> &str {
        if matches!(self.subject.operand, Operand::Vocabulary(_)) { "token" } else { &self.key }
    }
}

impl Job for FindLabels {
    const NAME: &str = "find labels";
    type Output = Vec<Vec<LabelSource>>;
    type Update = ();

    async fn run(self, engine: &Engine, updates: &Updates<()>) -> Result<Self::Output> {
        let mut all = Vec::new();
        for source in &self.axes {
            all.push(match source {
                Some(source) => sources(engine, updates, &self.document, source).await?,
                None => Vec::new(),
            });
        }
        Ok(all)
    }
}

async fn sources(
    engine: &Engine,
    updates: &Updates<()>,
    document: &Document,
    source: &AxisSource,
) -> Result<Vec<LabelSource>> {
    let pattern = document.at(source.field.clone());
    let words = |key: &str, place: &Place, operand| {
        let subject = Subject { operand, ..place.clone().into() };
        LabelSource { key: key.to_owned(), subject, is_text: true, is_stated: true, is_plausible: true }
    };
    let Some(axis) = source.axis else { return Ok(vec![words("match", &pattern, Operand::Matches)]) };
    // A key of the selected field may have a star of its own.
    let place = if engine.node(&pattern).await.is_ok() { pattern } else { engine.first_match(&pattern).await? };
    let Some(array) = engine.node(&place).await?.as_array().await? else { return Ok(Vec::new()) };
    let coordinates = array.annotations.coordinates(axis);
    let mut sources = siblings(engine, updates, &place, coordinates, source.length).await?;
    for source in &mut sources {
        source.is_stated = coordinates == Some(&source.key);
        source.is_plausible = is_plausible(array.shape(), axis);
    }
    // A broken tokenizer is no fault of the weights. Selecting it shows why.
    if matches!(array.dtype(), DType::Float(_))
        && Vocabulary::could_label(source.length)
        && let Ok(Some(vocabulary)) = engine.vocabulary(&place).await
        && vocabulary.labels(source.length)
    {
        sources.push(words(vocabulary.file_name, &place, Operand::Vocabulary(source.length)));
    }
    Ok(sources)
}

/// Of several axes of one length, the last is the likeliest; or the last two, if they are a square such as attention's.
fn is_plausible(shape: &[u64], axis: usize) -> bool {
    let later = shape[axis + 1..].iter().filter(|length| **length == shape[axis]).count();
    shape[axis] > 1 && (later == 0 || axis + 2 == shape.len())
}

async fn siblings(
    engine: &Engine,
    updates: &Updates<()>,
    place: &Place,
    coordinates: Option<&str>,
    length: u64,
) -> Result<Vec<LabelSource>> {
    let Some(parent) = place.parent() else { return Ok(Vec::new()) };
    let range = match &engine.node(&parent).await?.content {
        Content::Group(members) if members.count() as u64 <= MAX_SIBLINGS => 0..MAX_SIBLINGS,
        Content::Group(members) if let Some(index) = coordinates.and_then(|key| members.index_of(key)) => {
            index as u64..index as u64 + 1
        }
        _ => return Ok(Vec::new()),
    };
    let mut sources = Vec::new();
    for Child { key, outline } in (ListChildren { place: parent.clone(), range }).run(engine, updates).await? {
        let Ok(outline) = outline else { continue };
        let own_length = match (outline.kind, &outline.shape[..], outline.len) {
            (Kind::Array, [length], None) => *length,
            (Kind::List, _, Some(length)) => length,
            _ => continue,
        };
        if own_length != length || Some(key.as_str()) == place.path.last() {
            continue;
        }
        let is_text = match &outline.dtype {
            Some(dtype) => matches!(dtype, DType::Unicode(_) | DType::Bytes(_) | DType::Object),
            None => match engine.node(&parent.child(&key).child(0)).await.map(|first| first.content) {
                Ok(Content::Value(first)) => first.as_str().is_some(),
                _ => continue,
            },
        };
        sources.push(LabelSource {
            subject: parent.child(&key).into(),
            key,
            is_text,
            is_stated: false,
            is_plausible: false,
        });
    }
    Ok(sources)
}
