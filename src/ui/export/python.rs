//! "Copy as Python". The script is fetched beforehand, since Safari lets a page copy only in the very turn of a click.

use gloo::timers::callback::Timeout;
use yew::prelude::*;

use super::IN_VIEW;
use crate::engine::Place;
use crate::engine::jobs::WritePython;
use crate::ui::controls::button;
use crate::ui::hooks::use_job;
use crate::web::clipboard;

const CONFIRMATION_MS: u32 = 1500;

#[derive(PartialEq, Properties)]
pub struct CopyAsPythonProps {
    pub place: Place,
}

#[component]
pub fn CopyAsPython(CopyAsPythonProps { place }: &CopyAsPythonProps) -> Html {
    let script = use_job(Some(WritePython(place.clone()))).latest;
    let is_copied = use_state(|| false);
    let text = if *is_copied { "Copied" } else { "Copy as Python" };
    let copy = move |_| {
        let Some(script) = script.as_deref().cloned() else { return };
        clipboard::copy(&IN_VIEW.with_borrow(|in_view| script.finish(&in_view.slice)));
        is_copied.set(true);
        let is_copied = is_copied.setter();
        Timeout::new(CONFIRMATION_MS, move || is_copied.set(false)).forget();
    };
    button(text, "Copy the lines that load this field, with the slice in view", copy.into())
}
