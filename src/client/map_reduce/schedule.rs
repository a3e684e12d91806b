//! Which worker does which units of a pass, and when.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use async_trait::async_trait;
use futures::StreamExt;
use futures::channel::mpsc::{self, UnboundedReceiver, UnboundedSender};
use futures::future::try_join_all;

use super::Task;
use crate::Result;
use crate::analysis::sorted_by;
use crate::engine::{Load, Share, WorkUnit};
use crate::source::{Access, Baton};
use crate::task::{self, Progress};

/// A batch is about this much work: enough to hide its round trip, and little enough to keep the workers level.
const BATCH_BYTES: u64 = 8 << 20;
/// What an array costs besides its bytes.
const OVERHEAD_BYTES: u64 = 32 << 10;
/// A worker has a second batch under way, so that it can compute while the first waits for a read.
const LANES_A_WORKER: usize = 2;
/// Each runner of a relay holds a leg in memory, and more would wait for the baton.
const MOST_RUNNERS: usize = 4;

pub enum Schedule {
    /// Many items, by their numbers: the large ones in shares, and the small ones in batches.
    Batches {
        stage: &'static str,
        loads: Vec<(usize, Load)>,
        /// Whether workers beyond the first take part.
        use_helpers: bool,
    },
    /// Item 0, with one share for each of at most so many workers.
    Shares(u64),
    /// Item 0, which is one compressed stream. See [`crate::source::Relay`].
    Relay,
}

/// A trait object, so that the schedules are compiled once and not once a pass.
#[async_trait(?Send)]
pub(super) trait RunBatch {
    async fn run(&self, worker: usize, batch: Vec<Task>, pass_on: &PassOn<'_>) -> Result<()>;
}

/// Takes the baton for the next leg, or `None` after the last.
pub type PassOn<'a> = dyn Fn(Option<Baton>) + 'a;

impl Schedule {
    /// Gives the batons of a relay.
    pub(super) async fn run(self, workers: usize, run: &dyn RunBatch) -> Result<Vec<Baton>> {
        match self {
            Self::Relay if workers > 1 => return relay(workers.min(MOST_RUNNERS), run).await,
            Self::Relay => shares(1, run).await?,
            Self::Shares(most) => shares(most.clamp(1, workers as u64), run).await?,
            Self::Batches { stage, loads, use_helpers } => {
                deal_out(stage, loads, if use_helpers { workers } else { 1 }, run).await?;
            }
        }
        Ok(Vec::new())
    }
}

async fn shares(count: u64, run: &dyn RunBatch) -> Result<()> {
    let share = |index: u64| Task { item: 0, unit: WorkUnit::Share(Share { index, of: count }) };
    try_join_all((0..count).map(|index| run.run(index as usize, vec![share(index)], &|_| ()))).await?;
    Ok(())
}

/// The runners take the legs in turn.
async fn relay(runners: usize, run: &dyn RunBatch) -> Result<Vec<Baton>> {
    let (senders, receivers): (Vec<_>, Vec<_>) = (0..runners).map(|_| mpsc::unbounded::<Baton>()).unzip();
    let _ = senders[0].unbounded_send(Baton::default());
    let take_turns = async |(runner, mut turns): (usize, UnboundedReceiver<Baton>)| {
        let pass_on = |next: Option<Baton>| match next {
            Some(baton) => _ = senders[(runner + 1) % runners].unbounded_send(baton),
            None => senders.iter().for_each(UnboundedSender::close_channel),
        };
        let run_unit = |unit| run.run(runner, vec![Task { item: 0, unit }], &pass_on);
        let mut leg = runner as u64;
        let mut batons = Vec::new();
        if runner > 0 {
            run_unit(WorkUnit::Guess(leg)).await?;
        }
        while let Some(baton) = turns.next().await {
            batons.push(baton.clone());
            let next_leg = leg + runners as u64;
            run_unit(WorkUnit::Leg { leg, baton, next_leg }).await?;
            leg = next_leg;
        }
        Result::<_>::Ok(batons)
    };
    Ok(try_join_all(receivers.into_iter().enumerate().map(take_turns)).await?.concat())
}

async fn deal_out(stage: &'static str, loads: Vec<(usize, Load)>, workers: usize, run: &dyn RunBatch) -> Result<()> {
    let batches = batches(loads, workers as u64);
    let total = batches.iter().map(|(_, bytes)| *bytes).fold(0, u64::saturating_add);
    let queue = RefCell::new(batches.into_iter());
    let done = Rc::new(Cell::new(0_u64));
    let lane = async |lane: usize| {
        while let Some((batch, bytes)) = { queue.borrow_mut().next() } {
            let counted = Cell::new(0);
            let done = done.clone();
            let overall = move |own: Progress| {
                let reached = (bytes as f64 * own.done as f64 / own.total.max(1) as f64) as u64;
                let before = counted.replace(reached.clamp(counted.get(), bytes));
                done.set(done.get().saturating_add(counted.get() - before));
                Progress { stage: stage.to_owned(), done: done.get(), total }
            };
            let work = async { run.run(lane % workers, batch, &|_| ()).await.map(|()| task::report(stage, 1, 1)) };
            task::relayed(overall, work).await?;
        }
        Result::<()>::Ok(())
    };
    try_join_all((0..workers * LANES_A_WORKER).map(lane)).await?;
    Ok(())
}

/// Each with its bytes. The largest come first, so that no worker is left with a long one at the end.
fn batches(loads: Vec<(usize, Load)>, workers: u64) -> Vec<(Vec<Task>, u64)> {
    let most_bytes = (Load::total(loads.iter().map(|(_, load)| load)).bytes / (8 * workers)).max(BATCH_BYTES);
    // The small ones stay in the file's order.
    let order = sorted_by(0..loads.len(), &|at| -(loads[at].1.bytes.max(BATCH_BYTES) as f64));
    let mut batches: Vec<(Vec<Task>, u64)> = Vec::new();
    for (item, Load { bytes, access, .. }) in order.into_iter().map(|at| loads[at]) {
        let of = if workers > 1 && access == Access::default() { bytes.div_ceil(most_bytes).max(1) } else { 1 };
        let weight = (bytes / of).saturating_add(OVERHEAD_BYTES);
        for task in (0..of).map(|index| Task { item, unit: WorkUnit::Share(Share { index, of }) }) {
            match batches.last_mut().filter(|(_, held)| held.saturating_add(weight) <= BATCH_BYTES) {
                Some((batch, held)) => {
                    batch.push(task);
                    *held += weight;
                }
                None => batches.push((vec![task], weight)),
            }
        }
    }
    batches
}
