//! Listening to the browser, for what Yew's own listeners cannot hear or cannot cancel.

use gloo::events::{EventListener, EventListenerOptions};
use wasm_bindgen::prelude::*;
use web_sys::{Element, EventTarget, ResizeObserver};
use yew::prelude::*;

/// `name` may be several, with spaces between them. `handle` may cancel the event, and is always that of the latest render.
#[hook]
pub fn use_event<E: JsCast + Clone + 'static, F: Fn(E) + 'static>(node: &NodeRef, name: &'static str, handle: F) {
    let node = node.clone();
    use_listener(
        Callback::from(move |()| node.get().map(Into::into)),
        name,
        Callback::from(move |event: Event| handle(event.unchecked_into())),
    );
}

#[hook]
pub fn use_window_event<E: JsCast + Clone + 'static, F: Fn(E) + 'static>(name: &'static str, handle: F) {
    let target = Callback::from(|()| Some(gloo::utils::window().into()));
    use_listener(target, name, Callback::from(move |event: Event| handle(event.unchecked_into())));
}

#[hook]
fn use_listener(target: Callback<(), Option<EventTarget>>, name: &'static str, handle: Callback<Event>) {
    let latest = use_mut_ref(Callback::noop);
    *latest.borrow_mut() = handle;
    use_effect_with((), move |()| {
        let forward = move |event: &Event| {
            let handle = latest.borrow().clone();
            handle.emit(event.clone());
        };
        let options = EventListenerOptions::enable_prevent_default();
        let listen = |target: EventTarget| {
            let listen = |name| EventListener::new_with_options(&target, name, options, forward.clone());
            name.split(' ').map(listen).collect::<Vec<_>>()
        };
        let listeners = target.emit(()).map(listen);
        move || drop(listeners)
    });
}

/// The width and height inside an element that is there from the first render on. Both are zero in that render.
#[hook]
pub fn use_size(node: &NodeRef) -> [f64; 2] {
    let size = use_state_eq(|| [0.0; 2]);
    let setter = size.setter();
    use_effect_with(node.clone(), move |node| {
        let watch = node.cast::<Element>().and_then(|element| {
            let measured = element.clone();
            let measure = move || setter.set([measured.client_width(), measured.client_height()].map(f64::from));
            measure();
            let measure = Closure::<dyn Fn()>::new(measure);
            let observer = ResizeObserver::new(measure.as_ref().unchecked_ref()).ok()?;
            observer.observe(&element);
            Some((observer, measure))
        });
        move || watch.into_iter().for_each(|(observer, _measure)| observer.disconnect())
    });
    *size
}
