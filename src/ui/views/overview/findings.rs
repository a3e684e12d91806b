//! The findings, each a link to its cell.

use yew::prelude::*;

use super::short_name;
use crate::analysis::overview::{Case, Finding, Inventory};
use crate::engine::Place;
use crate::human;
use crate::ui::controls::link;
use crate::ui::keys;
use crate::ui::state::{Action, Store};
use crate::view::showing_cell;

const CASES_AT_FIRST: usize = 3;
const MAX_CASES: usize = 500;

pub fn finding_list(store: &Store, top: &Place, inventory: &Inventory, findings: &[Finding], is_final: bool) -> Html {
    let rows = &inventory.rows;
    let arrays = human::counted(rows.len() as u64, "array");
    let verdict = match findings.iter().all(|finding| finding.is_note) {
        _ if rows.is_empty() => Some("There are no arrays here.".to_owned()),
        _ if !is_final => {
            let read = rows.iter().filter(|row| row.figures.is_some()).count();
            Some(format!("{} of {arrays} read so far.", human::count(read as u64)))
        }
        is_healthy => is_healthy.then(|| format!("Nothing looks wrong in {arrays}.")),
    };
    let is_unfolded = store.get(&keys::EVERY_CASE) == Some(true);
    let item = |finding: &Finding| {
        let limit = if is_unfolded {
            MAX_CASES
        } else if finding.is_note {
            1
        } else {
            CASES_AT_FIRST
        };
        let left = finding.cases.len().saturating_sub(limit);
        let more =
            link(&format!("and {} more", human::count(left as u64)), store.setter(|_| [keys::EVERY_CASE.to(true)]));
        html! {
            <li class={if finding.is_note { "mild" } else { "grave" }}>
                <strong>{ finding.headline() }</strong>
                { for finding.cases.iter().take(limit).map(|case| case_line(store, top, inventory, case)) }
                if left > 0 { <p>{ more }</p> }
            </li>
        }
    };
    let unsearched: Vec<String> =
        inventory.unsearched.iter().take(CASES_AT_FIRST).map(|path| short_name(top, path)).collect();
    let lists = human::counted(inventory.unsearched.len() as u64, "long list");
    html! {
        <ul>
            { verdict.map(|verdict| html! { <li class={if is_final { "fine" } else { "mild" }}><strong>{ verdict }</strong></li> }) }
            { for findings.iter().map(item) }
            if !unsearched.is_empty() {
                <li class="mild">{ format!("Not searched: {lists} with no array in the first item ({})", unsearched.join(", ")) }</li>
            }
        </ul>
    }
}

fn case_line(store: &Store, top: &Place, inventory: &Inventory, case: &Case) -> Html {
    let cell = case.index.as_ref().zip(inventory.rows.iter().find(|row| row.path == case.path));
    let changes = cell.map(|(index, row)| showing_cell(&row.dtype, &row.shape, index)).unwrap_or_default();
    let place = top.document.at(case.path.clone());
    let index = cell.map(|(index, _)| format!("{index:?}"));
    let name = short_name(top, &case.path) + &index.unwrap_or_default();
    html! { <p>{ link(&name, store.on(move |_| Action::Select(place.clone(), changes.clone()))) }{ " " }{ &case.detail }</p> }
}
