//! A list of named values, each with a bar.

use super::Plot;
use super::axes::IndexAxis;
use super::legend::Legend;
use super::surface::{Anchor, Point, Rect, Surface, TextStyle, text_width};
use crate::analysis::{Categories, Ranked};
use crate::human;
use crate::model::Value;
use crate::view::Framing;

/// How many cells the Top view lists.
pub const TOP_COUNT: usize = 100;
const ROW_HEIGHT: f64 = 17.0;
const MAX_NAME_LENGTH: usize = 40;
const GAP: f64 = 8.0;

#[derive(Clone, PartialEq)]
pub struct Bar {
    pub name: String,
    pub value: f64,
    pub text: String,
}

#[derive(Clone, PartialEq)]
pub struct Bars(pub Vec<Bar>);

impl Bars {
    pub fn of_categories(categories: &Categories) -> Self {
        let bar = |name: String, count: u64| Bar { name, value: count as f64, text: human::count(count) };
        let name = |value: &Value| if value.as_str() == Some("") { "\"\"".to_owned() } else { value.to_string() };
        let others = (categories.others > 0).then(|| bar("All others".to_owned(), categories.others));
        Self(categories.listed.iter().map(|(value, count)| bar(name(value), *count)).chain(others).collect())
    }

    /// Each is named by its labels, or else by its index. `axes` are the array's.
    pub fn of_top(top: &[Ranked], framing: &Framing, axes: &[IndexAxis]) -> Self {
        let bar = |Ranked { value, index }: &Ranked| {
            let shown = || {
                framing.shown().into_iter().map(|axis| &axes[axis]).zip(index).filter(|(axis, _)| axis.span.count > 1)
            };
            let name = match shown().any(|(axis, at)| axis.label(*at).is_some()) {
                true => shown().map(|(axis, at)| axis.text(*at)).collect::<Vec<_>>().join(", "),
                false => framing.name_of(index),
            };
            Bar { name, value: value.as_f64().unwrap_or_default(), text: value.rounded(6) }
        };
        Self(top.iter().map(bar).collect())
    }

    /// Where the bar of each begins and ends, from 0 to 1.
    pub fn shares(&self) -> impl Iterator<Item = (f64, f64)> {
        let finite = || self.0.iter().map(|bar| bar.value).filter(|value| value.is_finite());
        let [low, high] = [finite().fold(0.0, f64::min), finite().fold(f64::MIN_POSITIVE, f64::max)];
        let share = move |value: f64| ((value / 2.0 - low / 2.0) / (high / 2.0 - low / 2.0)).clamp(0.0, 1.0);
        self.0.iter().map(move |bar| (share(bar.value.min(0.0)), share(bar.value.max(0.0))))
    }

    fn fitting(&self, height: f64) -> &[Bar] {
        &self.0[..self.0.len().min((height / ROW_HEIGHT) as usize)]
    }
}

impl Plot for Bars {
    fn draw(&self, surface: &dyn Surface, size: Point) {
        let bars = self.fitting(size[1]);
        let name = |bar: &Bar| Value::Text(bar.name.clone()).abbreviated(MAX_NAME_LENGTH).to_string();
        let left = bars.iter().map(|bar| text_width(&name(bar))).fold(0.0, f64::max) + 2.0 * GAP;
        let right = bars.iter().map(|bar| text_width(&bar.text)).fold(0.0, f64::max) + 2.0 * GAP;
        let area = Rect::inside(size, [left, 0.0, right, 0.0]);
        for (row, (bar, (start, end))) in bars.iter().zip(self.shares()).enumerate() {
            let middle = (row as f64 + 0.5) * ROW_HEIGHT;
            let [start, end] = [start, end].map(|share| area.point([share, 0.0])[0]);
            let style = TextStyle { colour: surface.palette().ink, ..surface.style(Anchor::End) };
            surface.text(&name(bar), [left - GAP, middle], style);
            surface.fill(
                Rect { corner: [start, middle - 6.0], size: [(end - start).max(1.0), 12.0] },
                surface.palette().accent,
            );
            surface.text(&bar.text, [end + GAP, middle], surface.style(Anchor::Start));
        }
    }

    fn legend(&self, size: Point, _: f64) -> Legend {
        let shown = self.fitting(size[1]).len();
        let note = (shown < self.0.len()).then(|| format!("The first {shown} are shown."));
        Legend { notes: Vec::from_iter(note), ..Legend::default() }
    }

    fn fitted_size(&self, room: Point) -> Point {
        [room[0], self.fitting(room[1]).len() as f64 * ROW_HEIGHT + 1.0]
    }
}
