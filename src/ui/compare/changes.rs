//! The differences below a place: ranked, or for a table as its changed rows and columns.

use yew::prelude::*;

use super::ComparisonStatus;
use super::detail::{cell_selector, largest, name_below, unmeasured};
use crate::analysis::diff::{Gaps, Largest, MergedNode, RowChanges};
use crate::human::{self, significant};
use crate::ui::controls::link;
use crate::ui::keys;
use crate::ui::names::SharedParts;
use crate::ui::virtual_table::{cell, head, sorting_head, use_virtual_table};
use crate::view::setting::Choice;

const MAX_COLUMNS: usize = 24;

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Ranking {
    Cells,
    Absolute,
    Relative,
    Cosine,
    #[default]
    Distance,
}

impl Choice for Ranking {
    const OPTIONS: &[(Self, &str, &str)] = &[
        (Self::Cells, "cells", "Difference"),
        (Self::Absolute, "absolute", "Largest absolute"),
        (Self::Relative, "relative", "Largest relative"),
        (Self::Cosine, "cosine", "Cosine"),
        (Self::Distance, "distance", "Distance"),
    ];
}

impl Ranking {
    /// Larger for arrays that differ more.
    fn of(self, gaps: &Gaps) -> f64 {
        let size = |largest: &Option<Largest>| largest.as_ref().map_or(0.0, |largest| largest.size);
        match self {
            Self::Cells => gaps.differing as f64,
            Self::Absolute => size(&gaps.absolute),
            Self::Relative => size(&gaps.relative),
            Self::Cosine => -gaps.cosine().unwrap_or(1.0),
            Self::Distance => gaps.rank(),
        }
    }
}

#[derive(PartialEq, Properties)]
pub struct ChangesProps {
    pub status: ComparisonStatus,
    pub top: usize,
}

#[component]
pub fn Changes(ChangesProps { status, top }: &ChangesProps) -> Html {
    let merged = status.merged.0.borrow();
    let store = &status.store;
    let ranking = store.get(&keys::RANKING).unwrap_or_default();
    let ranked = use_memo((status.clone(), *top), |_| merged.ranked(*top, |gaps| ranking.of(gaps)));
    let virtual_table = use_virtual_table(status.count(ranked.len()));
    let sorting = Ranking::OPTIONS.iter().map(|&(own, _, name)| {
        let class = if own == Ranking::Cells { "words" } else { "" };
        let descending = own != Ranking::Cosine;
        sorting_head(
            class,
            name,
            (own == ranking).then_some(descending),
            store.setter(move |_| [keys::RANKING.to(own)]),
        )
    });
    let name_at = |place: u64| {
        let MergedNode { entry, rows, .. } = &merged.branches[ranked[place as usize]];
        let mark = if rows.is_some() { '~' } else { entry.mark() };
        format!("{mark} {}", name_below(&merged.branches[*top].entry.path, &entry.path))
    };
    let shared = SharedParts::of(&mut virtual_table.0.visible().map(name_at));
    let row = |place: u64| {
        let MergedNode { entry, rows, .. } = &merged.branches[ranked[place as usize]];
        let name = name_at(place);
        let open =
            cell_selector(status, entry, entry.gaps().filter(|gaps| gaps.differing == 1).and_then(Gaps::worst_cell));
        let mut cells = vec![cell("name", Some(name.clone()), shared.link(&name, open))];
        let Some(gaps) = entry.gaps() else {
            let summary = rows.as_ref().map_or_else(|| entry.summary(), RowChanges::summary);
            cells.push(cell("words rest", Some(summary.clone()), summary));
            return cells;
        };
        let odd = (gaps.unmeasured > 0).then(|| format!("{} with no finite difference", human::count(gaps.unmeasured)));
        cells.extend([
            cell(
                if odd.is_some() { "words alarming" } else { "words" },
                odd.or_else(|| Some(entry.summary())),
                entry.summary(),
            ),
            cell(
                "",
                None,
                unmeasured(status, entry).or_else(|| largest(status, entry, &gaps.absolute)).unwrap_or_default(),
            ),
            cell("", None, largest(status, entry, &gaps.relative).unwrap_or_default()),
            cell("", None, gaps.cosine().map(|cosine| format!("{cosine:.6}")).unwrap_or_default()),
            cell("", None, gaps.distance().map(|distance| significant(distance, 3)).unwrap_or_default()),
        ]);
        cells
    };
    // Only arrays have figures to be ranked by.
    let (class, heads) = match ranked.iter().any(|number| merged.branches[*number].entry.gaps().is_some()) {
        true => ("changes", sorting.collect()),
        false => ("changed-values", vec![head("words", "Difference")]),
    };
    virtual_table.render(class, "Differences", [vec![head("name", "Field")], heads].concat(), &row)
}

#[component]
pub fn ChangedRows(ChangesProps { status, top }: &ChangesProps) -> Html {
    let merged = status.merged.0.borrow();
    let table = &merged.branches[*top];
    let is_changed_row =
        |number: &usize| merged.branches[*number].parent == Some(*top) && merged.branches[*number].differences > 0;
    let rows = use_memo((status.clone(), *top), |_| Vec::from_iter((*top..table.end).filter(is_changed_row)));
    let virtual_table = use_virtual_table(status.count(rows.len()));
    let columns = table.rows.as_ref().map_or(&[][..], |rows| &rows.columns[..rows.columns.len().min(MAX_COLUMNS)]);
    let heads = columns.iter().map(|(name, count)| head("words", format!("{name} ({})", human::count(*count))));
    let row = |place: u64| {
        let entry = &merged.branches[rows[place as usize]].entry;
        let name = link(entry.path.last().unwrap_or_default(), status.selector(&entry.path, Vec::new()));
        let mut cells = vec![cell("name", None, name)];
        if let Some(change) = entry.change() {
            cells.push(cell("words rest", None, format!("{change}: {}", entry.summary())));
            return cells;
        }
        cells.extend(columns.iter().map(|(column, _)| {
            let path = entry.path.child(column);
            let branch =
                merged.number_of(&path).map(|number| &merged.branches[number]).filter(|own| own.differences > 0);
            let Some(branch) = branch else { return cell("", None, "") };
            let text = match branch.entry.change() {
                Some("changed") => branch.entry.summary(),
                Some(_) => format!("{} {}", branch.entry.mark(), branch.entry.summary()),
                None => human::counted(branch.differences, "difference"),
            };
            cell("words", Some(text.clone()), link(&text, status.selector(&path, Vec::new())))
        }));
        cells
    };
    virtual_table.render("changed-rows", "Changed rows", [head("name", "Row")].into_iter().chain(heads).collect(), &row)
}
