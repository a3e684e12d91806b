//! The ticks and names around a plot.

use std::rc::Rc;

use super::surface::{Anchor, FONT_SIZE, Rect, Surface, TextStyle, text_width};
use super::ticks::{Tick, round_step, value_ticks};
use crate::analysis::{Scale, to_f64};
use crate::human::{self, significant};
use crate::model::{Cells, DType, Span, Value};

const MAX_LABEL_LENGTH: usize = 24;
const SHOWN_SPACE: &str = "␣";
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
    indices: Span,
    dtype: DType,
    cells: Cells,
    /// The labels as numbers, if they are coordinates: floats that only rise or only fall.
    coordinates: Option<Vec<f64>>,
}

impl Labels {
    pub fn new(indices: Span, dtype: DType, cells: Cells) -> Self {
        let is_monotonic =
            |all: &Vec<f64>| all.len() > 2 && (all.is_sorted_by(|a, b| a < b) || all.is_sorted_by(|a, b| a > b));
        let coordinates = matches!(dtype, DType::Float(_)).then(|| to_f64(&dtype, &cells)).filter(is_monotonic);
        Self { indices, dtype, cells, coordinates }
    }

    /// The index of the label that is `text`; or else nearly so, or the nearest coordinate.
    pub fn find(&self, text: &str) -> Option<u64> {
        let texts = || (0..self.indices.count).map(|at| self.cells.value(&self.dtype, at as usize).to_string());
        let meant = text.replace(SHOWN_SPACE, " ");
        let alike = |own: String| own.trim().eq_ignore_ascii_case(meant.trim());
        let nearest = || {
            let wanted: f64 = text.trim().parse().ok()?;
            let distances = self.coordinates.as_ref()?.iter().map(|own| (own - wanted).abs());
            distances.enumerate().min_by(|a, b| a.1.total_cmp(&b.1)).map(|(at, _)| at)
        };
        let at = texts().position(|own| own == meant).or_else(|| texts().position(|own| own.trim() == meant.trim()));
        at.or_else(|| texts().position(alike)).or_else(nearest).map(|at| self.indices.place(at as u64))
    }
}

/// With the spaces at its ends, and what has no width, made visible.
fn visible(text: &str) -> String {
    let spaces = |part: &str| SHOWN_SPACE.repeat(text.len() - part.len());
    let inner = text.trim_matches(' ');
    let shown: String = inner
        .chars()
        .map(|own| if human::is_steering(own) { own.escape_default().to_string() } else { own.into() })
        .collect();
    let after = if inner.is_empty() { String::new() } else { spaces(text.trim_end_matches(' ')) };
    spaces(text.trim_start_matches(' ')) + &shown + &after
}

impl IndexAxis {
    pub fn label(&self, position: u64) -> Option<String> {
        let Labels { indices, dtype, cells, .. } = &**self.labels.as_ref()?;
        match cells.value(dtype, indices.position_of(self.span.place(position))? as usize) {
            Value::Float(number, _) => Some(significant(number, 6)),
            other => Some(visible(&other.abbreviated(MAX_LABEL_LENGTH).to_string())).filter(|text| !text.is_empty()),
        }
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
        let widest = text_width(&self.text((end as u64).saturating_sub(1)));
        let room = match is_across {
            _ if self.has_words() => FONT_SIZE + 2.0,
            true => widest + 28.0,
            false => 3.0 * FONT_SIZE,
        };
        if let Some(ticks) = self.coordinate_ticks((start, end), length / room) {
            return ticks;
        }
        let step = round_step(((end - start) * room / length).max(1.0));
        let positions = (0..200).map(|count| (((start - 0.5) / step).ceil().max(0.0) + f64::from(count)) * step);
        let tick = |position: f64| Tick {
            value: position,
            share: (position + 0.5 - start) / (end - start),
            text: self.text(position as u64),
        };
        positions.take_while(|position| position + 0.5 <= end).map(tick).collect()
    }

    /// At round values of a coordinate, wherever between the cells those fall. `None` if each cell has room for its own.
    fn coordinate_ticks(&self, (start, end): (f64, f64), limit: f64) -> Option<Vec<Tick>> {
        let Labels { indices, coordinates, .. } = &**self.labels.as_ref()?;
        let all = coordinates.as_ref().filter(|_| end - start > limit)?;
        let label_at = |position: f64| (self.span.place(position as u64) / indices.step as u64) as usize;
        let ends = [start, end.ceil() - 1.0].map(|position| all[label_at(position).min(all.len() - 1)]);
        let sign = (all[1] - all[0]).signum();
        let placed = |tick: Tick| {
            let after = all.partition_point(|own| sign * own < sign * tick.value).clamp(1, all.len() - 1);
            let index =
                (after as f64 - (all[after] - tick.value) / (all[after] - all[after - 1])) * indices.step as f64;
            let position = (index - self.span.start as f64) / self.span.step as f64;
            Tick { share: (position + 0.5 - start) / (end - start), ..tick }
        };
        let mut ticks: Vec<Tick> =
            value_ticks(&DType::F64, Scale::Linear, (ends[0].min(ends[1]), ends[0].max(ends[1])), limit)
                .into_iter()
                .map(placed)
                .collect();
        ticks.retain(|tick| (0.0..=1.0).contains(&tick.share));
        // On an uneven coordinate, round values crowd together.
        let is_even = ticks.windows(2).all(|pair| (pair[0].share - pair[1].share).abs() > 0.7 / limit);
        (ticks.len() > 1 && is_even).then_some(ticks)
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
        let own = Self::new(axis.ticks(window, length, is_across), &axis.name);
        let is_crowded = (own.widest() + 4.0) * own.ticks.len() as f64 > length;
        Self { is_upright: is_across && axis.has_words() && is_crowded, ..own }
    }

    /// For values, which rise upwards.
    pub fn flipped(mut self) -> Self {
        self.ticks.iter_mut().for_each(|tick| tick.share = 1.0 - tick.share);
        self
    }

    fn widest(&self) -> f64 {
        self.ticks.iter().map(|tick| text_width(&tick.text)).fold(0.0, f64::max)
    }

    /// The margin that it needs.
    pub fn depth(&self, is_across: bool) -> f64 {
        let texts = if is_across && !self.is_upright { FONT_SIZE } else { self.widest() };
        TICK_LENGTH + 6.0 + texts + if self.name.is_empty() { 0.0 } else { NAME_ROOM }
    }
}

/// With `grid`, lines run across the plot from each tick.
pub fn draw_axes(surface: &dyn Surface, rect: Rect, [x, y]: &[AxisTicks; 2], grid: bool) {
    let [left, top] = rect.corner;
    let [width, height] = rect.size;
    let bottom = top + height;
    let faint = surface.palette().faint;
    let upright = |anchor| TextStyle { is_upright: true, ..surface.style(anchor) };
    let reach = |length: f64| TICK_LENGTH + if grid { length } else { 0.0 };
    for Tick { share, text, .. } in &x.ticks {
        let at = (left + share * width).floor();
        surface.fill(Rect { corner: [at, bottom + TICK_LENGTH - reach(height)], size: [1.0, reach(height)] }, faint);
        match x.is_upright {
            true => surface.text(text, [at, bottom + TICK_LENGTH + 3.0], upright(Anchor::End)),
            false => surface.text(text, [at, bottom + TICK_LENGTH + 9.0], surface.style(Anchor::Middle)),
        }
    }
    for Tick { share, text, .. } in &y.ticks {
        let at = (top + share * height).floor();
        surface.fill(Rect { corner: [left - TICK_LENGTH, at], size: [reach(width), 1.0] }, faint);
        surface.text(text, [left - TICK_LENGTH - 3.0, at + 1.0], surface.style(Anchor::End));
    }
    surface.text(&x.name, [left + width / 2.0, bottom + x.depth(true) - 7.0], surface.style(Anchor::Middle));
    surface.text(&y.name, [left - y.depth(false) + 7.0, top + height / 2.0], upright(Anchor::Middle));
    surface.outline(rect, faint, 1.0);
}
