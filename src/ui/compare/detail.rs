//! The selected place of a comparison: before and after, or the differences below it.

use yew::prelude::*;

use super::ComparisonStatus;
use super::changes::{ChangedRows, Changes};
use super::setup::{SIDES, leave_for};
use crate::analysis::diff::{DiffEntry, Gaps, Largest, MergedNode, RowChanges, Verdict};
use crate::human::{self, significant};
use crate::model::{DType, FieldPath, Kind};
use crate::ui::array::SideBySide;
use crate::ui::controls::{breadcrumbs, button, link};
use crate::ui::figure::FigureButton;
use crate::view::showing_cell;

const MAX_VALUE_LENGTH: usize = 100_000;

pub fn detail(status: &ComparisonStatus, offer: Option<Html>) -> Html {
    let merged = status.merged.0.borrow();
    let path = status.selection();
    let places = status.comparison.places_of(&path);
    let found = merged.number_of(&path).map(|number| (number, &merged.branches[number]));
    let is_absent = |side: usize| match found.map(|(_, branch)| &branch.entry.verdict) {
        Some(Verdict::Added) => side == 0,
        Some(Verdict::Removed) => side == 1,
        verdict => verdict == Some(&Verdict::UnreadDiffers),
    };
    let open =
        |side: usize| button(&format!("Open in {}", SIDES[side]), "", leave_for(&status.store, places[side].clone()));
    html! {
        <>
            <div class="title">
                { breadcrumbs("A and B", &path, &|path| status.selector(&path, Vec::new())) }
                <div class="actions">{ offer }{ for (0..2).filter(|side| !is_absent(*side)).map(open) }<FigureButton place={places[0].clone()} /></div>
                <p class="subtitle">{ subtitle(found.map(|(_, branch)| branch), status.is_final) }</p>
            </div>
            <div class="view">{ found.map(|(number, branch)| body(status, number, branch)) }</div>
        </>
    }
}

fn subtitle(branch: Option<&MergedNode>, is_final: bool) -> String {
    let Some(branch) = branch else {
        return if is_final { "No difference is listed here".to_owned() } else { String::new() };
    };
    let so_far = if is_final { "" } else { " so far" };
    match (&branch.entry.verdict, &branch.rows) {
        (Verdict::Pending, _) => "Not compared yet".to_owned(),
        (Verdict::Added, _) => "Only in B".to_owned(),
        (Verdict::Removed, _) => "Only in A".to_owned(),
        (Verdict::Same, Some(rows)) if rows.left_out > 0 => {
            format!("{}; {} not listed", rows.summary(), human::counted(rows.left_out, "difference"))
        }
        (Verdict::Same, Some(rows)) => rows.summary(),
        (Verdict::Same, _) if branch.differences == 0 => format!("No differences{so_far}"),
        (Verdict::Same, _) => format!("{}{so_far}", human::counted(branch.differences, "difference")),
        _ => branch.entry.summary(),
    }
}

fn body(status: &ComparisonStatus, top: usize, branch: &MergedNode) -> Html {
    let entry = &branch.entry;
    let status = status.clone();
    let is_table = |rows: &&RowChanges| !rows.columns.is_empty();
    if branch.end > top + 1 {
        let has_arrays =
            status.merged.0.borrow().branches[top..branch.end].iter().any(|below| below.entry.gaps().is_some());
        return match branch.rows.as_ref().filter(is_table) {
            Some(_) if !has_arrays => html! { <ChangedRows {status} {top} /> },
            _ if branch.differences > 0 => html! { <Changes {status} {top} /> },
            _ => Html::default(),
        };
    }
    let are_arrays = entry.sides.iter().all(|side| side.as_ref().is_some_and(|side| side.kind == Kind::Array));
    match &entry.verdict {
        Verdict::Unreadable(..) => html! { <div class="alert" role="alert">{ entry.summary() }</div> },
        Verdict::Same | Verdict::Cells(_) if are_arrays => {
            let places = status.comparison.places_of(&entry.path);
            let key = entry.path.to_string();
            html! { <>{ entry.gaps().map(|gaps| figures(&status, entry, gaps)) }<><SideBySide {key} {places} /></></> }
        }
        _ => before_and_after(entry),
    }
}

fn before_and_after(entry: &DiffEntry) -> Html {
    let side = |side: usize| {
        let value = entry.sides[side].as_ref().and_then(|outline| outline.value.as_ref());
        let text = value.map(|value| value.abbreviated(MAX_VALUE_LENGTH).to_string()).or_else(|| entry.side_text(side));
        let kind = value.map(|value| format!(" · {}", value.type_name()));
        html! { <section><h2>{ SIDES[side] }{ kind }</h2><pre>{ text.unwrap_or_else(|| "–".to_owned()) }</pre></section> }
    };
    html! { <div class="before-and-after">{ side(0) }{ side(1) }</div> }
}

/// Selects the array, with the view moved to a cell.
pub fn cell_selector(status: &ComparisonStatus, entry: &DiffEntry, index: Option<&Vec<u64>>) -> Callback<MouseEvent> {
    let array = entry.sides[0].as_ref().and_then(|side| Some((side.dtype.as_ref()?, &side.shape)));
    let changes = array.zip(index).map(|((dtype, shape), index)| showing_cell(dtype, shape, index));
    status.selector(&entry.path, changes.unwrap_or_default())
}

/// The size, and a link to the cell.
pub fn largest(status: &ComparisonStatus, entry: &DiffEntry, largest: &Option<Largest>) -> Option<Html> {
    let Largest { size, index } = largest.as_ref()?;
    Some(
        html! { <>{ significant(*size, 4) }{ " at " }{ link(&format!("{index:?}"), cell_selector(status, entry, Some(index))) }</> },
    )
}

/// How many cells have no finite difference, and a link to the first.
pub fn unmeasured(status: &ComparisonStatus, entry: &DiffEntry) -> Option<Html> {
    let gaps = entry.gaps().filter(|gaps| gaps.unmeasured > 0)?;
    let index = gaps.first.as_ref()?;
    let dtype = entry.sides[0].as_ref()?.dtype.as_ref()?;
    let kind = if matches!(dtype, DType::Float(_) | DType::Complex(_)) { "not finite" } else { "unequal" };
    let first = link(&format!("{index:?}"), cell_selector(status, entry, Some(index)));
    Some(
        html! { <>{ format!("{} {kind} {} ", human::count(gaps.unmeasured), if gaps.unmeasured > 1 { "from" } else { "at" }) }{ first }</> },
    )
}

fn figures(status: &ComparisonStatus, entry: &DiffEntry, gaps: &Gaps) -> Html {
    let figures = [
        ("Cells", unmeasured(status, entry)),
        ("Largest absolute", largest(status, entry, &gaps.absolute)),
        ("Largest relative", largest(status, entry, &gaps.relative)),
        ("Cosine", gaps.cosine().map(|cosine| format!("{cosine:.6}").into())),
        ("Distance", gaps.distance().map(|distance| significant(distance, 4).into())),
    ];
    let pair = |(name, figure): (&str, Option<Html>)| Some(html! { <div><dt>{ name }</dt><dd>{ figure? }</dd></div> });
    html! { <dl class="gaps">{ for figures.into_iter().filter_map(pair) }</dl> }
}

/// The path from `top` down.
pub fn name_below(top: &FieldPath, path: &FieldPath) -> String {
    path.keys()[top.keys().len()..].join("/")
}
