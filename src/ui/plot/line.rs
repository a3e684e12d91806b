//! Curves on the page.

use futures::future::try_join_all;
use yew::prelude::*;

use super::frame::{Drawn, use_drawing, use_plot_box, with_legend};
use super::gestures::use_gestures;
use crate::engine::jobs::ReadCells;
use crate::model::Region;
use crate::ui::hooks::use_task;
use crate::view::plot::{Curve, LinePlot, Rect};
use crate::web::pool;

#[derive(PartialEq, Properties)]
pub struct LineViewProps {
    pub plot: LinePlot,
    pub on_zoom: Callback<Option<(f64, f64)>>,
    #[prop_or_default]
    pub caption: &'static str,
}

#[component]
pub fn LineView(LineViewProps { plot, on_zoom, caption }: &LineViewProps) -> Html {
    let plot_box = use_plot_box();
    let drawn = use_memo(plot.clone(), LinePlot::clone);
    let legend = use_drawing(&plot_box, Drawn(drawn), Some(*caption));
    let viewport = use_memo((plot.clone(), plot_box.size), |(plot, size)| plot.viewport(*size));
    let pointer = use_gestures(
        &plot_box.node,
        &viewport,
        &on_zoom.reform(|window: Option<[_; 2]>| window.map(|[along, _]| along)),
    );
    let pointed = pointer.and_then(|point| viewport.locate(point)).map(|(_, [at, _])| at as u64);
    let values = use_task(pointed.map(|at| (at, plot.named().to_vec())), |(at, curves), _| async move {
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
    let readout = pointer.zip(pointed.map(|at| {
        let mut lines = vec![("index".to_owned(), plot.axis.span.place(at).to_string())];
        lines.extend(plot.axis.label(at).map(|label| (plot.axis.name.clone(), label)));
        lines.extend(values.ready().into_iter().flat_map(|values| values.iter().cloned()));
        lines
    }));
    let rect = viewport.rects[0];
    let marker =
        pointed.map(|at| Rect { corner: viewport.project(rect, [at as f64 + 0.5, 1.0]), size: [0.0, rect.size[1]] });
    with_legend(plot_box.bare("Line plot", rect, marker, readout), &legend, false)
}
