//! Jobs that read an array's values.

use serde::{Deserialize, Serialize};

use crate::Result;
use crate::analysis::{self, Categories, Ranked, Scatter, TopOrder};
use crate::engine::{Engine, Job, Subject, Updates};
use crate::model::{Cells, DType};

/// All the cells of a subject, in C order. Its window narrows it to those in view.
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
    pub colours: Option<Subject>,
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
        let colours = match &self.colours {
            Some(subject) => Some(engine.array(subject).await?),
            None => None,
        };
        analysis::scatter([&x, &y], colours.as_ref(), self.bounds, self.side, self.is_logarithmic)
            .await
            .map_err(|error| self.y.place.blame(error))
    }
}

/// See [`analysis::top`].
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct FindTop {
    pub subject: Subject,
    pub order: TopOrder,
    pub count: usize,
}

impl Job for FindTop {
    const NAME: &str = "find top";
    type Output = Vec<Ranked>;
    type Update = ();

    async fn run(self, engine: &Engine, _: &Updates<()>) -> Result<Vec<Ranked>> {
        let array = engine.array(&self.subject).await?;
        let found = async {
            let top = analysis::top(&array, self.order, self.count).await?;
            array.inputs().verify_those_read_whole(&Default::default()).await.map(|()| top)
        };
        found.await.map_err(|error| self.subject.place.blame(error))
    }
}
