//! What stands between a node's title and its views: its declaration and faults, its anchor, its batch, its packing.

mod batch;
mod dataclass;
mod faults;
mod settings;
mod unpack;

use std::rc::Rc;

use yew::prelude::*;

use self::batch::BatchRemark;
use self::dataclass::DataclassButton;
use self::faults::{FaultCount, Faults};
pub use self::settings::{is_python, keeping, schema, taking, unpackings};
use super::controls::link;
use super::deferred::deferred;
use super::keys;
use super::state::{Store, use_store};
use super::views::Selected;
use crate::engine::jobs::Description;
use crate::engine::{Place, Schema};
use crate::model::{Declared, Kind, Outline};

#[derive(PartialEq, Properties)]
pub struct RemarksProps {
    pub place: Place,
    /// Absent when the node cannot be read, which may be the fault of a setting that these controls undo.
    pub description: Option<Rc<Description>>,
}

#[component]
pub fn Remarks(RemarksProps { place, description }: &RemarksProps) -> Html {
    let store = use_store();
    let declared = description.as_ref().and_then(|description| description.outline.declared.as_deref());
    let anchor = description.as_ref().and_then(|description| description.anchor.clone());
    let awaited = store.get(&keys::SCHEMA_FILE).filter(|_| place.document.schema.is_none());
    html! {
        <div class="remarks">
            if let Some(schema) = place.document.schema.clone() {
                { deferred!(declared, (Place, Schema), |(place, schema)| html! { <Faults {place} {schema} /> }, (place.clone(), schema)) }
            }
            if let Some(file) = awaited {
                <p>{ format!("Drop {} to check the data against it.", Schema::split(&file).0) }</p>
            }
            if let Some(Declared { annotation, is_default }) = declared.filter(|_| !place.path.is_root()) {
                <p>
                    { "Declared as " }<code>{ annotation }</code>
                    { is_default.then_some(". The file lacks this field, so this is its default.") }
                </p>
            }
            if let Some(anchor) = anchor {
                <p>{ "An alias of " }{ link(&anchor.name(), store.selector(place.document.at(anchor))) }</p>
            }
            { unpack::controls(&store, &place.path).unwrap_or_default() }
            if let Some(description) = description.clone().filter(|description| batch::suits(description)) {
                { deferred!(declared, Selected, |selected| html! { <BatchRemark {selected} /> }, Selected { place: place.clone(), description }) }
            }
        </div>
    }
}

/// For the buttons beside the title.
pub fn actions(store: &Store, place: &Place, description: &Description) -> Html {
    match description.outline.kind {
        Kind::Group | Kind::Table if place.document.schema.is_none() => {
            html! { <DataclassButton place={place.clone()} /> }
        }
        _ => unpack::offer(store, &place.path, description).unwrap_or_default(),
    }
}

/// For a row of the tree.
pub fn marks(place: &Place, outline: Option<&Outline>) -> Html {
    let mark = |class: &'static str, title: String, text: &str| html! { <span class={classes!("mark", class)} {title}>{ text }</span> };
    let declared = outline.and_then(|outline| {
        outline.declared.as_deref().filter(|declared| outline.label.as_ref() != Some(&declared.annotation))
    });
    html! {
        <>
            { outline.filter(|outline| outline.is_alias).map(|_| mark("alias", "An alias".to_owned(), "↪")) }
            { declared.map(|declared| mark("annotation", format!("Declared as {}", declared.annotation), &declared.annotation)) }
            { declared.filter(|declared| declared.is_default).map(|_| mark("default", "Not in the file".to_owned(), "default")) }
            if place.document.schema.is_some() {
                { deferred!(declared, Place, |place| html! { <FaultCount {place} /> }, place.clone()) }
            }
        </>
    }
}

#[derive(PartialEq, Properties)]
pub struct PlaceProps {
    place: Place,
}
