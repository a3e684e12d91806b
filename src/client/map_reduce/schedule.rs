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
use crate::engine::{Load, WorkUnit};
use crate::source::{Access, ResumePoint};
use crate::task::{self, Progress, WorkShare};

/// A batch is about this much work: enough to hide its round trip, and little enough to keep the workers level.
const BATCH_BYTES: u64 = 8 << 20;
/// What an array costs besides its bytes.
const OVERHEAD_BYTES: u64 = 32 << 10;
/// A worker has a second batch under way, so that it can compute while the first waits for a read.
const LANES_A_WORKER: usize = 2;
/// Each worker of a parallel inflate holds a segment in memory, and more would wait for the resume point.
const MAX_SEGMENT_WORKERS: usize = 4;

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
    /// Item 0, which is one compressed stream. See [`crate::source::ParallelStream`].
    Segments,
}

/// A trait object, so that the schedules are compiled once and not once a pass.
#[async_trait(?Send)]
pub(super) trait RunBatch {
    async fn run(&self, worker: usize, batch: Vec<Task>, pass_on: &PassOn<'_>) -> Result<()>;
}

/// Takes the resume point for the next segment, or `None` after the last.
pub type PassOn<'a> = dyn Fn(Option<ResumePoint>) + 'a;

impl Schedule {
    /// Gives the resume points of a parallel inflate.
    pub(super) async fn run(self, workers: usize, run: &dyn RunBatch) -> Result<Vec<ResumePoint>> {
        match self {
            Self::Segments if workers > 1 => return segments(workers.min(MAX_SEGMENT_WORKERS), run).await,
            Self::Segments => shares(1, run).await?,
            Self::Shares(limit) => shares(limit.clamp(1, workers as u64), run).await?,
            Self::Batches { stage, loads, use_helpers } => {
                deal_out(stage, loads, if use_helpers { workers } else { 1 }, run).await?;
            }
        }
        Ok(Vec::new())
    }
}

async fn shares(count: u64, run: &dyn RunBatch) -> Result<()> {
    let share = |index: u64| Task { item: 0, unit: WorkUnit::Share(WorkShare { index, of: count }) };
    try_join_all((0..count).map(|index| run.run(index as usize, vec![share(index)], &|_| ()))).await?;
    Ok(())
}

/// The workers take the segments in turn.
async fn segments(workers: usize, run: &dyn RunBatch) -> Result<Vec<ResumePoint>> {
    let (senders, receivers): (Vec<_>, Vec<_>) = (0..workers).map(|_| mpsc::unbounded::<ResumePoint>()).unzip();
    let _ = senders[0].unbounded_send(ResumePoint::default());
    let take_turns = async |(worker, mut turns): (usize, UnboundedReceiver<ResumePoint>)| {
        let pass_on = |next: Option<ResumePoint>| match next {
            Some(resume_point) => _ = senders[(worker + 1) % workers].unbounded_send(resume_point),
            None => senders.iter().for_each(UnboundedSender::close_channel),
        };
        let run_unit = |unit| run.run(worker, vec![Task { item: 0, unit }], &pass_on);
        let mut segment = worker as u64;
        let mut resume_points = Vec::new();
        if worker > 0 {
            run_unit(WorkUnit::Guess(segment)).await?;
        }
        while let Some(resume_point) = turns.next().await {
            resume_points.push(resume_point.clone());
            let next_segment = segment + workers as u64;
            run_unit(WorkUnit::Segment { segment, resume_point, next_segment }).await?;
            segment = next_segment;
        }
        Result::<_>::Ok(resume_points)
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
            task::with_recast_progress(overall, work).await?;
        }
        Result::<()>::Ok(())
    };
    try_join_all((0..workers * LANES_A_WORKER).map(lane)).await?;
    Ok(())
}

/// Each with its bytes. The largest come first, so that no worker is left with a long one at the end.
fn batches(loads: Vec<(usize, Load)>, workers: u64) -> Vec<(Vec<Task>, u64)> {
    let max_bytes = (Load::total(loads.iter().map(|(_, load)| load)).bytes / (8 * workers)).max(BATCH_BYTES);
    // The small ones stay in the file's order.
    let order = sorted_by(0..loads.len(), &|at| -(loads[at].1.bytes.max(BATCH_BYTES) as f64));
    let mut batches: Vec<(Vec<Task>, u64)> = Vec::new();
    for (item, Load { bytes, access, .. }) in order.into_iter().map(|at| loads[at]) {
        let of = if workers > 1 && access == Access::default() { bytes.div_ceil(max_bytes).max(1) } else { 1 };
        let weight = (bytes / of).saturating_add(OVERHEAD_BYTES);
        for task in (0..of).map(|index| Task { item, unit: WorkUnit::Share(WorkShare { index, of }) }) {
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
