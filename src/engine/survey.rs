//! One pass over an array for its statistics and picture, shared among the pool's workers.

use std::cell::RefCell;
use std::rc::Rc;

use futures::future::try_join_all;

use super::jobs::scan::{PartState, PlanScan, ScanPart, Verify};
use super::{Pool, Subject};
use crate::analysis::{ArrayInfo, Picture, Pixel, Statistics, Wanted};
use crate::model::Slice;
use crate::{Result, task};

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
    let parts = plan.most_parts.clamp(1, pool.size() as u64);
    let picture = wanted.picture.as_ref().map(|most| Picture::new(&plan.array.shape, &plan.array.order, most));
    let picture = picture.transpose()?.map(|picture| Rc::new(RefCell::new(picture)));
    let state =
        RefCell::new(Survey { array: plan.array, statistics: None, picture, overall: Pixel::UNREAD, edition: 0 });
    let latest: RefCell<Vec<(u64, Option<Statistics>)>> = RefCell::new(vec![(0, None); parts as usize]);

    let take_in = |part: usize, news: PartState| {
        let (mut state, mut latest) = (state.borrow_mut(), latest.borrow_mut());
        latest[part] = (news.tiles_done, news.statistics);
        let mut parts = latest.iter().filter_map(|(_, statistics)| statistics.as_ref());
        let mut merged = parts.next().cloned();
        parts.for_each(|part| merged.iter_mut().for_each(|merged| merged.merge(part)));
        state.statistics = merged.map(Rc::new);
        if let (Some(picture), Some(patch)) = (&state.picture, &news.patch) {
            let added = picture.borrow_mut().merge(patch);
            state.overall.merge(&added);
        }
        state.edition += 1;
        task::report("Reading", latest.iter().map(|(done, _)| done).sum(), plan.tiles);
    };
    let scan_part = async |part: usize| {
        let edge = |part: usize| (u128::from(plan.tiles) * part as u128 / u128::from(parts)) as u64;
        let job = ScanPart { subject: subject.clone(), wanted: wanted.clone(), tiles: edge(part)..edge(part + 1) };
        let on_update = async |news| {
            take_in(part, news);
            on_partial(&state.borrow());
            Ok(())
        };
        let (last, pieces) = pool.run_on(part, &job, on_update).await?;
        take_in(part, last);
        Result::<_>::Ok(pieces)
    };
    let pieces = try_join_all((0..parts as usize).map(|part| scan_part(part))).await?;
    if subject.lens.slice == Slice::default() && subject.lens.window == Slice::default() {
        pool.run(&Verify(subject.clone(), pieces.concat())).await?;
    }
    Ok(state.into_inner())
}
