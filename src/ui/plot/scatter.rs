//! Points on the page.

use futures::future::try_join_all;
use gloo::timers::future::TimeoutFuture;
use yew::prelude::*;

use super::frame::{Drawn, use_drawing, use_plot_box, with_legend};
use super::gestures::use_gestures;
use crate::engine::Subject;
use crate::engine::jobs::ReadCells;
use crate::model::{Selector, Span};
use crate::ui::controls::alert;
use crate::ui::hooks::use_task;
use crate::view::plot::{IndexAxis, Points, Rect, ScatterPlot, Window};
use crate::web::pool;

const DETAIL_DELAY_MS: u32 = 60;
const MARKER_SIDE: f64 = 10.0;

#[derive(PartialEq, Properties)]
pub struct ScatterViewProps {
    pub points: Points,
    pub on_zoom: Callback<Option<Window>>,
}

#[component]
pub fn ScatterView(ScatterViewProps { points, on_zoom }: &ScatterViewProps) -> Html {
    let plot_box = use_plot_box();
    let whole = use_task(Some(points.job(None)), |job, _| async move { Points::read(&pool(), job).await });
    let detail = use_task(points.window.map(|window| points.job(Some(window))), |job, _| async move {
        TimeoutFuture::new(DETAIL_DELAY_MS).await;
        Points::read(&pool(), job).await
    });
    let plot = ScatterPlot { points: points.clone(), whole: whole.latest.clone(), detail: detail.ready().cloned() };
    let plot = use_memo(plot, ScatterPlot::clone);
    let legend = use_drawing(&plot_box, Drawn(plot.clone()), Some(""));
    let viewport = plot.viewport(plot_box.size);
    let pointer = use_gestures(&plot_box.node, &viewport, on_zoom).filter(|point| viewport.locate(*point).is_some());

    let nearest = pointer.and_then(|point| plot.nearest(&viewport, point));
    let named = points.names.iter().cloned().zip(points.subjects.iter().cloned()).chain(points.colours.clone());
    let cells =
        nearest.map(|(_, dot)| named.map(|(name, subject)| (name, cell_of(subject, dot.index))).collect::<Vec<_>>());
    let values = use_task(cells, |cells, _| {
        try_join_all(cells.into_iter().map(async |(name, subject)| {
            let (dtype, cells) = pool().run(&ReadCells(subject)).await?;
            Ok((name, cells.value(&dtype, 0).to_string()))
        }))
    });
    let readout = pointer.zip(nearest.map(|(_, dot)| {
        let row = |rows: &IndexAxis| {
            [
                Some(("row".to_owned(), rows.span.place(dot.index).to_string())),
                rows.label(dot.index).map(|label| (rows.name.clone(), label)),
            ]
        };
        let mut lines: Vec<_> = points.rows.iter().flat_map(row).flatten().collect();
        lines.extend(values.ready().into_iter().flat_map(|values| values.iter().cloned()));
        lines
    }));
    let marker =
        nearest.map(|(centre, _)| Rect { corner: centre.map(|at| at - MARKER_SIDE / 2.0), size: [MARKER_SIDE; 2] });
    html! {
        <>
            { whole.error.or(detail.error).map(|error| alert(&points.subjects[1].place, &error)) }
            { with_legend(plot_box.bare("Scatter plot", viewport.rects[0], marker, readout), &legend, points.colours.is_some()) }
        </>
    }
}

/// Of a subject whose window leaves it one axis, which is its first.
fn cell_of(mut subject: Subject, index: u64) -> Subject {
    match subject.window.0.first_mut() {
        Some(along) => {
            let span = along.resolve(i64::MAX as u64).unwrap_or(Span::index(0));
            *along = Selector::Index(span.place(index) as i64);
        }
        None => subject.window.0.push(Selector::Index(index as i64)),
    }
    subject
}
