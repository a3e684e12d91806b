//! What each axis of an array does in a view.

use crate::analysis::{ArrayInfo, Reduction};
use crate::model::Selector;
use crate::ui::setting::Choice;

/// So few rows are plotted together unless told otherwise.
const MAX_DEFAULT_CURVES: u64 = 8;

/// What a view does with axes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AxisLayout {
    Heatmap,
    Image,
    Line,
    /// Rows are points, and columns their coordinates.
    Scatter,
    Grid,
    /// It takes the slice as it is.
    Pooled,
}

impl AxisLayout {
    /// The plainest that shows an array of this shape.
    pub fn for_shape(shape: &[u64]) -> Self {
        if shape.iter().filter(|length| **length > 1).count() > 1 { Self::Heatmap } else { Self::Line }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AxisRole {
    Rows,
    Columns,
    Channels,
    Slider,
    Spread,
    Reduced(Reduction),
    /// Kept, in a pooled layout.
    Pooled,
}

impl Choice for AxisRole {
    const OPTIONS: &[(Self, &str, &str)] = &[
        (Self::Rows, "y", "Rows"),
        (Self::Columns, "x", "Columns"),
        (Self::Channels, "rgb", "Channels"),
        (Self::Slider, "at", "Slider"),
        (Self::Spread, "each", "Spread"),
        (Self::Reduced(Reduction::Mean), "mean", "Mean"),
        (Self::Reduced(Reduction::Min), "min", "Minimum"),
        (Self::Reduced(Reduction::Max), "max", "Maximum"),
    ];
}

impl AxisRole {
    pub fn is_unique(self) -> bool {
        matches!(self, Self::Rows | Self::Columns | Self::Channels | Self::Spread)
    }
}

impl AxisLayout {
    pub fn allows(self, role: AxisRole, info: &ArrayInfo, axis: usize) -> bool {
        let min_shown = match self {
            Self::Pooled => 0,
            Self::Line | Self::Grid => 1,
            Self::Heatmap | Self::Image | Self::Scatter => 2,
        };
        match role {
            AxisRole::Slider | AxisRole::Spread | AxisRole::Reduced(_) if info.shape.len() <= min_shown => false,
            AxisRole::Rows => !matches!(self, Self::Line | Self::Pooled),
            AxisRole::Columns => self != Self::Pooled && (self != Self::Scatter || info.shape[axis] >= 2),
            AxisRole::Channels => self == Self::Image && info.shape.len() > 2 && matches!(info.shape[axis], 3 | 4),
            AxisRole::Spread => matches!(self, Self::Heatmap | Self::Image | Self::Line),
            AxisRole::Reduced(_) => info.has_numbers(),
            AxisRole::Slider => self != Self::Pooled,
            AxisRole::Pooled => self == Self::Pooled,
        }
    }
}

/// A role for every axis: the one `wished` where the layout allows it, and otherwise one that suits the shape.
pub fn assign_roles(info: &ArrayInfo, layout: AxisLayout, asked: &[Selector], wished: &[AxisRole]) -> Vec<AxisRole> {
    let rank = info.shape.len();
    let is_indexed = |axis: usize| matches!(asked[axis], Selector::Index(_));
    let length = |axis: usize| asked[axis].resolve(info.shape[axis]).map_or(0, |span| span.count);
    let mut roles: Vec<Option<AxisRole>> = vec![None; rank];
    for (axis, role) in wished.iter().copied().enumerate() {
        let is_taken = role.is_unique() && roles.contains(&Some(role));
        roles[axis] = Some(role).filter(|_| layout.allows(role, info, axis) && !is_taken);
    }
    if layout == AxisLayout::Image && wished.is_empty() && rank > 2 {
        let channels = [rank - 1, rank - 3]
            .into_iter()
            .find(|axis| layout.allows(AxisRole::Channels, info, *axis) && !is_indexed(*axis));
        channels.into_iter().for_each(|axis| roles[axis] = Some(AxisRole::Channels));
    }
    let free = (0..rank).filter(|axis| !is_indexed(*axis) && roles[*axis].is_none_or(AxisRole::is_unique)).count();
    let needed: &[AxisRole] = match layout {
        AxisLayout::Pooled => &[],
        AxisLayout::Line => &[AxisRole::Columns],
        AxisLayout::Grid if free < 2 => &[AxisRole::Rows],
        _ => &[AxisRole::Columns, AxisRole::Rows],
    };
    let missing: Vec<AxisRole> = needed.iter().copied().filter(|role| !roles.contains(&Some(*role))).collect();
    // Free axes first, then those with more than one cell, then the later ones; but a line takes the longest.
    let merit = |axis: &usize| {
        (
            roles[*axis].is_none(),
            !is_indexed(*axis),
            length(*axis) > 1,
            if layout == AxisLayout::Line { length(*axis) } else { 0 },
        )
    };
    let mut candidates: Vec<usize> =
        (0..rank).filter(|axis| roles[*axis].is_none_or(|role| !needed.contains(&role))).collect();
    candidates.sort_by_key(merit);
    let mut chosen = candidates.split_off(candidates.len().saturating_sub(missing.len()));
    chosen.sort_unstable();
    chosen.into_iter().rev().zip(missing).for_each(|(axis, role)| roles[axis] = Some(role));

    for axis in 0..rank {
        let is_few = layout == AxisLayout::Line && length(axis) <= MAX_DEFAULT_CURVES;
        let suits_spread = length(axis) > 1 && (asked[axis] != Selector::ALL || is_few || layout == AxisLayout::Image);
        let spreads =
            suits_spread && layout.allows(AxisRole::Spread, info, axis) && !roles.contains(&Some(AxisRole::Spread));
        let is_pooled = layout == AxisLayout::Pooled && !is_indexed(axis);
        roles[axis].get_or_insert(if is_pooled {
            AxisRole::Pooled
        } else if spreads {
            AxisRole::Spread
        } else {
            AxisRole::Slider
        });
    }
    roles.into_iter().flatten().collect()
}
