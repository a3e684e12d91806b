//! A scrolling list whose rows come from a worker: the tree, a search, or a group's children.

use std::ops::Range;
use std::rc::Rc;

use yew::prelude::*;

use crate::Error;
use crate::engine::jobs::{ListRows, Listing, Row, Rows};
use crate::ui::hooks::{Count, Direction, Loaded, Scroll, use_scroll, use_task};
use crate::web::pool;

/// Rows are fetched this far ahead of the view, so that scrolling seldom meets a blank one.
const MARGIN_ROWS: u64 = 16;

#[derive(Clone)]
pub struct LoadedRows {
    pub loaded: Loaded<Rows>,
    /// The latest, which may be those of an earlier listing.
    pub rows: Rc<Rows>,
    pub scroll: Scroll,
}

/// The heights are in pixels.
#[hook]
pub fn use_listing(listing: Listing, scroller: &NodeRef, row_height: f64, header_height: f64) -> LoadedRows {
    let range = use_state_eq(|| 0..3 * MARGIN_ROWS);
    let shown = use_mut_ref(Rc::<Rows>::default);
    let loaded = use_task(Some(ListRows { listing, range: (*range).clone() }), |job, publisher| {
        let shown = shown.clone();
        async move {
            let publish = async |rows: Rows| {
                let has_collapsed = has_collapsed(&rows, &shown.borrow());
                if !has_collapsed {
                    publisher.publish(rows);
                }
                Ok(())
            };
            match pool().run_on(0, &job, &publish).await {
                // Some other job has most likely killed the worker, and the tree is the way to the other fields.
                Err(Error::WorkerDied(_)) => pool().run_on(0, &job, &publish).await,
                outcome => outcome,
            }
        }
    });
    let rows = loaded.latest.clone().unwrap_or_default();
    shown.replace(rows.clone());
    let count = Count { items: rows.count, is_final: loaded.current().is_some_and(|rows| rows.unread_branches == 0) };
    let scroll = use_scroll(scroller, Direction::Down, count, row_height, header_height);
    use_effect_with(around(scroll.visible()), move |wanted| range.set(wanted.clone()));
    LoadedRows { loaded, rows, scroll }
}

/// Whether branches that were open are being read again, as by a new worker or from a rewritten file.
fn has_collapsed(rows: &Rows, shown: &Rows) -> bool {
    rows.count < shown.count && rows.unread_branches > shown.unread_branches
}

fn around(visible: Range<u64>) -> Range<u64> {
    let first = visible.start / MARGIN_ROWS;
    let last = visible.end / MARGIN_ROWS;
    first.saturating_sub(1) * MARGIN_ROWS..(last + 2).max(3) * MARGIN_ROWS
}

impl LoadedRows {
    /// Those that have arrived, each with its number.
    pub fn visible(&self) -> Vec<(u64, &Row)> {
        self.scroll.visible().filter_map(|number| Some((number, self.rows.get(number)?))).collect()
    }

    /// What goes inside the scroller.
    pub fn window(&self, draw: &dyn Fn(u64, &Row) -> Html) -> Html {
        // Without keys, the elements would pass to other rows whenever rows come or go below them.
        let row = |number: u64| {
            let row = self.rows.get(number).map_or_else(|| html! { <div class="row" /> }, |row| draw(number, row));
            html! { <key={number}>{ row }</> }
        };
        self.scroll.frame(None, self.scroll.visible().map(row).collect())
    }
}
