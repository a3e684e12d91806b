//! Two files or fields held against each other: first their trees, then their large arrays on all workers.

use super::Pool;
use super::map_reduce::{Merge, Pass, RunningBatch, Schedule, Task, map_reduce};
use crate::Result;
use crate::analysis::diff::{Detail, DiffEntry, Gaps};
use crate::engine::jobs::compare::{CompareArrays, CompareTrees};
use crate::engine::jobs::{Comparison, TreeEvent};
use crate::engine::{Load, Subject, UnitResult};

/// The arrays whose cells are still to be compared.
pub struct PendingArrays {
    arrays: Vec<(DiffEntry, Load)>,
    use_helpers: bool,
}

impl PendingArrays {
    pub fn load(&self) -> Load {
        Load::total(self.arrays.iter().map(|(_, load)| load))
    }
}

impl Comparison {
    pub async fn walk(
        &self,
        pool: &Pool,
        detail: Detail,
        mut on_event: impl FnMut(Vec<TreeEvent>) -> Result<()>,
    ) -> Result<PendingArrays> {
        let mut arrays = Vec::new();
        let on_update = async |batch: Vec<TreeEvent>| {
            for events in &batch {
                if let TreeEvent::Pending(entry, load) = events {
                    arrays.push((entry.clone(), *load));
                }
            }
            on_event(batch)
        };
        let use_helpers = pool.run_on(0, &CompareTrees(self.clone(), detail), on_update).await?;
        Ok(PendingArrays { arrays, use_helpers })
    }

    /// `on_settled` gets each pending entry with its verdict, in no particular order.
    pub async fn settle(&self, pool: &Pool, pending: &PendingArrays, on_settled: &dyn Fn(DiffEntry)) -> Result<()> {
        let loads = pending.arrays.iter().map(|(_, load)| *load).enumerate().collect();
        let schedule = Schedule::Batches { stage: "Comparing the arrays", loads, use_helpers: pending.use_helpers };
        map_reduce(pool, &ComparePass { pool, comparison: self, pending, on_settled }, schedule).await
    }
}

/// Its items are the arrays of a [`PendingArrays`].
struct ComparePass<'a> {
    pool: &'a Pool,
    comparison: &'a Comparison,
    pending: &'a PendingArrays,
    on_settled: &'a dyn Fn(DiffEntry),
}

impl Merge for Gaps {
    fn merge(&mut self, later: &Self) {
        self.merge(later.clone());
    }
}

impl Pass for ComparePass<'_> {
    type Partial = Gaps;

    async fn map(
        &self,
        worker: usize,
        batch: &[Task],
        _: &RunningBatch<'_, Gaps>,
    ) -> Result<Vec<Result<UnitResult<Gaps>>>> {
        let shares = batch.iter().map(|task| (self.pending.arrays[task.item].0.path.clone(), task.share()));
        self.pool.run_quietly_on(worker, &CompareArrays(self.comparison.clone(), shares.collect())).await
    }

    fn subjects(&self, item: usize) -> Vec<Subject> {
        self.comparison.places_of(&self.pending.arrays[item].0.path).map(Subject::from).into()
    }

    fn finish(&self, item: usize, gaps: Result<Gaps>) {
        let mut entry = self.pending.arrays[item].0.clone();
        entry.settle(gaps);
        (self.on_settled)(entry);
    }
}
