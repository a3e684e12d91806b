//! The passes behind a view: over the whole array, over the slice, and over the part in view.
//! Where they are the same pass it is made once.

use std::cell::Cell;
use std::rc::Rc;

use yew::prelude::*;

use super::{AxisLayout, AxisRole, Framing};
use crate::Error;
use crate::analysis::Wanted;
use crate::engine::Subject;
use crate::model::Region;
use crate::ui::hooks::Loaded;
use crate::ui::keys;
use crate::ui::plot::{Layer, Request, Window, use_layer};
use crate::ui::state::State;

/// The most pixels of a plane along x and y. A larger array gets fewer, since every pixel has to be sent and
/// coloured while the pass is under way, and zooming in fetches more.
const SMALL_PLANE: [u64; 2] = [800, 600];
const LARGE_PLANE: [u64; 2] = [640, 420];
const SMALL_CELLS: u64 = 1 << 20;
const LINE_PIXELS: u64 = 2048;
const DETAIL_DELAY_MS: u32 = 50;

#[derive(Clone, PartialEq)]
pub struct Layers {
    pub whole: Loaded<Layer>,
    /// In whose terms the indices of `whole` are.
    pub whole_framing: Rc<Framing>,
    /// Of the slice.
    pub overview: Loaded<Layer>,
    pub detail: Loaded<Layer>,
    /// What is in view, in cells of the slice. A line has only x.
    pub window: Window,
    /// What the statistics, and the picture in view, would cost, while they wait for a click.
    pub whole_cost: Option<u64>,
    pub view_cost: Option<u64>,
}

impl Layers {
    pub fn error(&self) -> Option<&Error> {
        [&self.whole, &self.overview, &self.detail].into_iter().find_map(|layer| layer.error.as_ref())
    }
}

#[hook]
pub fn use_layers(state: &State, subject: &Subject, framing: &Rc<Framing>, is_approved: bool) -> Layers {
    let info = &framing.info;
    let fill = framing.marked_fill(state);
    let request = |framing: &Framing, region: Option<Region>, statistics: bool| {
        let cells = region.as_ref().map_or_else(|| framing.shape(), Region::shape);
        let picture = max_pixels(framing, &cells);
        let wanted = Wanted { statistics, fill: fill.filter(|_| picture.is_some()), picture };
        Request {
            subject: Subject { expression: framing.expression(), ..subject.clone() },
            region,
            wanted,
            delay_ms: 0,
        }
    };
    let cost = |region: &Region| (info.is_costly(region) && !is_approved).then(|| info.cost(region));
    let whole_cost = cost(&info.whole()).filter(|_| info.has_numbers());

    // It takes the picture of the first view along, and goes on whatever the view does afterwards.
    let first = use_memo((subject.clone(), framing.part, whole_cost), |_| {
        let own = if framing.is_whole() { framing.clone() } else { Rc::new(framing.whole()) };
        (request(&own, None, true), own, Cell::new(false))
    });
    let (whole_request, whole_framing, has_begun) = &*first;

    let wanted = request(framing, None, true);
    let is_shared = wanted == *whole_request || (framing.is_whole() && wanted.wanted.picture.is_none());
    let has_overview = info.has_numbers() && cost(&framing.region()).is_none();
    let own_overview = use_layer(Some(wanted.clone()).filter(|_| has_overview && !is_shared));
    // A quick slice goes first, or the pass would keep the workers from its picture.
    let is_quick = has_overview && !is_shared && info.cost(&framing.region()) < info.cost(&info.whole()) / 4;
    has_begun.set(has_begun.get() || !is_quick || own_overview.is_final || own_overview.error.is_some());
    let is_due = has_begun.get() && info.has_numbers() && whole_cost.is_none();
    let whole = use_layer(is_due.then(|| whole_request.clone()));
    let mut overview = if is_shared { whole.clone() } else { own_overview };
    // The last picture stays while the next is read, if it has the same geometry.
    let fits = |layer: &Layer| {
        layer.request.subject.expression.axes == wanted.subject.expression.axes
            && layer.scan.array.shape == framing.shape()
    };
    overview.latest.take_if(|layer| {
        wanted.wanted.picture.is_some() && !(fits(layer) && layer.request.wanted.picture == wanted.wanted.picture)
    });

    let window = window(state, framing, has_overview);
    let in_view = cells_in_view(framing, window);
    let view_cost = cost(&framing.region_of(&in_view));
    let finer = request(framing, Some(in_view.clone()), !has_overview);
    let is_finer = factors(&in_view.shape(), &finer)
        .iter()
        .zip(factors(&framing.shape(), &wanted))
        .any(|(own, coarse)| own * 2 <= coarse);
    let is_wanted =
        info.has_numbers() && wanted.wanted.picture.is_some() && view_cost.is_none() && (is_finer || !has_overview);
    let mut detail = use_layer(is_wanted.then_some(Request { delay_ms: DETAIL_DELAY_MS, ..finer }));
    detail.latest.take_if(|layer| layer.request.subject != wanted.subject || layer.region().0.len() != in_view.0.len());
    Layers { whole, whole_framing: whole_framing.clone(), overview, detail, window, whole_cost, view_cost }
}

fn factors(cells: &[u64], request: &Request) -> Vec<u64> {
    cells
        .iter()
        .zip(request.wanted.picture.iter().flatten())
        .map(|(cells, limit)| cells.div_ceil((*limit).max(1)))
        .collect()
}

/// For each axis of `cells`, which is the subject or a part of it.
fn max_pixels(framing: &Framing, cells: &[u64]) -> Option<Vec<u64>> {
    let mut limit = cells.to_vec();
    match (framing.layout, &mut limit[..]) {
        (AxisLayout::Line, [.., x]) => *x = LINE_PIXELS,
        (AxisLayout::Heatmap | AxisLayout::Image, [.., y, x]) => {
            let across = framing.axis(AxisRole::Spread).map_or(1, |axis| framing.spans[axis].count.isqrt().max(1));
            let is_small = framing.shape().iter().product::<u64>() < SMALL_CELLS;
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
fn window(state: &State, framing: &Framing, has_overview: bool) -> Window {
    let axes = [AxisRole::Columns, AxisRole::Rows].map(|role| framing.axis(role));
    let asked = match framing.layout {
        AxisLayout::Line => state.get(&keys::SPAN).map(|x| [x, (0.0, 1.0)]),
        _ => state.get(&keys::ZOOM).and_then(|zoom| Some([*zoom.get(1)?, zoom[0]])),
    };
    let corner = (!has_overview)
        .then(|| framing.info.cheap_corner(&framing.region(), &axes.into_iter().flatten().collect::<Vec<_>>()));
    [0, 1].map(|side| {
        let Some(axis) = axes[side] else { return (0.0, 1.0) };
        let span = framing.spans[axis];
        let default =
            corner.as_ref().map_or(span.count, |corner| corner.shape()[axis].div_ceil(span.step.unsigned_abs()));
        let (start, end) =
            asked.map(|asked| asked[side]).filter(|(start, end)| start < end).unwrap_or((0.0, default as f64));
        let length = (end - start).max(1.0).min(span.count as f64);
        let start = start.min(span.count as f64 - length).max(0.0);
        (start, (start + length).min(span.count as f64))
    })
}

fn cells_in_view(framing: &Framing, window: Window) -> Region {
    let mut region = Region::whole(&framing.shape());
    let sides = if framing.layout == AxisLayout::Line { 1 } else { 2 };
    for (range, (start, end)) in region.0.iter_mut().rev().zip(window).take(sides) {
        *range = (start as u64).min(range.end)..(end.ceil() as u64).min(range.end);
    }
    region
}
