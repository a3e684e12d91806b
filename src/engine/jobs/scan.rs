//! The workers' side of a [`survey`](crate::engine::survey).

use std::ops::Range;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::Result;
use crate::analysis::{self, ArrayInfo, Fold, Patch, Picture, Statistics, Wanted};
use crate::engine::{Engine, Job, Subject, Updates};
use crate::source::Piece;
use crate::task::Throttle;

const FIRST_UPDATE: Duration = Duration::from_millis(12);
const UPDATE_INTERVAL: Duration = Duration::from_millis(120);
const LEAST_SHARE_BYTES: u64 = 4 << 20;

#[derive(Serialize, Deserialize)]
pub struct PlanScan(pub Subject);

#[derive(Serialize, Deserialize)]
pub struct Plan {
    pub array: ArrayInfo,
    pub tiles: u64,
    /// How many workers could usefully share the pass.
    pub most_parts: u64,
}

impl Job for PlanScan {
    const NAME: &str = "plan scan";
    type Output = Plan;
    type Update = ();

    async fn run(self, engine: &Engine, _: &Updates<()>) -> Result<Plan> {
        let array = engine.array(&self.0).await?;
        let (info, tiles) = (ArrayInfo::from(&array), array.tiling().count());
        let (access, bytes) = (info.profile.access, info.cost(&info.whole()).max(array.bytes().min(tiles << 20)));
        let is_worth_opening = engine.is_worth_opening_again(&self.0.place.document, bytes).await?;
        let can_split = is_worth_opening && !access.sequential && !access.in_memory && !access.remote;
        Ok(Plan { array: info, tiles, most_parts: if can_split { tiles.min(bytes / LEAST_SHARE_BYTES) } else { 1 } })
    }
}

#[derive(Serialize, Deserialize)]
pub struct ScanPart {
    pub subject: Subject,
    pub wanted: Wanted,
    pub tiles: Range<u64>,
}

#[derive(Serialize, Deserialize)]
pub struct PartState {
    pub tiles_done: u64,
    /// Of all that this part has read.
    pub statistics: Option<Statistics>,
    /// What it has read since its last message.
    pub patch: Option<Patch>,
}

impl PartState {
    fn take(fold: &mut Fold, tiles_done: u64) -> Self {
        Self { tiles_done, statistics: fold.statistics(), patch: fold.picture.as_mut().map(Picture::take_patch) }
    }
}

impl Job for ScanPart {
    const NAME: &str = "scan part";
    type Output = (PartState, Vec<Piece>);
    type Update = PartState;

    async fn run(self, engine: &Engine, updates: &Updates<PartState>) -> Result<Self::Output> {
        let (array, count) = (engine.array(&self.subject).await?, self.tiles.end - self.tiles.start);
        let throttle = Throttle::new(FIRST_UPDATE, UPDATE_INTERVAL);
        let after_block = async |fold: &mut Fold, done: u64| match done < count && throttle.is_due() {
            true => updates.send(&PartState::take(fold, done)).await,
            false => Ok(()),
        };
        let fold = analysis::scan(&array, self.tiles, &self.wanted, after_block).await;
        Ok((PartState::take(&mut fold.map_err(|error| self.subject.place.blame(error))?, count), array.pieces()))
    }
}

#[derive(Serialize, Deserialize)]
pub struct Verify(pub Subject, pub Vec<Piece>);

impl Job for Verify {
    const NAME: &str = "verify";
    type Output = ();
    type Update = ();

    async fn run(self, engine: &Engine, _: &Updates<()>) -> Result<()> {
        engine.array(&self.0).await?.verify(&self.1).await.map_err(|error| self.0.place.blame(error))
    }
}
