//! Passes over many arrays, dealt out among the pool's workers: the large ones in shares, the small ones in batches.

use std::cell::{Cell, RefCell};
use std::ops::Range;

use futures::future::try_join_all;
use serde::{Deserialize, Serialize};

use super::Pool;
use crate::Result;
use crate::analysis::{ArrayInfo, sorted_by};
use crate::model::Array;
use crate::source::Access;
use crate::task::{self, Progress};

/// A batch is about this much work: enough to hide its round trip, and little enough to keep the workers level.
const BATCH_BYTES: u64 = 8 << 20;
/// What an array costs besides its bytes.
const OVERHEAD_BYTES: u64 = 32 << 10;
/// A worker has a second batch under way, so that it can compute while the first waits for a read.
const LANES_A_WORKER: usize = 2;

/// What a pass over one array, or over two in step, will take.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Load {
    pub bytes: u64,
    pub access: Access,
    /// Whether it is more than is read without being asked for.
    pub is_costly: bool,
}

/// One of the equal parts of a pass.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Share {
    pub index: u64,
    pub of: u64,
}

impl Load {
    pub fn of(array: &Array) -> Self {
        let info = ArrayInfo::from(array);
        Self { bytes: info.cost(&info.whole()), access: info.profile.access, is_costly: info.is_costly(&info.whole()) }
    }

    /// Both together.
    pub fn and(self, other: Self) -> Self {
        let access = self.access.and(other.access);
        let bytes = self.bytes.saturating_add(other.bytes);
        let is_costly =
            self.is_costly || other.is_costly || (access.remote && bytes > crate::analysis::UNASKED_DOWNLOAD_BYTES);
        Self { bytes, access, is_costly }
    }

    /// For a pass that cannot be cut into shares.
    pub fn undivided(self) -> Self {
        Self { access: Access { sequential: true, ..self.access }, ..self }
    }

    pub fn total<'a>(loads: impl IntoIterator<Item = &'a Self>) -> Self {
        loads.into_iter().copied().fold(Self::default(), Self::and)
    }

    /// The bytes that workers other than the first could read as cheaply as it can.
    pub fn shareable_bytes<'a>(loads: impl IntoIterator<Item = &'a Self>) -> u64 {
        Self::total(loads.into_iter().filter(|load| !load.access.in_memory && !load.access.remote)).bytes
    }
}

impl Share {
    pub fn is_whole(self) -> bool {
        self.of == 1
    }

    pub fn tiles(self, count: u64) -> Range<u64> {
        let edge = |index: u64| (u128::from(count) * u128::from(index) / u128::from(self.of)) as u64;
        edge(self.index)..edge(self.index + 1)
    }
}

/// Shares of passes, each with the number that came with its load.
pub type Batch = Vec<(usize, Share)>;

/// Calls `run` with a worker and a batch until every load is done. `use_helpers` allows workers beyond the first.
pub async fn spread(
    pool: &Pool,
    stage: &'static str,
    loads: Vec<(usize, Load)>,
    use_helpers: bool,
    run: impl AsyncFn(usize, Batch) -> Result<()>,
) -> Result<()> {
    let workers = if use_helpers { pool.size() } else { 1 };
    let batches = batches(loads, workers as u64);
    let total = batches.iter().map(|(_, bytes)| *bytes).fold(0, u64::saturating_add);
    let (queue, done) = (RefCell::new(batches.into_iter()), std::rc::Rc::new(Cell::new(0_u64)));
    let lane = async |lane: usize| {
        while let Some((batch, bytes)) = { queue.borrow_mut().next() } {
            let (counted, done) = (Cell::new(0), done.clone());
            let overall = move |own: Progress| {
                let reached = (bytes as f64 * own.done as f64 / own.total.max(1) as f64) as u64;
                let before = counted.replace(reached.clamp(counted.get(), bytes));
                done.set(done.get().saturating_add(counted.get() - before));
                Progress { stage: stage.to_owned(), done: done.get(), total }
            };
            let work = async { run(lane % workers, batch).await.map(|()| task::report(stage, 1, 1)) };
            task::relayed(overall, work).await?;
        }
        Result::<()>::Ok(())
    };
    try_join_all((0..workers * LANES_A_WORKER).map(lane)).await.map(drop)
}

/// Each with its bytes. The largest come first, so that no worker is left with a long one at the end.
fn batches(loads: Vec<(usize, Load)>, workers: u64) -> Vec<(Batch, u64)> {
    let most_bytes = (Load::total(loads.iter().map(|(_, load)| load)).bytes / (8 * workers)).max(BATCH_BYTES);
    // The small ones stay in the file's order.
    let order = sorted_by(0..loads.len(), &|at| -(loads[at].1.bytes.max(BATCH_BYTES) as f64));
    let mut batches: Vec<(Batch, u64)> = Vec::new();
    for (number, Load { bytes, access, .. }) in order.into_iter().map(|at| loads[at]) {
        let of = if workers > 1 && access == Access::default() { bytes.div_ceil(most_bytes).max(1) } else { 1 };
        let weight = (bytes / of).saturating_add(OVERHEAD_BYTES);
        for share in (0..of).map(|index| Share { index, of }) {
            match batches.last_mut().filter(|(_, held)| held.saturating_add(weight) <= BATCH_BYTES) {
                Some((batch, held)) => {
                    batch.push((number, share));
                    *held += weight;
                }
                None => batches.push((vec![(number, share)], weight)),
            }
        }
    }
    batches
}

/// The results of the shares of each pass, kept until all are in.
pub struct Collector<T>(RefCell<std::collections::HashMap<usize, Vec<(u64, T)>>>);

impl<T> Default for Collector<T> {
    fn default() -> Self {
        Self(RefCell::default())
    }
}

impl<T> Collector<T> {
    /// With the last share of a pass, all of them come back in order.
    pub fn add(&self, number: usize, share: Share, result: T) -> Option<Vec<T>> {
        let mut waiting = self.0.borrow_mut();
        let results = waiting.entry(number).or_default();
        results.insert(results.partition_point(|(index, _)| *index < share.index), (share.index, result));
        let results = (results.len() as u64 == share.of).then(|| waiting.remove(&number))??;
        Some(results.into_iter().map(|(_, result)| result).collect())
    }
}
