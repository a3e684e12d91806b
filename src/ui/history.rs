//! Keeps the address bar and the state in step, in both directions.

use std::cell::RefCell;
use std::rc::Rc;

use gloo::timers::callback::Timeout;
use gloo::utils::window;
use wasm_bindgen::JsValue;
use yew::prelude::*;

use super::embed;
use super::hooks::use_window_event;
use super::state::{Action, Store};
use crate::link::{self, Pairs};

/// Browsers refuse a page that rewrites its address too often: Safari, 100 times in 10 seconds.
const WRITE_INTERVAL_MS: f64 = 200.0;
/// Changes to the same keys that come this close together are one gesture, and one step back.
const GESTURE_MS: f64 = 700.0;

#[derive(Default)]
struct HistoryWriter {
    pairs: Pairs,
    changed_keys: Vec<String>,
    changed_at: f64,
    written_at: f64,
    pending: Option<Timeout>,
    is_behind: bool,
    /// A frame's steps would go into the history of the page around it.
    makes_steps: bool,
    /// The link as it was last read or written. If the address bar differs, the user has changed it since.
    known: String,
}

pub fn current_hash() -> String {
    window().location().hash().unwrap_or_default()
}

#[hook]
pub fn use_history(store: &Store) {
    let writer = use_mut_ref(|| HistoryWriter { known: current_hash(), ..HistoryWriter::default() });
    let follow = {
        let store = store.clone();
        let writer = writer.clone();
        move || {
            let mut writer = writer.borrow_mut();
            if writer.known != current_hash() {
                (writer.known, writer.is_behind) = (current_hash(), false);
                store.dispatch(Action::Follow(current_hash()));
            }
        }
    };
    use_window_event("hashchange", {
        let follow = follow.clone();
        move |_: Event| follow()
    });
    let is_step = store.is_step;
    writer.borrow_mut().makes_steps = !embed::is_embedded(store) && !is_framed();
    use_effect_with(store.pairs(), move |pairs| {
        record(&writer, pairs.clone(), is_step);
        // A change made while the page was starting had no listener.
        follow();
    });
}

fn record(shared: &Rc<RefCell<HistoryWriter>>, pairs: Pairs, is_step: bool) {
    let writer = &mut *shared.borrow_mut();
    let now = js_sys::Date::now();
    let set = pairs.iter().filter(|pair| !writer.pairs.contains(pair));
    let removed = writer.pairs.iter().filter(|(key, _)| pairs.iter().all(|(own, _)| own != key));
    let changed_keys: Vec<String> = set.chain(removed).map(|(key, _)| key.clone()).collect();
    let is_gesture = changed_keys == writer.changed_keys && now - writer.changed_at < GESTURE_MS;
    let is_move =
        changed_keys.iter().any(|key| link::names_source(key) || key == link::key::PATH || key == link::key::VIEW);
    let is_new_step = writer.makes_steps && is_step && (is_move || !is_gesture);
    if is_new_step && writer.is_behind {
        writer.write(false);
    }
    (writer.pairs, writer.changed_keys, writer.changed_at) = (pairs, changed_keys, now);
    if is_new_step || !is_step || now - writer.written_at > WRITE_INTERVAL_MS {
        writer.write(is_new_step);
    } else {
        writer.is_behind = true;
    }
    catch_up(shared, writer);
}

/// Writes the link once the interval is over, and again for as long as the browser refuses it.
fn catch_up(shared: &Rc<RefCell<HistoryWriter>>, writer: &mut HistoryWriter) {
    let shared = Rc::downgrade(shared);
    let write = move || {
        if let Some(shared) = shared.upgrade().filter(|writer| writer.borrow().is_behind) {
            let writer = &mut *shared.borrow_mut();
            writer.write(false);
            catch_up(&shared, writer);
        }
    };
    let wait = writer.written_at + WRITE_INTERVAL_MS - js_sys::Date::now();
    writer.pending = writer.is_behind.then(|| Timeout::new(wait as u32, write));
}

fn is_framed() -> bool {
    window().top().ok().flatten().is_some_and(|top| top != window())
}

impl HistoryWriter {
    fn write(&mut self, is_new_step: bool) {
        (self.written_at, self.is_behind) = (js_sys::Date::now(), false);
        if current_hash() != self.known || link::parse(&self.known) == self.pairs {
            return;
        }
        let hash = link::format(&self.pairs);
        let history = gloo::utils::history();
        let _ = match is_new_step {
            true => history.push_state_with_url(&JsValue::NULL, "", Some(&hash)),
            false => history.replace_state_with_url(&JsValue::NULL, "", Some(&hash)),
        };
        let written = current_hash();
        self.is_behind = written == self.known;
        self.known = written;
    }
}
