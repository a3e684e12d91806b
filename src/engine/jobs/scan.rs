//! The workers' side of a scan of one array.

use std::cell::Cell;
use std::ops::Range;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::analysis::{self, ArrayInfo, Fold, Patch, Picture, Statistics, Wanted};
use crate::engine::{Engine, Job, Subject, Updates, WorkUnit};
use crate::model::Array;
use crate::source::{PartialCrcs, ResumePoint};
use crate::task::Throttle;
use crate::{Error, Result};

const FIRST_UPDATE: Duration = Duration::from_millis(10);
/// Often, so that patches stay small and reuse each other's memory.
const UPDATE_INTERVAL: Duration = Duration::from_millis(30);
const MIN_SHARE_BYTES: u64 = 4 << 20;

#[derive(Serialize, Deserialize)]
pub struct PlanScan(pub Subject);

#[derive(Serialize, Deserialize)]
pub struct ScanPlan {
    pub array: ArrayInfo,
    pub tiles: u64,
    pub sharing: Sharing,
}

#[derive(Serialize, Deserialize)]
pub enum Sharing {
    /// At most this many workers could usefully take a stretch each.
    Split(u64),
    /// The array is one compressed stream.
    Segments,
}

impl Job for PlanScan {
    const NAME: &str = "plan scan";
    type Output = ScanPlan;
    type Update = ();

    async fn run(self, engine: &Engine, _: &Updates<()>) -> Result<ScanPlan> {
        let array = engine.array(&self.0).await?;
        let info = ArrayInfo::from(&array);
        let tiles = array.tiling().count();
        let access = info.profile.access;
        let bytes = info.cost(&info.whole()).max(array.bytes().min(tiles << 20));
        let is_worth_opening = engine.is_worth_opening_again(&self.0.place.document, bytes).await?;
        let sharing = match array.inputs().stream() {
            _ if !is_worth_opening || access.in_memory || access.remote => Sharing::Split(1),
            Some(_) if array.bytes() >= 2 * MIN_SHARE_BYTES => Sharing::Segments,
            _ if access.sequential => Sharing::Split(1),
            _ => Sharing::Split(tiles.min(bytes / MIN_SHARE_BYTES)),
        };
        Ok(ScanPlan { array: info, tiles, sharing })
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
    /// `None` if this segment is the last.
    ResumePoint(Option<ResumePoint>),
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
        let (tiles, next_segment) = match (self.unit, array.inputs().stream()) {
            (WorkUnit::Share(share), _) => (Some(share.tiles(array.tiling().count())), None),
            (WorkUnit::Guess(segment), _) => (None, Some(segment)),
            (WorkUnit::Segment { segment, resume_point, next_segment }, Some(stream)) => {
                let start = resume_point.position;
                let next = stream.run(segment, resume_point).await.filter(|next| next.position < stream.length());
                let end = next.as_ref().map_or(stream.length(), |next| next.position);
                updates.send(&ScanUpdate::ResumePoint(next)).await?;
                let [first, last] = [start, end].map(|position| array.tiling().first_from(position, stream.length()));
                (Some(first..last), (end < stream.length()).then_some(next_segment))
            }
            (WorkUnit::Segment { .. }, None) => return Err(Error::Changed),
        };
        if let Some(tiles) = tiles {
            scan(&array, tiles, &self.wanted, updates).await.map_err(|error| self.subject.place.blame(error))?;
        }
        if let Some((stream, segment)) = array.inputs().stream().zip(next_segment) {
            stream.guess(segment).await;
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

/// Ends a pass on the first worker, which also learns where the other workers' segments began.
#[derive(Serialize, Deserialize)]
pub struct Verify {
    pub subject: Subject,
    pub crcs: PartialCrcs,
    pub resume_points: Vec<ResumePoint>,
}

impl Job for Verify {
    const NAME: &str = "verify";
    type Output = ();
    type Update = ();

    async fn run(self, engine: &Engine, _: &Updates<()>) -> Result<()> {
        let array = engine.array(&self.subject).await?;
        if let Some(stream) = array.inputs().stream() {
            self.resume_points.into_iter().for_each(|resume_point| stream.keep(resume_point));
        }
        let checked = match self.subject.takes_every_cell() {
            true => array.inputs().verify(&self.crcs).await,
            false => array.inputs().verify_those_read_whole(&self.crcs).await,
        };
        checked.map_err(|error| self.subject.place.blame(error))
    }
}
