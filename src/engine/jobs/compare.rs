//! The workers' side of a [`Comparison`].

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::Result;
use crate::analysis::diff::{Detail, DiffEntry, DiffStep, Gaps, RowChanges, Tolerance, TreeDiff, compare_cells};
use crate::engine::{Engine, Job, Load, Place, UnitResult, Updates};
use crate::model::FieldPath;
use crate::task::{Throttle, WorkShare};

const UPDATE_INTERVAL: Duration = Duration::from_millis(100);
const MAX_EVENTS_AT_ONCE: usize = 2000;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Comparison {
    /// A and B.
    pub places: [Place; 2],
    pub tolerance: Tolerance,
}

/// What the walk over the trees finds, parents first.
#[derive(Serialize, Deserialize)]
pub enum TreeEvent {
    Entry(DiffEntry),
    Pending(DiffEntry, Load),
    Rows(FieldPath, RowChanges),
}

impl Comparison {
    /// From a path in the merged tree.
    pub fn places_of(&self, path: &FieldPath) -> [Place; 2] {
        self.places.each_ref().map(|top| top.document.at(top.path.join(path)))
    }
}

#[derive(Serialize, Deserialize)]
pub struct CompareTrees(pub Comparison, pub Detail);

impl Job for CompareTrees {
    const NAME: &str = "compare trees";
    /// Whether other workers should help with the pending arrays.
    type Output = bool;
    type Update = Vec<TreeEvent>;

    async fn run(self, engine: &Engine, updates: &Updates<Vec<TreeEvent>>) -> Result<bool> {
        let Self(Comparison { places, tolerance }, detail) = self;
        let open = async |side: usize| {
            engine.node(&places[side]).await.map_err(|error| error.within(places[side].document.location.label()))
        };
        let mut walk = TreeDiff::new([open(0).await?, open(1).await?], tolerance, detail);
        let mut events = Vec::new();
        let mut shareable = 0_u64;
        let throttle = Throttle::new(UPDATE_INTERVAL, UPDATE_INTERVAL);
        while let Some(step) = walk.next().await {
            events.push(match step {
                DiffStep::Entry(entry) => TreeEvent::Entry(entry),
                DiffStep::Rows(path, rows) => TreeEvent::Rows(path, rows),
                DiffStep::Arrays(entry, arrays) => {
                    let load = Load::of(&arrays[0]).and(Load::of(&arrays[1]));
                    shareable = shareable.saturating_add(Load::shareable_bytes([&load]));
                    TreeEvent::Pending(entry, load)
                }
            });
            if events.len() >= MAX_EVENTS_AT_ONCE || throttle.is_due() {
                updates.send(&std::mem::take(&mut events)).await?;
            }
        }
        updates.send(&events).await?;
        let is_worth_it = async |side: usize| engine.is_worth_opening_again(&places[side].document, shareable).await;
        Ok(is_worth_it(0).await? && is_worth_it(1).await?)
    }
}

#[derive(Serialize, Deserialize)]
pub struct CompareArrays(pub Comparison, pub Vec<(FieldPath, WorkShare)>);

impl Job for CompareArrays {
    const NAME: &str = "compare arrays";
    type Output = Vec<Result<UnitResult<Gaps>>>;
    type Update = ();

    async fn run(self, engine: &Engine, _: &Updates<()>) -> Result<Vec<Result<UnitResult<Gaps>>>> {
        let mut all = Vec::new();
        for (path, share) in &self.1 {
            all.push(compare(engine, &self.0, path, *share).await);
        }
        Ok(all)
    }
}

async fn compare(
    engine: &Engine,
    comparison: &Comparison,
    path: &FieldPath,
    share: WorkShare,
) -> Result<UnitResult<Gaps>> {
    let [a, b] = comparison.places_of(path);
    let a = engine.array(&a.into()).await?;
    let b = engine.array(&b.into()).await?;
    let gaps = compare_cells([&a, &b], comparison.tolerance, |tiles| share.tiles(tiles)).await?;
    if !share.is_whole() {
        return Ok(UnitResult::unverified(gaps, &[a, b]));
    }
    a.verify().await?;
    b.verify().await?;
    Ok(UnitResult::verified(gaps))
}
