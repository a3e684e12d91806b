//! A table of any number of rows, of which only those in view exist. Its columns are set by its class.

use yew::prelude::*;

use super::hooks::{Direction, Scroll, use_scroll};

const ROW_HEIGHT: f64 = 26.0;

pub struct Ledger {
    node: NodeRef,
    count: usize,
    scroll: Scroll,
}

#[hook]
pub fn use_ledger(count: usize) -> Ledger {
    let node = use_node_ref();
    Ledger { scroll: use_scroll(&node, Direction::Down, count as u64, ROW_HEIGHT, ROW_HEIGHT), node, count }
}

impl Ledger {
    /// `row` gives the cells of the row at a place.
    pub fn render(
        &self,
        class: &'static str,
        label: &'static str,
        heads: Vec<Html>,
        row: &dyn Fn(usize) -> Vec<Html>,
    ) -> Html {
        let (scroll, columns) = (&self.scroll, heads.len());
        let line = |number: u64, cells: Vec<Html>| html! { <div role="row" aria-rowindex={number.to_string()}>{ for cells }</div> };
        html! {
            <div
                ref={self.node.clone()} class={classes!("scroller", "ledger", class)} tabindex="0" role="table" aria-label={label}
                aria-rowcount={(self.count + 1).to_string()} style={format!("--columns: {columns}; --down: -{}px", scroll.shift())}
            >
                <div class="extent" style={format!("height: {}px", scroll.extent())}>
                    <div class="window" style={format!("height: {}px", scroll.view.min(scroll.extent()))}>
                        { line(1, heads) }
                        { for scroll.visible().map(|place| line(place + 2, row(place as usize))) }
                    </div>
                </div>
            </div>
        }
    }
}

pub fn cell(class: &'static str, title: Option<String>, content: impl Into<Html>) -> Html {
    html! { <div role="cell" {class} {title}>{ content.into() }</div> }
}

/// With `sort`, it is a button; the text is the column's `aria-sort`.
pub fn head(class: &'static str, name: &str, sort: Option<(&'static str, Callback<MouseEvent>)>) -> Html {
    let (order, onclick) = sort.unzip();
    html! {
        <div role="columnheader" {class} aria-sort={order}>{ onclick.map_or_else(|| name.into(), |onclick| link(name, onclick)) }</div>
    }
}

pub fn link(text: &str, onclick: Callback<MouseEvent>) -> Html {
    html! { <button type="button" class="link" {onclick}>{ text }</button> }
}
