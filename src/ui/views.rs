//! The table of views. Each says which nodes it suits, and the tabs follow from that.

mod categories;
mod children;
mod document;
mod grid;
mod heatmap;
mod histogram;
mod line;
mod overview;
mod runs;
mod scatter;
mod table;
mod value;

use std::rc::Rc;

use yew::prelude::*;

pub use self::heatmap::picture as heatmap_picture;
pub use self::table::{Escaped, query as table_query};
use super::deferred::deferred;
use super::keys;
use super::shortcuts::use_shortcuts;
use super::state::use_store;
use crate::engine::Place;
use crate::engine::jobs::Description;

#[derive(Clone, PartialEq)]
pub struct Selected {
    pub place: Place,
    pub description: Rc<Description>,
}

#[derive(PartialEq, Properties)]
pub struct ViewProps {
    pub selected: Selected,
}

/// How well a view suits a node. The first of the best opens by default.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fit {
    None,
    Possible,
    Good,
    Best,
}

impl Fit {
    pub fn when(self, condition: bool) -> Self {
        if condition { self } else { Self::None }
    }
}

/// The lengths of the axes that have more than one cell, if the node is an array of numbers with any cells.
fn long_axes(description: &Description) -> Option<Vec<u64>> {
    let array = description.array.as_ref().filter(|array| array.has_numbers() && !array.shape.contains(&0))?;
    Some(array.shape.iter().copied().filter(|length| *length > 1).collect())
}

pub struct View {
    /// Its word in the link.
    pub id: &'static str,
    pub title: &'static str,
    pub fit: fn(&Description) -> Fit,
    pub render: fn(Selected) -> Html,
}

/// The view, with its drawing in a part of the page.
macro_rules! in_part {
    ($part:ident, $view:expr) => {
        View { render: |selected| deferred!($part, Selected, const { $view.render }, selected), ..$view }
    };
}

/// In the order of their tabs.
const VIEWS: &[View] = &[
    in_part!(table, table::VIEW),
    heatmap::HEATMAP,
    heatmap::IMAGE,
    in_part!(plots, line::VIEW),
    in_part!(plots, runs::VIEW),
    in_part!(plots, scatter::VIEW),
    in_part!(plots, histogram::VIEW),
    in_part!(plots, categories::VIEW),
    in_part!(values, grid::VIEW),
    in_part!(values, value::VIEW),
    in_part!(values, document::VIEW),
    in_part!(values, children::VIEW),
    in_part!(overview, overview::VIEW),
];

#[component]
pub fn Views(ViewProps { selected }: &ViewProps) -> Html {
    let store = use_store();
    let fit = |view: &&View| (view.fit)(&selected.description);
    let is_offered = |view: &&View| fit(view) > Fit::None && (view.id != runs::VIEW.id || store.documents().len() > 1);
    let views: Vec<&'static View> = VIEWS.iter().filter(is_offered).collect();
    let default = views.iter().copied().rev().max_by_key(fit);
    let wanted = store.get(&keys::VIEW);
    let shown = views.iter().copied().find(|view| Some(view.id) == wanted.as_deref()).or(default);
    let show = store.setter(|id: &str| [keys::VIEW.to(id.to_owned())]);
    use_shortcuts({
        let views = views.clone();
        let show = show.clone();
        let numbered = move |key: &str| views.get(key.parse::<usize>().ok()?.checked_sub(1)?).map(|view| view.id);
        move |key| numbered(key).map(|id| show.emit(id)).is_some()
    });
    let Some(shown) = shown else { return Html::default() };

    let tab = |view: &&'static View| {
        let id = view.id;
        let is_shown = view.id == shown.id;
        html! {
            <button type="button" role="tab" aria-selected={is_shown.to_string()} onclick={show.reform(move |_| id)}>
                { view.title }
            </button>
        }
    };
    html! {
        <>
            if views.len() > 1 { <div class="tabs" role="tablist" aria-label="Views">{ for views.iter().map(tab) }</div> }
            <div class="view" data-view={shown.id}>{ (shown.render)(selected.clone()) }</div>
        </>
    }
}
