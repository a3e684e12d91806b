//! How the values of a slice are spread.

use yew::prelude::*;

use super::{View, of_array};
use crate::ui::array::{Scene, colour_menu, range_setter};
use crate::ui::controls::switch;
use crate::ui::keys;
use crate::ui::plot::HistogramView;
use crate::view::plot::number_within;

const PERCENTILES: [f64; 7] = [0.1, 1.0, 5.0, 50.0, 95.0, 99.0, 99.9];

pub const VIEW: View = of_array!(Histogram, controls, body);

fn controls(scene: &Scene) -> Html {
    html! { <>{ colour_menu(scene) }{ switch(&scene.store, "Log counts", keys::LOG_COUNTS) }</> }
}

fn body(scene: &Scene) -> Html {
    let Some(plot) = scene.histogram() else {
        return scene.gate("Draw the histogram").unwrap_or_else(|| html! { <div class="spacer" /> });
    };
    let statistics = &plot.statistics;
    let about = if statistics.distribution.is_exact() { "" } else { "≈ " };
    let percentile = |percent: &f64| {
        let value = statistics.distribution.quantile(percent / 100.0)?;
        let text = number_within(&plot.dtype, value, statistics.std()? / 100.0, statistics.range()?);
        Some(html! { <li><span>{ format!("{percent}%") }</span>{ about }{ text }</li> })
    };
    html! {
        <>
            <HistogramView plot={plot.clone()} on_range={range_setter(&scene.store)} />
            <ul class="legend across" aria-label="Percentiles">{ for PERCENTILES.iter().filter_map(percentile) }</ul>
        </>
    }
}
