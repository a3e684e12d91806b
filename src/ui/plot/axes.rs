//! The ticks and names around a plot.

use std::rc::Rc;

use super::surface::{CHARACTER_WIDTH, FONT_SIZE, Rect, Surface};
use super::ticks::{Tick, round_step};
use crate::human::significant;
use crate::model::{Cells, DType, Span, Value};

const MAX_LABEL_LENGTH: usize = 24;
const TICK_LENGTH: f64 = 4.0;
const NAME_ROOM: f64 = 16.0;

/// An axis of an array, as it is shown.
#[derive(Clone, Debug, PartialEq)]
pub struct IndexAxis {
    pub name: String,
    /// Which of the array's indices its positions are.
    pub span: Span,
    pub labels: Option<Rc<Labels>>,
}

/// The labels of some of an axis's indices.
#[derive(Debug, PartialEq)]
pub struct Labels {
    pub indices: Span,
    pub dtype: DType,
    pub cells: Cells,
}

impl IndexAxis {
    pub fn label(&self, position: u64) -> Option<String> {
        let Labels { indices, dtype, cells } = &**self.labels.as_ref()?;
        Some(match cells.value(dtype, indices.position_of(self.span.place(position))? as usize) {
            Value::Float(number, _) => significant(number, 6),
            other => other.abbreviated(MAX_LABEL_LENGTH).to_string(),
        })
    }

    /// Its label, or else its index.
    pub fn text(&self, position: u64) -> String {
        self.label(position).unwrap_or_else(|| self.span.place(position).to_string())
    }

    /// Words are all shown if they fit, standing upright if need be; numbers and dates only at round positions.
    pub fn has_words(&self) -> bool {
        self.labels.as_ref().is_some_and(|labels| !labels.dtype.is_real())
    }

    /// Ticks at the middles of cells, for the positions `window` spread over `length` pixels.
    pub fn ticks(&self, (start, end): (f64, f64), length: f64, is_across: bool) -> Vec<Tick> {
        let widest = self.text((end as u64).saturating_sub(1)).chars().count() as f64 * CHARACTER_WIDTH;
        let room = match is_across {
            _ if self.has_words() => FONT_SIZE + 2.0,
            true => widest + 28.0,
            false => 3.0 * FONT_SIZE,
        };
        let step = round_step(((end - start) * room / length).max(1.0));
        let positions = (0..200).map(|count| (((start - 0.5) / step).ceil().max(0.0) + f64::from(count)) * step);
        let tick =
            |position: f64| Tick { share: (position + 0.5 - start) / (end - start), text: self.text(position as u64) };
        positions.take_while(|position| position + 0.5 <= end).map(tick).collect()
    }
}

/// One side's ticks and name. A y axis has its share 0 at the top.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct AxisTicks {
    pub ticks: Vec<Tick>,
    pub name: String,
    pub is_upright: bool,
}

impl AxisTicks {
    pub fn new(ticks: Vec<Tick>, name: &str) -> Self {
        Self { ticks, name: name.to_owned(), is_upright: false }
    }

    pub fn of_indices(axis: &IndexAxis, window: (f64, f64), length: f64, is_across: bool) -> Self {
        let ruler = Self::new(axis.ticks(window, length, is_across), &axis.name);
        let is_crowded = (ruler.widest() + 4.0) * ruler.ticks.len() as f64 > length;
        Self { is_upright: is_across && axis.has_words() && is_crowded, ..ruler }
    }

    /// For values, which rise upwards.
    pub fn flipped(mut self) -> Self {
        self.ticks.iter_mut().for_each(|tick| tick.share = 1.0 - tick.share);
        self
    }

    fn widest(&self) -> f64 {
        self.ticks.iter().map(|tick| tick.text.chars().count()).max().unwrap_or(0) as f64 * CHARACTER_WIDTH
    }

    /// The margin that it needs.
    pub fn depth(&self, is_across: bool) -> f64 {
        let texts = if is_across && !self.is_upright { FONT_SIZE } else { self.widest() };
        TICK_LENGTH + 6.0 + texts + if self.name.is_empty() { 0.0 } else { NAME_ROOM }
    }
}

/// With `grid`, lines run across the plot from each tick.
pub fn draw_rulers(surface: &Surface, rect: Rect, [x, y]: &[AxisTicks; 2], grid: bool) {
    let ([left, top], [_, bottom], [width, height]) = (rect.corner, rect.end(), rect.size);
    let reach = |length: f64| TICK_LENGTH + if grid { length } else { 0.0 };
    for Tick { share, text } in &x.ticks {
        let at = (left + share * width).floor();
        surface.fill(
            Rect { corner: [at, bottom + TICK_LENGTH - reach(height)], size: [1.0, reach(height)] },
            &surface.faint,
        );
        match x.is_upright {
            true => surface.upright_text(text, [at, bottom + TICK_LENGTH + 3.0], "right", &surface.muted),
            false => surface.text(text, [at, bottom + TICK_LENGTH + 9.0], "center", &surface.muted),
        }
    }
    for Tick { share, text } in &y.ticks {
        let at = (top + share * height).floor();
        surface.fill(Rect { corner: [left - TICK_LENGTH, at], size: [reach(width), 1.0] }, &surface.faint);
        surface.text(text, [left - TICK_LENGTH - 3.0, at + 1.0], "right", &surface.muted);
    }
    surface.text(&x.name, [left + width / 2.0, bottom + x.depth(true) - 7.0], "center", &surface.muted);
    surface.upright_text(&y.name, [left - y.depth(false) + 7.0, top + height / 2.0], "center", &surface.muted);
    surface.outline(rect, &surface.faint, 1.0);
}
