//! Jobs that read an array's values.

use serde::{Deserialize, Serialize};

use crate::Result;
use crate::analysis::{self, Categories, Scatter};
use crate::engine::{Engine, Job, Subject, Updates};
use crate::model::{Cells, DType};

/// All the cells of a subject, in C order. Its lens narrows it to those in view.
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
        let (array, blame) = (engine.array(&self.subject).await?, |error| self.subject.place.blame(error));
        let categories = analysis::categories(&array).await.map_err(blame)?;
        if self.verify {
            array.verify(&[]).await.map_err(blame)?;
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
}

impl Job for PlotPoints {
    const NAME: &str = "plot points";
    type Output = Scatter;
    type Update = ();

    async fn run(self, engine: &Engine, _: &Updates<()>) -> Result<Scatter> {
        let (x, y) = (engine.array(&self.x).await?, engine.array(&self.y).await?);
        analysis::scatter(&x, &y, self.bounds, self.side).await.map_err(|error| self.y.place.blame(error))
    }
}
