//! A pass over some items, each one array or two: cut into units, mapped on the workers, merged in order and verified.

mod reducer;
mod schedule;

use std::cell::RefCell;
use std::collections::HashMap;

use async_trait::async_trait;

pub use self::reducer::Merge;
use self::reducer::Reducer;
pub use self::schedule::Schedule;
use self::schedule::{PassOn, RunBatch};
use super::Pool;
use crate::Result;
use crate::engine::jobs::scan::Verify;
use crate::engine::{Subject, UnitResult, WorkUnit};
use crate::source::ResumePoint;
use crate::task::WorkShare;

pub trait Pass {
    type Partial: Merge;

    /// Runs `batch` on a worker, for one result a unit. A failure of the whole ends the pass.
    async fn map(
        &self,
        worker: usize,
        batch: &[Task],
        running: &RunningBatch<'_, Self::Partial>,
    ) -> Result<Vec<Result<UnitResult<Self::Partial>>>>;

    /// The arrays that an item reads, in the order of [`UnitResult::crcs`].
    fn subjects(&self, item: usize) -> Vec<Subject>;

    /// Called once for each item, in no particular order.
    fn finish(&self, item: usize, total: Result<Self::Partial>);

    /// Called when the items that a batch completes have been finished.
    fn after_batch(&self) {}
}

/// One unit of one item.
pub struct Task {
    pub item: usize,
    pub unit: WorkUnit,
}

/// What a batch can tell before it ends.
pub struct RunningBatch<'a, T> {
    reducers: &'a RefCell<HashMap<usize, Reducer<T>>>,
    pub pass_on: &'a PassOn<'a>,
}

struct MapReduce<'a, P: Pass> {
    pool: &'a Pool,
    pass: &'a P,
    /// Of the items that are under way.
    reducers: RefCell<HashMap<usize, Reducer<P::Partial>>>,
}

pub async fn map_reduce(pool: &Pool, pass: &impl Pass, schedule: Schedule) -> Result<()> {
    let run = MapReduce { pool, pass, reducers: RefCell::default() };
    let resume_points = schedule.run(pool.size(), &run).await?;
    // How many segments a stream has is only known now.
    for (item, reducer) in run.reducers.take() {
        run.finish(item, reducer, resume_points.clone()).await;
    }
    Ok(())
}

impl Task {
    /// All of its item, unless it is one of several shares.
    pub fn share(&self) -> WorkShare {
        if let WorkUnit::Share(share) = self.unit { share } else { WorkShare::WHOLE }
    }

    /// Its place among the units of its item. A guess has no result.
    fn position(&self) -> Option<u64> {
        match self.unit {
            WorkUnit::Share(share) => Some(share.index),
            WorkUnit::Segment { segment, .. } => Some(segment),
            WorkUnit::Guess(_) => None,
        }
    }
}

impl<T: Merge> RunningBatch<'_, T> {
    /// What a unit has made so far.
    pub fn offer(&self, task: &Task, partial: T) {
        if let Some(position) = task.position() {
            self.reducers.borrow_mut().entry(task.item).or_default().offer(position, partial);
        }
    }

    /// Of all that is known of an item. Merging takes time, so ask only for what will be shown.
    pub fn total_so_far(&self, item: usize) -> Option<T> {
        self.reducers.borrow().get(&item)?.total_so_far()
    }
}

#[async_trait(?Send)]
impl<P: Pass> RunBatch for MapReduce<'_, P> {
    async fn run(&self, worker: usize, batch: Vec<Task>, pass_on: &PassOn<'_>) -> Result<()> {
        let results = self.pass.map(worker, &batch, &RunningBatch { reducers: &self.reducers, pass_on }).await?;
        for (task, result) in batch.iter().zip(results) {
            if let Some(reducer) = self.reduce(task, result) {
                self.finish(task.item, reducer, Vec::new()).await;
            }
        }
        self.pass.after_batch();
        Ok(())
    }
}

impl<P: Pass> MapReduce<'_, P> {
    /// Gives the item's reducer back once it has all its shares.
    fn reduce(&self, task: &Task, result: Result<UnitResult<P::Partial>>) -> Option<Reducer<P::Partial>> {
        let position = task.position()?;
        let mut reducers = self.reducers.borrow_mut();
        let ended = reducers.entry(task.item).or_default().add(position, result);
        let is_complete = matches!(task.unit, WorkUnit::Share(share) if share.of == ended);
        if is_complete { reducers.remove(&task.item) } else { None }
    }

    async fn finish(&self, item: usize, reducer: Reducer<P::Partial>, resume_points: Vec<ResumePoint>) {
        let verified = async {
            let UnitResult { partial, crcs } = reducer.into_total()?;
            for (subject, crcs) in self.pass.subjects(item).into_iter().zip(crcs) {
                self.pool.run(&Verify { subject, crcs, resume_points: resume_points.clone() }).await?;
            }
            Ok(partial)
        };
        self.pass.finish(item, verified.await);
    }
}
