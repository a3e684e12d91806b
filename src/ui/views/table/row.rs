//! One row of a table.

use yew::prelude::*;

use super::Sheet;
use crate::analysis::table::{CellKind, ShownCell, ShownRow};
use crate::engine::Place;
use crate::human;
use crate::ui::controls::link;

/// A longer text may not fit its cell, so it can be opened.
const MAX_PLAIN_TEXT_BYTES: usize = 60;

impl Sheet {
    /// The row's cells are those of the columns `fetched`.
    pub(super) fn row(&self, row: &ShownRow, fetched: &[String], shown: &[(usize, &String)], is_node: bool) -> Html {
        // The fields of an array of records are nodes, but its rows are not.
        let place = if is_node { self.place.child(row.index) } else { self.place.clone() };
        let linked = |text: &str, place: Option<Place>| match place {
            Some(place) => link(text, self.store.selector(place)),
            None => text.into(),
        };
        let cell = |cell: Option<&ShownCell>, name: &str| {
            let (kind, text) = cell.map_or((CellKind::Absent, ""), |cell| (cell.kind, &cell.text));
            let opens = kind == CellKind::Nested || (kind == CellKind::Text && text.len() > MAX_PLAIN_TEXT_BYTES);
            html! {
                <div role="cell" class={class(kind)} title={(text.len() > 16).then(|| text.to_owned())}>
                    { linked(text, opens.then(|| place.child(name))) }
                </div>
            }
        };
        let cells = match &row.cells {
            Ok(cells) => {
                let named = |name: &String| cells.get(fetched.iter().position(|own| own == name)?);
                shown.iter().map(|(_, name)| cell(named(name), name)).collect()
            }
            Err(error) => html! { <div role="cell" class="failed whole">{ error.to_string() }</div> },
        };
        html! { <><div role="rowheader">{ linked(&human::count(row.index), is_node.then(|| place.clone())) }</div>{ cells }</> }
    }
}

fn class(kind: CellKind) -> Option<&'static str> {
    match kind {
        CellKind::Absent | CellKind::Text => None,
        CellKind::Missing => Some("missing"),
        CellKind::Number => Some("number"),
        CellKind::Nested => Some("nested"),
        CellKind::Failed => Some("failed"),
    }
}
