//! Lines of points on the page, where each point leads to its field.

use yew::prelude::*;

use super::frame::{Drawn, use_drawing, use_plot_box, with_legend};
use super::gestures::point_of;
use crate::human::significant;
use crate::model::FieldPath;
use crate::ui::hooks::use_event;
use crate::view::plot::{Point, SeriesPlot};

/// How near the pointer must be to a point, in pixels.
const REACH: f64 = 24.0;

#[derive(PartialEq, Properties)]
pub struct SeriesViewProps {
    pub plot: SeriesPlot,
    pub on_pick: Callback<FieldPath>,
}

#[component]
pub fn SeriesView(SeriesViewProps { plot, on_pick }: &SeriesViewProps) -> Html {
    let plot_box = use_plot_box();
    let drawn = use_memo(plot.clone(), SeriesPlot::clone);
    let legend = use_drawing(&plot_box, Drawn(drawn), Some(""));
    let pointer = use_state_eq(|| None::<Point>);
    let (rect, _, lines) = plot.lay_out(plot_box.size);
    let points = lines.iter().zip(&plot.series).flat_map(|(line, series)| line.iter().zip(&series.points));
    let distances = points.filter_map(|(place, point)| {
        let ([x, y], at) = place.zip(*pointer)?;
        Some(((x - at[0]).hypot(y - at[1]), point))
    });
    let nearest =
        distances.filter(|(distance, _)| *distance < REACH).min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, point)| point);
    use_event(&plot_box.node, "pointermove pointerdown pointerleave click", {
        let node = plot_box.node.clone();
        let pointer = pointer.setter();
        let on_pick = on_pick.clone();
        let picked = nearest.map(|point| point.2.clone());
        move |event: MouseEvent| match event.type_().as_str() {
            "click" => picked.iter().for_each(|path| on_pick.emit(path.clone())),
            kind => pointer.set((kind != "pointerleave").then(|| point_of(&node, &event))),
        }
    });
    let readout = pointer.zip(nearest.map(|(name, value, _)| vec![(name.clone(), significant(*value, 6))]));
    with_legend(plot_box.bare("Plot across layers", rect, None, readout), &legend, false)
}
