//! A browser compiles WebAssembly, and loads fonts, only as they are first used, which would delay a first picture
//! by a tenth of a second. So while the page waits for a file, it opens a small one of its own out of sight.

use futures::future::join_all;
use gloo::utils::{body, document};
use js_sys::{Array, Uint8Array};
use wasm_bindgen::JsCast;
use web_sys::{Blob, Element, ShadowRootInit, ShadowRootMode};
use yew::prelude::*;

use super::app::panes;
use super::hooks::{use_task, when_idle};
use super::splitter::DEFAULT_SPLIT;
use super::state::{Action, State, Store};
use crate::engine::Location;
use crate::engine::jobs::WarmUp;
use crate::web::{held, pool};

/// From `scripts/make_samples.py`.
const FILE: &[u8] = include_bytes!("../../www/rehearsal.zanj");
const NAME: &str = ".rehearsal";

#[component]
pub fn Rehearsal() -> Html {
    let is_first = use_memo((), |()| held::named(NAME).is_empty());
    let shown = use_task(is_first.then_some(()), |(), _| async {
        when_idle(async || ()).await;
        Ok(())
    });
    use_task(shown.is_final.then_some(()), |(), _| async {
        let pool = pool();
        Ok(join_all(pool.started().into_iter().map(|worker| pool.run_quietly_on(worker, &WarmUp))).await)
    });
    html! { if *is_first && !shown.is_final { <Backstage /> } }
}

#[component]
fn Backstage() -> Html {
    let (store, stage) = (Store(use_reducer(State::default)), use_memo((), |()| Stage::new()));
    use_effect_with((), {
        let store = store.clone();
        move |()| store.dispatch(Action::Open(hold_file().into_iter().collect()))
    });
    let Some((stage, document)) = Option::as_ref(&stage).zip(store.document()) else { return Html::default() };
    let panes = panes(&store, document, DEFAULT_SPLIT);
    create_portal(
        html! { <ContextProvider<Store> context={store}>{ panes }</ContextProvider<Store>> },
        stage.root.clone(),
    )
}

fn hold_file() -> Option<Location> {
    Some(held::hold_blob(NAME, Blob::new_with_u8_array_sequence(&Array::of1(&Uint8Array::from(FILE))).ok()?))
}

/// A closed shadow tree, in which neither scripts nor screen readers find a second `main`.
struct Stage {
    host: Element,
    root: Element,
}

impl Stage {
    fn new() -> Option<Self> {
        let host = document().create_element("div").ok()?;
        host.set_class_name("backstage");
        host.set_attribute("inert", "").ok()?;
        let root = host.attach_shadow(&ShadowRootInit::new(ShadowRootMode::Closed)).ok()?;
        root.append_child(&document().query_selector("link[rel=stylesheet]").ok()??.clone_node().ok()?).ok()?;
        body().append_child(&host).ok()?;
        Some(Self { host, root: root.unchecked_into() })
    }
}

impl Drop for Stage {
    fn drop(&mut self) {
        self.host.remove();
    }
}
