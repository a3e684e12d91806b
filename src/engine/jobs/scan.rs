//! The workers' side of a scan of one array.

use std::cell::Cell;
use std::ops::Range;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::analysis::{self, ArrayInfo, Fold, Patch, Picture, Statistics, Wanted};
use crate::engine::{Engine, Job, Subject, Updates, WorkUnit};
use crate::model::Array;
use crate::source::{Baton, PartialCrcs};
use crate::task::Throttle;
use crate::{Error, Result};

const FIRST_UPDATE: Duration = Duration::from_millis(10);
/// Often, so that patches stay small and reuse each other's memory.
const UPDATE_INTERVAL: Duration = Duration::from_millis(30);
const LEAST_SHARE_BYTES: u64 = 4 << 20;

#[derive(Serialize, Deserialize)]
pub struct PlanScan(pub Subject);

#[derive(Serialize, Deserialize)]
pub struct Plan {
    pub array: ArrayInfo,
    pub tiles: u64,
    pub sharing: Sharing,
}

#[derive(Serialize, Deserialize)]
pub enum Sharing {
    /// At most this many workers could usefully take a stretch each.
    Split(u64),
    /// The array is one compressed stream.
    Relay,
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
        let sharing = match array.inputs().stream() {
            _ if !is_worth_opening || access.in_memory || access.remote => Sharing::Split(1),
            Some(_) if array.bytes() >= 2 * LEAST_SHARE_BYTES => Sharing::Relay,
            _ if access.sequential => Sharing::Split(1),
            _ => Sharing::Split(tiles.min(bytes / LEAST_SHARE_BYTES)),
        };
        Ok(Plan { array: info, tiles, sharing })
    }
}

#[derive(Serialize, Deserialize)]
pub struct ScanPart {
    pub subject: Subject,
    pub wanted: Wanted,
    pub unit: WorkUnit,
}

#[derive(Serialize, Deserialize)]
#[allow(clippy::large_enum_variant, reason = "it is sent as soon as it is made")]
pub enum ScanUpdate {
    /// `None` if this leg is the last.
    Baton(Option<Baton>),
    Progress(ScanProgress),
}

#[derive(Serialize, Deserialize)]
pub struct ScanProgress {
    /// Since its last message.
    pub more_tiles: u64,
    /// Of all that this part has read.
    pub statistics: Option<Statistics>,
    /// What it has read since its last message.
    pub patch: Option<Patch>,
}

impl Job for ScanPart {
    const NAME: &str = "scan part";
    type Output = PartialCrcs;
    type Update = ScanUpdate;

    async fn run(self, engine: &Engine, updates: &Updates<ScanUpdate>) -> Result<PartialCrcs> {
        let array = engine.array(&self.subject).await?;
        let (tiles, next_leg) = match (self.unit, array.inputs().stream()) {
            (WorkUnit::Share(share), _) => (Some(share.tiles(array.tiling().count())), None),
            (WorkUnit::Guess(leg), _) => (None, Some(leg)),
            (WorkUnit::Leg { leg, baton, next_leg }, Some(relay)) => {
                let start = baton.position;
                let next = relay.run(leg, baton).await.filter(|next| next.position < relay.length());
                let end = next.as_ref().map_or(relay.length(), |next| next.position);
                updates.send(&ScanUpdate::Baton(next)).await?;
                let [first, last] = [start, end].map(|position| array.tiling().first_from(position, relay.length()));
                (Some(first..last), (end < relay.length()).then_some(next_leg))
            }
            (WorkUnit::Leg { .. }, None) => return Err(Error::Changed),
        };
        if let Some(tiles) = tiles {
            scan(&array, tiles, &self.wanted, updates).await.map_err(|error| self.subject.place.blame(error))?;
        }
        if let Some((relay, leg)) = array.inputs().stream().zip(next_leg) {
            relay.guess(leg).await;
        }
        Ok(array.inputs().partial_crcs())
    }
}

async fn scan(array: &Array, tiles: Range<u64>, wanted: &Wanted, updates: &Updates<ScanUpdate>) -> Result<()> {
    let throttle = Throttle::new(if tiles.start == 0 { FIRST_UPDATE } else { UPDATE_INTERVAL }, UPDATE_INTERVAL);
    let count = tiles.end - tiles.start;
    let told = Cell::new(0);
    let send = async |fold: &mut Fold, tiles_done: u64| {
        let more_tiles = tiles_done - told.replace(tiles_done);
        let statistics = fold.statistics();
        let patch = fold.picture.as_mut().map(Picture::take_patch);
        updates.send(&ScanUpdate::Progress(ScanProgress { more_tiles, statistics, patch })).await
    };
    let after_block =
        async |fold: &mut Fold, done| if done < count && throttle.is_due() { send(fold, done).await } else { Ok(()) };
    send(&mut analysis::scan(array, tiles, wanted, after_block).await?, count).await
}

/// Ends a pass on the first worker, which also learns where the other workers' legs began.
#[derive(Serialize, Deserialize)]
pub struct Verify {
    pub subject: Subject,
    pub crcs: PartialCrcs,
    pub batons: Vec<Baton>,
}

impl Job for Verify {
    const NAME: &str = "verify";
    type Output = ();
    type Update = ();

    async fn run(self, engine: &Engine, _: &Updates<()>) -> Result<()> {
        let array = engine.array(&self.subject).await?;
        if let Some(relay) = array.inputs().stream() {
            self.batons.into_iter().for_each(|baton| relay.keep(baton));
        }
        // A part is not worth reading the rest for a checksum.
        let checked = match self.subject.lens.takes_every_cell() {
            true => array.inputs().verify(&self.crcs).await,
            false => array.inputs().check_unchanged().await,
        };
        checked.map_err(|error| self.subject.place.blame(error))
    }
}
