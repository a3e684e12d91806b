//! The children of a group or a list, as a table that can be sorted.

use yew::prelude::*;

use super::{Fit, Selected, View, ViewProps};
use crate::analysis::browse::Column;
use crate::engine::jobs::{Listing, Row};
use crate::human;
use crate::model::Kind;
use crate::ui::controls::alert;
use crate::ui::keys;
use crate::ui::setting::Choice;
use crate::ui::state::{Store, use_store};
use crate::ui::tree::glances::{glance, outline, remarks, thumbnail, use_glances};
use crate::ui::tree::listing::use_listing;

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
    let (store, scroller) = (use_store(), use_node_ref());
    let order = store.get(&keys::CHILDREN_ORDER);
    let listed = use_listing(Listing::Children(place.clone(), order), &scroller, ROW_HEIGHT);
    use_glances(&listed.visible());

    let heading = |&(column, _, name): &(Column, &str, &'static str)| {
        // Sizes begin with the largest, and a third click goes back to the file's order.
        let (falls, at_first) =
            (order.filter(|(own, _)| *own == column), matches!(column, Column::Size | Column::Bytes));
        let next = match falls {
            None => Some((column, at_first)),
            Some((_, falls)) => (falls == at_first).then_some((column, !falls)),
        };
        let sort = falls.map(|(_, falls)| if falls { "descending" } else { "ascending" });
        html! {
            <div role="columnheader" aria-sort={sort}>
                <button type="button" onclick={store.setter(move |_| [keys::CHILDREN_ORDER.to(next)])}>{ name }</button>
            </div>
        }
    };
    let note = match listed.loaded.ready() {
        Some(rows) if rows.count == 0 => "This is empty.",
        Some(rows) if rows.is_partial => "There are too many items to sort.",
        _ => "",
    };
    html! {
        <>
            if let Some(error) = &listed.loaded.error { { alert(place, error) } }
            if !note.is_empty() { <p class="note">{ note }</p> }
            <div class="children" role="table" aria-label="Contents" aria-rowcount={(listed.rows.count + 1).to_string()}>
                <div class="row" role="row" aria-rowindex="1">
                    <div role="columnheader"><span class="unseen">{ "Picture" }</span></div>
                    { for Column::OPTIONS.iter().map(heading) }
                    <div role="columnheader">{ "Values" }</div>
                </div>
                <div ref={scroller} class="scroller" role="rowgroup" tabindex="0">
                    { listed.window(&|number, row| child_row(&store, number, row)) }
                </div>
            </div>
        </>
    }
}

fn child_row(store: &Store, number: u64, row: &Row) -> Html {
    let glance = glance(row);
    let (mut kind, mut size, mut bytes, mut values) =
        (String::new(), String::new(), glance.bytes.clone(), remarks(&glance.alarm, &glance.note));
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
    let name = html! { <button type="button" class="link" title={row.name.clone()}>{ &row.name }</button> };
    let cells = [thumbnail(&glance), name, kind.into(), size.into(), bytes.into(), values];
    html! {
        <div class="row" role="row" aria-rowindex={(number + 2).to_string()} onclick={store.selector(row.place.clone())}>
            for cell in cells { <div role="cell">{ cell }</div> }
        </div>
    }
}
