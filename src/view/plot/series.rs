//! A few short lines of points, each point standing for a field.

use super::Plot;
use super::axes::{AxisTicks, IndexAxis, draw_axes};
use super::legend::{Legend, Swatch};
use super::surface::{Point, Rect, Surface};
use super::ticks::value_ticks;
use crate::analysis::{ColourMap, Scale};
use crate::model::{DType, FieldPath, Span};

const HEADROOM: f64 = 0.06;

#[derive(Clone, PartialEq)]
pub struct PointSeries {
    pub name: String,
    /// Each with its name, and NaN where it has no value.
    pub points: Vec<(String, f64, FieldPath)>,
}

#[derive(Clone, PartialEq)]
pub struct SeriesPlot {
    pub series: Vec<PointSeries>,
    /// What x counts, and what y measures.
    pub names: [&'static str; 2],
    pub scale: Scale,
}

impl SeriesPlot {
    /// With the place of each point of each series that can be shown.
    pub fn lay_out(&self, size: Point) -> (Rect, [AxisTicks; 2], Vec<Vec<Option<Point>>>) {
        let Self { series, names, scale } = self;
        let values =
            || series.iter().flat_map(|series| &series.points).map(|point| point.1).filter(|value| value.is_finite());
        let ends = values().reduce(f64::min).zip(values().reduce(f64::max)).unwrap_or((0.0, 1.0));
        let range = scale.fit(ends, values().filter(|value| *value > 0.0).reduce(f64::min));
        let range =
            (scale.value_at(-HEADROOM, range).max(f64::MIN), scale.value_at(1.0 + HEADROOM, range).min(f64::MAX));
        let count = series.iter().map(|series| series.points.len() as u64).fold(1, u64::max);
        let along = IndexAxis { name: names[0].to_owned(), span: Span::of(0..count), labels: None };
        let x = AxisTicks::of_indices(&along, (0.0, count as f64), size[0] - 90.0, true);
        let y = AxisTicks::new(value_ticks(&DType::F64, *scale, range, size[1] / 36.0), names[1]).flipped();
        let rect = Rect::inside(size, [y.depth(false).max(56.0) + 4.0, 8.0, 22.0, x.depth(true) + 2.0]);
        let project = |(at, (_, value, _)): (usize, &(String, f64, FieldPath))| {
            Some(rect.point([(at as f64 + 0.5) / count as f64, 1.0 - scale.share(*value, range)]))
                .filter(|point| rect.contains(*point))
        };
        let lines: Vec<Vec<_>> =
            series.iter().map(|series| series.points.iter().enumerate().map(project).collect()).collect();
        (rect, [x, y], lines)
    }
}

impl Plot for SeriesPlot {
    fn draw(&self, surface: &dyn Surface, size: Point) {
        let (rect, ticks, lines) = self.lay_out(size);
        draw_axes(surface, rect, &ticks, true);
        for (number, line) in lines.iter().enumerate() {
            let colour = ColourMap::nth(number);
            for run in line.split(Option::is_none) {
                surface.line(&run.iter().flatten().copied().collect::<Vec<_>>(), colour, 1.5);
            }
            line.iter().flatten().for_each(|point| surface.circle(*point, 2.5, colour, None));
        }
    }

    fn legend(&self, _: Point, _: f64) -> Legend {
        let named = self.series.iter().enumerate().filter(|(_, series)| !series.name.is_empty());
        Legend {
            swatches: named.map(|(number, series)| Swatch::new(ColourMap::nth(number), &series.name)).collect(),
            ..Legend::default()
        }
    }
}
