//! The figures of every array under a node, read on all of the pool's workers.

use std::cell::{Ref, RefCell};

use super::jobs::overview::{FindCopies, ListArrays, Summarise};
use super::jobs::scan::Verify;
use super::spread::{Batch, Collector, Load, spread};
use super::{Place, Pool};
use crate::Result;
use crate::analysis::Statistics;
use crate::analysis::overview::{Figures, Inventory, lookalikes};
use crate::source::PartialCrcs;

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
        let collector = Collector::default();
        let summarise = async |worker, batch: Batch| {
            let job = Summarise(batch.iter().map(|(row, share)| (self.place_of(*row), *share)).collect());
            for ((row, share), summary) in batch.into_iter().zip(pool.run_quietly_on(worker, &job).await?) {
                if let Some(shares) = collector.add(row, share, summary) {
                    let figures = self.joined(pool, row, shares).await;
                    self.inventory.borrow_mut().rows[row].figures = Some(figures);
                }
            }
            on_change();
            Ok(())
        };
        spread(pool, "Reading the arrays", self.unread(), self.use_helpers, summarise).await?;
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

    async fn joined(
        &self,
        pool: &Pool,
        row: usize,
        mut shares: Vec<Result<(Figures, PartialCrcs)>>,
    ) -> Result<Figures> {
        if shares.len() == 1 {
            return Ok(shares.remove(0)?.0);
        }
        let (mut statistics, mut pieces) = (Statistics::default(), PartialCrcs::default());
        for share in shares {
            let (figures, own) = share?;
            statistics.merge(&figures.statistics);
            pieces.merge(own);
        }
        pool.run(&Verify::new(self.place_of(row).into(), pieces)).await?;
        Ok(statistics.into())
    }

    /// Most formats save tied weights twice, so only the cells can tell.
    async fn mark_copies(&self, pool: &Pool) -> Result<()> {
        let pairs = lookalikes(&self.inventory().rows);
        let compare = async |worker, batch: Batch| {
            let places = batch.iter().map(|(pair, _)| <[usize; 2]>::from(pairs[*pair]).map(|row| self.place_of(row)));
            let answers = pool.run_quietly_on(worker, &FindCopies(places.collect())).await?;
            for ((pair, _), _) in batch.into_iter().zip(answers).filter(|(_, is_copy)| *is_copy) {
                self.inventory.borrow_mut().rows[pairs[pair].1].same_as = Some(pairs[pair].0);
            }
            Ok(())
        };
        let loads = pairs.iter().map(|(_, later)| self.loads[*later].undivided()).enumerate().collect();
        spread(pool, "Looking for tied weights", loads, self.use_helpers, compare).await?;
        let rows = &mut self.inventory.borrow_mut().rows;
        for row in 0..rows.len() {
            if let (None, Some(first)) = (&rows[row].figures, rows[row].same_as) {
                rows[row].figures = rows[first].figures.clone();
            }
        }
        Ok(())
    }
}
