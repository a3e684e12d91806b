//! Zooming and panning by wheel, drag, pinch and keys.

use wasm_bindgen::JsCast;
use web_sys::Element;
use yew::prelude::*;

use crate::ui::hooks::use_event;
use crate::view::plot::{Viewport, Window};

const KEY_ZOOM: f64 = 1.5;
const KEY_PAN: f64 = 0.15;

pub fn point_of(node: &NodeRef, event: &MouseEvent) -> [f64; 2] {
    let corner = node.cast::<Element>().map(|element| element.get_bounding_client_rect());
    let (left, top) = corner.map_or((0.0, 0.0), |corner| (corner.left(), corner.top()));
    [f64::from(event.client_x()) - left, f64::from(event.client_y()) - top]
}

/// Reports each new window, and returns where the pointer is.
#[hook]
pub fn use_gestures(node: &NodeRef, viewport: &Viewport, on_zoom: &Callback<Option<Window>>) -> Option<[f64; 2]> {
    let pointer = use_state_eq(|| None);
    let pointers = use_mut_ref(Vec::<(i32, [f64; 2])>::new);
    let handle = {
        let node = node.clone();
        let viewport = viewport.clone();
        let on_zoom = on_zoom.clone();
        let pointer = pointer.setter();
        Callback::from(move |event: Event| {
            let kind = event.type_();
            if kind == "keydown" {
                return press(event.unchecked_ref(), &viewport, &on_zoom);
            }
            let point = point_of(&node, event.unchecked_ref());
            let pointers = &mut *pointers.borrow_mut();
            let id = || event.unchecked_ref::<PointerEvent>().pointer_id();
            match kind.as_str() {
                "wheel" => {
                    let wheel: &WheelEvent = event.unchecked_ref();
                    // A pinch on a trackpad arrives as small steps with the control key.
                    let weight = if wheel.delta_mode() != 0 {
                        0.06
                    } else if wheel.ctrl_key() {
                        0.01
                    } else {
                        0.003
                    };
                    event.prevent_default();
                    on_zoom.emit(viewport.moved(point, point, (-wheel.delta_y() * weight).clamp(-2.0, 2.0).exp()));
                }
                "dblclick" => on_zoom.emit(None),
                "pointerdown" if event.unchecked_ref::<MouseEvent>().button() == 0 => {
                    let _ = node.cast::<Element>().map(|element| element.set_pointer_capture(id()));
                    pointers.push((id(), point));
                    pointer.set(Some(point));
                }
                "pointermove" => match pointers.iter().position(|(own, _)| *own == id()) {
                    Some(moving) => {
                        let (from, spread) = grip(pointers);
                        pointers[moving].1 = point;
                        let (to, new_spread) = grip(pointers);
                        pointer.set(None);
                        on_zoom.emit(viewport.moved(from, to, new_spread / spread));
                    }
                    None => pointer.set(Some(point)),
                },
                // A finger leaves as soon as it lifts, and what it touched should stay on show.
                "pointerleave" if event.unchecked_ref::<PointerEvent>().pointer_type() != "touch" => pointer.set(None),
                _ => pointers.retain(|(own, _)| *own != id()),
            }
        })
    };
    use_event(
        node,
        "wheel dblclick keydown pointerdown pointermove pointerup pointercancel pointerleave",
        move |event| handle.emit(event),
    );
    *pointer
}

/// The middle of the first two pointers, and how far apart they are.
fn grip(pointers: &[(i32, [f64; 2])]) -> ([f64; 2], f64) {
    let a = pointers[0].1;
    let b = pointers[pointers.len().min(2) - 1].1;
    ([a[0].midpoint(b[0]), a[1].midpoint(b[1])], (a[0] - b[0]).hypot(a[1] - b[1]).max(1.0))
}

fn press(event: &KeyboardEvent, viewport: &Viewport, on_zoom: &Callback<Option<Window>>) {
    let Some(rect) = viewport.rects.first().filter(|_| !event.ctrl_key() && !event.meta_key() && !event.alt_key())
    else {
        return;
    };
    let (towards, factor) = match event.key().as_str() {
        "+" | "=" => ([0.0, 0.0], KEY_ZOOM),
        "-" => ([0.0, 0.0], 1.0 / KEY_ZOOM),
        "0" => ([0.0, 0.0], f64::MIN_POSITIVE),
        "ArrowLeft" => ([KEY_PAN, 0.0], 1.0),
        "ArrowRight" => ([-KEY_PAN, 0.0], 1.0),
        "ArrowUp" => ([0.0, KEY_PAN], 1.0),
        "ArrowDown" => ([0.0, -KEY_PAN], 1.0),
        _ => return,
    };
    event.prevent_default();
    on_zoom.emit(viewport.moved(rect.point([0.5, 0.5]), rect.point(towards.map(|share| 0.5 + share)), factor));
}
