//! The same curve or column from every open file, on one plot.

use futures::future::{join_all, try_join_all};
use yew::prelude::*;

use super::{Fit, View, ViewProps};
use crate::analysis::expr::{Expr, Function};
use crate::analysis::{ArrayInfo, Wanted};
use crate::engine::Place;
use crate::engine::jobs::Describe;
use crate::model::{DType, Region, Span};
use crate::ui::controls::{alert, button, choose};
use crate::ui::hooks::use_task;
use crate::ui::keys;
use crate::ui::plot::LineView;
use crate::ui::state::use_store;
use crate::view::Request;
use crate::view::plot::{Curve, IndexAxis, LinePlot};
use crate::web::pool;
use crate::{Error, Result, human};

const PIXELS: u64 = 2048;

pub const VIEW: View = View {
    id: "runs",
    title: "All runs",
    fit: |description| Fit::Possible.when(description.array.as_ref().is_some_and(is_curve)),
    render: |selected| html! { <Runs {selected} /> },
};

fn is_curve(array: &ArrayInfo) -> bool {
    array.has_numbers() && matches!(array.shape[..], [(2..)])
}

#[component]
fn Runs(ViewProps { selected }: &ViewProps) -> Html {
    let store = use_store();
    let places: Vec<Place> =
        store.documents().iter().map(|document| document.at(selected.place.path.clone())).collect();
    let found =
        use_task(Some(places.clone()), |places, _| async move { Ok(join_all(places.iter().map(length_at)).await) });
    let lengths = || found.ready().into_iter().flat_map(|lengths| places.iter().zip(lengths.iter()));
    let runs: Vec<(Place, (u64, Expr))> =
        lengths().filter_map(|(place, length)| Some((place.clone(), length.clone().ok()?))).collect();
    let longest = runs.iter().map(|(_, (length, _))| *length).fold(1, u64::max);
    let asked = store.get(&keys::SPAN).map(|(start, end)| (start.max(0.0), end.min(longest as f64)));
    let window = asked.filter(|(start, end)| start < end).unwrap_or((0.0, longest as f64));
    let curves = use_task(Some((runs, window)), |(runs, window), _| async move {
        try_join_all(runs.into_iter().map(|(place, (length, expr))| curve(place, expr, length, window))).await
    });

    let left_out = lengths()
        .filter_map(|(place, length)| Some(format!("{}: {}", place.document.location.label(), length.as_ref().err()?)));
    let left_out = left_out.collect::<Vec<_>>().join("; ");
    let axis = IndexAxis { name: String::new(), span: Span::of(0..longest), labels: None };
    let scale = store.get(&keys::SCALE).unwrap_or_default();
    let on_zoom = store.setter(|span: Option<(f64, f64)>| [keys::SPAN.to(span)]);
    html! {
        <>
            { curves.error.as_ref().map(|error| alert(&selected.place, error)) }
            <div class="toolbar">
                { choose(&store, "Scale", keys::SCALE, scale) }
                if asked.is_some() { { button("Reset zoom", "", store.setter(|_| [keys::SPAN.reset()])) } }
                if !left_out.is_empty() { <span class="aside">{ "Left out: " }{ left_out }</span> }
            </div>
            <LineView plot={LinePlot::new(curves.latest.as_deref().cloned().unwrap_or_default(), axis, window, scale)} {on_zoom} />
        </>
    }
}

/// Of the curve there, with the expression that gives it, or why there is none to draw.
async fn length_at(place: &Place) -> Result<(u64, Expr)> {
    let array = pool().run(&Describe(place.clone())).await?.array.filter(is_curve);
    let array = array.ok_or_else(|| Error::Request("it is not a curve there".to_owned()))?;
    if array.is_costly(&array.whole()) {
        return Err(Error::Request(format!("it would read {}", human::bytes(array.cost(&array.whole())))));
    }
    Ok((array.shape[0], if matches!(array.dtype, DType::Complex(_)) { Expr::X.map(Function::Abs) } else { Expr::X }))
}

async fn curve(place: Place, expr: Expr, length: u64, (start, end): (f64, f64)) -> Result<Curve> {
    let cells = (start as u64).saturating_sub(1).min(length - 1)..(end.ceil() as u64 + 1).min(length);
    let region = Region(vec![cells]);
    let wanted = Wanted { picture: Some(vec![PIXELS]), ..Wanted::default() };
    // Only a pass over all of it verifies its checksum.
    let request =
        Request { subject: place.through(expr), region: (region.cell_count() < length).then_some(region), wanted };
    let name = place.document.location.label();
    let layer = request.run(&pool(), &|_| ()).await.map_err(|error| error.within(&name))?;
    Ok(Curve { name, layer: layer.into(), panel: Vec::new() })
}
