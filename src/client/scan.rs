//! One pass over an array for its statistics and picture.

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::time::Duration;

use super::Pool;
use super::map_reduce::{Merge, Pass, RunningBatch, Schedule, Task, map_reduce};
use crate::analysis::{ArrayInfo, Picture, Pixel, Statistics, Wanted};
use crate::engine::jobs::scan::{PlanScan, ScanPart, ScanProgress, ScanUpdate, Sharing};
use crate::engine::{Subject, UnitResult};
use crate::task::{self, Throttle};
use crate::{Error, Result};

/// Showing a state on the way takes a core from the workers.
const PARTIAL_INTERVAL: Duration = Duration::from_millis(250);

#[derive(Clone)]
pub struct ArrayScan {
    /// Of the subject.
    pub array: ArrayInfo,
    pub statistics: Option<Rc<Statistics>>,
    /// The same picture throughout the pass, filling in.
    pub picture: Option<Rc<RefCell<Picture>>>,
    /// Everything in the picture, as one pixel.
    pub overall: Pixel,
    /// Counts up with each change.
    pub revision: u64,
    pub is_complete: bool,
}

/// The same state of the same pass.
impl PartialEq for ArrayScan {
    fn eq(&self, other: &Self) -> bool {
        let pointers = |scan: &Self| (scan.statistics.as_ref().map(Rc::as_ptr), scan.picture.as_ref().map(Rc::as_ptr));
        self.revision == other.revision && pointers(self) == pointers(other)
    }
}

/// `on_partial` sees each state on the way. A subject that takes every cell has its checksums verified.
pub async fn scan(
    pool: &Pool,
    subject: &Subject,
    wanted: &Wanted,
    on_partial: &dyn Fn(&ArrayScan),
) -> Result<ArrayScan> {
    super::prepare(pool, subject).await?;
    let plan = pool.run(&PlanScan(subject.clone())).await?;
    let picture = wanted.picture.as_ref().map(|limit| Picture::new(&plan.array.shape, &plan.array.order, limit));
    let picture = picture.transpose()?.map(|picture| Rc::new(RefCell::new(picture)));
    let pass = ScanPass {
        pool,
        subject,
        wanted,
        on_partial,
        throttle: Throttle::new(Duration::ZERO, PARTIAL_INTERVAL),
        tiles: plan.tiles,
        tiles_done: Cell::new(0),
        state: ArrayScan {
            array: plan.array,
            statistics: None,
            picture,
            overall: Pixel::UNREAD,
            revision: 0,
            is_complete: false,
        }
        .into(),
        failure: Cell::new(None),
    };
    let schedule = match plan.sharing {
        Sharing::Segments => Schedule::Segments,
        Sharing::Split(limit) => Schedule::Shares(limit),
    };
    map_reduce(pool, &pass, schedule).await?;
    pass.failure.take().map_or(Ok(ArrayScan { is_complete: true, ..pass.state.into_inner() }), Err)
}

struct ScanPass<'a> {
    pool: &'a Pool,
    subject: &'a Subject,
    wanted: &'a Wanted,
    on_partial: &'a dyn Fn(&ArrayScan),
    throttle: Throttle,
    tiles: u64,
    tiles_done: Cell<u64>,
    state: RefCell<ArrayScan>,
    failure: Cell<Option<Error>>,
}

/// `None` if only a picture is wanted.
impl Merge for Option<Rc<Statistics>> {
    fn merge(&mut self, later: &Self) {
        if let Some(later) = later {
            Rc::make_mut(self.get_or_insert_default()).merge(later);
        }
    }
}

impl Pass for ScanPass<'_> {
    type Partial = Option<Rc<Statistics>>;

    async fn map(
        &self,
        worker: usize,
        batch: &[Task],
        running: &RunningBatch<'_, Self::Partial>,
    ) -> Result<Vec<Result<UnitResult<Self::Partial>>>> {
        let mut results = Vec::new();
        for task in batch {
            let job = ScanPart { subject: self.subject.clone(), wanted: self.wanted.clone(), unit: task.unit.clone() };
            let mut partial = None;
            let on_update = async |update| {
                match update {
                    ScanUpdate::ResumePoint(next) => (running.pass_on)(next),
                    ScanUpdate::Progress(progress) => partial = self.take_in(task, progress, running),
                }
                Ok(())
            };
            let crcs = self.pool.run_on(worker, &job, on_update).await?;
            results.push(Ok(UnitResult { partial, crcs: vec![crcs] }));
        }
        Ok(results)
    }

    fn subjects(&self, _: usize) -> Vec<Subject> {
        vec![self.subject.clone()]
    }

    fn finish(&self, _: usize, total: Result<Self::Partial>) {
        match total {
            Ok(statistics) => self.set_statistics(statistics),
            Err(error) => self.failure.set(Some(error)),
        }
    }
}

impl ScanPass<'_> {
    /// Gives the unit's statistics so far.
    fn take_in(
        &self,
        task: &Task,
        ScanProgress { more_tiles, statistics, patch }: ScanProgress,
        running: &RunningBatch<'_, Option<Rc<Statistics>>>,
    ) -> Option<Rc<Statistics>> {
        let statistics = statistics.map(Rc::new);
        running.offer(task, statistics.clone());
        if let Some(patch) = patch {
            let ArrayScan { picture, overall, .. } = &mut *self.state.borrow_mut();
            picture.iter().for_each(|picture| overall.merge(&picture.borrow_mut().merge(&patch)));
        }
        let done = self.tiles_done.get() + more_tiles;
        self.tiles_done.set(done);
        if 0 < done && done < self.tiles && self.throttle.is_due() {
            task::report("Reading", done, self.tiles);
            self.set_statistics(running.total_so_far(task.item).flatten());
            (self.on_partial)(&self.state.borrow());
        }
        statistics
    }

    fn set_statistics(&self, statistics: Option<Rc<Statistics>>) {
        let mut state = self.state.borrow_mut();
        state.statistics = statistics;
        state.revision += 1;
    }
}
