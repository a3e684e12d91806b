//! How the values of a slice are spread.

use yew::prelude::*;

use super::{Fit, View, long_axes};
use crate::analysis::Scale;
use crate::ui::array::{AxisLayout, RangeChoice, Scene, array_view, range_controls};
use crate::ui::controls::switch;
use crate::ui::keys;
use crate::ui::plot::{Histogram, number_text};

const PERCENTILES: [f64; 7] = [0.1, 1.0, 5.0, 50.0, 95.0, 99.0, 99.9];

pub const VIEW: View = View {
    id: "histogram",
    title: "Histogram",
    fit: |description| Fit::Possible.when(long_axes(description).is_some_and(|long| !long.is_empty())),
    render: |selected| array_view(selected, AxisLayout::Pooled, body),
};

fn body(scene: &Scene) -> Html {
    let Scene { store, framing, layers, colouring, .. } = scene;
    let Some((statistics, colouring)) = layers.basis(store, framing).zip(colouring.as_ref()) else {
        return scene.gate("Draw the histogram").unwrap_or_else(|| html! { <div class="spacer" /> });
    };
    let dtype = framing.dtype();
    let scale = colouring.scale;
    let range = colouring.range;
    let values = &statistics.distribution;
    let about = if values.is_exact() { "" } else { "≈ " };
    let percentile = |percent: &f64| {
        let value = number_text(&dtype, values.quantile(percent / 100.0)?, statistics.std()? / 100.0);
        Some(html! { <li><span>{ format!("{percent}%") }</span>{ about }{ value }</li> })
    };
    let is_cut = statistics.range().is_some_and(|(min, max)| min < range.0 || max > range.1);
    let counts = if store.get(&keys::LOG_COUNTS) == Some(true) { Scale::Log } else { Scale::Linear };
    let on_range = store
        .setter(|range: Option<(f64, f64)>| [keys::RANGE.to(range.map(|(low, high)| RangeChoice::Custom(low, high)))]);
    html! {
        <>
            <div class="toolbar">
                { range_controls(scene, Some(range)) }
                { switch(store, "Log counts", keys::LOG_COUNTS) }
                if is_cut { <span class="aside">{ "Some values lie outside this range." }</span> }
            </div>
            <Histogram statistics={statistics.clone()} dtype={dtype.clone()} {scale} domain={range} {range} {counts} is_small=false {on_range} />
            <ul class="legend across" aria-label="Percentiles">{ for PERCENTILES.iter().filter_map(percentile) }</ul>
        </>
    }
}
