//! The frame of the page.

use yew::prelude::*;

use super::compare::{compare_screen, comparison};
use super::header::Header;
use super::history::{current_hash, use_history};
use super::opening::DropZone;
use super::pane::Pane;
use super::reload::use_reload;
use super::remote::HostWait;
use super::splitter::{DEFAULT_SPLIT, SPLITS, Splitter};
use super::state::{State, Store};
use super::theme::{Theme, use_theme};
use super::tree::Tree;
use super::welcome::Welcome;
use super::{embed, keys};
use crate::engine::Document;
use crate::engine::jobs::Close;
use crate::web::pool;

#[component]
pub fn App() -> Html {
    let store = Store(use_reducer(|| State::from_link(&current_hash())));
    let theme = use_theme(&store);
    use_history(&store);
    use_closing(store.documents());
    let notice = use_reload(&store);
    let is_embedded = embed::is_embedded(&store);
    use_effect_with(title(&store), |title| gloo::utils::document().set_title(title));

    let split = store.get(&keys::SPLIT).filter(|split| SPLITS.contains(split)).unwrap_or(DEFAULT_SPLIT);
    let content = match store.document() {
        None => html! { <Welcome /> },
        Some(_) if let Some(comparison) = comparison(&store) => compare_screen(&store, comparison, split),
        Some(document) => panes(&store, document, split),
    };
    html! {
        <ContextProvider<Store> context={store}>
            <ContextProvider<Theme> context={theme}>
                if !is_embedded { <Header /> }
                if let Some(notice) = notice { <p class="caution" role="status">{ notice }</p> }
                { content }
                <HostWait />
                <DropZone />
            </ContextProvider<Theme>>
        </ContextProvider<Store>>
    }
}

fn panes(store: &Store, document: Document, split: u64) -> Html {
    let is_embedded = embed::is_embedded(store);
    html! {
        <div class={classes!("panes", is_embedded.then_some("embedded"))} style={format!("--split: {split}%")}>
            if is_embedded { { embed::way_out(store) } } else { <Tree /><Splitter {split} /> }
            <Pane {document} path={store.place().map(|place| place.path)} />
        </div>
    }
}

fn title(state: &State) -> String {
    let field = state.place().and_then(|place| place.path.last().map(str::to_owned));
    let parts = field.into_iter().chain(state.document().map(|document| document.location.label()));
    parts.chain(["ndpeek".to_owned()]).collect::<Vec<_>>().join(" · ")
}

/// Lets the workers forget each file that is no longer open.
#[hook]
fn use_closing(documents: Vec<Document>) {
    let open = use_mut_ref(Vec::<Document>::new);
    use_effect_with(documents, move |documents| {
        let mut closed = open.replace(documents.clone());
        closed.retain(|old| documents.iter().all(|document| document.location != old.location));
        wasm_bindgen_futures::spawn_local(async move {
            for (worker, document) in
                pool().started().into_iter().flat_map(|worker| closed.iter().map(move |document| (worker, document)))
            {
                let _ = pool().run_quietly_on(worker, &Close(document.location.clone())).await;
            }
        });
    });
}
