//! What clicks and keys do in the tree.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use yew::prelude::*;

use super::branches::toggled;
use super::listing::LoadedRows;
use super::previews::outline;
use super::row::Click;
use crate::engine::Place;
use crate::engine::jobs::{Row, leads_through};
use crate::model::Kind;
use crate::ui::state::Store;

/// A longer list opens only by its twisty, since it would push everything after it out of reach.
const MAX_OPENED_LIST_ITEMS: u64 = 100;

/// Where the keyboard is, when that is not on the selection.
#[derive(Clone, Copy, PartialEq, Eq)]
enum TreeCursor {
    /// Folds cannot be selected.
    OnFold(u64),
    /// To be selected as soon as it has arrived.
    Awaiting(u64),
}

/// What the tree knows before the state and the rows do.
#[derive(Default)]
pub struct Position {
    cursor: Cell<Option<TreeCursor>>,
    /// The row that the tree has last selected, and its number at the time.
    chosen: RefCell<Option<(Place, u64)>>,
}

impl Position {
    /// Starts afresh, unless it is the tree itself that has moved the selection.
    pub fn follow(&self, selection: Option<&Place>) {
        let is_own = self.chosen.borrow().as_ref().zip(selection).is_some_and(|((own, _), new)| own.is_same_field(new));
        if !is_own {
            self.cursor.take();
            self.chosen.take();
        }
    }
}

#[derive(Clone)]
pub struct TreeNavigator {
    pub store: Store,
    pub listed: LoadedRows,
    pub is_search: bool,
    pub position: Rc<Position>,
    pub redraw: UseForceUpdateHandle,
}

impl TreeNavigator {
    /// The number of the selection's row.
    pub fn selected(&self) -> Option<u64> {
        let place = self.store.place()?;
        let in_view = self.find(|row| !row.is_fold && row.place.is_same_field(&place));
        in_view.or_else(|| self.listed.loaded.current()?.selected)
    }

    /// The number of the closed branch that hides the selection.
    fn hiding_selection(&self) -> Option<u64> {
        let place = self.store.place().filter(|_| !self.is_search)?;
        self.find(|row| !row.is_open && leads_through(&place, &row.branch()))
    }

    fn find(&self, matches: impl Fn(&Row) -> bool) -> Option<u64> {
        let rows = &self.listed.rows;
        (rows.first..).zip(&rows.rows).find(|(_, row)| matches(row)).map(|(number, _)| number)
    }

    pub fn active(&self) -> Option<u64> {
        if let Some(TreeCursor::OnFold(number) | TreeCursor::Awaiting(number)) = self.position.cursor.get() {
            return Some(number);
        }
        let listed = || self.selected().or_else(|| self.hiding_selection());
        match &*self.position.chosen.borrow() {
            // A second key can come before the page is drawn for the first.
            Some((chosen, number)) if self.store.place().is_none_or(|own| !own.is_same_field(chosen)) => Some(*number),
            Some((_, number)) => listed().or(Some(*number)),
            None => listed(),
        }
    }

    pub fn click(&self, number: u64, click: Click) {
        let Some(row) = self.listed.rows.get(number) else { return };
        let is_short = outline(row).and_then(Result::ok).is_some_and(|outline| match outline.kind {
            Kind::Group => true,
            _ => outline.len.is_some_and(|len| len <= MAX_OPENED_LIST_ITEMS),
        });
        // An open group closes only on its second click, so that it can be selected without losing it.
        let toggles = if row.is_open { row.is_fold || self.selected() == Some(number) } else { is_short };
        if toggles || click == Click::Twisty {
            self.toggle(row);
        }
        if click == Click::Body {
            self.go_to(number);
        }
    }

    /// `None` for a key that means nothing here.
    pub fn press(&self, key: &str) -> Option<()> {
        let active = self.active();
        let page = self.listed.scroll.page();
        let (number, row) = (active.unwrap_or(0), active.and_then(|number| self.listed.rows.get(number)));
        let toggles =
            |row: &&Row| matches!((key, row.is_open), ("ArrowRight", false) | ("ArrowLeft", true) | ("Enter" | " ", _));
        if let Some(row) = row.filter(toggles) {
            self.toggle(row);
            return Some(());
        }
        let target = match key {
            "ArrowLeft" => row?.parent.as_ref()?.1,
            "ArrowDown" | "ArrowRight" => active.map_or(0, |number| number + 1),
            "ArrowUp" => number.saturating_sub(1),
            "PageDown" => number + page,
            "PageUp" => number.saturating_sub(page),
            "Home" => 0,
            "End" => u64::MAX,
            _ => return None,
        };
        // A step from a row whose number is not known yet would be taken from the top.
        let is_lost = active.is_none() && !self.is_search && self.listed.loaded.is_stale;
        if !is_lost || matches!(key, "Home" | "End") {
            self.go_to(target);
        }
        Some(())
    }

    pub fn go_to(&self, number: u64) {
        let number = number.min(self.listed.rows.count.saturating_sub(1));
        self.listed.scroll.reveal(number);
        self.position.cursor.set(Some(TreeCursor::Awaiting(number)));
        self.arrive();
    }

    pub fn is_moving(&self) -> bool {
        matches!(self.position.cursor.get(), Some(TreeCursor::Awaiting(_)))
    }

    /// Selects the awaited row, if it is there.
    pub fn arrive(&self) {
        let Some(TreeCursor::Awaiting(number)) = self.position.cursor.get() else { return };
        // A search's rows of a moment ago are not what Enter was pressed for.
        let is_stale = self.is_search && self.listed.loaded.is_stale;
        let Some(row) = self.listed.rows.get(number).filter(|_| !is_stale) else { return };
        self.position.cursor.set(row.is_fold.then_some(TreeCursor::OnFold(number)));
        if !row.is_fold {
            self.position.chosen.replace(Some((row.place.clone(), number)));
            self.store.select(row.place.clone());
        }
        self.redraw.force_update();
    }

    fn toggle(&self, row: &Row) {
        if !self.is_search && outline(row).and_then(Result::ok).is_some_and(|outline| outline.has_children()) {
            self.position.cursor.set(self.position.cursor.get().filter(|_| row.is_fold));
            self.store.set(toggled(&self.store, row));
        }
    }
}
