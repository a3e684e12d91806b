//! Between a plot's units and its pixels.

use super::surface::Rect;
use super::ticks::number_text;
use crate::model::DType;

/// What is in view along x and along y.
pub type Window = [(f64, f64); 2];

/// Where a plot is, and how far it can be zoomed.
#[derive(Clone, PartialEq)]
pub struct Viewport {
    /// Each shows the same window.
    pub rects: Vec<Rect>,
    pub window: Window,
    pub bounds: Window,
    /// The least that must stay in view. An axis that cannot be zoomed has all of its bounds here.
    pub minimum: [f64; 2],
    /// Whether zooming in should first make the units of x and y the same size.
    pub squares_up: bool,
    pub rises_upwards: bool,
}

impl Viewport {
    fn rect_at(&self, point: [f64; 2]) -> Rect {
        self.rects.iter().find(|rect| rect.contains(point)).or(self.rects.first()).copied().unwrap_or_default()
    }

    /// The number of the rectangle under `point`, and the place there in the window's units.
    pub fn locate(&self, point: [f64; 2]) -> Option<(usize, [f64; 2])> {
        let number = self.rects.iter().position(|rect| rect.contains(point))?;
        let shares = self.upright(self.rects[number].shares(point));
        Some((number, [0, 1].map(|side| self.window[side].0 + shares[side] * extent(self.window[side]))))
    }

    /// The point in `rect` for a place in the window's units.
    pub fn project(&self, rect: Rect, place: [f64; 2]) -> [f64; 2] {
        rect.point(self.upright([0, 1].map(|side| (place[side] - self.window[side].0) / extent(self.window[side]))))
    }

    fn upright(&self, [x, y]: [f64; 2]) -> [f64; 2] {
        [x, if self.rises_upwards { 1.0 - y } else { y }]
    }

    /// Magnifies by `factor` and carries what was at the point `from` to the point `to`. `None` is everything.
    pub fn moved(&self, from: [f64; 2], to: [f64; 2], factor: f64) -> Option<Window> {
        let rect = self.rect_at(from);
        let from = self.upright(rect.shares(from));
        let to = self.upright(rect.shares(to));
        let unit = |side: usize| rect.size[side] / extent(self.window[side]);
        let window = [0, 1].map(|side| {
            let finest = unit(0).min(unit(1)) * factor;
            let factor = if self.squares_up && factor > 1.0 { (finest / unit(side)).max(1.0) } else { factor };
            let own = self.window[side];
            let bounds = self.bounds[side];
            let length = (extent(own) / factor).max(self.minimum[side].min(extent(own))).min(extent(bounds));
            let start = (own.0 + from[side] * extent(own) - to[side] * length).min(bounds.1 - length).max(bounds.0);
            // A link needs no more digits than a screen can tell apart.
            let round = |end: f64| number_text(&DType::F64, end, length / 2000.0).parse().unwrap_or(end);
            if length == extent(bounds) { bounds } else { (round(start), round(start + length)) }
        });
        (window != self.bounds).then_some(window)
    }
}

pub fn extent((start, end): (f64, f64)) -> f64 {
    end - start
}
