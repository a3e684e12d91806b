//! The rows of an (n, 2) array as points.

use yew::prelude::*;

use super::{View, of_array};
use crate::ui::array::Scene;
use crate::ui::controls::{button, select};
use crate::ui::keys;
use crate::ui::plot::ScatterView;
use crate::ui::state::Store;
use crate::view::AxisRole;
use crate::view::plot::Window;

pub const VIEW: View = of_array!(Scatter, controls, body);

fn controls(scene: &Scene) -> Html {
    let store = &scene.store;
    let siblings = scene.framing.axis(AxisRole::Rows).into_iter().flat_map(|axis| &scene.label_choices[axis].options);
    let by_sibling = siblings
        .filter(|source| source.is_sibling())
        .map(|source| (source.key.clone(), format!("Colour by {}", source.key)));
    let options: Vec<_> = [(String::new(), "One colour".to_owned())].into_iter().chain(by_sibling).collect();
    let choose = store.setter(|key: String| [keys::COLOUR_BY.to((!key.is_empty()).then_some(key))]);
    html! {
        <>
            if options.len() > 1 { { select("Colours of the points", &options, &store.get(&keys::COLOUR_BY).unwrap_or_default(), choose) } }
            if store.get(&keys::BOUNDS).is_some() { { button("Reset zoom", "", on_zoom(store).reform(|_| None)) } }
        </>
    }
}

fn body(scene: &Scene) -> Html {
    let plot = || Some(html! { <ScatterView points={scene.points()?} on_zoom={on_zoom(&scene.store)} /> });
    scene.gate("Draw the points").or_else(plot).unwrap_or_default()
}

pub fn on_zoom(store: &Store) -> Callback<Option<Window>> {
    store.setter(|window: Option<Window>| [keys::BOUNDS.to(window.map(Vec::from))])
}
