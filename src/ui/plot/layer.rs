//! A picture of an array, or of the part of it in view, as it comes from the workers.

use std::ops::Range;
use std::rc::Rc;

use gloo::timers::future::TimeoutFuture;
use yew::prelude::*;

use crate::analysis::{Statistics, Wanted};
use crate::client::{ArrayScan, scan};
use crate::engine::Subject;
use crate::model::{Region, Slice};
use crate::ui::hooks::{Loaded, use_task};
use crate::web::pool;

#[derive(Clone, PartialEq)]
pub struct Request {
    /// With no window of its own.
    pub subject: Subject,
    /// `None` for all of it.
    pub region: Option<Region>,
    pub wanted: Wanted,
    /// So that a gesture does not start a pass at every step.
    pub delay_ms: u32,
}

#[derive(Clone, PartialEq)]
pub struct Layer {
    pub request: Request,
    pub scan: ArrayScan,
}

impl Request {
    /// The subject, narrowed to `region`.
    pub fn within(&self, region: &Region) -> Subject {
        let mut subject = self.subject.clone();
        subject.expression.window = Slice::from(region);
        subject
    }
}

impl Layer {
    /// Which of the subject's cells it shows.
    pub fn region(&self) -> Region {
        self.request.region.clone().unwrap_or_else(|| self.scan.array.whole())
    }

    /// Its cells along x, the last axis, or y, the one before.
    pub fn cells_along(&self, side: usize) -> Range<u64> {
        self.region().0.iter().rev().nth(side).cloned().unwrap_or(0..1)
    }

    /// How many cells one of its pixels covers along x and y.
    pub fn factors(&self) -> [u64; 2] {
        let picture = self.scan.picture.as_ref();
        [0, 1].map(|side| {
            picture.and_then(|picture| picture.borrow().factors.iter().rev().nth(side).copied()).unwrap_or(1)
        })
    }

    pub fn statistics(&self) -> Option<Rc<Statistics>> {
        self.scan.statistics.clone()
    }
}

#[hook]
pub fn use_layer(request: Option<Request>) -> Loaded<Layer> {
    use_task(request, |request, publisher| async move {
        if request.delay_ms > 0 {
            TimeoutFuture::new(request.delay_ms).await;
        }
        let subject = request.region.as_ref().map_or_else(|| request.subject.clone(), |region| request.within(region));
        let publish = |scan: &ArrayScan| publisher.publish(Layer { request: request.clone(), scan: scan.clone() });
        let scan = scan(&pool(), &subject, &request.wanted, &publish).await?;
        Ok(Layer { request, scan })
    })
}
