//! Which branches of the tree are open. The link is the only record of that.

use crate::engine::Place;
use crate::engine::jobs::{OpenBranches, Row, leads_through};
use crate::model::FieldPath;
use crate::ui::keys;
use crate::ui::state::State;
use crate::view::setting::{Change, Key, Setting};

/// A branch as the link has it: the number of its file, unless that is the first, then its path.
pub struct BranchKey(usize, FieldPath);

impl Setting for BranchKey {
    fn from_text(text: &str) -> Option<Self> {
        let (file, path) = text.split_at(text.find('/')?);
        Some(Self(if file.is_empty() { 0 } else { file.parse().ok()? }, path.replace("~2", ",").parse().ok()?))
    }

    fn to_text(&self) -> String {
        let path = self.1.to_string().replace(',', "~2");
        if self.0 == 0 { path } else { format!("{}{path}", self.0) }
    }
}

pub fn opening(state: &State) -> OpenBranches {
    let documents = state.documents();
    let places = |key: Key<Vec<BranchKey>>| {
        let branches = state.get(&key).into_iter().flatten();
        branches.filter_map(|BranchKey(file, path)| Some(documents.get(file)?.at(path))).collect()
    };
    let folds_names = state.get(&keys::FOLD_NAMES).unwrap_or(true);
    OpenBranches { open: places(keys::OPEN), closed: places(keys::CLOSED), selection: state.place(), folds_names }
}

fn changes(state: &State, OpenBranches { open, closed, .. }: OpenBranches) -> Vec<Change> {
    let documents = state.documents();
    let change = |key: Key<Vec<BranchKey>>, places: Vec<Place>| {
        let branch =
            |place: Place| Some(BranchKey(documents.iter().position(|own| *own == place.document)?, place.path));
        key.to((!places.is_empty()).then(|| places.into_iter().filter_map(branch).collect()))
    };
    vec![change(keys::OPEN, open), change(keys::CLOSED, closed)]
}

/// Only the deepest branches are named, since those on the way to them are open too.
fn add(open: &mut Vec<Place>, branch: Place) {
    open.retain(|other| !leads_through(&branch, other));
    if !open.iter().any(|other| leads_through(other, &branch)) {
        open.push(branch);
    }
}

/// The changes that open or close `row`.
pub fn toggled(state: &State, row: &Row) -> Vec<Change> {
    let mut opening = opening(state);
    let branch = row.branch();
    let stays_open = row.opens_itself || opening.selection.as_ref().is_some_and(|place| leads_through(place, &branch));
    opening.closed.retain(|other| *other != branch);
    if row.is_open {
        opening.open.retain(|other| !leads_through(other, &branch));
        row.parent.iter().filter(|_| row.depth > 1).for_each(|(parent, _)| add(&mut opening.open, parent.clone()));
        opening.closed.extend(stays_open.then_some(branch));
    } else if !stays_open {
        add(&mut opening.open, branch);
    }
    changes(state, opening)
}

/// The changes that keep open what the selection has opened, and open the way to `next`, when it moves there.
pub fn before_selecting(state: &State, next: &Place) -> Vec<Change> {
    let mut opening = opening(state);
    let innermost = |place: &Place| {
        let key = place.path.last()?;
        let branch = place.parent()?.child(&key[..key.rfind('.').map_or(0, |dot| dot + 1)]);
        let is_top = branch.path.keys() == [""];
        let is_hidden = opening.closed.iter().any(|closed| leads_through(place, closed));
        (!is_top && !is_hidden && !leads_through(next, &branch)).then_some(branch)
    };
    if let Some(branch) = opening.selection.as_ref().and_then(innermost) {
        add(&mut opening.open, branch);
    }
    opening.closed.retain(|closed| !leads_through(next, closed));
    changes(state, opening)
}
