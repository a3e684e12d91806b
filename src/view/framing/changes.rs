//! What the user's wishes change in the link.

use super::Framing;
use crate::analysis::expr::{Expr, Step};
use crate::analysis::{ArrayInfo, Statistics};
use crate::model::{DType, Selector, Slice, Span};
use crate::view::setting::{Change, Setting, Settings};
use crate::view::{AxisLayout, AxisRole, ViewKind, keys, presets};

/// How many cells around one are shown on going to it: along x and y of a plane, and along a line. Even in a small
/// window, so few leave room for their numbers.
const NEIGHBOURHOOD: [u64; 3] = [5, 9, 101];
/// A slice with a larger share of zeros and NaN shows nothing.
const BLANK_SHARE: f64 = 0.995;

impl Framing {
    /// The change that takes only `selector` of one axis.
    pub fn select(&self, axis: usize, selector: Selector) -> Change {
        let mut asked = self.asked.clone();
        asked[axis] = selector;
        keys::SLICE.to(Slice(asked))
    }

    fn first_pages(&self) -> impl Iterator<Item = Change> {
        (0..self.roles.len()).map(|axis| keys::FROM.numbered(axis).reset())
    }

    /// The changes that give `axis` a role, and its old one to any axis that must give way.
    pub fn assign(&self, axis: usize, role: AxisRole) -> Vec<Change> {
        let mut roles = self.roles.clone();
        if let Some(other) = self.axes(role).nth(self.layout.room_for(role).min(roles.len()) - 1) {
            roles[other] = roles[axis];
        }
        roles[axis] = role;
        // A link has no word for a pooled axis, and falls back to it from any role that the layout lacks.
        roles.iter_mut().filter(|own| **own == AxisRole::Pooled).for_each(|own| *own = AxisRole::Slider);
        let keeps_plane = [AxisRole::Rows, AxisRole::Columns]
            .iter()
            .all(|own| roles.iter().position(|role| role == own) == self.axis(*own));
        let resets = [keys::ZOOM.reset(), keys::SPAN.reset()].into_iter().filter(|_| !keeps_plane);
        resets.chain(self.first_pages()).chain([keys::AXES.to(roles), keys::BOUNDS.reset()]).collect()
    }

    /// The changes that show `typed`, whose value has this `shape`. Where only the numbers of the slice differ from
    /// what is in view, the controls stay.
    pub fn showing(&self, typed: &Expr, shape: &[u64], settings: &Settings) -> Vec<Change> {
        let slices = typed.nodes().into_iter().filter_map(|node| match node {
            Expr::Unary(Step::Index(slice), operand) if **operand == self.derivation.expr => Some(slice.clone()),
            _ => None,
        });
        for slice in slices {
            let changes: Vec<Change> = self.first_pages().chain([keys::SLICE.to(slice)]).collect();
            let mut settings = settings.clone();
            settings.change(changes.clone());
            let framing = self.with(self.layout, &settings);
            if framing.value() == *typed && framing.shape() == self.shape() {
                return changes;
            }
        }
        let Some(slice) = typed.as_slice() else { return presets::starting_from(typed, settings) };
        let resets = [keys::AXES.reset(), keys::ZOOM.reset(), keys::SPAN.reset(), keys::BOUNDS.reset()];
        let mut changes = match self.derivation.expr {
            Expr::X => self.first_pages().chain(resets).collect(),
            _ => presets::starting_from(&Expr::X, settings),
        };
        let is_plane = matches!(self.layout, AxisLayout::Heatmap | AxisLayout::Image | AxisLayout::Scatter);
        match shape.len() {
            0 => changes.extend([
                keys::VIEW.to(ViewKind::Values.to_text()),
                keys::CELL.to(slice
                    .resolve(&self.info.shape)
                    .ok()
                    .map(|spans| spans.iter().map(|span| span.start).collect())),
            ]),
            1 if is_plane => changes.push(keys::VIEW.to(ViewKind::Line.to_text())),
            _ => {}
        }
        changes.push(keys::SLICE.to((!slice.0.is_empty()).then_some(slice)));
        changes
    }

    /// For a view that opened by itself on a slice with nothing in it: the next slice to try. That is the middle one,
    /// and then the one that holds an extreme.
    pub fn livelier_slice(&self, own: &Statistics, whole: Option<&Statistics>, is_first: bool) -> Option<Change> {
        let is_blank = |figures: &Statistics| {
            figures.std().is_none_or(|std| std == 0.0)
                || (figures.zeros + figures.nan) as f64 > BLANK_SHARE * figures.cells() as f64
        };
        if !is_blank(own) || self.axes(AxisRole::Slider).all(|axis| self.info.shape[axis] == 1) {
            return None;
        }
        let index: Vec<u64> = match whole {
            _ if is_first => self.info.shape.iter().map(|length| length / 2).collect(),
            Some(whole) if own.std().is_none_or(|std| std == 0.0) && whole.std()? > 0.0 => {
                let is_at_max = own.range().map(|(_, max)| max) == whole.range().map(|(_, max)| max);
                if is_at_max { &whole.min } else { &whole.max }.as_ref()?.index.clone()
            }
            _ => return None,
        };
        let mut asked = self.asked.clone();
        self.axes(AxisRole::Slider).for_each(|axis| asked[axis] = Selector::Index(index[axis] as i64));
        Some(keys::SLICE.to(Slice(asked)))
    }

    /// The changes that bring the cell at `index` into view.
    pub fn go_to(&self, index: &[u64]) -> Vec<Change> {
        self.go_along(index, &|_| true)
    }

    /// The changes that bring one index of one axis into view, and leave the other axes as they are.
    pub fn go_to_index(&self, axis: usize, at: u64) -> Vec<Change> {
        let mut index: Vec<u64> = self.spans.iter().map(|span| span.start).collect();
        index[axis] = at;
        self.go_along(&index, &|own| own == axis)
    }

    fn go_along(&self, index: &[u64], is_meant: &dyn Fn(usize) -> bool) -> Vec<Change> {
        // The cell itself is wanted, not an average that it is part of.
        let unreduced = |(axis, role): (usize, &AxisRole)| match role {
            AxisRole::Reduced(_) if is_meant(axis) => AxisRole::Slider,
            _ => *role,
        };
        let roles: Vec<AxisRole> = self.asked_roles.iter().enumerate().map(unreduced).collect();
        let reach = |axis: usize| match unreduced((axis, &self.roles[axis])) {
            AxisRole::Slider => Selector::Index(index[axis] as i64),
            _ if self.asked_span(axis).position_of(index[axis]).is_some() => self.asked[axis],
            _ => Selector::ALL,
        };
        let slice = Slice((0..index.len()).map(reach).collect());
        let page = |axis: usize| {
            let whole = Span::of(0..self.info.shape[axis]);
            let at = self.asked_span(axis).position_of(index[axis]).or(whole.position_of(index[axis])).unwrap_or(0);
            keys::FROM.numbered(axis).to(Some(at / self.max_panels() * self.max_panels()).filter(|first| *first > 0))
        };
        let mut changes = vec![
            keys::CELL.to(index.to_vec()),
            keys::UNTIL.reset(),
            keys::AXES.to((!roles.is_empty()).then_some(roles)),
            keys::SLICE.to(slice.0.iter().any(|selector| *selector != Selector::ALL).then_some(slice)),
        ];
        changes.extend(self.axes(AxisRole::Spread).map(page));
        let mut settings = Settings::default();
        settings.change(changes.clone());
        let there = self.with(self.layout, &settings);
        let around = |role: AxisRole, width: u64| {
            let axis = there.axis(role)?;
            let span = there.spans[axis];
            let width = if span.count > 2 * width && is_meant(axis) { width } else { span.count };
            let start = span.position_of(index[axis])?.saturating_sub(width / 2).min(span.count - width);
            Some((start as f64, (start + width) as f64))
        };
        changes.extend(match self.layout {
            AxisLayout::Heatmap | AxisLayout::Image => {
                let window = around(AxisRole::Rows, NEIGHBOURHOOD[1]).zip(around(AxisRole::Columns, NEIGHBOURHOOD[0]));
                Some(keys::ZOOM.to(window.map(|(y, x)| vec![y, x])))
            }
            AxisLayout::Line => Some(keys::SPAN.to(around(AxisRole::Columns, NEIGHBOURHOOD[2]))),
            AxisLayout::Scatter | AxisLayout::Pooled => Some(keys::VIEW.to(ViewKind::Values.to_text())),
            AxisLayout::Grid => None,
        });
        changes
    }
}

/// The settings that open an array, which is not the selection yet, on one of its cells.
pub fn showing_cell(dtype: &DType, shape: &[u64], index: &[u64]) -> Vec<Change> {
    let order = (0..shape.len()).collect();
    let profile = Default::default();
    let annotations = Default::default();
    let info =
        ArrayInfo { dtype: dtype.clone(), shape: shape.to_vec(), order, profile, annotations, has_checksum: false };
    let layout = AxisLayout::for_shape(shape);
    let mut changes = Framing::new(&info, &Default::default(), layout, &Settings::default()).go_to(index);
    changes.extend((layout == AxisLayout::Heatmap).then(|| keys::VIEW.to(ViewKind::Heatmap.to_text())));
    changes
}
