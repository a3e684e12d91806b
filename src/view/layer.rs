//! A picture of a view's subject, or of the part of it in view, and the requests for those.

use std::ops::Range;
use std::rc::Rc;

use super::plot::Window;
use super::setting::Settings;
use super::{AxisLayout, AxisRole, Framing, keys};
use crate::Result;
use crate::analysis::{Colouring, Statistics, Wanted};
use crate::client::{ArrayScan, Pool, scan};
use crate::engine::Subject;
use crate::model::Region;

/// The most pixels of a plane along x and y. A larger array gets fewer, since every pixel has to be sent and
/// coloured while the pass is under way, and zooming in fetches more.
const SMALL_PLANE: [u64; 2] = [800, 600];
const LARGE_PLANE: [u64; 2] = [640, 420];
const SMALL_CELLS: u64 = 1 << 20;
const LINE_PIXELS: u64 = 2048;

#[derive(Clone, PartialEq)]
pub struct Request {
    /// With no window of its own.
    pub subject: Subject,
    /// `None` for all of it.
    pub region: Option<Region>,
    pub wanted: Wanted,
}

#[derive(Clone, PartialEq)]
pub struct Layer {
    pub request: Request,
    pub scan: ArrayScan,
}

impl Request {
    /// The subject, narrowed to `region`.
    pub fn within(&self, region: &Region) -> Subject {
        self.subject.within(region.into())
    }

    /// `on_partial` sees each state on the way.
    pub async fn run(self, pool: &Pool, on_partial: &dyn Fn(Layer)) -> Result<Layer> {
        let subject = self.region.as_ref().map_or_else(|| self.subject.clone(), |region| self.within(region));
        let publish = |scan: &ArrayScan| on_partial(Layer { request: self.clone(), scan: scan.clone() });
        let scan = scan(pool, &subject, &self.wanted, &publish).await?;
        Ok(Layer { request: self, scan })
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

    pub fn is_shrunk(&self) -> bool {
        self.factors() != [1, 1]
    }

    /// The same picture with one cell's class in each pixel, if a mean would misrepresent them.
    pub fn sampled(&self, colouring: &Colouring) -> Option<Request> {
        let classes = colouring.classes(self.factors().iter().product()).filter(|_| self.is_shrunk())?;
        let wanted = Wanted { statistics: false, classes: Some(classes), ..self.request.wanted.clone() };
        Some(Request { wanted, ..self.request.clone() })
    }

    pub fn statistics(&self) -> Option<Rc<Statistics>> {
        self.scan.statistics.clone()
    }
}

impl Framing {
    /// For the subject, or for a `region` of it. `of` says what `x` is.
    pub fn request(&self, of: &Subject, settings: &Settings, region: Option<Region>, statistics: bool) -> Request {
        let picture = self.max_pixels(&region.as_ref().map_or_else(|| self.shape(), Region::shape));
        let fill = self.marked_fill(settings).filter(|_| picture.is_some());
        let wanted = Wanted { statistics, fill, picture, classes: None };
        // A grid shows complex numbers whole, but those have no statistics.
        let expr = if self.layout == AxisLayout::Grid { self.pooled().subject() } else { self.subject() };
        Request { subject: Subject { expr, ..of.clone() }, region, wanted }
    }

    /// Whether a picture of `region` alone would be much finer than the same part of one of the whole subject.
    pub fn is_worth_detail(&self, region: &Region) -> bool {
        let factors = |cells: Vec<u64>| {
            let limits = self.max_pixels(&cells).unwrap_or_default();
            cells.into_iter().zip(limits).map(|(cells, limit)| cells.div_ceil(limit.max(1)))
        };
        factors(region.shape()).zip(factors(self.shape())).any(|(own, coarse)| own * 2 <= coarse)
    }

    /// For each axis of `cells`, which is the subject or a part of it.
    fn max_pixels(&self, cells: &[u64]) -> Option<Vec<u64>> {
        let mut limit = cells.to_vec();
        match (self.layout, &mut limit[..]) {
            (AxisLayout::Line, [.., x]) => *x = LINE_PIXELS,
            (AxisLayout::Heatmap | AxisLayout::Image, [.., y, x]) => {
                let across =
                    self.axes(AxisRole::Spread).map(|axis| self.spans[axis].count).product::<u64>().isqrt().max(1);
                let is_small = self.shape().iter().product::<u64>() < SMALL_CELLS;
                let plane = if is_small { SMALL_PLANE } else { LARGE_PLANE };
                // A thin array can spend on one side what it does not need on the other.
                let [wide, tall] =
                    [(0, *y), (1, *x)].map(|(side, other)| if other < 64 { LINE_PIXELS } else { plane[side] } / across);
                (*x, *y) = (wide, tall);
            }
            _ => return None,
        }
        Some(limit)
    }

    /// The link's zoom, kept inside the slice. With no overview to show, the default is a corner that is cheap to read.
    pub fn window(&self, settings: &Settings, has_overview: bool) -> Window {
        let axes = [AxisRole::Columns, AxisRole::Rows].map(|role| self.axis(role));
        let asked = match self.layout {
            AxisLayout::Line => settings.get(&keys::SPAN).map(|x| [x, (0.0, 1.0)]),
            _ => settings.get(&keys::ZOOM).and_then(|zoom| Some([*zoom.get(1)?, zoom[0]])),
        };
        let corner = (!has_overview)
            .then(|| self.info.cheap_corner(&self.region(), &axes.into_iter().flatten().collect::<Vec<_>>()));
        [0, 1].map(|side| {
            let Some(axis) = axes[side] else { return (0.0, 1.0) };
            let span = self.spans[axis];
            let default =
                corner.as_ref().map_or(span.count, |corner| corner.shape()[axis].div_ceil(span.step.unsigned_abs()));
            let (start, end) =
                asked.map(|asked| asked[side]).filter(|(start, end)| start < end).unwrap_or((0.0, default as f64));
            let length = (end - start).max(1.0).min(span.count as f64);
            let start = start.min(span.count as f64 - length).max(0.0);
            (start, (start + length).min(span.count as f64))
        })
    }

    pub fn cells_in_view(&self, window: Window) -> Region {
        let mut region = Region::whole(&self.shape());
        let sides = if self.layout == AxisLayout::Line { 1 } else { 2 };
        for (range, (start, end)) in region.0.iter_mut().rev().zip(window).take(sides) {
            *range = (start as u64).min(range.end)..(end.ceil() as u64).min(range.end);
        }
        region
    }
}
