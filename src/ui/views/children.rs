//! The children of a group or a list, as a table that can be sorted.

use yew::prelude::*;

use super::{Fit, Selected, View, ViewProps};
use crate::analysis::browse::Column;
use crate::engine::jobs::{Listing, Row};
use crate::human;
use crate::model::Kind;
use crate::ui::controls::{alert, link};
use crate::ui::hooks::use_scroll_keys;
use crate::ui::keys;
use crate::ui::state::{Store, use_store};
use crate::ui::tree::listing::use_listing;
use crate::ui::tree::previews::{outline, preview, remarks, thumbnail, use_previews};
use crate::ui::virtual_table::{self, VirtualTable, cell, head, sorting_head};
use crate::view::setting::Choice;

const ROW_HEIGHT: f64 = 40.0;

pub const VIEW: View = View {
    id: "children",
    title: "Contents",
    fit: |description| match description.outline.kind {
        Kind::Group => Fit::Good,
        kind => Fit::Possible
            .when(kind == Kind::List && description.array.as_ref().is_none_or(|array| array.shape.len() > 1)),
    },
    render: |selected| html! { <Children {selected} /> },
};

impl Choice for Column {
    const OPTIONS: &[(Self, &str, &str)] = &[
        (Self::Name, "name", "Name"),
        (Self::Type, "type", "Type"),
        (Self::Size, "size", "Shape"),
        (Self::Bytes, "bytes", "Bytes"),
    ];
}

#[component]
fn Children(ViewProps { selected: Selected { place, .. } }: &ViewProps) -> Html {
    let store = use_store();
    let scroller = use_node_ref();
    let order = store.get(&keys::CHILDREN_ORDER);
    let listed = use_listing(Listing::Children(place.clone(), order), &scroller, ROW_HEIGHT, virtual_table::ROW_HEIGHT);
    use_previews(&listed.visible());
    use_scroll_keys(&listed.scroll);

    let heading = |&(column, _, name): &(Column, &str, &'static str)| {
        // Sizes begin with the largest, and a third click goes back to the file's order.
        let descending = order.filter(|(own, _)| *own == column).map(|(_, descending)| descending);
        let at_first = matches!(column, Column::Size | Column::Bytes);
        let next = descending.map_or(Some(at_first), |descending| (descending == at_first).then_some(!descending));
        let sort = store.setter(move |_| [keys::CHILDREN_ORDER.to(next.map(|descending| (column, descending)))]);
        sorting_head(if column == Column::Bytes { "" } else { "words" }, name, descending, sort)
    };
    let mut heads = vec![head("", html! { <span class="unseen">{ "Picture" }</span> })];
    heads.extend(Column::OPTIONS.iter().map(heading).chain([head("words", "Values")]));
    let row = |number| listed.rows.get(number).map(|row| cells(&store, row)).unwrap_or_default();
    let note = match listed.loaded.ready() {
        Some(rows) if rows.count == 0 => "This is empty.",
        Some(rows) if rows.is_partial => "There are too many items to sort.",
        _ => "",
    };
    html! {
        <>
            if let Some(error) = &listed.loaded.error { { alert(place, error) } }
            if !note.is_empty() { <p class="note">{ note }</p> }
            { VirtualTable(listed.scroll.clone()).render("children", "Contents", heads, &row) }
        </>
    }
}

fn cells(store: &Store, row: &Row) -> Vec<Html> {
    let preview = preview(row);
    let mut kind = String::new();
    let mut size = String::new();
    let mut bytes = preview.bytes.clone();
    let mut values = remarks(&preview.alarm, &preview.note);
    match &outline(row) {
        Some(Ok(outline)) => {
            let own = outline.value.as_ref().map_or(outline.kind.name(), |value| value.type_name());
            let own = if outline.kind == Kind::Opaque { "file" } else { own };
            kind = outline.dtype.as_ref().map(ToString::to_string).or(outline.label.clone()).unwrap_or(own.to_owned());
            bytes = outline.bytes.map_or(bytes, human::bytes);
            match outline.kind {
                Kind::Array if outline.dtype.is_some() => size = human::shape(&outline.shape),
                Kind::Value => values = html! { <code>{ outline.summary() }</code> },
                Kind::Array | Kind::Opaque => {}
                _ => size = outline.len.map(|_| outline.summary()).unwrap_or_default(),
            }
        }
        Some(Err(error)) => values = html! { <span class="alarm">{ error.cause().to_string() }</span> },
        None => {}
    }
    vec![
        cell("", None, thumbnail(&preview)),
        cell("name", Some(row.name.clone()), link(&row.name, store.selector(row.place.clone()))),
        cell("words", None, kind),
        cell("words", None, size),
        cell("", None, bytes),
        cell("words", None, values),
    ]
}
