//! The selected node: its name, what it is, its views and its metadata.

use std::rc::Rc;

use yew::prelude::*;

use super::controls::{alert, breadcrumbs, toggle};
use super::declared::{self, Remarks};
use super::embed::is_embedded;
use super::export;
use super::hooks::{Activity, use_job};
use super::keys;
use super::metadata::metadata;
use super::shortcuts::use_shortcuts;
use super::state::{Action, use_store};
use super::value::ValueViews;
use super::views::Selected;
use crate::engine::Document;
use crate::engine::jobs::{Describe, Description, FindDefaultPath};
use crate::human;
use crate::model::{FieldPath, Kind, Value};
use crate::task::Progress;

#[derive(Clone, PartialEq, Properties)]
pub struct PaneProps {
    pub document: Document,
    pub path: Option<FieldPath>,
}

/// Each selection gets a pane of its own, so that moving on cancels all that the last one was doing.
#[component]
pub fn Pane(props: &PaneProps) -> Html {
    let key = format!("{:?} {:?}", props.document.location, props.path);
    html! { <><Main {key} path={props.path.clone()}><Selection ..props.clone() /></Main></> }
}

#[derive(PartialEq, Properties)]
pub struct MainProps {
    pub path: Option<FieldPath>,
    pub children: Html,
}

/// Busy, and showing progress, while any task inside it runs.
#[component]
pub fn Main(props: &MainProps) -> Html {
    let activity = use_memo((), |()| Activity::default());
    let redraw = use_force_update();
    *activity.on_change.borrow_mut() = Callback::from(move |()| redraw.force_update());
    // Effects run after every pending render, children first. So by now the results are drawn, and any work that
    // they lead to has begun.
    use_effect({
        let activity = activity.clone();
        move || activity.mark()
    });
    html! {
        <main
            ref={activity.element.clone()} class="pane" aria-busy="true"
            data-path={props.path.as_ref().map(FieldPath::to_string)}
        >
            { activity.progress().map(progress_bar) }
            <ContextProvider<Rc<Activity>> context={activity.clone()}>
                { props.children.clone() }
            </ContextProvider<Rc<Activity>>>
        </main>
    }
}

fn progress_bar(Progress { stage, done, total }: Progress) -> Html {
    let percent = (100.0 * done as f64 / total.max(1) as f64).min(100.0).floor();
    html! {
        <div class="progress" role="progressbar" aria-label={stage.clone()} aria-valuenow={percent.to_string()}>
            <div style={format!("width: {percent}%")} />
            <span>{ format!("{stage} {percent}%") }</span>
        </div>
    }
}

#[component]
fn Selection(PaneProps { document, path }: &PaneProps) -> Html {
    let store = use_store();
    let place = document.at(path.clone().unwrap_or_default());
    let default_path = use_job(path.is_none().then(|| FindDefaultPath(document.clone())));
    let described = use_job(path.is_some().then(|| Describe(place.clone())));
    let shape = described.ready().map(|description| description.array.as_ref().map(|array| array.shape.clone()));
    use_effect_with((default_path.ready().cloned(), shape), {
        let store = store.clone();
        move |(default_path, shape)| {
            let actions = default_path.as_deref().cloned().map(Action::Land).or(shape.clone().map(Action::Arrive));
            actions.into_iter().for_each(|action| store.dispatch(action));
        }
    });
    let shows_metadata = store.get(&keys::METADATA).unwrap_or(!is_embedded(&store));
    let show_metadata = store.setter(|show: bool| [keys::METADATA.to((!show).then_some(false))]);
    use_shortcuts({
        let show_metadata = show_metadata.clone();
        move |key| (key == "m").then(|| show_metadata.emit(!shows_metadata)).is_some()
    });

    let description = described.latest.clone().filter(|_| store.has_arrived());
    let attributes = description.as_ref().map_or(&[][..], |description| &description.attributes);
    html! {
        <>
            <div class="title">
                { breadcrumbs(&document.location.label(), &place.path, &|path| store.selector(document.at(path))) }
                <div class="actions">
                    { description.as_ref().map(|description| declared::actions(&store, &place, description)).unwrap_or_default() }
                    if let Some(description) = description.clone() {
                        { export::actions(Selected { place: place.clone(), description }) }
                    }
                    if !attributes.is_empty() { { toggle("Metadata", shows_metadata, show_metadata) } }
                </div>
                <p class="subtitle">{ description.as_deref().map(subtitle) }</p>
            </div>
            if let Some(caption) = store.get(&keys::CAPTION) { <p class="caption">{ caption }</p> }
            for caveat in description.iter().flat_map(|description| &description.caveats) {
                <p class="caution caveat" role="note">{ caveat }</p>
            }
            <Remarks place={place.clone()} description={description.clone()} />
            { default_path.error.or(described.error).map(|error| alert(&place, &error)) }
            if let Some(description) = description.clone() {
                <ValueViews selected={Selected { place, description }} />
            }
            if shows_metadata && !attributes.is_empty() { { metadata(attributes) } }
        </>
    }
}

/// `float32 · 12 × 768 × 64 · 2.4 MB`
fn subtitle(Description { outline, array, value, .. }: &Description) -> String {
    let mut parts: Vec<String> = outline.label.iter().cloned().collect();
    match (outline.kind, value) {
        (Kind::Array, _) => {}
        (Kind::Opaque, _) => parts.push("file".to_owned()),
        (_, Some(Value::Text(text))) => {
            parts.extend(["str".to_owned(), human::counted(text.chars().count() as u64, "character")])
        }
        (_, Some(value)) => parts.push(value.type_name().to_owned()),
        _ => parts.push(outline.summary()),
    }
    if let Some(array) = array {
        parts.extend(array.annotations.long_name.clone());
        parts.extend([array.dtype.to_string(), human::shape(&array.shape)]);
        parts.extend(array.annotations.units.clone());
    }
    parts.extend(outline.bytes.map(human::bytes));
    parts.join(" · ")
}
