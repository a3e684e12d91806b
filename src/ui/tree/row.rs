//! One row of the tree.

use std::rc::Rc;

use yew::prelude::*;

use super::forest::{Forest, Row};
use crate::ui::state::{Action, Store};

pub const ROW_HEIGHT: f64 = 26.0;

pub fn row_id(number: u64) -> String {
    format!("tree-row-{number}")
}

pub fn tree_row(store: &Store, forest: &Rc<Forest>, row: &Row, is_selected: bool) -> Html {
    let Some(place) = &row.place else { return html! { <div class="row" /> } };
    let name = place.path.last().map_or_else(|| place.document.location.name(), str::to_owned);
    let outline = row.outline.as_ref().and_then(|outline| outline.as_ref().ok());
    let has_children = outline.is_some_and(|outline| outline.has_children());
    let summary = row.outline.as_ref().map(|outline| match outline {
        Ok(outline) => html! { <span class={classes!("summary", outline.kind.name())}>{ outline.summary() }</span> },
        Err(error) => html! { <span class="summary failed">{ error.cause().to_string() }</span> },
    });
    let toggle = {
        let (forest, row) = (forest.clone(), row.clone());
        Callback::from(move |event: MouseEvent| {
            event.stop_propagation();
            forest.toggle(&row);
        })
    };
    let select = store.selector(place.clone());
    let onclick = {
        let (toggle, opens) = (toggle.clone(), row.is_open == is_selected || !row.is_open);
        move |event: MouseEvent| {
            select.emit(());
            if opens {
                toggle.emit(event);
            }
        }
    };
    let location = place.document.location.clone();
    let close = store.on(move |event: MouseEvent| {
        event.stop_propagation();
        Action::Close(location.clone())
    });
    html! {
        <div
            id={row_id(row.number)} class={classes!("row", (row.depth == 0).then_some("root"))} role="treeitem"
            aria-level={(row.depth + 1).to_string()} aria-selected={is_selected.to_string()}
            aria-expanded={has_children.then(|| row.is_open.to_string())}
            style={format!("--depth: {}", row.depth)} {onclick}
        >
            <span class="twisty" onclick={has_children.then_some(toggle)} />
            <span class="name" title={name.clone()}>{ name }</span>
            if let Some(label) = outline.and_then(|outline| outline.label.as_ref()) { <span class="label">{ label }</span> }
            { crate::ui::declared::marks(place, outline) }
            { summary }
            if row.depth == 0 {
                <button type="button" class="icon" aria-label="Close this file" title="Close this file" onclick={close}>{ "×" }</button>
            }
        </div>
    }
}
