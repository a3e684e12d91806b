//! Every array under a node: what stands out, a figure across layers, and a row for each.

mod across;
mod findings;

use std::cell::RefCell;
use std::rc::Rc;

use yew::prelude::*;

use self::across::across_layers;
use self::findings::finding_list;
use super::{Fit, View, ViewProps};
use crate::analysis::overview::{ArrayRow, Measure, families, findings};
use crate::client::Overview;
use crate::engine::Place;
use crate::model::Kind;
use crate::ui::controls::alert;
use crate::ui::hooks::{Count, Discovered, use_following_end, use_reading, use_task};
use crate::ui::keys;
use crate::ui::names::SharedParts;
use crate::ui::state::{Store, use_store};
use crate::ui::virtual_table::{cell, head, sorting_head, use_virtual_table};
use crate::view::setting::{Choice, Setting};
use crate::web::pool;
use crate::{Result, human};

pub const VIEW: View = View {
    id: "overview",
    title: "Overview",
    fit: |description| {
        let outline = &description.outline;
        let holds_fields = outline.kind == Kind::Group || (outline.kind == Kind::List && description.array.is_none());
        Fit::Possible.when(holds_fields && outline.has_children())
    },
    render: |selected| html! { <OverviewView {selected} /> },
};

impl Choice for Measure {
    const OPTIONS: &[(Self, &str, &str)] = &[
        (Self::Bytes, "bytes", "Bytes"),
        (Self::Min, "min", "Min"),
        (Self::Max, "max", "Max"),
        (Self::Mean, "mean", "Mean"),
        (Self::Std, "std", "Std"),
        (Self::Norm, "norm", "Norm"),
        (Self::Zeros, "zeros", "Zeros"),
        (Self::Nan, "nan", "NaN"),
        (Self::Inf, "inf", "Inf"),
    ];
}

#[component]
fn OverviewView(ViewProps { selected }: &ViewProps) -> Html {
    let store = use_store();
    let place = &selected.place;
    let listed = use_task(Some(place.clone()), |place, _| list(place));
    // That of a file's last revision stays until the next is listed.
    let overview = listed.latest.as_deref().cloned();
    let with_load = use_memo(overview.clone().map(Discovered), |found| {
        found.clone().map(|Discovered(own)| (own.clone(), own.load()))
    });
    let reading = use_reading("Read the arrays", (*with_load).clone(), |overview: Rc<Overview>, redraw| async move {
        overview.read(&pool(), &*redraw).await
    });
    let order = store.get(&keys::ORDER);
    let kin =
        use_memo(overview.clone().map(Discovered), |found| found.as_ref().map(|own| families(&own.0.inventory().rows)));
    let digest = use_memo((overview.clone().map(Discovered), reading.revision, order), |(found, ..)| {
        let inventory = found.as_ref()?.0.inventory();
        Some((findings(&inventory, kin.as_deref()?), inventory.sorted(order)))
    });
    let items = overview.as_ref().map_or(0, |overview| overview.inventory().rows.len() as u64);
    let virtual_table = use_virtual_table(Count { items, is_final: listed.is_final });
    use_following_end(&virtual_table.0, order, order.is_none());

    let inventory = overview.as_ref().map(|overview| overview.inventory());
    let rows = inventory.as_ref().map_or(&[][..], |inventory| &inventory.rows);
    let (found, sorted) =
        digest.as_ref().as_ref().map_or((&[][..], &[][..]), |(found, sorted)| (&found[..], &sorted[..]));
    let row_at = |place: u64| &rows[sorted[place as usize]];
    let shared = SharedParts::of(&mut virtual_table.0.visible().map(|at| short_name(place, &row_at(at).path)));
    let error = listed.error.as_ref().or(reading.error.as_ref());
    html! {
        <>
            { error.map(|error| alert(place, error)) }
            <section class="findings" aria-label="Findings">
                { inventory.as_ref().map(|inventory| finding_list(&store, place, inventory, found, reading.is_final)) }
                { reading.offer.unwrap_or_default() }
            </section>
            <div class="across">{ (rows.len() > 1).then(|| across_layers(&store, place, rows, kin.as_deref().unwrap_or_default())) }</div>
            { virtual_table.render("arrays", "Arrays", heads(&store, order), &|at| cells(&store, place, row_at(at), &shared)) }
        </>
    }
}

/// The last one is kept, so that coming back from a finding reads nothing again.
async fn list(place: Place) -> Result<Rc<Overview>> {
    thread_local!(static LAST: RefCell<Option<Rc<Overview>>> = const { RefCell::new(None) });
    let overview = match LAST.take().filter(|last| last.place == place) {
        Some(last) => last,
        None => Rc::new(Overview::list(&pool(), &place).await?),
    };
    LAST.set(Some(overview.clone()));
    Ok(overview)
}

/// The path from the selected node down.
fn short_name(top: &Place, path: &crate::model::FieldPath) -> String {
    let keys = path.keys().get(top.path.keys().len()..).unwrap_or_default();
    if keys.is_empty() { top.path.last().unwrap_or("the root").to_owned() } else { keys.join("/") }
}

/// A click sorts from the largest down, and a second from the smallest up.
fn heads(store: &Store, order: Option<(Measure, bool)>) -> Vec<Html> {
    let sort_by = |order: Option<(Measure, bool)>| store.setter(move |_| [keys::ORDER.to(order)]);
    let mut heads = vec![sorting_head("name", "Array", None, sort_by(None)), head("words", "Type and shape")];
    heads.extend(Measure::OPTIONS.iter().map(|(measure, _, name)| {
        let descending = order.filter(|(own, _)| own == measure).map(|(_, descending)| descending);
        sorting_head("", name, descending, sort_by(Some((*measure, descending != Some(true)))))
    }));
    heads.push(head("words", "Histogram"));
    heads
}

fn cells(store: &Store, top: &Place, row: &ArrayRow, shared: &SharedParts) -> Vec<Html> {
    let name = short_name(top, &row.path);
    let kind = format!("{} {}", row.dtype.short_name(), human::shape(&row.shape).replace(' ', ""));
    let open = store.selector(top.document.at(row.path.clone()));
    let mut cells =
        vec![cell("name", Some(name.clone()), shared.link(&name, open)), cell("words", Some(kind.clone()), kind)];
    cells.extend(Measure::ALL.map(|measure| {
        let is_alarming = matches!(measure, Measure::Nan | Measure::Inf) && measure.number(row) > Some(0.0);
        let exact = measure.value(row).map(|value| format!("{} {value}", measure.to_text()));
        cell(if is_alarming { "alarming" } else { "" }, exact, measure.text(row))
    }));
    cells.push(match &row.figures {
        Some(Ok(figures)) => {
            // The lowest bar still shows, since it is the outliers that matter.
            let bar = |(at, height): (usize, &u8)| format!("M{at}.5 20v-{}", (u32::from(*height) * 19).div_ceil(255));
            let bars: String = figures.bars.iter().enumerate().map(bar).collect();
            cell("", None, html! { <svg viewBox="0 0 24 20" preserveAspectRatio="none" aria-hidden="true"><path d={bars} /></svg> })
        }
        Some(Err(error)) => cell("words alarming", Some(error.to_string()), "unreadable"),
        None => cell("", None, ""),
    });
    cells
}
