//! The workers' side of an overview of many arrays.

use serde::{Deserialize, Serialize};

use crate::Result;
use crate::analysis::expr::magnitude;
use crate::analysis::overview::{Figures, Inventory, are_copies};
use crate::analysis::{self, Fold, Statistics, Wanted};
use crate::engine::{Engine, Job, Load, Place, UnitResult, Updates};
use crate::task::{self, WorkShare};

#[derive(Serialize, Deserialize)]
pub struct ListArrays(pub Place);

impl Job for ListArrays {
    const NAME: &str = "list arrays";
    /// With a load for each row, and whether other workers should help.
    type Output = (Inventory, Vec<Load>, bool);
    type Update = ();

    async fn run(self, engine: &Engine, _: &Updates<()>) -> Result<Self::Output> {
        let node = engine.node(&self.0).await?;
        let mut loads = Vec::new();
        let inventory = Inventory::of(self.0.path, node, |array| loads.push(Load::of(array))).await?;
        let use_helpers = engine.is_worth_opening_again(&self.0.document, Load::shareable_bytes(&loads)).await?;
        Ok((inventory, loads, use_helpers))
    }
}

#[derive(Serialize, Deserialize)]
pub struct Summarise(pub Vec<(Place, WorkShare)>);

#[derive(Clone, Serialize, Deserialize)]
pub enum PartialFigures {
    Whole(Figures),
    /// With the distribution, which the histogram of the whole is made from.
    Share(Statistics),
}

impl Job for Summarise {
    const NAME: &str = "summarise";
    type Output = Vec<Result<UnitResult<PartialFigures>>>;
    type Update = ();

    async fn run(self, engine: &Engine, _: &Updates<()>) -> Result<Self::Output> {
        let mut all = Vec::new();
        for (place, share) in self.0 {
            all.push(summarise(engine, place, share).await);
        }
        Ok(all)
    }
}

async fn summarise(engine: &Engine, place: Place, share: WorkShare) -> Result<UnitResult<PartialFigures>> {
    let array = magnitude(&engine.array(&place.into()).await?);
    if share.is_whole() {
        return Ok(UnitResult::verified(PartialFigures::Whole(analysis::statistics(&array).await?.into())));
    }
    let tiles = share.tiles(array.tiling().count());
    let count = tiles.end - tiles.start;
    let wanted = Wanted { statistics: true, ..Wanted::default() };
    let report = async |_: &mut Fold, done| {
        task::report("Reading", done, count);
        Ok(())
    };
    let statistics = analysis::scan(&array, tiles, &wanted, report).await?.statistics().unwrap_or_default();
    Ok(UnitResult::unverified(PartialFigures::Share(statistics), &[array]))
}

/// Whether the arrays of each pair, which agree in dtype and shape, hold the same cells.
#[derive(Serialize, Deserialize)]
pub struct FindCopies(pub Vec<[Place; 2]>);

impl Job for FindCopies {
    const NAME: &str = "find copies";
    type Output = Vec<bool>;
    type Update = ();

    async fn run(self, engine: &Engine, _: &Updates<()>) -> Result<Vec<bool>> {
        let mut answers = Vec::new();
        for [one, other] in self.0 {
            let compare =
                async { are_copies(&engine.array(&one.into()).await?, &engine.array(&other.into()).await?).await };
            answers.push(compare.await == Ok(true));
        }
        Ok(answers)
    }
}
