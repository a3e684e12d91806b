//! One axis as a curve, or several rows together; and the singular values of a matrix.

use yew::prelude::*;

use super::{View, of_array};
use crate::engine::jobs::ReadCells;
use crate::ui::array::{Scene, colour_menu};
use crate::ui::controls::button;
use crate::ui::hooks::use_job;
use crate::ui::keys;
use crate::ui::plot::LineView;
use crate::view::plot::LinePlot;
use crate::view::spectrum_note;

pub const LINE: View = of_array!(Line, controls, |scene| curves(scene, None));
pub const SPECTRUM: View = of_array!(Spectrum, controls, |scene| html! { <SpectrumView scene={scene.clone()} /> });

fn controls(scene: &Scene) -> Html {
    let store = &scene.store;
    html! {
        <>
            { colour_menu(scene) }
            if store.get(&keys::SPAN).is_some() { { button("Reset zoom", "", store.setter(|_| [keys::SPAN.reset()])) } }
            if let Some(bytes) = scene.layers.view_cost { { scene.offer("Draw this view", bytes) } }
        </>
    }
}

fn curves(scene: &Scene, note: Option<String>) -> Html {
    let Some(plot) = scene.line() else { return Html::default() };
    let everything = scene.gate("").map(|_| (0.0, plot.axis.span.count as f64));
    let on_zoom = scene.store.setter(move |span: Option<(f64, f64)>| [keys::SPAN.to(span.or(everything))]);
    html! { <LineView plot={LinePlot { note, ..plot }} {on_zoom} /> }
}

#[derive(PartialEq, Properties)]
struct SpectrumViewProps {
    scene: Scene,
}

#[component]
fn SpectrumView(SpectrumViewProps { scene }: &SpectrumViewProps) -> Html {
    let values = use_job(scene.one_spectrum().filter(|_| scene.layers.overview.is_final).map(ReadCells));
    curves(scene, values.ready().and_then(|values| spectrum_note(values)))
}
