//! The chip of one axis. Its menu holds the axis's role and labels.

use yew::prelude::*;

use super::{Scene, label_box};
use crate::human;
use crate::ui::controls::{checked_box, select};
use crate::ui::deferred::deferred;
use crate::ui::keys;
use crate::ui::menu::{Menu, labelled};
use crate::view::setting::{Choice, Setting};
use crate::view::{AxisLayout, AxisRole, Framing, presets};
use crate::web::prefetch_part;

pub fn axis_name(framing: &Framing, axis: usize) -> String {
    let annotations = &framing.info.annotations;
    let numbered = || format!("{} {axis}", if axis < annotations.batch_axes { "batch" } else { "axis" });
    annotations.axis_name(axis).map_or_else(numbered, str::to_owned)
}

fn role_name(layout: AxisLayout, role: AxisRole) -> &'static str {
    match (layout, role) {
        (AxisLayout::Line, AxisRole::Columns) => "Along x",
        (AxisLayout::Line, AxisRole::Spread) => "Together",
        (AxisLayout::Scatter, AxisRole::Rows) => "Points",
        (AxisLayout::Scatter, AxisRole::Columns) => "x and y",
        (AxisLayout::Pooled, AxisRole::Slider) => "Not reduced",
        _ => role.name(),
    }
}

pub fn axis_menu(scene: &Scene, axis: usize) -> Html {
    let framing = &scene.framing;
    let name = axis_name(framing, axis);
    let sign = match (framing.layout, framing.roles[axis]) {
        (_, AxisRole::Slider) => String::new(),
        (AxisLayout::Scatter, role) | (_, role @ (AxisRole::Channels | AxisRole::Spread | AxisRole::Reduced(_))) => {
            role_name(framing.layout, role).to_lowercase()
        }
        (_, AxisRole::Rows) => "↕".to_owned(),
        _ => "↔".to_owned(),
    };
    let label = format!("Menu of {name} {sign}");
    let scene = scene.clone();
    let panel = move |close| deferred!(menus, (Scene, usize, Callback<()>), panel, (scene.clone(), axis, close));
    html! { <Menu class="axis" text={html! { <><span>{ &name }</span>{ " " }<i>{ sign }</i></> }} {label} {panel} /> }
}

fn panel((scene, axis, close): (Scene, usize, Callback<()>)) -> Html {
    prefetch_part("derive");
    let Scene { store, snapshot, .. } = scene;
    let framing = snapshot.framing.clone();
    let name = axis_name(&framing, axis);
    let role = framing.roles[axis];
    let length = framing.info.shape[axis];
    let is_pooled = framing.layout == AxisLayout::Pooled;
    let is_offered = |role: AxisRole| framing.allows(role, axis) || (is_pooled && role == AxisRole::Slider);
    let offered = AxisRole::OPTIONS.iter().filter(|(role, ..)| is_offered(*role));
    let roles: Vec<_> =
        offered.map(|(role, word, _)| ((*word).to_owned(), role_name(framing.layout, *role).to_owned())).collect();
    let assign = {
        let framing = framing.clone();
        store.setter(move |word: String| framing.assign(axis, AxisRole::from_text(&word).unwrap_or(role)))
    };

    let labels = &snapshot.label_choices[axis];
    let sources = labels.options.iter().map(|source| (source.key.clone(), source.key.clone()));
    let label_options: Vec<_> = [(String::new(), "No labels".to_owned())].into_iter().chain(sources).collect();
    let chosen = labels.chosen.as_ref().map_or("", |source| &source.key);
    let label = store.setter(move |key: String| [keys::LABELS.numbered(axis).to(key)]);
    let go = {
        let framing = framing.clone();
        store.setter(move |at| framing.go_to_index(axis, at))
    };
    let has_roles = framing.roles.len() > 1;
    let can_split = length > 3 && framing.info.has_numbers() && store.get(&keys::COMPARE).is_none();
    let split = move |text: String| {
        store.set(presets::split(&framing, store.settings(), axis, &text)?);
        close.emit(());
        Ok(())
    };
    html! {
        <>
            <p class="aside">{ format!("{name}, {} long", human::count(length)) }</p>
            if has_roles { { labelled("Role", select(&format!("Role of {name}"), &roles, &role.to_text(), assign)) } }
            if label_options.len() > 1 { { labelled("Labels", select(&format!("Labels of {name}"), &label_options, chosen, label)) } }
            { labelled("Go to", label_box("Label or index", "", snapshot.axes[axis].clone(), length, go)) }
            if can_split { { labelled("Split into", checked_box("label", "Lengths, as 3, 12", "", split.into())) } }
        </>
    }
}
