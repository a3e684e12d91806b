//! Curves over an index. Where a pixel covers many cells, a band spans their minimum and maximum.

use std::rc::Rc;

use futures::future::try_join_all;
use yew::prelude::*;

use super::axes::{AxisTicks, IndexAxis, draw_rulers};
use super::colour_bar::swatch;
use super::gestures::{Viewport, extent, use_gestures};
use super::layer::Layer;
use super::readout::{plot_box, readout};
use super::surface::{Rect, Surface, css_colour};
use super::ticks::value_ticks;
use crate::analysis::{ColourMap, Mark, Pixel, Rgba, Scale};
use crate::engine::jobs::ReadCells;
use crate::model::{DType, Region};
use crate::ui::hooks::{use_size, use_task};
use crate::ui::theme::Theme;
use crate::web::pool;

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

#[derive(Clone, PartialEq, Properties)]
pub struct LinePlotProps {
    pub curves: Vec<Curve>,
    pub axis: IndexAxis,
    /// In cells, each of which is one unit wide.
    pub window: (f64, f64),
    pub on_zoom: Callback<Option<(f64, f64)>>,
    pub scale: Scale,
    /// `None` to fit what is in view.
    #[prop_or_default]
    pub range: Option<(f64, f64)>,
    #[prop_or_default]
    pub focus: Option<u64>,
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

#[component]
pub fn LinePlot(props: &LinePlotProps) -> Html {
    let node = use_node_ref();
    let canvas = use_node_ref();
    let theme = use_context::<Theme>();
    let size = use_size(&node);
    let points = use_memo((props.curves.clone(), props.window), |(curves, window)| {
        curves.iter().map(|curve| curve.points(*window)).collect::<Vec<_>>()
    });
    let range = props.range.map_or_else(|| fitted_range(&points, props.scale), |range| props.scale.fit(range, None));
    let dtype = props.curves.first().map_or(DType::F64, |curve| curve.layer.scan.array.dtype.clone());
    let y = AxisTicks::new(value_ticks(&dtype, props.scale, range, size[1] / 50.0), "").flipped();
    let x = AxisTicks::of_indices(&props.axis, props.window, size[0] - 90.0, true);
    let rect = Rect::inside(size, [y.depth(false).max(56.0) + 4.0, 12.0, 22.0, x.depth(true) + 2.0]);
    let [window, bounds] = [props.window, (0.0, props.axis.span.count as f64)].map(|along| [along, (0.0, 1.0)]);
    let viewport =
        Viewport { rects: vec![rect], window, bounds, minimum: [4.0, 1.0], squares_up: false, rises_upwards: true };
    let pointer =
        use_gestures(&node, &viewport, &props.on_zoom.reform(|window: Option<[_; 2]>| window.map(|[along, _]| along)));

    let pointed = pointer.and_then(|point| viewport.locate(point)).map(|(_, [at, _])| at as u64);
    use_effect_with((props.clone(), size, theme, pointed), {
        let canvas = canvas.clone();
        let points = points.clone();
        move |(props, size, _, pointed)| {
            let Some(surface) = Surface::of(&canvas, *size).filter(|_| !props.curves.is_empty()) else { return };
            draw_rulers(&surface, rect, &[x, y], true);
            surface.clipped(rect, &mut || {
                for (at, colour) in [(props.focus, &surface.ink), (*pointed, &surface.muted)] {
                    at.inspect(|at| {
                        surface.fill(
                            Rect { corner: viewport.project(rect, [*at as f64 + 0.5, 1.0]), size: [1.0, rect.size[1]] },
                            colour,
                        )
                    });
                }
                for (number, points) in points.iter().enumerate() {
                    let colour = if props.curves.len() == 1 {
                        surface.accent.clone()
                    } else {
                        css_colour(curve_colour(number, props.curves.len()))
                    };
                    draw_curve(&surface, &viewport, points, &colour, props.scale, range);
                }
            });
        }
    });

    let named = &props.curves[..props.curves.len().min(MAX_NAMED)];
    let values = use_task(pointed.map(|at| (at, named.to_vec())), |(at, curves), _| async move {
        let read = async |curve: &Curve| {
            let subject = curve.layer.request.within(&Region::cell(&[&curve.panel[..], &[at]].concat()));
            let (dtype, cells) = pool().run(&ReadCells(subject)).await?;
            Ok((
                curve.name.clone(),
                if cells.bytes().is_empty() { String::new() } else { cells.value(&dtype, 0).to_string() },
            ))
        };
        try_join_all(curves.iter().map(read)).await
    });
    let overlay = pointer.zip(pointed).map(|(point, at)| {
        let mut lines = vec![("index".to_owned(), props.axis.span.place(at).to_string())];
        lines.extend(props.axis.label(at).map(|label| (props.axis.name.clone(), label)));
        lines.extend(values.ready().into_iter().flat_map(|values| values.iter().cloned()));
        readout(point, size, &lines)
    });
    let is_present = |mark: &Mark| points.iter().flatten().any(|(_, pixel)| mark_of(pixel, props.scale) == Some(*mark));
    let names = named
        .iter()
        .enumerate()
        .filter(|_| named.len() > 1)
        .map(|(number, curve)| swatch(curve_colour(number, props.curves.len()), &curve.name));
    html! {
        <>
            { plot_box(&node, &canvas, "Line plot", Some(rect.to_attribute()), overlay) }
            <ul class="legend across">{ for names.chain(Mark::ALL.into_iter().filter(is_present).map(|mark| swatch(mark.colour(), mark.name()))) }</ul>
        </>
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
    surface: &Surface,
    viewport: &Viewport,
    points: &[(f64, Pixel)],
    colour: &str,
    scale: Scale,
    range: (f64, f64),
) {
    let rect = viewport.rects[0];
    let context = &surface.context;
    // What a log scale cannot show sinks out of sight.
    let height = |value: f64| Some(scale.share(value, range)).filter(|share| *share > -10.0).unwrap_or(-10.0).min(10.0);
    let project = |x: f64, value: f64| viewport.project(rect, [x, height(value)]);
    let is_drawn = |pixel: &Pixel| pixel.count() > 0 && (scale != Scale::Log || pixel.max > 0.0);
    let is_dense = points.iter().any(|(_, pixel)| pixel.count() > 1);
    context.set_fill_style_str(colour);
    for run in points.split(|(_, pixel)| !is_drawn(pixel)) {
        let trace = |points: &mut dyn Iterator<Item = [f64; 2]>| points.for_each(|[x, y]| context.line_to(x, y));
        if is_dense {
            context.set_global_alpha(0.35);
            let upper = run.iter().map(|(x, pixel)| project(*x, pixel.max));
            let lower = run.iter().map(|(x, pixel)| project(*x, pixel.min));
            surface.stroke(colour, 1.0, &mut || trace(&mut upper.clone().chain(lower.clone().rev())));
            context.fill();
            context.set_global_alpha(1.0);
        }
        let means = || run.iter().map(|(x, pixel)| project(*x, pixel.mean().unwrap_or_default()));
        surface.stroke(colour, if points.len() > 600 { 1.0 } else { 1.5 }, &mut || trace(&mut means()));
        if run.len() == 1 || (!is_dense && rect.size[0] / extent(viewport.window[0]) >= DOTTED_SPACING) {
            context.begin_path();
            means().for_each(|point| surface.circle(point, 2.5));
            context.fill();
        }
    }
    for (x, mark) in points.iter().filter_map(|(x, pixel)| Some((*x, mark_of(pixel, scale)?))) {
        let is_low = matches!(mark, Mark::NegativeInfinity | Mark::NotPositive);
        let [x, y] = viewport.project(rect, [x, if is_low { 0.0 } else { 1.0 }]);
        surface.fill(Rect { corner: [x - 1.5, y - 10.0], size: [3.0, 20.0] }, &css_colour(mark.colour()));
    }
}
