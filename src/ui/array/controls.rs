//! The one row of controls above an array, and the sliders under it.

use yew::prelude::*;

use super::axis_menu::axis_menu;
use super::expression_box::ExpressionBox;
use super::presets::analyse_menu;
use super::sliders::Sliders;
use super::{Scene, label_box};
use crate::ui::controls::choose;
use crate::ui::keys;
use crate::view::{AxisLayout, AxisRole};

/// `own` are those of the view. A comparison is of fields, and so takes no expression but a slice.
pub fn controls(scene: &Scene, own: Html, takes_any: bool) -> Html {
    let framing = &scene.framing;
    let rank = framing.roles.len();
    let has_menu = |axis: &usize| match (framing.layout, framing.roles[*axis]) {
        (_, AxisRole::Slider) => false,
        (AxisLayout::Pooled, role) => matches!(role, AxisRole::Reduced(_)),
        _ => rank > 1 || !scene.label_choices[*axis].options.is_empty(),
    };
    html! {
        <>
            <div class="toolbar axes">
                if rank > 0 || takes_any {
                    <ExpressionBox place={scene.place.clone()} text={framing.value().to_string()} framing={framing.clone()} {takes_any} />
                }
                if let Some(part) = framing.part { { choose(&scene.store, "Part of each complex number", keys::PART, part) } }
                { for (0..rank).filter(has_menu).map(|axis| axis_menu(scene, axis)) }
                { go_to_label(scene).unwrap_or_default() }
                if takes_any { { analyse_menu(scene) } }
                { own }
            </div>
            <Sliders scene={scene.clone()} />
        </>
    }
}

/// For a long axis of words, such as a vocabulary.
fn go_to_label(scene: &Scene) -> Option<Html> {
    const MIN_LABELS: u64 = 48;
    let is_long = |axis: &usize| scene.axes[*axis].has_words() && scene.axes[*axis].span.count >= MIN_LABELS;
    let axis = scene.framing.shown().into_iter().find(is_long)?;
    let framing = scene.framing.clone();
    let length = framing.info.shape[axis];
    let is_placed = !matches!(framing.layout, AxisLayout::Pooled | AxisLayout::Scatter);
    let go = scene.store.setter(move |at| framing.go_to_index(axis, at));
    is_placed.then(|| label_box("Go to label", "", scene.axes[axis].clone(), length, go))
}
