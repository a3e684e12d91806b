//! Light and dark: as the link says, else as last chosen here, else as the system has it.

use gloo::events::EventListener;
use gloo::utils::{document_element, window};
use yew::prelude::*;

use super::keys;
use super::state::{State, Store};
use crate::view::setting::{Choice, Setting};

const STORAGE_KEY: &str = "ndpeek-theme";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Theme {
    Light,
    Dark,
}

impl Choice for Theme {
    const OPTIONS: &[(Self, &str, &str)] = &[(Self::Light, "light", "Light"), (Self::Dark, "dark", "Dark")];
}

fn storage() -> Option<web_sys::Storage> {
    window().local_storage().ok().flatten()
}

fn prefers_dark() -> Option<web_sys::MediaQueryList> {
    window().match_media("(prefers-color-scheme: dark)").ok().flatten()
}

fn current(state: &State) -> Theme {
    let stored = || Theme::from_text(&storage()?.get_item(STORAGE_KEY).ok()??);
    let system = || if prefers_dark().is_some_and(|query| query.matches()) { Theme::Dark } else { Theme::Light };
    state.get(&keys::THEME).or_else(stored).unwrap_or_else(system)
}

pub fn toggle(store: &Store) {
    let theme = if current(store) == Theme::Dark { Theme::Light } else { Theme::Dark };
    let _ = storage().map(|storage| storage.set_item(STORAGE_KEY, &theme.to_text()));
    store.set([keys::THEME.to(theme)]);
}

/// Applies the theme while rendering, so that canvases find its colours when they draw.
#[hook]
pub fn use_theme(store: &Store) -> Theme {
    let system_changes = use_state(|| 0_f64);
    let setter = system_changes.setter();
    use_memo((), |()| {
        prefers_dark().map(|query| EventListener::new(&query, "change", move |event| setter.set(event.time_stamp())))
    });
    *use_memo((store.get(&keys::THEME), *system_changes), |_| {
        let theme = current(store);
        let _ = document_element().set_attribute("data-theme", &theme.to_text());
        theme
    })
}

/// The value of a colour token such as `--text`.
pub fn token(name: &str) -> String {
    let style = window().get_computed_style(&document_element()).ok().flatten();
    style.and_then(|style| style.get_property_value(name).ok()).unwrap_or_default()
}
