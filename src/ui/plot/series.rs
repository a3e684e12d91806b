//! A few short lines of points, each point standing for a field.

use yew::prelude::*;

use super::axes::{AxisTicks, IndexAxis, draw_rulers};
use super::colour_bar::swatch;
use super::gestures::point_of;
use super::readout::{plot_box, readout};
use super::surface::{Rect, Surface, css_colour};
use super::ticks::value_ticks;
use crate::analysis::{ColourMap, Scale};
use crate::human::significant;
use crate::model::{DType, FieldPath, Span};
use crate::ui::hooks::{use_event, use_size};
use crate::ui::theme::Theme;

/// How near the pointer must be to a point, in pixels.
const REACH: f64 = 24.0;
const HEADROOM: f64 = 0.06;

#[derive(Clone, PartialEq)]
pub struct PointSeries {
    pub name: String,
    /// Each with its name, and NaN where it has no value.
    pub points: Vec<(String, f64, FieldPath)>,
}

#[derive(PartialEq, Properties)]
pub struct SeriesPlotProps {
    pub series: Vec<PointSeries>,
    /// What x counts.
    pub axis: &'static str,
    pub scale: Scale,
    pub on_pick: Callback<FieldPath>,
}

#[component]
pub fn SeriesPlot(SeriesPlotProps { series, axis, scale, on_pick }: &SeriesPlotProps) -> Html {
    let node = use_node_ref();
    let canvas = use_node_ref();
    let pointer = use_state_eq(|| None);
    let _theme = use_context::<Theme>();
    let size = use_size(&node);
    let values =
        || series.iter().flat_map(|series| &series.points).map(|point| point.1).filter(|value| value.is_finite());
    let ends = values().reduce(f64::min).zip(values().reduce(f64::max)).unwrap_or((0.0, 1.0));
    let range = scale.fit(ends, values().filter(|value| *value > 0.0).reduce(f64::min));
    let range = (scale.value_at(-HEADROOM, range).max(f64::MIN), scale.value_at(1.0 + HEADROOM, range).min(f64::MAX));
    let count = series.iter().map(|series| series.points.len() as u64).fold(1, u64::max);
    let along = IndexAxis { name: (*axis).to_owned(), span: Span::of(0..count), labels: None };
    let x = AxisTicks::of_indices(&along, (0.0, count as f64), size[0] - 90.0, true);
    let y = AxisTicks::new(value_ticks(&DType::F64, *scale, range, size[1] / 36.0), "").flipped();
    let rect = Rect::inside(size, [y.depth(false).max(56.0) + 4.0, 8.0, 22.0, x.depth(true) + 2.0]);
    let project = |(at, (_, value, _)): (usize, &(String, f64, FieldPath))| {
        Some(rect.point([(at as f64 + 0.5) / count as f64, 1.0 - scale.share(*value, range)]))
            .filter(|point| rect.contains(*point))
    };
    let lines: Vec<Vec<_>> =
        series.iter().map(|series| series.points.iter().enumerate().map(project).collect()).collect();

    let mut nearest = (REACH, None);
    for (line, series) in lines.iter().zip(series) {
        for (place, point) in line.iter().zip(&series.points) {
            let distance = place.zip(*pointer).map(|([x, y], at): (_, [f64; 2])| (x - at[0]).hypot(y - at[1]));
            nearest =
                distance.filter(|distance| *distance < nearest.0).map_or(nearest, |distance| (distance, Some(point)));
        }
    }
    use_event(&node, "pointermove pointerdown pointerleave click", {
        let node = node.clone();
        let pointer = pointer.setter();
        let on_pick = on_pick.clone();
        let picked = nearest.1.map(|point| point.2.clone());
        move |event: MouseEvent| match event.type_().as_str() {
            "click" => picked.iter().for_each(|path| on_pick.emit(path.clone())),
            kind => pointer.set((kind != "pointerleave").then(|| point_of(&node, &event))),
        }
    });
    use_effect({
        let canvas = canvas.clone();
        move || {
            Surface::of(&canvas, size)
                .into_iter()
                .for_each(|surface| draw(&surface, rect, &[x.clone(), y.clone()], &lines))
        }
    });
    let overlay = pointer
        .zip(nearest.1)
        .map(|(at, (name, value, _))| readout(at, size, &[(name.clone(), significant(*value, 6))]));
    let names = series.iter().enumerate().filter(|(_, series)| !series.name.is_empty());
    html! {
        <>
            { plot_box(&node, &canvas, "Plot across layers", Some(rect.to_attribute()), overlay) }
            <ul class="legend across">{ for names.map(|(number, series)| swatch(ColourMap::nth(number), &series.name)) }</ul>
        </>
    }
}

fn draw(surface: &Surface, rect: Rect, rulers: &[AxisTicks; 2], lines: &[Vec<Option<[f64; 2]>>]) {
    draw_rulers(surface, rect, rulers, true);
    for (number, line) in lines.iter().enumerate() {
        let colour = css_colour(ColourMap::nth(number));
        for run in line.split(Option::is_none) {
            surface
                .stroke(&colour, 1.5, &mut || run.iter().flatten().for_each(|[x, y]| surface.context.line_to(*x, *y)));
        }
        surface.context.set_fill_style_str(&colour);
        surface.context.begin_path();
        line.iter().flatten().for_each(|point| surface.circle(*point, 2.5));
        surface.context.fill();
    }
}
