//! Two files or fields held against each other: first their trees, then their large arrays on all workers.

use super::map_reduce::{Merge, Pass, Running, Schedule, Task, map_reduce};
use crate::Result;
use crate::analysis::diff::{Detail, Entry, Gaps};
use crate::engine::jobs::compare::{CompareArrays, CompareTrees};
use crate::engine::jobs::{Comparison, News};
use crate::engine::{Load, Mapped, Pool, Subject};

/// The arrays whose cells are still to be compared.
pub struct Backlog {
    arrays: Vec<(Entry, Load)>,
    use_helpers: bool,
}

impl Backlog {
    pub fn load(&self) -> Load {
        Load::total(self.arrays.iter().map(|(_, load)| load))
    }
}

impl Comparison {
    pub async fn walk(
        &self,
        pool: &Pool,
        detail: Detail,
        mut on_news: impl FnMut(Vec<News>) -> Result<()>,
    ) -> Result<Backlog> {
        let mut arrays = Vec::new();
        let on_update = async |batch: Vec<News>| {
            for news in &batch {
                if let News::Pending(entry, load) = news {
                    arrays.push((entry.clone(), *load));
                }
            }
            on_news(batch)
        };
        let use_helpers = pool.run_on(0, &CompareTrees(self.clone(), detail), on_update).await?;
        Ok(Backlog { arrays, use_helpers })
    }

    /// `on_settled` gets each pending entry with its verdict, in no particular order.
    pub async fn settle(&self, pool: &Pool, backlog: &Backlog, on_settled: &dyn Fn(Entry)) -> Result<()> {
        let loads = backlog.arrays.iter().map(|(_, load)| *load).enumerate().collect();
        let schedule = Schedule::Batches { stage: "Comparing the arrays", loads, use_helpers: backlog.use_helpers };
        map_reduce(pool, &ComparePass { pool, comparison: self, backlog, on_settled }, schedule).await
    }
}

/// Its items are the arrays of the backlog.
struct ComparePass<'a> {
    pool: &'a Pool,
    comparison: &'a Comparison,
    backlog: &'a Backlog,
    on_settled: &'a dyn Fn(Entry),
}

impl Merge for Gaps {
    fn merge(&mut self, later: &Self) {
        self.merge(later.clone());
    }
}

impl Pass for ComparePass<'_> {
    type Partial = Gaps;

    async fn map(&self, worker: usize, batch: &[Task], _: &Running<'_, Gaps>) -> Result<Vec<Result<Mapped<Gaps>>>> {
        let shares = batch.iter().map(|task| (self.backlog.arrays[task.item].0.path.clone(), task.share()));
        self.pool.run_quietly_on(worker, &CompareArrays(self.comparison.clone(), shares.collect())).await
    }

    fn subjects(&self, item: usize) -> Vec<Subject> {
        self.comparison.places_of(&self.backlog.arrays[item].0.path).map(Subject::from).into()
    }

    fn finish(&self, item: usize, gaps: Result<Gaps>) {
        let mut entry = self.backlog.arrays[item].0.clone();
        entry.settle(gaps);
        (self.on_settled)(entry);
    }
}
