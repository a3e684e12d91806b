//! A histogram on the page, on which a range is chosen by dragging.

use web_sys::Element;
use yew::prelude::*;

use super::frame::{Drawn, use_drawing, use_plot_box, with_legend};
use super::gestures::point_of;
use crate::human;
use crate::model::DType;
use crate::ui::hooks::use_event;
use crate::view::plot::{Histogram, Rect, number_text};

const MIN_DRAG: f64 = 4.0;

#[derive(PartialEq, Properties)]
pub struct HistogramViewProps {
    pub plot: Histogram,
    /// `None` on a double click.
    pub on_range: Callback<Option<(f64, f64)>>,
}

#[component]
pub fn HistogramView(HistogramViewProps { plot, on_range }: &HistogramViewProps) -> Html {
    let plot_box = use_plot_box();
    let node = &plot_box.node;
    let drawn = use_memo(plot.clone(), Histogram::clone);
    let legend = use_drawing(&plot_box, Drawn(drawn), (!plot.is_small).then_some(""));
    let rect = plot.rect(plot_box.size);
    let bars = use_memo((plot.clone(), rect), |(plot, rect)| plot.bars(rect.size[0]));
    let (domain, counts) = &*bars;
    let share = move |x: f64| rect.shares([x, 0.0])[0].clamp(0.0, 1.0);
    let value = {
        let scale = plot.scale;
        let domain = *domain;
        let dtype = plot.dtype.clone();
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
    use_event(node, "pointerdown pointermove pointerup pointercancel pointerleave dblclick", {
        let node = node.clone();
        let pointer = pointer.clone();
        let on_range = on_range.clone();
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

    let dragged = pointer.and_then(|(point, anchor)| {
        let [left, right] = [anchor?.min(point[0]), anchor?.max(point[0])].map(share);
        Some(Rect::between(rect.point([left, 0.0]), rect.point([right, 1.0])))
    });
    let readout = pointer.filter(|(point, _)| !plot.is_small && rect.contains(*point)).map(|(point, _)| {
        let count = counts.len() as f64;
        let bar = (share(point[0]) * count).floor().min(count - 1.0);
        let about = if plot.statistics.distribution.is_exact() { "" } else { "≈ " };
        let cells = human::counted(counts[bar as usize].round() as u64, "cell");
        (
            point,
            vec![(format!("{} to {}", value(bar / count).1, value((bar + 1.0) / count).1), format!("{about}{cells}"))],
        )
    });
    let bare = plot_box.bare("Histogram. Drag to set the range.", rect, dragged, readout);
    if plot.is_small { bare } else { with_legend(bare, &legend, false) }
}
