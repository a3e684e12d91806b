//! The handle between the tree and the pane.

use std::ops::RangeInclusive;

use web_sys::Element;
use yew::prelude::*;

use super::hooks::use_event;
use super::keys;
use super::state::use_store;

pub const DEFAULT_SPLIT: u64 = 28;
pub const SPLITS: RangeInclusive<u64> = 8..=80;

#[derive(PartialEq, Properties)]
pub struct SplitterProps {
    pub split: u64,
}

#[component]
pub fn Splitter(&SplitterProps { split }: &SplitterProps) -> Html {
    let handle = use_node_ref();
    let set = use_store().setter(|split: u64| [keys::SPLIT.to(split.clamp(*SPLITS.start(), *SPLITS.end()))]);
    use_event(&handle, "pointerdown", |event: PointerEvent| {
        event.prevent_default();
        let _ = event.target_unchecked_into::<Element>().set_pointer_capture(event.pointer_id());
    });
    let onpointermove = set.filter_reform(|event: PointerEvent| {
        let handle: Element = event.target_unchecked_into();
        let panes = handle
            .closest(".panes")
            .ok()
            .flatten()
            .filter(|_| handle.has_pointer_capture(event.pointer_id()))?
            .get_bounding_client_rect();
        // On a phone the tree is above the pane.
        let share = match handle.client_width() > handle.client_height() {
            true => (f64::from(event.client_y()) - panes.top()) / panes.height(),
            false => (f64::from(event.client_x()) - panes.left()) / panes.width(),
        };
        Some((share * 100.0).round() as u64)
    });
    let onkeydown = set.filter_reform(move |event: KeyboardEvent| match event.key().as_str() {
        "ArrowLeft" | "ArrowUp" => Some(split - 2),
        "ArrowRight" | "ArrowDown" => Some(split + 2),
        _ => None,
    });
    html! {
        <section class="handle" aria-label="Layout"><div
            ref={handle} class="splitter" role="separator" tabindex="0" aria-label="Size of the tree"
            aria-orientation="vertical" aria-valuenow={split.to_string()}
            onpointermove={move |event| _ = onpointermove.emit(event)} onkeydown={move |event| _ = onkeydown.emit(event)}
        /></section>
    }
}
