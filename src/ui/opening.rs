//! The ways of giving the page a file: picking it, or dropping it anywhere.

use wasm_bindgen::JsCast;
use web_sys::HtmlInputElement;
use yew::prelude::*;

use super::hooks::use_window_event;
use super::state::{Action, Store, use_store};
use crate::engine::Location;
use crate::web::local_files;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Purpose {
    #[default]
    Open,
    Compare,
}

/// Takes files that the page has just come to hold.
pub fn give(store: &Store, locations: Vec<Location>, purpose: Purpose) {
    let store = store.clone();
    wasm_bindgen_futures::spawn_local(async move {
        for location in locations.iter().filter(|location| store.awaited().contains(&location.name().as_str())) {
            local_files::take_fingerprint(location).await;
        }
        // What is given to compare with A is not A, however alike they are.
        let a = store.document().filter(|_| purpose == Purpose::Compare).map(|a| a.location);
        local_files::note_versions(&locations, &store.locations(), a.as_ref()).await;
        store.dispatch(match purpose {
            Purpose::Open => Action::Open(locations),
            Purpose::Compare => Action::Compare(locations),
        });
    });
}

#[derive(PartialEq, Properties)]
pub struct FilePickerProps {
    pub text: &'static str,
    #[prop_or_default]
    pub takes_folder: bool,
    #[prop_or_default]
    pub purpose: Purpose,
}

#[component]
pub fn FilePicker(FilePickerProps { text, takes_folder, purpose }: &FilePickerProps) -> Html {
    let store = use_store();
    let purpose = *purpose;
    let onchange = Callback::from(move |event: Event| {
        let input: HtmlInputElement = event.target_unchecked_into();
        let locations = input.files().map(|files| local_files::hold_picked(&files)).unwrap_or_default();
        // So that picking the same file again is a change too.
        input.set_value("");
        give(&store, locations, purpose);
    });
    html! {
        <label class={classes!("button", takes_folder.then_some("for-folders"))}>
            { *text }
            <input class="unseen" type="file" multiple=true webkitdirectory={*takes_folder} {onchange} />
        </label>
    }
}

/// Opens the dialog of the page's first picker of that kind.
pub fn pick(takes_folder: bool) {
    let selector = if takes_folder { "input[webkitdirectory]" } else { "input[type=file]" };
    if let Ok(Some(input)) = gloo::utils::document().query_selector(selector) {
        input.unchecked_into::<HtmlInputElement>().click();
    }
}

/// Takes any drop that nothing more particular has taken, by preventing its default.
#[component]
pub fn DropZone() -> Html {
    let store = use_store();
    let is_over = use_state_eq(|| false);
    let has_files =
        |event: &DragEvent| event.data_transfer().is_some_and(|transfer| transfer.types().includes(&"Files".into(), 0));
    let [over, left, dropped] = [is_over.setter(), is_over.setter(), is_over.setter()];
    use_window_event("dragover", move |event: DragEvent| {
        if has_files(&event) {
            event.prevent_default();
            over.set(true);
        }
    });
    use_window_event("dragleave", move |event: DragEvent| {
        if event.related_target().is_none() {
            left.set(false);
        }
    });
    use_window_event("drop", move |event: DragEvent| {
        dropped.set(false);
        if let Some(transfer) = event.data_transfer().filter(|_| has_files(&event) && !event.default_prevented()) {
            event.prevent_default();
            give(&store, local_files::hold_dropped(&transfer), Purpose::Open);
        }
    });
    html! { if *is_over { <div class="drop-zone"><span>{ "Drop to open" }</span></div> } }
}
