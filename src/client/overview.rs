//! The figures of every array under a node, read on all of the pool's workers.

use std::cell::{Ref, RefCell};

use super::Pool;
use super::map_reduce::{Merge, Pass, RunningBatch, Schedule, Task, map_reduce};
use crate::Result;
use crate::analysis::overview::{Inventory, lookalikes};
use crate::engine::jobs::overview::{FindCopies, ListArrays, PartialFigures, Summarise};
use crate::engine::{Load, Place, Subject, UnitResult};

pub struct Overview {
    pub place: Place,
    inventory: RefCell<Inventory>,
    loads: Vec<Load>,
    use_helpers: bool,
}

impl Overview {
    /// Finds the arrays, and reads none of them.
    pub async fn list(pool: &Pool, place: &Place) -> Result<Self> {
        let (inventory, loads, use_helpers) = pool.run(&ListArrays(place.clone())).await?;
        Ok(Self { place: place.clone(), inventory: inventory.into(), loads, use_helpers })
    }

    /// As far as it has been read.
    pub fn inventory(&self) -> Ref<'_, Inventory> {
        self.inventory.borrow()
    }

    pub fn into_inventory(self) -> Inventory {
        self.inventory.into_inner()
    }

    /// What [`Self::read`] will take.
    pub fn load(&self) -> Load {
        Load::total(self.unread().iter().map(|(_, load)| load))
    }

    /// Calls `on_change` whenever more rows have their figures.
    pub async fn read(&self, pool: &Pool, on_change: &dyn Fn()) -> Result<()> {
        let pass = FiguresPass { pool, overview: self, on_change };
        map_reduce(pool, &pass, self.schedule("Reading the arrays", self.unread())).await?;
        self.mark_copies(pool).await
    }

    fn unread(&self) -> Vec<(usize, Load)> {
        let rows = &self.inventory().rows;
        let is_unread =
            |row: usize| rows[row].has_figures() && rows[row].same_as.is_none() && rows[row].statistics().is_none();
        self.loads.iter().copied().enumerate().filter(|(row, _)| is_unread(*row)).collect()
    }

    fn place_of(&self, row: usize) -> Place {
        self.place.document.at(self.inventory().rows[row].path.clone())
    }

    fn schedule(&self, stage: &'static str, loads: Vec<(usize, Load)>) -> Schedule {
        Schedule::Batches { stage, loads, use_helpers: self.use_helpers }
    }

    /// Most formats save tied weights twice, so only the cells can tell.
    async fn mark_copies(&self, pool: &Pool) -> Result<()> {
        let pairs = lookalikes(&self.inventory().rows);
        let loads = pairs.iter().map(|(_, later)| self.loads[*later].undivided()).enumerate().collect();
        let pass = CopiesPass { pool, overview: self, pairs };
        map_reduce(pool, &pass, self.schedule("Looking for tied weights", loads)).await?;
        let rows = &mut self.inventory.borrow_mut().rows;
        for row in 0..rows.len() {
            if let (None, Some(first)) = (&rows[row].figures, rows[row].same_as) {
                rows[row].figures = rows[first].figures.clone();
            }
        }
        Ok(())
    }
}

/// Its items are rows.
struct FiguresPass<'a> {
    pool: &'a Pool,
    overview: &'a Overview,
    on_change: &'a dyn Fn(),
}

impl Merge for PartialFigures {
    fn merge(&mut self, later: &Self) {
        if let (Self::Share(statistics), Self::Share(later)) = (self, later) {
            statistics.merge(later);
        }
    }
}

impl Pass for FiguresPass<'_> {
    type Partial = PartialFigures;

    async fn map(
        &self,
        worker: usize,
        batch: &[Task],
        _: &RunningBatch<'_, PartialFigures>,
    ) -> Result<Vec<Result<UnitResult<PartialFigures>>>> {
        let shares = batch.iter().map(|task| (self.overview.place_of(task.item), task.share()));
        self.pool.run_quietly_on(worker, &Summarise(shares.collect())).await
    }

    fn subjects(&self, row: usize) -> Vec<Subject> {
        vec![self.overview.place_of(row).into()]
    }

    fn finish(&self, row: usize, total: Result<PartialFigures>) {
        let figures = total.map(|total| match total {
            PartialFigures::Whole(figures) => figures,
            PartialFigures::Share(statistics) => statistics.into(),
        });
        self.overview.inventory.borrow_mut().rows[row].figures = Some(figures);
    }

    fn after_batch(&self) {
        (self.on_change)();
    }
}

/// Its items are pairs of rows, and its result whether the later is a copy of the first.
struct CopiesPass<'a> {
    pool: &'a Pool,
    overview: &'a Overview,
    pairs: Vec<(usize, usize)>,
}

impl Merge for bool {
    fn merge(&mut self, later: &Self) {
        *self &= later;
    }
}

impl Pass for CopiesPass<'_> {
    type Partial = bool;

    async fn map(
        &self,
        worker: usize,
        batch: &[Task],
        _: &RunningBatch<'_, bool>,
    ) -> Result<Vec<Result<UnitResult<bool>>>> {
        let places = |task: &Task| <[usize; 2]>::from(self.pairs[task.item]).map(|row| self.overview.place_of(row));
        let answers = self.pool.run_quietly_on(worker, &FindCopies(batch.iter().map(places).collect())).await?;
        Ok(answers.into_iter().map(|is_copy| Ok(UnitResult::verified(is_copy))).collect())
    }

    /// The pass for their figures has verified them.
    fn subjects(&self, _: usize) -> Vec<Subject> {
        Vec::new()
    }

    fn finish(&self, pair: usize, is_copy: Result<bool>) {
        let (first, later) = self.pairs[pair];
        if is_copy == Ok(true) {
            self.overview.inventory.borrow_mut().rows[later].same_as = Some(first);
        }
    }
}
