//! One row of the tree.

use yew::prelude::*;

use super::previews::{outline, preview, remarks, thumbnail};
use crate::engine::jobs::Row;
use crate::model::Outline;
use crate::ui::controls::icon_button;
use crate::ui::declared;
use crate::ui::names::SharedParts;
use crate::ui::state::{Action, Store};

pub const ROW_HEIGHT: f64 = 26.0;

/// Which part of a row was clicked.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Click {
    Twisty,
    Body,
}

pub fn row_id(number: u64) -> String {
    format!("tree-row-{number}")
}

/// What the rows in view have in common.
pub struct RowContext<'a> {
    pub store: &'a Store,
    pub is_search: bool,
    pub names: SharedParts,
    pub parents: SharedParts,
}

/// Where a row that a search has found is. It names the file too, if several are open.
pub fn found_in(store: &Store, Row { place, .. }: &Row) -> String {
    let file = (store.documents().len() > 1).then(|| place.document.location.label());
    format!("{}{}", file.unwrap_or_default(), place.path.parent().unwrap_or_default())
}

pub fn tree_row(context: &RowContext, number: u64, row: &Row, is_active: bool, click: Callback<Click>) -> Html {
    let store = context.store;
    let found = context.is_search && row.parent.is_none();
    let read = outline(row);
    let preview = preview(row);
    let outline = read.as_ref().and_then(|outline| outline.as_ref().ok());
    let note: Vec<&str> = [&*preview.note, &preview.bytes].into_iter().filter(|part| !part.is_empty()).collect();
    let has_children = !found && outline.is_some_and(Outline::has_children);
    let is_root = row.place.path.is_root();
    let is_selected = !row.is_fold && store.place().is_some_and(|place| place.is_same_field(&row.place));
    let (kind, summary) = match &read {
        Some(Ok(outline)) => (outline.kind.name(), outline.summary()),
        Some(Err(error)) => ("failed", error.cause().to_string()),
        None => ("", "…".to_owned()),
    };
    let above = found.then(|| context.parents.fitted(&found_in(store, row)));
    let toggle = click.reform(|event: MouseEvent| {
        event.stop_propagation();
        Click::Twisty
    });
    let location = row.place.document.location.clone();
    let close = store.on(move |event: MouseEvent| {
        event.stop_propagation();
        Action::Close(location.clone())
    });
    let class =
        classes!("row", is_root.then_some("root"), row.is_fold.then_some("fold"), is_active.then_some("active"),);
    html! {
        <div
            id={row_id(number)} {class} role="treeitem" aria-level={(row.depth + 1).to_string()}
            aria-selected={is_selected.to_string()} aria-expanded={has_children.then(|| row.is_open.to_string())}
            style={format!("--depth: {}", row.depth)} onclick={click.reform(|_| Click::Body)}
        >
            <span class="twisty" onclick={has_children.then_some(toggle)} />
            <span class="name" title={if is_root { row.name.clone() } else { row.place.path.to_string() }}>{ context.names.fitted(&row.name) }</span>
            <span class="above">{ above }</span>
            <span class="label">{ outline.and_then(|outline| outline.label.as_deref()) }</span>
            if !row.is_fold { { declared::marks(&row.place, outline) } }
            <span class={classes!("summary", kind)} title={summary.clone()}>{ summary }</span>
            { remarks(&preview.alarm, &note.join(" · ")) }
            if preview.thumbnail.is_some() { { thumbnail(&preview) } }
            if is_root { { icon_button("×", "Close this file", close) } }
        </div>
    }
}
