//! Where a plane, or a sheet of them, goes in its canvas.

use super::surface::Rect;

pub const TITLE_HEIGHT: f64 = 17.0;
const GAP: f64 = 8.0;
/// A tiny array is not blown up past this many pixels a cell.
const LARGEST_CELL: [f64; 2] = [96.0, 96.0];
/// Cells are stretched if square ones would leave more of a side than this unused.
const MAX_UNUSED: f64 = 0.62;

/// Rectangles for `count` planes of `cells` along x and y, as large as `area` allows, and how many stand in a row.
/// A grid has its `columns` given, and its titles along its edges.
pub fn arrange(
    area: Rect,
    count: u64,
    columns: Option<u64>,
    cells: [f64; 2],
    must_be_square: bool,
) -> (Vec<Rect>, u64) {
    let title = if count > 1 && columns.is_none() { TITLE_HEIGHT } else { 0.0 };
    let gap = if columns.is_some() { GAP / 2.0 } else { GAP };
    let size_with = |columns: u64| {
        let across = columns as f64;
        let down = count.div_ceil(columns) as f64;
        let room = [(area.size[0] + gap) / across - gap, (area.size[1] + gap) / down - gap - title];
        fitted(room.map(|side| side.max(1.0)), cells, must_be_square)
    };
    // The shorter side counts twice, or stretched planes would end up as slivers.
    let merit = |columns: &u64| {
        let [width, height] = size_with(*columns);
        (width * height * width.min(height)) as u64
    };
    let columns = columns.or_else(|| (1..=count).rev().max_by_key(merit)).unwrap_or(1);
    let size = size_with(columns);
    let left = area.corner[0] + ((area.size[0] + gap - columns as f64 * (size[0] + gap)) / 2.0).floor();
    let rect = |number: u64| {
        let column = (number % columns) as f64;
        let row = (number / columns) as f64;
        Rect { corner: [left + column * (size[0] + gap), area.corner[1] + title + row * (size[1] + gap + title)], size }
    };
    ((0..count).map(rect).collect(), columns)
}

fn fitted(room: [f64; 2], cells: [f64; 2], must_be_square: bool) -> [f64; 2] {
    let stretched = [0, 1].map(|side| room[side].min(cells[side] * LARGEST_CELL[side]));
    let cell = (stretched[0] / cells[0]).min(stretched[1] / cells[1]);
    let is_wasteful = (0..2).any(|side| cells[side] * cell < stretched[side] * (1.0 - MAX_UNUSED));
    let size = if is_wasteful && !must_be_square && cells[0] != cells[1] {
        stretched
    } else {
        cells.map(|count| count * cell)
    };
    size.map(|side| side.floor().max(1.0))
}
