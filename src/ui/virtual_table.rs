//! A table of any number of rows, of which only those in view exist. Its columns are set by its class.

use yew::prelude::*;

use super::controls::link;
use super::hooks::{Count, Direction, Scroll, use_scroll, use_scroll_keys};

/// Also that of the headings.
pub const ROW_HEIGHT: f64 = 26.0;

pub struct VirtualTable(pub Scroll);

#[hook]
pub fn use_virtual_table(count: Count) -> VirtualTable {
    let node = use_node_ref();
    let scroll = use_scroll(&node, Direction::Down, count, ROW_HEIGHT, ROW_HEIGHT);
    use_scroll_keys(&scroll);
    VirtualTable(scroll)
}

impl VirtualTable {
    /// `row` gives the cells of the row at a place.
    pub fn render(
        &self,
        class: &'static str,
        label: &'static str,
        heads: Vec<Html>,
        row: &dyn Fn(u64) -> Vec<Html>,
    ) -> Html {
        let (Self(scroll), columns) = (self, heads.len());
        let line = |(cells, number): (Vec<Html>, u64)| html! { <div key={number} role="row" aria-rowindex={number.to_string()}>{ for cells }</div> };
        let lines = std::iter::once((heads, 1)).chain(scroll.visible().map(|place| (row(place), place + 2)));
        html! {
            <div
                ref={scroll.node.clone()} class={classes!("scroller", "virtual-table", class)} tabindex="0" role="table" aria-label={label}
                aria-rowcount={(scroll.count + 1).to_string()} style={format!("--columns: {columns}")}
            >
                { scroll.frame(None, lines.map(line).collect()) }
            </div>
        }
    }
}

pub fn cell(class: &'static str, title: Option<String>, content: impl Into<Html>) -> Html {
    html! { <div role="cell" {class} {title}>{ content.into() }</div> }
}

pub fn head(class: &'static str, name: impl Into<Html>) -> Html {
    html! { <div role="columnheader" {class}>{ name.into() }</div> }
}

/// `descending` is given if the rows are sorted by this column.
pub fn sorting_head(class: &'static str, name: &str, descending: Option<bool>, onclick: Callback<MouseEvent>) -> Html {
    let order = descending.map(|descending| if descending { "descending" } else { "ascending" });
    html! { <div role="columnheader" {class} aria-sort={order}>{ link(name, onclick) }</div> }
}
