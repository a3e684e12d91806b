//! The statistics of the array and of the slice, and the small histogram that sets the range.

use yew::prelude::*;

use super::{Scene, range_setter};
use crate::analysis::expr::Expr;
use crate::analysis::{Extreme, Scale, Statistics};
use crate::human::{self, significant};
use crate::ui::hooks::Loaded;
use crate::ui::plot::HistogramView;
use crate::view::plot::{Histogram, number_text, number_within};
use crate::view::setting::Choice;
use crate::view::{AxisLayout, Framing, Layer};

/// Of an extreme. Its title has them all.
const DIGITS: usize = 6;
const COLUMNS: [&str; 10] = ["min", "25%", "median", "75%", "max", "mean", "std", "zeros", "NaN", "inf"];

pub fn figures(scene: &Scene) -> Html {
    let framing = &scene.framing;
    let layers = &scene.layers;
    if !framing.info.has_numbers() {
        return Html::default();
    }
    let whole_name = if framing.derivation.expr == Expr::X { "Array" } else { "Value" };
    let slice_name = if framing.is_reduced() { "Reduced" } else { "Slice" };
    html! {
        <section class="figures" aria-label="Statistics">
            <div tabindex="0" role="group" aria-label="Table of statistics">
                <table>
                    <thead><tr><td />for name in COLUMNS { <th scope="col">{ name }</th> }</tr></thead>
                    <tbody>
                        { row(scene, framing.part.map_or(whole_name, Choice::name), &layers.whole, &layers.whole_framing, true) }
                        if !framing.is_whole() && scene.gate("").is_none() { { row(scene, slice_name, &layers.overview, framing, false) } }
                    </tbody>
                </table>
            </div>
            { small_histogram(scene).unwrap_or_default() }
        </section>
    }
}

fn row(scene: &Scene, name: &str, layer: &Loaded<Layer>, framing: &Framing, is_whole: bool) -> Html {
    // Only the node's own final figures are published: not a slice's, and not those of a part of complex numbers.
    let is_public = is_whole && layer.is_final && framing.part.is_none();
    let cells = match (layer.latest.as_ref().and_then(|layer| layer.statistics()), scene.layers.whole_cost) {
        (Some(statistics), _) => cells(scene, &statistics, framing, is_public),
        (None, Some(bytes)) if is_whole => {
            html! { <td colspan="10" class="offer">{ scene.offer("Compute statistics", bytes) }</td> }
        }
        (None, _) => html! { <td colspan="10" /> },
    };
    let is_partial = layer.current().is_some() && !layer.is_final;
    // Only the pass over the whole array checks its checksum.
    let is_unverified = !is_whole && framing.info.has_checksum && scene.layers.whole_cost.is_some();
    html! {
        <tr class={classes!((!layer.is_final).then_some("partial"))}>
            <th scope="row">{ name }{ is_partial.then_some(" so far") }{ is_unverified.then_some(", unverified") }</th>
            { cells }
        </tr>
    }
}

fn cells(scene: &Scene, statistics: &Statistics, framing: &Framing, is_public: bool) -> Html {
    let dtype = framing.pooled().dtype();
    let named = statistics.named();
    let values = &statistics.distribution;
    let cell = |name: &'static str, text: Option<String>, index: Option<&Vec<u64>>| {
        let exact = named.iter().find(|(own, _)| *own == name).map(|(_, value)| value);
        let published = exact.filter(|_| is_public).map(|value| value.to_json());
        let text = text.unwrap_or_else(|| "–".to_owned());
        let index = index.filter(|_| !framing.is_reduced()).map(|index| framing.index_of(index));
        let is_alarming = matches!(name, "nan" | "inf") && text != "0";
        let content = match index {
            Some(index) => {
                let title = format!("Go to {index:?}");
                let framing = scene.framing.clone();
                html! { <button type="button" class="link" {title} onclick={scene.store.setter(move |_| framing.go_to(&index))}>{ text }</button> }
            }
            None => text.into(),
        };
        html! {
            <td
                class={classes!(is_alarming.then_some("alarming"))} title={exact.map(ToString::to_string)}
                data-stat={published.is_some().then_some(name)} data-value={published}
            >{ content }</td>
        }
    };
    let extreme = |name, extreme: &Option<Extreme>| {
        cell(
            name,
            extreme.as_ref().map(|extreme| extreme.value.rounded(DIGITS)),
            extreme.as_ref().map(|extreme| &extreme.index),
        )
    };
    let spread = statistics.std().unwrap_or_default();
    let quantile = |share: f64| {
        let (about, resolution) = if values.is_exact() { ("", spread / 1e3) } else { ("≈ ", spread / 10.0) };
        cell(
            "",
            values.quantile(share).map(|value| {
                format!(
                    "{about}{}",
                    number_within(&dtype, value, resolution, statistics.range().unwrap_or((value, value)))
                )
            }),
            None,
        )
    };
    let zeros = 100.0 * statistics.zeros as f64 / statistics.cells().max(1) as f64;
    // Nearly all is not all, nor nearly none none.
    let zeros = match zeros {
        _ if zeros > 99.9 && zeros < 100.0 => "> 99.9".to_owned(),
        _ if zeros > 0.0 && zeros < 0.01 => "< 0.01".to_owned(),
        _ => significant(zeros, 3),
    };
    let cells = [
        extreme("min", &statistics.min),
        quantile(0.25),
        quantile(0.5),
        quantile(0.75),
        extreme("max", &statistics.max),
        cell("mean", statistics.mean().map(|mean| number_text(&dtype, mean, spread / 1e3)), None),
        cell(
            "std",
            statistics.std().filter(|_| named.iter().any(|(name, _)| *name == "std")).map(|std| significant(std, 4)),
            None,
        ),
        cell("zeros", Some(format!("{zeros}%")), None),
        cell("nan", Some(human::count(statistics.nan)), statistics.first_nan.as_ref()),
        cell("inf", Some(human::count(statistics.inf)), statistics.first_inf.as_ref()),
    ];
    cells.into_iter().collect()
}

fn small_histogram(scene: &Scene) -> Option<Html> {
    let plot =
        scene.histogram().filter(|plot| scene.framing.layout != AxisLayout::Pooled && plot.statistics.finite() > 1)?;
    let colouring = scene.shown_colouring()?;
    let (min, max) = plot.statistics.range()?;
    let range = colouring.range;
    // Outliers would flatten it, unless the range takes them in.
    let domain = (min.max(colouring.fences.0.min(range.0)), max.min(colouring.fences.1.max(range.1)));
    let domain = plot.scale.fit(domain, plot.statistics.distribution.min_positive());
    let dtype = scene.framing.pooled().dtype();
    let plot = Histogram { dtype, domain, range, counts: Scale::Linear, is_small: true, units: String::new(), ..plot };
    Some(html! { <HistogramView {plot} on_range={range_setter(&scene.store)} /> })
}
