//! Computes the values that an expression holds, on all workers. Without this, each worker that needs one computes it alone.

use std::cell::RefCell;

use bytes::Bytes;
use futures::future::{LocalBoxFuture, try_join_all};

use super::Pool;
use super::map_reduce::{Merge, Pass, RunningBatch, Schedule, Task, map_reduce};
use crate::Result;
use crate::engine::jobs::values::{ComputeShare, FinishHeld, HeldValue, KeepHeld, PlanHeld};
use crate::engine::{Subject, UnitResult};
use crate::part::part;
use crate::source::PartialCrcs;

type Shares = Vec<(Bytes, PartialCrcs)>;

struct HeldPass<'a> {
    pool: &'a Pool,
    value: &'a HeldValue,
    shares: RefCell<Result<Shares>>,
}

pub async fn prepare(pool: &Pool, subject: &Subject) -> Result<()> {
    if subject.expr.only_rearranges() {
        return Ok(());
    }
    type Prepare = for<'a> fn(&'a Pool, &'a Subject) -> LocalBoxFuture<'a, Result<()>>;
    let compute_all = part!("page", held, Prepare, |pool, subject| Box::pin(compute_all(pool, subject)));
    compute_all.await?(pool, subject).await
}

async fn compute_all(pool: &Pool, subject: &Subject) -> Result<()> {
    let mut from = HeldValue { subject: subject.clone(), number: 0 };
    while pool.run(&PlanHeld(from.clone())).await?.is_some() {
        // A view starts several passes at once, and they hold the same values. So the plan is made again in its turn.
        let _turn = pool.computing.lock().await;
        let Some((value, max_shares)) = pool.run(&PlanHeld(from)).await? else { break };
        compute(pool, &value, max_shares.min(pool.size() as u64)).await?;
        from = HeldValue { number: value.number + 1, ..value };
    }
    Ok(())
}

async fn compute(pool: &Pool, value: &HeldValue, workers: u64) -> Result<()> {
    let pass = HeldPass { pool, value, shares: RefCell::new(Ok(Vec::new())) };
    if workers > 1 {
        map_reduce(pool, &pass, Schedule::Shares(workers)).await?;
    }
    if let Some(cells) = pool.run(&FinishHeld(value.clone(), pass.shares.into_inner()?)).await? {
        let job = KeepHeld(value.clone(), cells);
        try_join_all((1..workers as usize).map(|worker| pool.run_quietly_on(worker, &job))).await?;
    }
    Ok(())
}

impl Merge for Shares {
    fn merge(&mut self, later: &Self) {
        self.extend_from_slice(later);
    }
}

impl Pass for HeldPass<'_> {
    type Partial = Shares;

    async fn map(
        &self,
        worker: usize,
        batch: &[Task],
        _: &RunningBatch<'_, Shares>,
    ) -> Result<Vec<Result<UnitResult<Shares>>>> {
        let mut results = Vec::new();
        for task in batch {
            let share = self.pool.run_quietly_on(worker, &ComputeShare(self.value.clone(), task.share())).await?;
            results.push(Ok(UnitResult::verified(vec![share])));
        }
        Ok(results)
    }

    /// [`FinishHeld`] verifies what was read.
    fn subjects(&self, _: usize) -> Vec<Subject> {
        Vec::new()
    }

    fn finish(&self, _: usize, total: Result<Shares>) {
        *self.shares.borrow_mut() = total;
    }
}
