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
mod top;
mod value;

use std::rc::Rc;

use yew::prelude::*;

pub use self::heatmap::picture as heatmap_picture;
use super::deferred::deferred;
use super::keys;
use super::shortcuts::use_shortcuts;
use super::state::use_store;
use crate::engine::Place;
use crate::engine::jobs::Description;
use crate::view::Fit;
use crate::view::setting::Change;

#[derive(Clone, PartialEq)]
pub struct Selected {
    pub place: Place,
    pub description: Rc<Description>,
}

#[derive(PartialEq, Properties)]
pub struct ViewProps {
    pub selected: Selected,
}

pub struct View {
    /// Its word in the link.
    pub id: &'static str,
    pub title: &'static str,
    pub fit: fn(&Description) -> Fit,
    pub render: fn(Selected) -> Html,
}

/// A view of an array, of this kind and with these parts.
macro_rules! of_array {
    ($kind:ident, $controls:expr, $body:expr) => {{
        use crate::view::ViewKind;
        use crate::view::setting::Choice;
        let (_, id, title) = ViewKind::OPTIONS[ViewKind::$kind as usize];
        crate::ui::views::View {
            id,
            title,
            fit: |description| ViewKind::$kind.fit(description),
            render: |selected| {
                let parts = crate::ui::array::ViewParts { controls: $controls, body: $body };
                crate::ui::array::array_view(selected, ViewKind::$kind, parts)
            },
        }
    }};
}
use of_array;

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
    in_part!(plots, line::SPECTRUM),
    in_part!(plots, line::LINE),
    in_part!(plots, runs::VIEW),
    in_part!(plots, scatter::VIEW),
    in_part!(plots, histogram::VIEW),
    in_part!(plots, categories::VIEW),
    in_part!(plots, top::VIEW),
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
    let shown_id = shown.map_or("", |view| view.id);
    let show = store.setter(move |id: &str| switching(shown_id, id));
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

/// Only an image has channels, so the roles of another view would take them away.
fn switching(from: &str, to: &str) -> Vec<Change> {
    let roles = (to == heatmap::IMAGE.id && from != to).then(|| keys::AXES.reset());
    roles.into_iter().chain([keys::VIEW.to(to.to_owned())]).collect()
}
