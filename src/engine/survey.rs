//! One pass over an array for its statistics and picture, shared among the pool's workers.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;
use std::time::Duration;

use futures::StreamExt;
use futures::channel::mpsc;
use futures::future::try_join_all;

use super::jobs::scan::{CheckUnchanged, PartNews, PartState, PlanScan, ScanPart, Sharing, Stint, Verify};
use super::spread::Share;
use super::{Pool, Subject};
use crate::Result;
use crate::analysis::{ArrayInfo, Picture, Pixel, Statistics, Wanted};
use crate::source::{Baton, PartialCrcs};
use crate::task::{self, Throttle};

/// Each runner of a relay holds a leg in memory, and more would wait for the baton.
const MOST_RUNNERS: usize = 4;
/// Showing a state on the way takes a core from the workers.
const PARTIAL_INTERVAL: Duration = Duration::from_millis(250);

#[derive(Clone)]
pub struct Survey {
    /// The subject, as the lens shows it.
    pub array: ArrayInfo,
    pub statistics: Option<Rc<Statistics>>,
    /// The same picture throughout the pass, filling in.
    pub picture: Option<Rc<RefCell<Picture>>>,
    /// Everything in the picture, as one pixel.
    pub overall: Pixel,
    /// Counts up with each change.
    pub edition: u64,
}

/// The same state of the same pass.
impl PartialEq for Survey {
    fn eq(&self, other: &Self) -> bool {
        let pointers =
            |survey: &Self| (survey.statistics.as_ref().map(Rc::as_ptr), survey.picture.as_ref().map(Rc::as_ptr));
        self.edition == other.edition && pointers(self) == pointers(other)
    }
}

/// `on_partial` sees each state on the way. A subject that takes every cell has its checksums verified.
pub async fn survey(pool: &Pool, subject: &Subject, wanted: &Wanted, on_partial: &dyn Fn(&Survey)) -> Result<Survey> {
    let plan = pool.run(&PlanScan(subject.clone())).await?;
    let picture = wanted.picture.as_ref().map(|most| Picture::new(&plan.array.shape, &plan.array.order, most));
    let picture = picture.transpose()?.map(|picture| Rc::new(RefCell::new(picture)));
    let survey = Survey { array: plan.array, statistics: None, picture, overall: Pixel::UNREAD, edition: 0 };
    let gathered = RefCell::new(Gathered { survey, parts: BTreeMap::new(), settled: (0, Part::default()) });
    let pass = Pass {
        pool,
        subject,
        wanted,
        on_partial,
        throttle: Throttle::new(Duration::ZERO, PARTIAL_INTERVAL),
        tiles: plan.tiles,
        gathered,
        pieces: RefCell::default(),
        batons: RefCell::default(),
    };
    match plan.sharing {
        Sharing::Relay if pool.size() > 1 => pass.relay(pool.size().min(MOST_RUNNERS)).await?,
        Sharing::Relay => pass.split(1).await?,
        Sharing::Split(most) => pass.split(most.clamp(1, pool.size() as u64)).await?,
    }
    if subject.lens.takes_every_cell() {
        pool.run(&Verify { subject: subject.clone(), pieces: pass.pieces.take(), batons: pass.batons.take() }).await?;
    } else {
        pool.run(&CheckUnchanged(subject.clone())).await?;
    }
    Ok(pass.gathered.into_inner().survey().clone())
}

struct Pass<'a> {
    pool: &'a Pool,
    subject: &'a Subject,
    wanted: &'a Wanted,
    on_partial: &'a dyn Fn(&Survey),
    throttle: Throttle,
    tiles: u64,
    gathered: RefCell<Gathered>,
    pieces: RefCell<PartialCrcs>,
    batons: RefCell<Vec<Baton>>,
}

impl Pass<'_> {
    async fn split(&self, parts: u64) -> Result<()> {
        let scan = |index: u64| self.scan(index as usize, index, Stint::Share(Share { index, of: parts }), &|_| ());
        try_join_all((0..parts).map(scan)).await.map(drop)
    }

    /// The runners take the legs in turn. See [`crate::source::Relay`].
    async fn relay(&self, runners: usize) -> Result<()> {
        let (hands, turns): (Vec<_>, Vec<_>) = (0..runners).map(|_| mpsc::unbounded::<Baton>()).unzip();
        let _ = hands[0].unbounded_send(Baton::default());
        let run = async |(runner, mut turns): (usize, mpsc::UnboundedReceiver<Baton>)| {
            let pass_on = |next: Option<Baton>| match next {
                Some(baton) => drop(hands[(runner + 1) % runners].unbounded_send(baton)),
                None => hands.iter().for_each(mpsc::UnboundedSender::close_channel),
            };
            let mut leg = runner as u64;
            if runner > 0 {
                self.scan(runner, leg, Stint::Guess(leg), &pass_on).await?;
            }
            while let Some(baton) = turns.next().await {
                self.batons.borrow_mut().push(baton.clone());
                self.scan(runner, leg, Stint::Leg { leg, baton, next_leg: leg + runners as u64 }, &pass_on).await?;
                leg += runners as u64;
            }
            Result::<_>::Ok(())
        };
        try_join_all(turns.into_iter().enumerate().map(run)).await.map(drop)
    }

    async fn scan(&self, worker: usize, part: u64, stint: Stint, pass_on: &dyn Fn(Option<Baton>)) -> Result<()> {
        let job = ScanPart { subject: self.subject.clone(), wanted: self.wanted.clone(), stint };
        let on_news = async |news| {
            match news {
                PartNews::Baton(next) => pass_on(next),
                PartNews::Read(state) => {
                    let mut gathered = self.gathered.borrow_mut();
                    let done = gathered.take_in(part, state);
                    if 0 < done && done < self.tiles && self.throttle.is_due() {
                        task::report("Reading", done, self.tiles);
                        (self.on_partial)(gathered.survey());
                    }
                }
            }
            Ok(())
        };
        let pieces = self.pool.run_on(worker, &job, on_news).await?;
        self.pieces.borrow_mut().merge(pieces);
        Ok(())
    }
}

/// What the parts have sent. They are merged in their own order, so that the figures do not depend on timing.
struct Gathered {
    survey: Survey,
    /// How many of the first parts are complete, and their sum.
    settled: (u64, Part),
    /// The others, each with whether it is complete.
    parts: BTreeMap<u64, (Part, bool)>,
}

#[derive(Clone, Default)]
struct Part {
    tiles_done: u64,
    statistics: Option<Statistics>,
}

impl Part {
    fn merge(&mut self, later: &Self) {
        self.tiles_done += later.tiles_done;
        later.statistics.iter().for_each(|later| self.statistics.get_or_insert_default().merge(later));
    }
}

impl Gathered {
    /// Returns how many tiles are done in all.
    fn take_in(&mut self, part: u64, PartState { tiles_done, statistics, patch, is_complete }: PartState) -> u64 {
        self.parts.insert(part, (Part { tiles_done, statistics }, is_complete));
        while let Some(first) = self.parts.first_entry().filter(|first| *first.key() == self.settled.0 && first.get().1)
        {
            self.settled.1.merge(&first.remove().0);
            self.settled.0 += 1;
        }
        if let (Some(picture), Some(patch)) = (&self.survey.picture, &patch) {
            self.survey.overall.merge(&picture.borrow_mut().merge(patch));
        }
        self.parts.values().fold(self.settled.1.tiles_done, |done, (part, _)| done + part.tiles_done)
    }

    /// With the figures of all that has come.
    fn survey(&mut self) -> &Survey {
        let mut all = self.settled.1.clone();
        self.parts.values().for_each(|(part, _)| all.merge(part));
        self.survey.statistics = all.statistics.map(Rc::new);
        self.survey.edition += 1;
        &self.survey
    }
}
