//! One array against another.

use gloo::timers::future::TimeoutFuture;
use yew::prelude::*;

use super::axes::{AxisTicks, draw_rulers};
use super::gestures::{Viewport, Window, extent, use_gestures};
use super::readout::{plot_box, readout};
use super::surface::{Rect, Surface};
use super::ticks::{number_text, value_ticks};
use crate::analysis::{Scale, Scatter};
use crate::engine::Subject;
use crate::engine::jobs::PlotPoints;
use crate::human;
use crate::model::DType;
use crate::ui::controls::alert;
use crate::ui::hooks::{use_job, use_size, use_task};
use crate::ui::theme::Theme;
use crate::web::pool;

/// Of the grid on which points are counted. A small square is drawn for each that has any.
const SIDE: usize = 600;
const MAX_ROUND_DOTS: usize = 5000;
const DETAIL_DELAY_MS: u32 = 60;

#[derive(Clone, PartialEq, Properties)]
pub struct ScatterPlotProps {
    /// For x and y, as are the names.
    pub subjects: [Subject; 2],
    pub names: [String; 2],
    /// `None` for every point. On a logarithmic plot, its y is the base-10 logarithm.
    pub window: Option<Window>,
    pub on_zoom: Callback<Option<Window>>,
    #[prop_or_default]
    pub is_logarithmic: bool,
    /// Whether a line joins the points from left to right.
    #[prop_or_default]
    pub is_joined: bool,
}

#[component]
pub fn ScatterPlot(props: &ScatterPlotProps) -> Html {
    let node = use_node_ref();
    let canvas = use_node_ref();
    let theme = use_context::<Theme>();
    let size = use_size(&node);
    let [x, y] = props.subjects.clone();
    let job = PlotPoints { x, y, bounds: None, side: SIDE, is_logarithmic: props.is_logarithmic };
    let whole = use_job(Some(job.clone()));
    let detail = use_task(props.window.map(|window| PlotPoints { bounds: Some(window), ..job }), |job, _| async move {
        TimeoutFuture::new(DETAIL_DELAY_MS).await;
        pool().run(&job).await
    });
    let shown = detail.ready().or(whole.latest.as_ref()).cloned();
    let bounds = whole.latest.as_ref().map_or([(0.0, 1.0); 2], |whole| whole.bounds);
    let window = props.window.unwrap_or(bounds);

    let (scale, range) = match props.is_logarithmic {
        true => (Scale::Log, (10_f64.powf(window[1].0), 10_f64.powf(window[1].1))),
        false => (Scale::Linear, window[1]),
    };
    let x = AxisTicks::new(value_ticks(&DType::F64, Scale::Linear, window[0], size[0] / 110.0), &props.names[0]);
    let y = AxisTicks::new(value_ticks(&DType::F64, scale, range, size[1] / 50.0), &props.names[1]).flipped();
    let rect = Rect::inside(size, [y.depth(false).max(64.0) + 4.0, 12.0, 22.0, x.depth(true) + 2.0]);
    let minimum = bounds.map(|bounds| extent(bounds) * 1e-9);
    let viewport = Viewport { rects: vec![rect], window, bounds, minimum, squares_up: false, rises_upwards: true };
    let pointer = use_gestures(&node, &viewport, &props.on_zoom);
    let overlay = pointer.zip(pointer.and_then(|point| viewport.locate(point))).map(|(point, (_, [x, y]))| {
        let y = if props.is_logarithmic {
            number_text(&DType::F64, 10_f64.powf(y), 0.0)
        } else {
            number_text(&DType::F64, y, extent(window[1]) / 1e3)
        };
        readout(
            point,
            size,
            &[
                (props.names[0].clone(), number_text(&DType::F64, x, extent(window[0]) / 1e3)),
                (props.names[1].clone(), y),
            ],
        )
    });

    use_effect_with((props.clone(), size, theme, shown), {
        let canvas = canvas.clone();
        move |(props, size, _, shown)| {
            let Some((surface, scatter)) = Surface::of(&canvas, *size).zip(shown.as_ref()) else { return };
            draw_rulers(&surface, rect, &[x, y], true);
            surface.clipped(rect, &mut || draw_points(&surface, &viewport, scatter, props.is_joined));
        }
    });
    let left_out = whole.ready().map(|whole| whole.undrawable).filter(|count| *count > 0);
    html! {
        <>
            { whole.error.or(detail.error).map(|error| alert(&props.subjects[1].place, &error)) }
            { plot_box(&node, &canvas, "Scatter plot", Some(rect.to_attribute()), overlay) }
            if let Some(count) = left_out {
                <p class="legend across">{ format!("{} missing, not finite or off the scale", human::counted(count, "point")) }</p>
            }
        </>
    }
}

fn draw_points(
    surface: &Surface,
    viewport: &Viewport,
    Scatter { bounds, side, squares, .. }: &Scatter,
    is_joined: bool,
) {
    let context = &surface.context;
    let centre = |square: u32| {
        let steps = [square as usize % side, square as usize / side];
        let place =
            [0, 1].map(|axis| bounds[axis].0 + (steps[axis] as f64 + 0.5) / *side as f64 * extent(bounds[axis]));
        viewport.project(viewport.rects[0], place)
    };
    if is_joined {
        // For each column of the grid, the sum of its points' heights and their count.
        let mut columns = vec![([0.0; 2], 0.0); *side];
        for (square, count) in squares {
            let (([x, y], count), column) =
                ((centre(*square), f64::from(*count)), &mut columns[*square as usize % side]);
            *column = ([x, column.0[1] + y * count], column.1 + count);
        }
        let filled = || columns.iter().filter(|(_, count)| *count > 0.0);
        surface.stroke(&surface.accent, 1.5, &mut || {
            filled().for_each(|([x, sum], count)| context.line_to(*x, sum / count))
        });
    }
    let fullest = squares.iter().map(|(_, count)| *count).max().unwrap_or(1);
    let is_sparse = squares.len() <= MAX_ROUND_DOTS;
    context.set_fill_style_str(&surface.accent);
    for (square, count) in squares {
        let ([x, y], crowding) = (centre(*square), f64::from(*count).ln() / f64::from(fullest.max(2)).ln());
        context.set_global_alpha(if is_sparse && !is_joined { 0.6 + 0.4 * crowding } else { 0.25 + 0.7 * crowding });
        if is_sparse {
            context.begin_path();
            surface.circle([x, y], if squares.len() > 500 { 1.8 } else { 3.0 });
            context.fill();
        } else {
            context.fill_rect(x - 1.0, y - 1.0, 2.0, 2.0);
        }
    }
}
