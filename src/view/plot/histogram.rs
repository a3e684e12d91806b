//! How many cells have each value.

use std::rc::Rc;

use super::Plot;
use super::axes::{AxisTicks, draw_axes};
use super::legend::Legend;
use super::surface::{Point, Rect, Surface, faded};
use super::ticks::value_ticks;
use crate::analysis::{Scale, Statistics};
use crate::model::DType;

const BAR_WIDTH: f64 = 3.0;
const MAX_BARS: f64 = 120.0;

#[derive(Clone, PartialEq)]
pub struct Histogram {
    pub statistics: Rc<Statistics>,
    pub dtype: DType,
    pub scale: Scale,
    pub domain: (f64, f64),
    /// Bars outside it are faint.
    pub range: (f64, f64),
    pub counts: Scale,
    /// A small one has no axis of counts.
    pub is_small: bool,
    pub units: String,
}

impl Histogram {
    pub fn rect(&self, size: Point) -> Rect {
        let bottom = if self.units.is_empty() { 28.0 } else { 44.0 };
        Rect::inside(size, if self.is_small { [14.0, 3.0, 14.0, 20.0] } else { [88.0, 12.0, 24.0, bottom] })
    }

    /// The range that the bars span, and the count of each.
    pub fn bars(&self, width: f64) -> ((f64, f64), Vec<f64>) {
        let Self { statistics, dtype, scale, domain, .. } = self;
        let mut count =
            (width / BAR_WIDTH).min(MAX_BARS).min((statistics.finite() as f64).sqrt().max(10.0) * 2.0).max(1.0).floor();
        let mut domain = *domain;
        if !matches!(dtype, DType::Float(_))
            && *scale == Scale::Linear
            && domain.1 - domain.0 < 1e6
            && domain.1.abs() < 1e15
        {
            // Each bar holds the same number of integers, or the bars would form a comb.
            let values = (domain.1.floor() - domain.0.ceil() + 1.0).max(1.0);
            let each = (values / count).ceil();
            count = (values / each).ceil();
            domain = (domain.0.ceil() - 0.5, domain.0.ceil() - 0.5 + count * each);
        }
        (domain, statistics.distribution.histogram(count as usize, |value| scale.share(value, domain)))
    }
}

impl Plot for Histogram {
    fn draw(&self, surface: &dyn Surface, size: Point) {
        let rect = self.rect(size);
        let (domain, counts) = self.bars(rect.size[0]);
        let tallest = counts.iter().copied().fold(1.0, f64::max);
        let heights = (if self.counts == Scale::Log { 0.5 } else { 0.0 }, tallest);
        let room = if matches!(self.dtype, DType::DateTime(_)) { 200.0 } else { 64.0 };
        let x = AxisTicks::new(value_ticks(&self.dtype, self.scale, domain, rect.size[0] / room), &self.units);
        let y = AxisTicks::new(value_ticks(&DType::I64, self.counts, heights, rect.size[1] / 50.0), "cells").flipped();
        draw_axes(surface, rect, &[x, if self.is_small { AxisTicks::default() } else { y }], !self.is_small);

        let [low, high] = [self.range.0, self.range.1].map(|end| self.scale.share(end, domain));
        let edge = |bar: usize| bar as f64 / counts.len() as f64;
        for (bar, count) in counts.iter().enumerate().filter(|(_, count)| **count > 0.0) {
            // Even one cell in a billion leaves a trace.
            let height = (self.counts.share(*count, heights) * rect.size[1]).max(1.5);
            let [left, right] = [bar, bar + 1].map(|bar| rect.point([edge(bar), 0.0])[0].round());
            let width = (right - left - if right - left > 5.0 { 1.0 } else { 0.0 }).max(1.0);
            let colour =
                faded(surface.palette().accent, if edge(bar + 1) >= low && edge(bar) <= high { 1.0 } else { 0.3 });
            surface.fill(Rect { corner: [left, rect.end()[1] - height], size: [width, height] }, colour);
        }
        let cuts = self.range.0 > self.domain.0 || self.range.1 < self.domain.1;
        for end in [low, high].into_iter().filter(|end| cuts && (0.02..0.98).contains(end)) {
            surface.fill(Rect { corner: rect.point([end, 0.0]), size: [1.0, rect.size[1]] }, surface.palette().ink);
        }
    }

    fn legend(&self, _: Point, _: f64) -> Legend {
        let is_cut = self.statistics.range().is_some_and(|(min, max)| min < self.domain.0 || max > self.domain.1);
        Legend {
            notes: Vec::from_iter(is_cut.then(|| "Some values lie outside this range.".to_owned())),
            ..Legend::default()
        }
    }
}
