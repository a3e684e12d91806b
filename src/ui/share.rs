//! The Share button: each way of handing over this view, with what it gives away.

mod plan;

use yew::prelude::*;

use self::plan::{SharePlan, ShareScope};
use super::array::in_view;
use super::controls::{assign, button, select, text_box};
use super::deferred::deferred;
use super::dialog::Dialog;
use super::hooks::{Loaded, use_task};
use super::keys;
use super::state::use_store;
use crate::engine::Place;
use crate::human;
use crate::source::Address;
use crate::view::Snapshot;
use crate::web::clipboard;

#[component]
pub fn Share() -> Html {
    let place = use_store().place();
    let is_open = use_state(|| false);
    let Some(place) = place else { return Html::default() };
    html! {
        <>
            { button("Share", "", assign(&is_open, true)) }
            if *is_open {
                <Dialog class="share" title="Share this view" on_close={assign(&is_open, false)}>
                    { deferred!(export, Place, |place| html! { <Choices {place} /> }, place) }
                </Dialog>
            }
        </>
    }
}

#[derive(PartialEq, Properties)]
struct ChoicesProps {
    place: Place,
}

/// It exists only while the dialog is open, so closing that cancels any packing.
#[component]
fn Choices(ChoicesProps { place }: &ChoicesProps) -> Html {
    let store = use_store();
    let snapshot = in_view().map(|snapshot| Snapshot { settings: store.settings().clone(), ..snapshot });
    let scopes = SharePlan::scopes(&store, &place.path, snapshot.as_ref());
    let scope =
        use_state_eq(|| scopes.iter().find(|scope| **scope != ShareScope::Value).cloned().unwrap_or(ShareScope::Value));
    let copied = use_state_eq(|| "");
    let saving = use_state(|| None::<(SharePlan, f64)>);
    let plan = SharePlan::new(&store, &scope, snapshot.as_ref());
    let data_link = use_task(Some(plan.clone()), |plan, _| plan.link_with_data());
    let saved = use_task((*saving).clone(), |(plan, _), bytes| plan.save_page(move |count| bytes.publish(count)));

    let copy = |name: &'static str, text: Option<String>| {
        let is_copied = *copied == name;
        let copied = copied.setter();
        let disabled = text.is_none();
        let onclick = move |_| {
            text.as_deref().inspect(|text| clipboard::copy(text));
            copied.set(name);
        };
        html! { <button type="button" {disabled} {onclick}>{ if is_copied { "Copied" } else { name } }</button> }
    };
    let word = |scope: &ShareScope| match scope {
        ShareScope::Value => "value".to_owned(),
        ShareScope::Subtree(path) => path.keys().len().to_string(),
    };
    let option = |scope: &ShareScope| match scope {
        ShareScope::Value => (word(scope), "Only the value in view".to_owned()),
        ShareScope::Subtree(path) if path.is_root() => (word(scope), format!("All of {}", plan.names())),
        ShareScope::Subtree(path) => (word(scope), format!("Only {path}")),
    };
    let options: Vec<_> = scopes.iter().map(option).collect();
    let set_caption = store.setter(|text: String| [keys::CAPTION.to((!text.is_empty()).then_some(text))]);
    let choose = Callback::from({
        let scope = scope.setter();
        let copied = copied.setter();
        let saving = saving.setter();
        move |chosen: String| {
            scopes.iter().filter(|own| word(own) == chosen).for_each(|own| scope.set(own.clone()));
            copied.set("");
            saving.set(None);
        }
    });
    let save = Callback::from({
        let plan = plan.clone();
        let saving = saving.setter();
        move |click: MouseEvent| saving.set(Some((plan.clone(), click.time_stamp())))
    });

    let link = plan.link();
    let link_holds = match plan.is_by_url() {
        true => "Holds the file's URL and the view. Whoever opens it reads the data from that host.",
        false => "Holds the file's name and the view, but no data. Whoever opens it must drop the same file.",
    };
    let with_data = data_link.ready().and_then(|link| (**link).clone());
    let data_link_holds = match (&with_data, data_link.is_final) {
        (Some(link), _) => {
            format!("Holds the data itself, after the #, in {}.", human::counted(link.len() as u64, "character"))
        }
        (None, true) => "This is too much data for a link.".to_owned(),
        (None, false) => "Packing…".to_owned(),
    };
    let page_holds = match (saved.current(), saved.is_final) {
        (Some(bytes), true) => format!("Saved, {}.", human::bytes(**bytes)),
        (Some(bytes), false) => format!("Packing, {} so far…", human::bytes(**bytes)),
        (None, _) => {
            "One file with the viewer, the data and the view. It opens by double-click, with no network.".to_owned()
        }
    };
    let frame = (plan.is_by_url().then(|| link.clone()).or(with_data.clone()))
        .map(|link| format!("<iframe src=\"{link}&embed=1\" width=\"100%\" height=\"520\" title=\"ndpeek\"></iframe>"));
    let is_private = Address::parse(&link).map_or(true, |address| address.is_loopback());
    html! {
        <>
            <p>{ "Nothing is uploaded." }</p>
            if is_private {
                <p class="caution">{ "This viewer is on your machine, so its links open only here. To others, send the web page." }</p>
            }
            <label class="scope">{ "Caption" }{ text_box("caption", "Caption", &store.get(&keys::CAPTION).unwrap_or_default(), set_caption) }</label>
            { choice("Link", link_holds.into(), copy("Copy link", Some(link))) }
            <label class="scope">{ "Data to include" }{ select("Data to include", &options, &word(&scope), choose) }</label>
            <p>{ plan.contents() }</p>
            { choice("Link with the data", failure(&data_link).unwrap_or(data_link_holds.into()), copy("Copy link with data", with_data)) }
            { choice("Web page", failure(&saved).unwrap_or(page_holds.into()), button("Save web page", "", save)) }
            if let Some(command) = plan.command() {
                { choice("Static site", html! { <>{ "For data of any size, on any host: " }<code>{ &command }</code></> }, copy("Copy command", Some(command))) }
            }
            if frame.is_some() {
                { choice("Embed", "The link's view without the tree, for a notebook, paper or blog.".into(), copy("Copy iframe", frame)) }
            }
        </>
    }
}

fn choice(title: &str, holds: Html, action: Html) -> Html {
    html! { <section><h3>{ title }</h3><p aria-live="polite">{ holds }</p>{ action }</section> }
}

fn failure<T>(loaded: &Loaded<T>) -> Option<Html> {
    loaded.error.as_ref().map(|error| html! { <span role="alert">{ error.to_string() }</span> })
}
