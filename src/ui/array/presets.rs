//! The menu of things to find out about the matrix in view.

use yew::prelude::*;

use super::Scene;
use crate::ui::deferred::deferred;
use crate::ui::menu::Menu;
use crate::view::presets::{Preset, matrix, presets};
use crate::web::prefetch_part;

pub fn analyse_menu(scene: &Scene) -> Html {
    let own = scene.clone();
    let panel = move |close| deferred!(menus, (Scene, Callback<()>), panel, (own.clone(), close));
    html! { if matrix(&scene.framing, &scene.settings).is_some() { <Menu text={html! { "Analyse" }} label="Analyse" {panel} /> } }
}

fn panel((scene, close): (Scene, Callback<()>)) -> Html {
    prefetch_part("derive");
    let item = |Preset { name, purpose, changes }: Preset| {
        let store = scene.store.clone();
        let onclick = close.reform(move |_| store.set(changes.clone()));
        html! { <button type="button" class="item" {onclick}><strong>{ name }</strong>{ " " }<span>{ purpose }</span></button> }
    };
    presets(&scene.framing, &scene.settings).into_iter().map(item).collect()
}
