//! A button that opens a small panel of controls.

use wasm_bindgen::JsCast;
use web_sys::Element;
use yew::prelude::*;

use super::controls::assign;
use super::hooks::use_window_event;

/// A panel that would come nearer than this to the window's right edge opens to the left.
const PANEL_WIDTH: f64 = 300.0;

#[derive(PartialEq, Properties)]
pub struct MenuProps {
    pub text: Html,
    pub label: String,
    #[prop_or_default]
    pub class: &'static str,
    /// Drawn only while it is open, and given the way to close it.
    pub panel: Callback<Callback<()>, Html>,
}

#[component]
pub fn Menu(MenuProps { text, label, class, panel }: &MenuProps) -> Html {
    let node = use_node_ref();
    let is_open = use_state_eq(|| false);
    let close = assign(&is_open, false);
    use_window_event("pointerdown focusin keydown", {
        let node = node.clone();
        let close = close.clone();
        move |event: Event| {
            let is_inside = node.get().is_some_and(|own| own.contains(event.target_dyn_into().as_ref()));
            let is_escape = event.dyn_ref::<KeyboardEvent>().is_some_and(|key| key.key() == "Escape");
            if is_escape || (!is_inside && event.type_() != "keydown") {
                close.emit(());
            }
        }
    });
    let opens_left = || {
        let room = gloo::utils::body().client_width();
        node.cast::<Element>().is_some_and(|own| own.get_bounding_client_rect().left() + PANEL_WIDTH > room.into())
    };
    html! {
        <div ref={&node} class={classes!("menu", *class)}>
            <button type="button" aria-label={label.clone()} aria-expanded={is_open.to_string()} onclick={assign(&is_open, !*is_open)}>
                { text.clone() }
            </button>
            if *is_open {
                <div class={classes!("panel", opens_left().then_some("leftwards"))} role="group" aria-label={label.clone()}>{ panel.emit(close) }</div>
            }
        </div>
    }
}

/// One line of a panel.
pub fn labelled(name: &str, control: Html) -> Html {
    html! { <div class="line"><span>{ name }</span>{ control }</div> }
}
