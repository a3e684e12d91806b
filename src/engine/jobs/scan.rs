//! The workers' side of a [`survey`](crate::engine::survey).

use std::ops::Range;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::analysis::{self, ArrayInfo, Fold, Patch, Picture, Statistics, Wanted};
use crate::engine::spread::Share;
use crate::engine::{Engine, Job, Subject, Updates};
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
    pub stint: Stint,
}

/// What one worker is to do in a pass.
#[derive(Serialize, Deserialize)]
pub enum Stint {
    Share(Share),
    /// Nothing to scan yet: this leg's baton is on its way.
    Guess(u64),
    /// The tiles that begin in a leg. Then the worker guesses its next one.
    Leg {
        leg: u64,
        baton: Baton,
        next_leg: u64,
    },
}

#[derive(Serialize, Deserialize)]
#[allow(clippy::large_enum_variant, reason = "it is sent as soon as it is made")]
pub enum PartNews {
    /// `None` if this leg is the last.
    Baton(Option<Baton>),
    Read(PartState),
}

#[derive(Serialize, Deserialize)]
pub struct PartState {
    pub tiles_done: u64,
    /// Of all that this part has read.
    pub statistics: Option<Statistics>,
    /// What it has read since its last message.
    pub patch: Option<Patch>,
    pub is_complete: bool,
}

impl Job for ScanPart {
    const NAME: &str = "scan part";
    type Output = PartialCrcs;
    type Update = PartNews;

    async fn run(self, engine: &Engine, updates: &Updates<PartNews>) -> Result<PartialCrcs> {
        let array = engine.array(&self.subject).await?;
        let (tiles, next_leg) = match (self.stint, array.inputs().stream()) {
            (Stint::Share(share), _) => (Some(share.tiles(array.tiling().count())), None),
            (Stint::Guess(leg), _) => (None, Some(leg)),
            (Stint::Leg { leg, baton, next_leg }, Some(relay)) => {
                let start = baton.position;
                let next = relay.run(leg, baton).await.filter(|next| next.position < relay.length());
                let end = next.as_ref().map_or(relay.length(), |next| next.position);
                updates.send(&PartNews::Baton(next)).await?;
                let [first, last] = [start, end].map(|position| array.tiling().first_from(position, relay.length()));
                (Some(first..last), (end < relay.length()).then_some(next_leg))
            }
            (Stint::Leg { .. }, None) => return Err(Error::Changed),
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

async fn scan(array: &Array, tiles: Range<u64>, wanted: &Wanted, updates: &Updates<PartNews>) -> Result<()> {
    let throttle = Throttle::new(if tiles.start == 0 { FIRST_UPDATE } else { UPDATE_INTERVAL }, UPDATE_INTERVAL);
    let count = tiles.end - tiles.start;
    let send = async |fold: &mut Fold, tiles_done: u64| {
        let (statistics, patch) = (fold.statistics(), fold.picture.as_mut().map(Picture::take_patch));
        updates
            .send(&PartNews::Read(PartState { tiles_done, statistics, patch, is_complete: tiles_done == count }))
            .await
    };
    let after_block =
        async |fold: &mut Fold, done| if done < count && throttle.is_due() { send(fold, done).await } else { Ok(()) };
    send(&mut analysis::scan(array, tiles, wanted, after_block).await?, count).await
}

/// Ends a pass on the first worker, which also learns where the other workers' legs began.
#[derive(Serialize, Deserialize)]
pub struct Verify {
    pub subject: Subject,
    pub pieces: PartialCrcs,
    pub batons: Vec<Baton>,
}

impl Verify {
    pub fn new(subject: Subject, pieces: PartialCrcs) -> Self {
        Self { subject, pieces, batons: Vec::new() }
    }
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
        array.inputs().verify(&self.pieces).await.map_err(|error| self.subject.place.blame(error))
    }
}

/// Ends a pass over a part of an array, which is not worth reading the rest for a checksum.
#[derive(Serialize, Deserialize)]
pub struct CheckUnchanged(pub Subject);

impl Job for CheckUnchanged {
    const NAME: &str = "check unchanged";
    type Output = ();
    type Update = ();

    async fn run(self, engine: &Engine, _: &Updates<()>) -> Result<()> {
        engine.array(&self.0).await?.inputs().check_unchanged().await.map_err(|error| self.0.place.blame(error))
    }
}
