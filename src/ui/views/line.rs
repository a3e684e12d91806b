//! One axis as a curve, or several rows together.

use yew::prelude::*;

use super::{Fit, View, long_axes};
use crate::model::Kind;
use crate::ui::array::{AxisLayout, AxisRole, RangeChoice, Scene, array_view, range_controls};
use crate::ui::controls::button;
use crate::ui::keys;
use crate::ui::plot::{Curve, LinePlot};

/// A list shorter than this is more likely a setting, such as a shape, than a series.
const SHORTEST_SERIES: u64 = 8;

pub const VIEW: View = View {
    id: "line",
    title: "Line",
    fit: |description| match long_axes(description).as_deref() {
        None | Some([]) => Fit::None,
        Some([length]) if description.outline.kind == Kind::Array || *length >= SHORTEST_SERIES => Fit::Best,
        Some(_) => Fit::Possible,
    },
    render: |selected| array_view(selected, AxisLayout::Line, body),
};

fn body(scene: &Scene) -> Html {
    let Scene { store, layers, colouring, .. } = scene;
    let Some(axis) = scene.axis(AxisRole::Columns) else { return Html::default() };
    let layer = layers.detail.ready().or(layers.overview.latest.as_ref()).or(layers.detail.latest.as_ref());
    let curves: Vec<Curve> = match (layer.cloned(), scene.axis(AxisRole::Spread)) {
        (None, _) => Vec::new(),
        (Some(layer), None) => vec![Curve { name: "value".to_owned(), layer, panel: Vec::new() }],
        (Some(layer), Some(rows)) => (0..rows.span.count)
            .map(|row| Curve { name: rows.text(row), layer: layer.clone(), panel: vec![row] })
            .collect(),
    };
    let is_fixed =
        store.get(&keys::RANGE).is_some_and(|range| !matches!(range, RangeChoice::Auto | RangeChoice::Slice));
    let range = colouring.as_ref().map(|colouring| colouring.range).filter(|_| is_fixed);
    let everything = scene.gate("").map(|_| (0.0, axis.span.count as f64));
    let on_zoom = store.setter(move |span: Option<(f64, f64)>| [keys::SPAN.to(span.or(everything))]);
    let scale = store.get(&keys::SCALE).unwrap_or_default();
    html! {
        <>
            <div class="toolbar">
                { range_controls(scene, range) }
                if store.get(&keys::SPAN).is_some() { { button("Reset zoom", "", store.setter(|_| [keys::SPAN.reset()])) } }
                if let Some(bytes) = layers.view_cost { { scene.offer("Draw this view", bytes) } }
            </div>
            <LinePlot {curves} {axis} window={layers.window[0]} {on_zoom} {scale} {range} focus={scene.focus(AxisRole::Columns)} />
        </>
    }
}
