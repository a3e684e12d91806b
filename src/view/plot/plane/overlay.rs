//! What is drawn over a plane's colours: the chunk grid, the cells' numbers and the outline of the cell in focus.

use super::{Plane, cell_size};
use crate::Result;
use crate::analysis::Pixel;
use crate::client::Pool;
use crate::engine::Subject;
use crate::engine::jobs::ReadCells;
use crate::human::significant;
use crate::model::{Cells, DType, Region, Value};
use crate::view::plot::surface::{Anchor, Rect, Surface, TextStyle, faded};
use crate::view::plot::viewport::Viewport;

const MIN_DRAWN_CHUNK: f64 = 12.0;
/// Digits, points and signs are narrower than letters.
const DIGIT_WIDTH: f64 = 6.3;

#[derive(PartialEq)]
pub struct CellNumbers {
    region: Region,
    dtype: DType,
    cells: Cells,
}

impl CellNumbers {
    pub async fn read(pool: &Pool, subject: &Subject, region: Region) -> Result<Self> {
        let (dtype, cells) = pool.run(&ReadCells(subject.within((&region).into()))).await?;
        Ok(Self { region, dtype, cells })
    }
}

impl Plane {
    pub fn subject(&self) -> Option<&Subject> {
        Some(&self.any_layer()?.request.subject)
    }

    pub(super) fn draw_overlay(&self, surface: &dyn Surface, viewport: &Viewport, rect: Rect, panel: &[u64]) {
        let ink = surface.palette().ink;
        let cell_size = cell_size(viewport);
        for (side, (length, offset)) in self.chunks.into_iter().flatten().enumerate() {
            let (start, end) = viewport.window[side];
            let [length, offset] = [length, offset].map(|cells| cells as f64);
            let edges = (1..).map(|count| (((start + offset) / length).floor() + f64::from(count)) * length - offset);
            for edge in edges.take_while(|edge| *edge < end && length * cell_size[side] >= MIN_DRAWN_CHUNK) {
                let mut line = rect;
                (line.corner[side], line.size[side]) = (viewport.project(rect, [edge; 2])[side].floor(), 1.0);
                surface.fill(line, faded(ink, 0.3));
            }
        }
        self.draw_numbers(surface, viewport, rect, panel);
        if let Some([.., y, x]) = self.focus.as_deref().filter(|focus| focus.starts_with(panel)) {
            let size = cell_size.map(|side| side.max(6.0));
            let centre = viewport.project(rect, [x, y].map(|at| *at as f64 + 0.5));
            surface.outline(Rect { corner: [0, 1].map(|side| centre[side] - size[side] / 2.0), size }, ink, 2.5);
        }
    }

    fn draw_numbers(&self, surface: &dyn Surface, viewport: &Viewport, rect: Rect, panel: &[u64]) -> Option<()> {
        let CellNumbers { region, dtype, cells } =
            &**self.numbers.as_ref().filter(|_| self.numbered_region(viewport).is_some())?;
        let layer = self.any_layer()?;
        let colouring = self.paint.as_ref()?.of_panel(&layer.scan.picture.as_ref()?.borrow(), panel);
        let painter = colouring.painter();
        let room = ((cell_size(viewport)[0] - 2.0) / DIGIT_WIDTH) as usize;
        let indices = (0..region.cell_count()).map(|at| (at as usize, region.index_of(at)));
        for (at, index) in indices.filter(|(_, index)| index.starts_with(panel)) {
            let value = cells.value(dtype, at);
            let Some(text) = fitting_text(&value, room) else { continue };
            let pixel = Pixel::repeated(value.as_f64().unwrap_or(f64::NAN), 1, layer.request.wanted.fill);
            let [red, green, blue, _] = painter.colour(&pixel).map(f64::from);
            let colour = if 0.3 * red + 0.59 * green + 0.11 * blue > 140.0 { [0, 0, 0, 255] } else { [255; 4] };
            let centre = [1, 2].map(|back| index[index.len() - back] as f64 + 0.5);
            surface.text(&text, viewport.project(rect, centre), TextStyle { colour, ..surface.style(Anchor::Middle) });
        }
        Some(())
    }
}

/// With as many digits as fit in `room` characters.
fn fitting_text(value: &Value, room: usize) -> Option<String> {
    let number = value.as_f64().filter(|_| matches!(value, Value::Float(..)));
    let rounded = number.into_iter().flat_map(|number| {
        (1..=6).rev().flat_map(move |digits| [significant(number, digits), format!("{number:.0$e}", digits - 1)])
    });
    [value.to_string()].into_iter().chain(rounded).find(|text| text.len() <= room)
}
