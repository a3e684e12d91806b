//! A histogram, on which a range is chosen by dragging.

use std::rc::Rc;

use web_sys::Element;
use yew::prelude::*;

use super::axes::{AxisTicks, draw_rulers};
use super::gestures::point_of;
use super::readout::{plot_box, readout};
use super::surface::{Rect, Surface};
use super::ticks::{number_text, value_ticks};
use crate::analysis::{Scale, Statistics};
use crate::human;
use crate::model::DType;
use crate::ui::hooks::{use_event, use_size};
use crate::ui::theme::Theme;

const BAR_WIDTH: f64 = 3.0;
const MAX_BARS: f64 = 120.0;
const MIN_DRAG: f64 = 4.0;

#[derive(Clone, PartialEq, Properties)]
pub struct HistogramProps {
    pub statistics: Rc<Statistics>,
    pub dtype: DType,
    pub scale: Scale,
    pub domain: (f64, f64),
    /// Bars outside it are faint.
    pub range: (f64, f64),
    pub counts: Scale,
    /// A small one has no axis of counts.
    pub is_small: bool,
    /// `None` on a double click.
    pub on_range: Callback<Option<(f64, f64)>>,
}

struct Bars {
    domain: (f64, f64),
    counts: Vec<f64>,
}

impl Bars {
    fn new(HistogramProps { statistics, dtype, scale, domain, .. }: &HistogramProps, width: f64) -> Self {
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
        Self { counts: statistics.distribution.histogram(count as usize, |value| scale.share(value, domain)), domain }
    }
}

#[component]
pub fn Histogram(props: &HistogramProps) -> Html {
    let node = use_node_ref();
    let canvas = use_node_ref();
    let theme = use_context::<Theme>();
    let size = use_size(&node);
    let rect = Rect::inside(size, if props.is_small { [10.0, 3.0, 10.0, 20.0] } else { [72.0, 12.0, 24.0, 28.0] });
    let bars =
        use_memo((props.statistics.clone(), props.scale, props.domain, size), |_| Bars::new(props, rect.size[0]));
    let share = move |x: f64| rect.shares([x, 0.0])[0].clamp(0.0, 1.0);
    let value = {
        let scale = props.scale;
        let domain = bars.domain;
        let dtype = props.dtype.clone();
        move |share: f64| {
            let [value, next] = [share, share + 0.002].map(|share| scale.value_at(share, domain));
            (
                number_text(&DType::F64, value, next - value).parse().unwrap_or(value),
                number_text(&dtype, value, next - value),
            )
        }
    };

    // Where the pointer is, and where along x it went down.
    let pointer = use_state_eq(|| None::<([f64; 2], Option<f64>)>);
    use_event(&node, "pointerdown pointermove pointerup pointercancel pointerleave dblclick", {
        let node = node.clone();
        let pointer = pointer.clone();
        let on_range = props.on_range.clone();
        let value = value.clone();
        move |event: PointerEvent| {
            let point = point_of(&node, &event);
            let anchor = pointer.and_then(|(_, anchor)| anchor);
            match (event.type_().as_str(), anchor) {
                ("dblclick", _) => on_range.emit(None),
                ("pointerdown", _) => {
                    let _ = node.cast::<Element>().map(|element| element.set_pointer_capture(event.pointer_id()));
                    pointer.set(Some((point, Some(point[0]))));
                }
                ("pointermove", _) => pointer.set(Some((point, anchor))),
                ("pointerup", Some(anchor)) if (anchor - point[0]).abs() >= MIN_DRAG => {
                    on_range.emit(Some((value(share(anchor.min(point[0]))).0, value(share(anchor.max(point[0]))).0)));
                    pointer.set(None);
                }
                _ => pointer.set(None),
            }
        }
    });

    let dragged = pointer
        .and_then(|(point, anchor)| anchor.map(|anchor| (share(anchor.min(point[0])), share(anchor.max(point[0])))));
    use_effect_with((props.clone(), size, theme, dragged), {
        let canvas = canvas.clone();
        let bars = bars.clone();
        move |(props, size, _, dragged)| {
            Surface::of(&canvas, *size).inspect(|surface| draw(surface, props, rect, &bars, *dragged));
        }
    });
    let overlay = pointer.filter(|(point, _)| !props.is_small && rect.contains(*point)).map(|(point, _)| {
        let count = bars.counts.len() as f64;
        let bar = (share(point[0]) * count).floor().min(count - 1.0);
        let about = if props.statistics.distribution.is_exact() { "" } else { "≈ " };
        let cells = human::counted(bars.counts[bar as usize].round() as u64, "cell");
        readout(
            point,
            size,
            &[(format!("{} to {}", value(bar / count).1, value((bar + 1.0) / count).1), format!("{about}{cells}"))],
        )
    });
    plot_box(&node, &canvas, "Histogram. Drag to set the range.", Some(rect.to_attribute()), overlay)
}

fn draw(
    surface: &Surface,
    props: &HistogramProps,
    rect: Rect,
    Bars { domain, counts }: &Bars,
    dragged: Option<(f64, f64)>,
) {
    let tallest = counts.iter().copied().fold(1.0, f64::max);
    let heights = (if props.counts == Scale::Log { 0.5 } else { 0.0 }, tallest);
    let x = AxisTicks::new(
        value_ticks(
            &props.dtype,
            props.scale,
            *domain,
            rect.size[0] / if matches!(props.dtype, DType::DateTime(_)) { 200.0 } else { 64.0 },
        ),
        "",
    );
    let y = AxisTicks::new(value_ticks(&DType::I64, props.counts, heights, rect.size[1] / 50.0), "").flipped();
    draw_rulers(surface, rect, &[x, if props.is_small { AxisTicks::default() } else { y }], !props.is_small);

    let (low, high) =
        dragged.unwrap_or((props.scale.share(props.range.0, *domain), props.scale.share(props.range.1, *domain)));
    let edge = |bar: usize| bar as f64 / counts.len() as f64;
    for (bar, count) in counts.iter().enumerate().filter(|(_, count)| **count > 0.0) {
        // Even one cell in a billion leaves a trace.
        let height = (props.counts.share(*count, heights) * rect.size[1]).max(1.5);
        let [left, right] = [bar, bar + 1].map(|bar| rect.point([edge(bar), 0.0])[0].round());
        let width = (right - left - if right - left > 5.0 { 1.0 } else { 0.0 }).max(1.0);
        surface.context.set_global_alpha(if edge(bar + 1) >= low && edge(bar) <= high { 1.0 } else { 0.3 });
        surface.fill(Rect { corner: [left, rect.end()[1] - height], size: [width, height] }, &surface.accent);
    }
    surface.context.set_global_alpha(1.0);
    let cuts = dragged.is_some() || props.range.0 > props.domain.0 || props.range.1 < props.domain.1;
    for end in [low, high].into_iter().filter(|end| cuts && (0.02..0.98).contains(end)) {
        surface.fill(Rect { corner: rect.point([end, 0.0]), size: [1.0, rect.size[1]] }, &surface.ink);
    }
}
