//! The selected box of a grid: moving it, and copying it.

use std::ops::Range;

use wasm_bindgen::JsCast;
use yew::prelude::*;

use super::FetchedCells;
use crate::model::{Region, Value};
use crate::spreadsheet::{push_csv_field, push_csv_text};
use crate::ui::array::Scene;
use crate::ui::keys;
use crate::view::AxisRole;
use crate::web::clipboard;
use crate::{Error, human};

const MAX_COPIED: u64 = 200_000;

/// Pairs are (column, row).
#[derive(Clone)]
pub struct Selection {
    scene: Scene,
    counts: [u64; 2],
    /// Where it began, and where it has been drawn to.
    corners: Option<[[u64; 2]; 2]>,
}

impl Selection {
    pub fn of(scene: &Scene, counts: [u64; 2]) -> Self {
        let place = |index: Vec<u64>| {
            let positions = scene.framing.positions_of(&index)?;
            Some(
                [AxisRole::Columns, AxisRole::Rows]
                    .map(|role| scene.framing.axis(role).map_or(0, |axis| positions[axis])),
            )
        };
        let anchor = scene.store.get(&keys::CELL).and_then(place);
        let corners = anchor.map(|anchor| [anchor, scene.store.get(&keys::UNTIL).and_then(place).unwrap_or(anchor)]);
        Self { scene: scene.clone(), counts, corners }
    }

    pub fn head(&self) -> Option<[u64; 2]> {
        self.corners.map(|[_, head]| head)
    }

    fn ranges(&self) -> Option<[Range<u64>; 2]> {
        self.corners.map(|[a, b]| [0, 1].map(|side| a[side].min(b[side])..a[side].max(b[side]) + 1))
    }

    pub fn contains(&self, place: [u64; 2]) -> bool {
        self.ranges().is_some_and(|ranges| (0..2).all(|side| ranges[side].contains(&place[side])))
    }

    fn move_to(&self, [column, row]: [u64; 2], extends: bool) {
        let framing = &self.scene.framing;
        let present = [(AxisRole::Rows, row), (AxisRole::Columns, column)]
            .into_iter()
            .filter(|(role, _)| framing.axis(*role).is_some());
        let index = framing.index_of(&present.map(|(_, at)| at).collect::<Vec<_>>());
        match extends && self.corners.is_some() {
            true => self.scene.store.set([keys::UNTIL.to(index)]),
            false => self.scene.store.set([keys::CELL.to(index), keys::UNTIL.reset()]),
        }
    }

    /// `pointed` is the cell that the event happened on.
    pub fn handle(&self, event: &Event, pointed: Option<[u64; 2]>, page: u64, copy: &Callback<()>) {
        if event.type_() != "keydown" {
            let pointer = event.unchecked_ref::<PointerEvent>();
            let is_drag = event.type_() == "pointerover";
            let is_pressed = pointer.buttons() == 1 && !(is_drag && pointer.pointer_type() == "touch");
            return pointed
                .filter(|_| is_pressed)
                .into_iter()
                .for_each(|cell| self.move_to(cell, is_drag || pointer.shift_key()));
        }
        let key = event.unchecked_ref::<KeyboardEvent>();
        let ([column, row], is_command) = (self.head().unwrap_or_default(), key.ctrl_key() || key.meta_key());
        let step = if is_command { u64::MAX } else { u64::from(self.corners.is_some()) };
        let target = match key.key().as_str() {
            _ if key.alt_key() => return,
            "c" if is_command => {
                // WebKit's own copy would change the clipboard first, and it then refuses ours.
                event.prevent_default();
                return copy.emit(());
            }
            "Escape" => return self.scene.store.set([keys::CELL.reset(), keys::UNTIL.reset()]),
            "ArrowLeft" => [column.saturating_sub(step), row],
            "ArrowRight" => [column.saturating_add(step), row],
            "ArrowUp" => [column, row.saturating_sub(step)],
            "ArrowDown" => [column, row.saturating_add(step)],
            "PageUp" => [column, row.saturating_sub(page)],
            "PageDown" => [column, row + page],
            "Home" => [0, 0],
            "End" => [u64::MAX; 2],
            _ => return,
        };
        event.prevent_default();
        self.move_to([0, 1].map(|side| target[side].min(self.counts[side] - 1)), key.shift_key());
    }

    /// As lines of tab-separated values, which spreadsheets and `np.loadtxt` take. With no selection, everything.
    pub fn copy(&self, refusal: UseStateSetter<Option<Error>>) {
        let ranges = self.ranges().unwrap_or(self.counts.map(|count| 0..count));
        if Region(ranges.to_vec()).cell_count() > MAX_COPIED {
            let advice =
                format!("at most {} can be copied; select fewer, or export them", human::counted(MAX_COPIED, "cell"));
            return refusal.set(Some(Error::Request(advice)));
        }
        let job = FetchedCells::job(&self.scene, ranges.clone());
        clipboard::copy_when_read(async move {
            let text = FetchedCells::read(job, ranges).await.map(|fetched| tab_separated(&fetched));
            refusal.set(text.as_ref().err().cloned());
            text.ok()
        });
    }
}

fn tab_separated(fetched: &FetchedCells) -> String {
    let cell = |value: Value| {
        let mut cell = String::new();
        match value.as_str() {
            Some(text) => push_csv_text(&mut cell, text),
            None => push_csv_field(&mut cell, &value.to_string()),
        }
        cell
    };
    let [columns, rows] = fetched.ranges.clone();
    let line = |row| {
        columns.clone().filter_map(|column| fetched.value([column, row])).map(cell).collect::<Vec<_>>().join("\t")
    };
    rows.map(line).collect::<Vec<_>>().join("\n")
}
