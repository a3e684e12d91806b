//! Two files or fields held against each other: first their trees, then their large arrays on all workers.

use serde::{Deserialize, Serialize};

use super::jobs::compare::{CompareArrays, CompareTrees, Compared};
use super::jobs::scan::Verify;
use super::spread::{Batch, Collector, Load, spread};
use super::{Place, Pool};
use crate::Result;
use crate::analysis::diff::{Detail, Entry, Gaps, RowChanges, Tolerance};
use crate::model::FieldPath;
use crate::source::PartialCrcs;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Comparison {
    /// A and B.
    pub places: [Place; 2],
    pub tolerance: Tolerance,
}

/// What the walk over the trees finds, parents first.
#[derive(Serialize, Deserialize)]
pub enum News {
    Entry(Entry),
    Pending(Entry, Load),
    Rows(FieldPath, RowChanges),
}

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
    /// From a path in the merged tree.
    pub fn places_of(&self, path: &FieldPath) -> [Place; 2] {
        self.places.each_ref().map(|top| top.document.at(top.path.join(path)))
    }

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
        let collector = Collector::default();
        let compare = async |worker, batch: Batch| {
            let paths = batch.iter().map(|(number, share)| (backlog.arrays[*number].0.path.clone(), *share));
            let results = pool.run_quietly_on(worker, &CompareArrays(self.clone(), paths.collect())).await?;
            for ((number, share), result) in batch.into_iter().zip(results) {
                if let Some(shares) = collector.add(number, share, result) {
                    let mut entry = backlog.arrays[number].0.clone();
                    entry.settle(self.joined(pool, &entry.path, shares).await);
                    on_settled(entry);
                }
            }
            Ok(())
        };
        let loads = backlog.arrays.iter().map(|(_, load)| *load).enumerate().collect();
        spread(pool, "Comparing the arrays", loads, backlog.use_helpers, compare).await
    }

    async fn joined(&self, pool: &Pool, path: &FieldPath, shares: Vec<Compared>) -> Result<Gaps> {
        let (is_verified, mut gaps, mut pieces) = (shares.len() == 1, Gaps::default(), <[PartialCrcs; 2]>::default());
        for share in shares {
            let (later, own) = share?;
            gaps.merge(later);
            pieces.iter_mut().zip(own).for_each(|(all, own)| all.merge(own));
        }
        for (place, pieces) in self.places_of(path).into_iter().zip(pieces).filter(|_| !is_verified) {
            pool.run(&Verify::new(place.into(), pieces)).await?;
        }
        Ok(gaps)
    }
}
