//! Jobs that read an array's values.

use serde::{Deserialize, Serialize};

use super::{Child, ListChildren};
use crate::Result;
use crate::analysis::{self, Categories, Scatter};
use crate::engine::{Engine, Job, Place, Subject, Updates};
use crate::model::{Cells, Content, DType, Kind};

/// A larger group is not searched for labels.
const MAX_SIBLINGS: u64 = 64;

/// All the cells of a subject, in C order. Its expression narrows it to those in view.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct ReadCells(pub Subject);

impl Job for ReadCells {
    const NAME: &str = "read cells";
    type Output = (DType, Cells);
    type Update = ();

    async fn run(self, engine: &Engine, _: &Updates<()>) -> Result<Self::Output> {
        let array = engine.array(&self.0).await?;
        let cells = array.read(&array.whole()).await.map_err(|error| self.0.place.blame(error))?;
        Ok((array.dtype().clone(), cells))
    }
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct CountCategories {
    pub subject: Subject,
    /// Whether the subject covers all that its checksums do, so that checking them costs nothing more.
    pub verify: bool,
}

impl Job for CountCategories {
    const NAME: &str = "count categories";
    type Output = Categories;
    type Update = ();

    async fn run(self, engine: &Engine, _: &Updates<()>) -> Result<Categories> {
        let array = engine.array(&self.subject).await?;
        let blame = |error| self.subject.place.blame(error);
        let categories = analysis::categories(&array).await.map_err(blame)?;
        if self.verify {
            array.verify().await.map_err(blame)?;
        }
        Ok(categories)
    }
}

/// See [`analysis::scatter`].
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct PlotPoints {
    pub x: Subject,
    pub y: Subject,
    pub bounds: Option<[(f64, f64); 2]>,
    pub side: usize,
    /// Whether to plot the base-10 logarithm of y.
    pub is_logarithmic: bool,
}

impl Job for PlotPoints {
    const NAME: &str = "plot points";
    type Output = Scatter;
    type Update = ();

    async fn run(self, engine: &Engine, _: &Updates<()>) -> Result<Scatter> {
        let x = engine.array(&self.x).await?;
        let y = engine.array(&self.y).await?;
        analysis::scatter(&x, &y, self.bounds, self.side, self.is_logarithmic)
            .await
            .map_err(|error| self.y.place.blame(error))
    }
}

/// The siblings that could label an axis of the array: flat arrays and lists with the length of one.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct FindLabels {
    pub place: Place,
    pub lengths: Vec<u64>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LabelSource {
    pub key: String,
    pub length: u64,
    pub is_text: bool,
}

impl Job for FindLabels {
    const NAME: &str = "find labels";
    type Output = Vec<LabelSource>;
    type Update = ();

    async fn run(self, engine: &Engine, updates: &Updates<()>) -> Result<Vec<LabelSource>> {
        let Some(parent) = self.place.parent() else { return Ok(Vec::new()) };
        let node = engine.node(&parent).await?;
        if !matches!(&node.content, Content::Group(members) if members.count() as u64 <= MAX_SIBLINGS) {
            return Ok(Vec::new());
        }
        let mut sources = Vec::new();
        for Child { key, outline } in
            (ListChildren { place: parent.clone(), range: 0..MAX_SIBLINGS }).run(engine, updates).await?
        {
            let Ok(outline) = outline else { continue };
            let length = match (outline.kind, &outline.shape[..], outline.len) {
                (Kind::Array, [length], None) => *length,
                (Kind::List, _, Some(length)) => length,
                _ => continue,
            };
            if !self.lengths.contains(&length) || Some(key.as_str()) == self.place.path.last() {
                continue;
            }
            let is_text = match &outline.dtype {
                Some(dtype) => matches!(dtype, DType::Unicode(_) | DType::Bytes(_) | DType::Object),
                None => match engine.node(&parent.child(&key).child(0)).await.map(|first| first.content) {
                    Ok(Content::Value(first)) => first.as_str().is_some(),
                    _ => continue,
                },
            };
            sources.push(LabelSource { key, length, is_text });
        }
        Ok(sources)
    }
}
