//! Curves over an index. Where a pixel covers many cells, a band spans their minimum and maximum.

use std::rc::Rc;

use super::Plot;
use super::axes::{AxisTicks, IndexAxis, draw_axes};
use super::legend::{Legend, Swatch};
use super::surface::{Point, Rect, Surface, faded};
use super::ticks::value_ticks;
use super::viewport::{Viewport, extent};
use crate::analysis::{ColourMap, Mark, Pixel, Rgba, Scale};
use crate::model::DType;
use crate::view::Layer;

/// Points are dotted when they are this many pixels apart.
const DOTTED_SPACING: f64 = 9.0;
const MAX_NAMED: usize = 16;
const HEADROOM: f64 = 0.04;

#[derive(Clone, PartialEq)]
pub struct Curve {
    pub name: String,
    /// Its last axis runs along x.
    pub layer: Rc<Layer>,
    /// Its place along the layer's other axes.
    pub panel: Vec<u64>,
}

#[derive(Clone, PartialEq)]
pub struct LinePlot {
    pub curves: Vec<Curve>,
    pub axis: IndexAxis,
    /// In cells, each of which is one unit wide.
    pub window: (f64, f64),
    pub scale: Scale,
    /// `None` to fit what is in view.
    pub range: Option<(f64, f64)>,
    pub focus: Option<u64>,
    pub value_name: String,
    pub note: Option<String>,
}

impl Curve {
    /// The pixels in `window` and one beyond each end, each with the middle of its cells.
    fn points(&self, (start, end): (f64, f64)) -> Vec<(f64, Pixel)> {
        let Some(picture) = self.layer.scan.picture.as_ref().map(|picture| picture.borrow()) else {
            return Vec::new();
        };
        let cells = self.layer.cells_along(0);
        let factor = self.layer.factors()[0];
        let pixel_of = |cell: f64| (cell as u64).saturating_sub(cells.start) / factor;
        let pixels =
            pixel_of(start).saturating_sub(1)..(pixel_of(end) + 2).min((cells.end - cells.start).div_ceil(factor));
        let point = |pixel: u64| {
            let first = cells.start + pixel * factor;
            (
                (first + (first + factor).min(cells.end)) as f64 / 2.0,
                *picture.pixel(&[&self.panel[..], &[pixel]].concat()),
            )
        };
        pixels.map(point).collect()
    }
}

impl LinePlot {
    pub fn new(curves: Vec<Curve>, axis: IndexAxis, window: (f64, f64), scale: Scale) -> Self {
        Self { curves, axis, window, scale, range: None, focus: None, value_name: String::new(), note: None }
    }

    /// Those that the legend and the readout have room for.
    pub fn named(&self) -> &[Curve] {
        &self.curves[..self.curves.len().min(MAX_NAMED)]
    }

    fn points(&self) -> Vec<Vec<(f64, Pixel)>> {
        self.curves.iter().map(|curve| curve.points(self.window)).collect()
    }

    pub fn viewport(&self, size: Point) -> Viewport {
        self.lay_out(size, &self.points()).0
    }

    /// With the range of values that it spans.
    fn lay_out(&self, size: Point, points: &[Vec<(f64, Pixel)>]) -> (Viewport, [AxisTicks; 2], (f64, f64)) {
        let range = self.range.map_or_else(|| fitted_range(points, self.scale), |range| self.scale.fit(range, None));
        let dtype = self.curves.first().map_or(DType::F64, |curve| curve.layer.scan.array.dtype.clone());
        let y = AxisTicks::new(value_ticks(&dtype, self.scale, range, size[1] / 50.0), &self.value_name).flipped();
        let x = AxisTicks::of_indices(&self.axis, self.window, size[0] - 90.0, true);
        let rects = vec![Rect::inside(size, [y.depth(false).max(56.0) + 4.0, 12.0, 22.0, x.depth(true) + 2.0])];
        let [window, bounds] = [self.window, (0.0, self.axis.span.count as f64)].map(|along| [along, (0.0, 1.0)]);
        (Viewport { rects, window, bounds, minimum: [4.0, 1.0], squares_up: false, rises_upwards: true }, [x, y], range)
    }
}

impl Plot for LinePlot {
    fn draw(&self, surface: &dyn Surface, size: Point) {
        if self.curves.is_empty() {
            return;
        }
        let points = self.points();
        let (viewport, ticks, range) = self.lay_out(size, &points);
        let rect = viewport.rects[0];
        draw_axes(surface, rect, &ticks, true);
        surface.clipped(rect, &mut || {
            if let Some(at) = self.focus {
                let corner = viewport.project(rect, [at as f64 + 0.5, 1.0]);
                surface.fill(Rect { corner, size: [1.0, rect.size[1]] }, surface.palette().ink);
            }
            for (number, own) in points.iter().enumerate() {
                let colour =
                    if points.len() == 1 { surface.palette().accent } else { curve_colour(number, points.len()) };
                draw_curve(surface, &viewport, own, colour, self.scale, range);
            }
        });
    }

    fn legend(&self, _: Point, _: f64) -> Legend {
        let points = self.points();
        let is_present =
            |mark: &Mark| points.iter().flatten().any(|(_, pixel)| mark_of(pixel, self.scale) == Some(*mark));
        let names = self.named().iter().enumerate().filter(|_| self.curves.len() > 1);
        let names = names.map(|(number, curve)| Swatch::new(curve_colour(number, self.curves.len()), &curve.name));
        let marks = Mark::ALL.into_iter().filter(is_present).map(|mark| Swatch::new(mark.colour(), mark.name()));
        Legend { ramp: None, swatches: names.chain(marks).collect(), notes: self.note.iter().cloned().collect() }
    }
}

fn curve_colour(number: usize, count: usize) -> Rgba {
    if count <= 10 {
        ColourMap::nth(number)
    } else {
        ColourMap::Turbo.colour(0.05 + 0.9 * number as f64 / count as f64)
    }
}

fn mark_of(pixel: &Pixel, scale: Scale) -> Option<Mark> {
    pixel.mark().or((scale == Scale::Log && pixel.min <= 0.0).then_some(Mark::NotPositive))
}

fn fitted_range(points: &[Vec<(f64, Pixel)>], scale: Scale) -> (f64, f64) {
    let mut all = Pixel::UNREAD;
    let mut min_positive = f64::INFINITY;
    for (_, pixel) in points.iter().flatten() {
        all.merge(pixel);
        min_positive = [pixel.min, pixel.max].into_iter().filter(|end| *end > 0.0).fold(min_positive, f64::min);
    }
    let range = scale.fit(all.mean().map_or((0.0, 1.0), |_| (all.min, all.max)), Some(min_positive));
    (scale.value_at(-HEADROOM, range).max(f64::MIN), scale.value_at(1.0 + HEADROOM, range).min(f64::MAX))
}

fn draw_curve(
    surface: &dyn Surface,
    viewport: &Viewport,
    points: &[(f64, Pixel)],
    colour: Rgba,
    scale: Scale,
    range: (f64, f64),
) {
    let rect = viewport.rects[0];
    // What a log scale cannot show sinks out of sight.
    let height = |value: f64| Some(scale.share(value, range)).filter(|share| *share > -10.0).unwrap_or(-10.0).min(10.0);
    let project = |x: f64, value: f64| viewport.project(rect, [x, height(value)]);
    let is_drawn = |pixel: &Pixel| pixel.count() > 0 && (scale != Scale::Log || pixel.max > 0.0);
    let is_dense = points.iter().any(|(_, pixel)| pixel.count() > 1);
    for run in points.split(|(_, pixel)| !is_drawn(pixel)).filter(|run| !run.is_empty()) {
        if is_dense {
            let upper = run.iter().map(|(x, pixel)| project(*x, pixel.max));
            let band: Vec<Point> = upper.chain(run.iter().rev().map(|(x, pixel)| project(*x, pixel.min))).collect();
            surface.polygon(&band, faded(colour, 0.35));
            surface.line(&band, faded(colour, 0.35), 1.0);
        }
        let means: Vec<Point> = run.iter().map(|(x, pixel)| project(*x, pixel.mean().unwrap_or_default())).collect();
        surface.line(&means, colour, if points.len() > 600 { 1.0 } else { 1.5 });
        if run.len() == 1 || (!is_dense && rect.size[0] / extent(viewport.window[0]) >= DOTTED_SPACING) {
            means.iter().for_each(|point| surface.circle(*point, 2.5, colour, None));
        }
    }
    for (x, mark) in points.iter().filter_map(|(x, pixel)| Some((*x, mark_of(pixel, scale)?))) {
        let is_low = matches!(mark, Mark::NegativeInfinity | Mark::NotPositive);
        let [x, y] = viewport.project(rect, [x, if is_low { 0.0 } else { 1.0 }]);
        surface.fill(Rect { corner: [x - 1.5, y - 10.0], size: [3.0, 20.0] }, mark.colour());
    }
}
