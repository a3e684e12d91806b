//! One array against another.

use std::rc::Rc;

use super::Plot;
use super::axes::{AxisTicks, IndexAxis, draw_axes};
use super::legend::{Legend, Swatch};
use super::surface::{Anchor, FONT_SIZE, Point, Rect, Surface, TextStyle, faded, text_width};
use super::ticks::value_ticks;
use super::viewport::{Viewport, Window, extent};
use crate::analysis::{ColourMap, Dot, Pixel, PointColours, Rgba, Scale, Scatter};
use crate::client::{Pool, prepare};
use crate::engine::Subject;
use crate::engine::jobs::PlotPoints;
use crate::model::DType;
use crate::view::keys;
use crate::view::setting::Settings;
use crate::{Result, human};

/// Of the grid on which points are counted.
const SIDE: usize = 600;
/// More are drawn as the pixels of that grid.
const MAX_ROUND_DOTS: usize = 5000;
/// In a crowd of points, only so many get their labels: those that stand alone.
const MAX_LABELS: usize = 150;
/// A label may hide this many other dots.
const MAX_COVERED_DOTS: usize = 2;

/// What is to be plotted.
#[derive(Clone, PartialEq)]
pub struct Points {
    /// For x and y, as are the names.
    pub subjects: [Subject; 2],
    pub names: [String; 2],
    /// With its name.
    pub colours: Option<(String, Subject)>,
    /// The axis along which the points lie, which may have labels for them.
    pub rows: Option<IndexAxis>,
    /// `None` for every point. On a logarithmic plot, its y is the base-10 logarithm.
    pub window: Option<Window>,
    pub is_logarithmic: bool,
    /// Whether a line joins the points from left to right.
    pub is_joined: bool,
}

#[derive(Clone)]
pub struct ScatterPlot {
    pub points: Points,
    pub whole: Option<Rc<Scatter>>,
    /// Of the window.
    pub detail: Option<Rc<Scatter>>,
}

/// Without going through the dots.
impl PartialEq for ScatterPlot {
    fn eq(&self, other: &Self) -> bool {
        let pointers = |plot: &Self| [&plot.whole, &plot.detail].map(|own| own.as_ref().map(Rc::as_ptr));
        self.points == other.points && pointers(self) == pointers(other)
    }
}

impl Points {
    pub fn new(subjects: [Subject; 2], settings: &Settings) -> Self {
        let window = settings.get(&keys::BOUNDS).and_then(|bounds| Window::try_from(bounds).ok());
        let window = window.filter(|window| window.iter().all(|(low, high)| low < high));
        Self {
            subjects,
            names: Default::default(),
            colours: None,
            rows: None,
            window,
            is_logarithmic: false,
            is_joined: false,
        }
    }

    pub fn job(&self, bounds: Option<Window>) -> PlotPoints {
        let [x, y] = self.subjects.clone();
        let colours = self.colours.clone().map(|(_, subject)| subject);
        PlotPoints { x, y, colours, bounds, side: SIDE, is_logarithmic: self.is_logarithmic }
    }

    pub async fn read(pool: &Pool, job: PlotPoints) -> Result<Scatter> {
        prepare(pool, &job.x).await?;
        pool.run(&job).await
    }
}

impl ScatterPlot {
    fn shown(&self) -> Option<&Scatter> {
        self.detail.as_deref().or(self.whole.as_deref())
    }

    pub fn viewport(&self, size: Point) -> Viewport {
        self.lay_out(size).0
    }

    fn lay_out(&self, size: Point) -> (Viewport, [AxisTicks; 2]) {
        let Points { names, is_logarithmic, .. } = &self.points;
        let bounds = self.whole.as_ref().map_or([(0.0, 1.0); 2], |whole| whole.bounds);
        let window = self.points.window.unwrap_or(bounds);
        let (scale, range) = match is_logarithmic {
            true => (Scale::Log, (10_f64.powf(window[1].0), 10_f64.powf(window[1].1))),
            false => (Scale::Linear, window[1]),
        };
        let x = AxisTicks::new(value_ticks(&DType::F64, Scale::Linear, window[0], size[0] / 110.0), &names[0]);
        let y = AxisTicks::new(value_ticks(&DType::F64, scale, range, size[1] / 50.0), &names[1]).flipped();
        let rects = vec![Rect::inside(size, [y.depth(false).max(64.0) + 4.0, 12.0, 22.0, x.depth(true) + 2.0])];
        let minimum = bounds.map(|bounds| extent(bounds) * 1e-9);
        (Viewport { rects, window, bounds, minimum, squares_up: false, rises_upwards: true }, [x, y])
    }

    fn dots<'a>(&'a self, viewport: &'a Viewport) -> impl Iterator<Item = (Point, &'a Dot)> {
        let dots =
            self.shown().into_iter().flat_map(|scatter| scatter.dots.iter().map(|dot| (scatter.place_of(dot), dot)));
        dots.map(|(place, dot)| (viewport.project(viewport.rects[0], place), dot))
    }

    /// With where it is.
    pub fn nearest<'a>(&'a self, viewport: &'a Viewport, [x, y]: Point) -> Option<(Point, &'a Dot)> {
        let distance = |([own_x, own_y], _): &(Point, &Dot)| (own_x - x).powi(2) + (own_y - y).powi(2);
        self.dots(viewport)
            .filter(|(centre, _)| viewport.rects[0].contains(*centre))
            .min_by(|a, b| distance(a).total_cmp(&distance(b)))
    }

    fn draw_dots(&self, surface: &dyn Surface, viewport: &Viewport, scatter: &Scatter) {
        let Scatter { bounds, side, dots, colours, .. } = scatter;
        let painter =
            if let Some(PointColours::Numbers(colouring, _)) = colours { Some(colouring.painter()) } else { None };
        let fullest = dots.iter().map(|dot| dot.count).fold(2, u32::max);
        let is_sparse = dots.len() <= MAX_ROUND_DOTS;
        let colour = |dot: &Dot| {
            let crowding = f64::from(dot.count).ln() / f64::from(fullest).ln();
            match (colours, &painter) {
                (_, Some(painter)) => painter.colour(&Pixel::repeated(dot.colour, 1, None)),
                (Some(_), None) => ColourMap::nth(dot.colour as usize),
                _ if is_sparse && !self.points.is_joined => faded(surface.palette().accent, 0.6 + 0.4 * crowding),
                _ => faded(surface.palette().accent, 0.35 + 0.65 * crowding),
            }
        };
        if is_sparse {
            let radius = if dots.len() > 500 { 1.8 } else { 3.0 };
            return self.dots(viewport).for_each(|(centre, dot)| surface.circle(centre, radius, colour(dot), None));
        }
        // Each is two pixels a side, so that a lone one is seen.
        let mut pixels: Vec<Rgba> = vec![[0; 4]; side * side];
        for dot in dots {
            let [column, row] = [dot.square as usize % side, side - 1 - dot.square as usize / side];
            let own = colour(dot);
            for (column, row) in [(column, row), (column + 1, row), (column, row + 1), (column + 1, row + 1)] {
                let pixel = &mut pixels[row.min(side - 1) * side + column.min(side - 1)];
                *pixel = if own[3] >= pixel[3] { own } else { *pixel };
            }
        }
        let corners = [[bounds[0].0, bounds[1].1], [bounds[0].1, bounds[1].0]]
            .map(|place| viewport.project(viewport.rects[0], place));
        surface.image(&pixels, *side, Rect::between(corners[0], corners[1]));
    }

    /// Through the mean height of each column of the grid.
    fn draw_line(&self, surface: &dyn Surface, viewport: &Viewport, side: usize) {
        let mut columns = vec![([0.0; 2], 0.0); side];
        for ([x, y], dot) in self.dots(viewport) {
            let (sum, count) = &mut columns[dot.square as usize % side];
            *sum = [x, sum[1] + y * f64::from(dot.count)];
            *count += f64::from(dot.count);
        }
        let means = columns.iter().filter(|(_, count)| *count > 0.0).map(|([x, sum], count)| [*x, sum / count]);
        surface.line(&means.collect::<Vec<_>>(), surface.palette().accent, 1.5);
    }

    /// Wherever one has room.
    fn draw_labels(&self, surface: &dyn Surface, viewport: &Viewport, rows: &IndexAxis) {
        let plot = viewport.rects[0];
        let mut dots: Vec<_> = self.dots(viewport).filter(|(centre, _)| plot.contains(*centre)).collect();
        dots.sort_by(|a, b| a.0[1].total_cmp(&b.0[1]));
        let mut taken: Vec<Rect> = Vec::new();
        for &([x, y], dot) in dots.iter().filter(|(_, dot)| dot.count == 1) {
            let Some(label) = rows.label(dot.index).filter(|_| taken.len() < MAX_LABELS) else { continue };
            let rect = Rect { corner: [x + 5.0, y - FONT_SIZE / 2.0], size: [text_width(&label), FONT_SIZE] };
            let beside = &dots[dots.partition_point(|(own, _)| own[1] < rect.corner[1])..];
            let mut covered =
                beside.iter().take_while(|(own, _)| own[1] < rect.end()[1]).filter(|(own, _)| rect.contains(*own));
            let overlaps = |other: &Rect| {
                (0..2).all(|side| rect.corner[side] < other.end()[side] && other.corner[side] < rect.end()[side])
            };
            if plot.contains(rect.end()) && !taken.iter().any(overlaps) && covered.nth(MAX_COVERED_DOTS).is_none() {
                surface.text(
                    &label,
                    [x + 5.0, y],
                    TextStyle { colour: surface.palette().ink, ..surface.style(Anchor::Start) },
                );
                taken.push(rect);
            }
        }
    }
}

impl Plot for ScatterPlot {
    fn draw(&self, surface: &dyn Surface, size: Point) {
        let Some(scatter) = self.shown() else { return };
        let (viewport, ticks) = self.lay_out(size);
        draw_axes(surface, viewport.rects[0], &ticks, true);
        surface.clipped(viewport.rects[0], &mut || {
            if self.points.is_joined {
                self.draw_line(surface, &viewport, scatter.side);
            }
            self.draw_dots(surface, &viewport, scatter);
            if let Some(rows) = self.points.rows.as_ref().filter(|rows| rows.has_words()) {
                self.draw_labels(surface, &viewport, rows);
            }
        });
    }

    fn legend(&self, _: Point, _: f64) -> Legend {
        let Some(whole) = &self.whole else { return Legend::default() };
        let title = self.points.colours.as_ref().map_or("", |(name, _)| name);
        let mut legend = match &whole.colours {
            Some(PointColours::Numbers(colouring, dtype)) => {
                let mut seen = Pixel::UNREAD;
                whole.dots.iter().for_each(|dot| seen.merge(&Pixel::repeated(dot.colour, 1, None)));
                Legend::of_colours(colouring, dtype, &seen, title)
            }
            Some(PointColours::Words(names)) => {
                let swatches = names.iter().enumerate().map(|(number, name)| Swatch::new(ColourMap::nth(number), name));
                Legend { swatches: swatches.collect(), ..Legend::default() }
            }
            None => Legend::default(),
        };
        let left_out = human::counted(whole.undrawable, "point");
        legend.notes.extend((whole.undrawable > 0).then(|| format!("{left_out} missing, not finite or off the scale")));
        legend
    }
}
