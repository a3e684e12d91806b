//! The rows of a table. Only those in view exist; sorting, filtering and summaries are the worker's.

mod header;
mod plot;
mod row;
mod toolbar;

use std::ops::Range;
use std::rc::Rc;

use yew::prelude::*;

use super::{Fit, Selected, View, ViewProps};
use crate::analysis::table::{Query, TableSummary};
use crate::engine::Place;
use crate::engine::jobs::{PreviewTable, ReadRows, SelectRows, SummariseTable};
use crate::human;
use crate::model::Kind;
use crate::ui::controls::{alert, assign, button};
use crate::ui::hooks::{
    Count, Direction, Loaded, use_following_end, use_job, use_revealing, use_scroll, use_scroll_keys, use_size,
    use_task,
};
use crate::ui::keys;
use crate::ui::state::{Store, use_store};
use crate::view::table;
use crate::web::pool;

/// The heights are also in `www/css/table.css`.
const ROW_HEIGHT: f64 = 24.0;
const HEADER_HEIGHT: f64 = 122.0;
/// The least has room for any float64, whose exponent must never be cut off.
const COLUMN_WIDTH: Range<f64> = 192.0..400.0;
/// Cells are fetched in blocks of this many columns and rows, so that a small scroll needs no new ones.
const BLOCK: [u64; 2] = [8, 32];
/// Until a costly table has been counted, no more of it than this can be scrolled to.
const UNASKED_ROWS: u64 = 2000;

pub const VIEW: View = View {
    id: "table",
    title: "Table",
    fit: |description| Fit::Best.when(description.has_rows),
    render: |selected| html! { <TableView {selected} /> },
};

/// What the parts of the view share.
struct Sheet {
    store: Store,
    place: Place,
    query: Query,
    summary: Option<Rc<TableSummary>>,
    /// Whether the summary covers every row.
    is_summarised: bool,
}

#[component]
fn TableView(ViewProps { selected: Selected { place, description } }: &ViewProps) -> Html {
    let store = use_store();
    let scroller = use_node_ref();
    let is_approved = use_state(|| false);
    let query = table::query(store.settings());
    let previewed = use_job(Some(PreviewTable(place.clone())));
    // What was read of a file's last revision stays until the next replaces it, and so the view keeps its place.
    let (preview, worker) = previewed.latest.as_ref().map(|previewed| (&previewed.0, previewed.1)).unzip();
    let unasked_bytes = preview.and_then(|preview| preview.costly_bytes).filter(|_| !*is_approved);
    let may_pass = preview.is_some() && unasked_bytes.is_none();
    let summary = use_summary(worker.filter(|_| may_pass).map(|worker| (place.clone(), worker)));
    let select = may_pass.then(|| SelectRows { place: place.clone(), query: query.clone() });
    let selected = use_task(select, |job, _| async move { Ok((pool().run(&job).await?, job.query)) });

    let is_plain = query == Query::default();
    let guess = preview.filter(|_| is_plain).map_or(0, |preview| preview.estimated_count);
    let counted = selected.latest.as_ref().filter(|selected| selected.1 == query).map(|selected| selected.0);
    let count = counted.unwrap_or(if may_pass { guess } else { guess.min(UNASKED_ROWS) });
    let names: Vec<&String> = match (&summary.latest, preview) {
        (Some(summary), _) => summary.columns.iter().map(|(name, _)| name).collect(),
        (None, preview) => preview.iter().flat_map(|preview| &preview.columns).collect(),
    };
    let hidden = table::hidden(store.settings());
    let columns: Vec<(usize, &String)> =
        names.into_iter().enumerate().filter(|(_, name)| !hidden.contains(name)).collect();

    let gutter =
        26.0 + 7.5 * human::count(guess.max(summary.latest.as_ref().map_or(count, |all| all.rows))).len().max(2) as f64;
    let room = (use_size(&scroller)[0] - gutter) / columns.len().max(1) as f64;
    let width = room.floor().clamp(COLUMN_WIDTH.start, COLUMN_WIDTH.end);
    let column_count = Count { items: columns.len() as u64, is_final: summary.is_final };
    let across = use_scroll(&scroller, Direction::Across, column_count, width, gutter);
    let row_count = Count { items: count, is_final: selected.is_final };
    let down = use_scroll(&scroller, Direction::Down, row_count, ROW_HEIGHT, HEADER_HEIGHT);
    use_scroll_keys(&down);
    use_effect_with(query.clone(), {
        let down = down.clone();
        move |_| down.move_to(0.0)
    });
    use_following_end(&down, query.clone(), query.sort.is_none());
    let target = store.get(&keys::ROW);
    // Once on the estimated count, and once more on the true one.
    use_revealing(&down, (target, query.clone()), target.filter(|_| count > 0));
    use_revealing(&down, (target, query.clone()), target.filter(|_| selected.is_final));

    let in_view = |range: &Range<u64>| &columns[range.start as usize..(range.end as usize).min(columns.len())];
    let [wide, tall] = [(&across, BLOCK[0]), (&down, BLOCK[1])].map(|(scroll, block)| {
        scroll.visible().start.saturating_sub(block / 4) / block * block
            ..(scroll.visible().end + block / 4).next_multiple_of(block)
    });
    let wanted = in_view(&wide).iter().map(|(_, name)| (*name).clone()).collect();
    let job = ReadRows { place: place.clone(), query: query.clone(), range: tall, columns: wanted };
    let page = use_task((count > 0).then_some(job), |job, _| async move { Ok((pool().run(&job).await?, job)) });

    let sheet =
        Sheet { store, place: place.clone(), query, summary: summary.latest.clone(), is_summarised: summary.is_final };
    let shown = in_view(&across.visible());
    let rows_are_nodes = description.outline.kind != Kind::Array;
    let line = |position: u64| {
        let page = page.latest.as_deref().filter(|(_, job)| job.query == sheet.query);
        let found =
            page.and_then(|(rows, job)| Some((rows.get(position.checked_sub(job.range.start)? as usize)?, job)));
        let cells = found.map(|(row, job)| sheet.row(row, &job.columns, shown, rows_are_nodes));
        html! {
            <div role="row" aria-rowindex={(position + 2).to_string()} class={classes!((target == Some(position)).then_some("target"))}>
                { cells.unwrap_or_else(|| html! { <div role="rowheader">{ "…" }</div> }) }
            </div>
        }
    };
    let heads = html! {
        <div role="row" aria-rowindex="1">
            <div role="columnheader">{ "#" }</div>
            <>{ for shown.iter().map(|(number, name)| sheet.header(*number, name)) }</>
        </div>
    };
    let approve = |bytes| {
        let text = format!("Read {} to count, summarise, sort and filter", human::bytes(bytes));
        button(&text, "", assign(&is_approved, true))
    };
    let error = previewed.error.as_ref().or(selected.error.as_ref()).or(page.error.as_ref()).or(summary.error.as_ref());
    html! {
        <>
            <div class="toolbar">
                { sheet.controls(&hidden) }
                { unasked_bytes.map(approve).unwrap_or_default() }
                <output>{ sheet.status(selected.ready().map(|selected| selected.0), guess) }</output>
            </div>
            { error.map(|error| alert(place, error)).unwrap_or_default() }
            if may_pass { { sheet.plot() } }
            <div
                ref={scroller} class="scroller sheet" role="table" aria-label="Rows" aria-rowcount={(count + 1).to_string()}
                tabindex="0" style={format!("--cell: {width}px; --numbers: {gutter}px")}
            >
                { down.frame(Some(&across), html! { <>{ heads }<>{ for down.visible().map(line) }</></> }) }
            </div>
        </>
    }
}

/// Of the rows so far, until it is final.
#[hook]
fn use_summary(table_and_worker: Option<(Place, usize)>) -> Loaded<TableSummary> {
    use_task(table_and_worker, |(place, worker), publisher| async move {
        let publish = async |so_far| {
            publisher.publish(so_far);
            Ok(())
        };
        pool().run_on(worker, &SummariseTable(place), publish).await
    })
}
