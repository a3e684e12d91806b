//! What each axis of an array does in a view.

use crate::analysis::{ArrayInfo, Reduction};
use crate::model::Selector;
use crate::ui::setting::Choice;

/// So few rows are plotted together unless told otherwise.
const MOST_DEFAULT_CURVES: u64 = 8;

/// What a view does with axes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layout {
    Heatmap,
    Image,
    Line,
    /// Rows are points, and columns their coordinates.
    Scatter,
    Grid,
    /// It takes the slice as it is.
    Pooled,
}

impl Layout {
    /// The plainest that shows an array of this shape.
    pub fn for_shape(shape: &[u64]) -> Self {
        if shape.iter().filter(|length| **length > 1).count() > 1 { Self::Heatmap } else { Self::Line }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Rows,
    Columns,
    Channels,
    Slider,
    Spread,
    Reduced(Reduction),
    /// Kept, in a pooled layout.
    Pooled,
}

impl Choice for Role {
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

impl Role {
    pub fn is_unique(self) -> bool {
        matches!(self, Self::Rows | Self::Columns | Self::Channels | Self::Spread)
    }
}

impl Layout {
    pub fn allows(self, role: Role, info: &ArrayInfo, axis: usize) -> bool {
        let least_shown = match self {
            Self::Pooled => 0,
            Self::Line | Self::Grid => 1,
            Self::Heatmap | Self::Image | Self::Scatter => 2,
        };
        match role {
            Role::Slider | Role::Spread | Role::Reduced(_) if info.shape.len() <= least_shown => false,
            Role::Rows => !matches!(self, Self::Line | Self::Pooled),
            Role::Columns => self != Self::Pooled && (self != Self::Scatter || info.shape[axis] >= 2),
            Role::Channels => self == Self::Image && info.shape.len() > 2 && matches!(info.shape[axis], 3 | 4),
            Role::Spread => matches!(self, Self::Heatmap | Self::Image | Self::Line),
            Role::Reduced(_) => info.has_numbers(),
            Role::Slider => self != Self::Pooled,
            Role::Pooled => self == Self::Pooled,
        }
    }
}

/// A role for every axis: the one `wished` where the layout allows it, and otherwise one that suits the shape.
pub fn assign_roles(info: &ArrayInfo, layout: Layout, asked: &[Selector], wished: &[Role]) -> Vec<Role> {
    let rank = info.shape.len();
    let is_indexed = |axis: usize| matches!(asked[axis], Selector::Index(_));
    let length = |axis: usize| asked[axis].resolve(info.shape[axis]).map_or(0, |span| span.count);
    let mut roles: Vec<Option<Role>> = vec![None; rank];
    for (axis, role) in wished.iter().copied().enumerate() {
        let is_taken = role.is_unique() && roles.contains(&Some(role));
        roles[axis] = Some(role).filter(|_| layout.allows(role, info, axis) && !is_taken);
    }
    if layout == Layout::Image && wished.is_empty() && rank > 2 {
        let channels = [rank - 1, rank - 3]
            .into_iter()
            .find(|axis| layout.allows(Role::Channels, info, *axis) && !is_indexed(*axis));
        channels.into_iter().for_each(|axis| roles[axis] = Some(Role::Channels));
    }
    let free = (0..rank).filter(|axis| !is_indexed(*axis) && roles[*axis].is_none_or(Role::is_unique)).count();
    let needed: &[Role] = match layout {
        Layout::Pooled => &[],
        Layout::Line => &[Role::Columns],
        Layout::Grid if free < 2 => &[Role::Rows],
        _ => &[Role::Columns, Role::Rows],
    };
    let missing: Vec<Role> = needed.iter().copied().filter(|role| !roles.contains(&Some(*role))).collect();
    // Free axes first, then those with more than one cell, then the later ones; but a line takes the longest.
    let merit = |axis: &usize| {
        (
            roles[*axis].is_none(),
            !is_indexed(*axis),
            length(*axis) > 1,
            if layout == Layout::Line { length(*axis) } else { 0 },
        )
    };
    let mut candidates: Vec<usize> =
        (0..rank).filter(|axis| roles[*axis].is_none_or(|role| !needed.contains(&role))).collect();
    candidates.sort_by_key(merit);
    let mut chosen = candidates.split_off(candidates.len().saturating_sub(missing.len()));
    chosen.sort_unstable();
    chosen.into_iter().rev().zip(missing).for_each(|(axis, role)| roles[axis] = Some(role));

    for axis in 0..rank {
        let is_few = layout == Layout::Line && length(axis) <= MOST_DEFAULT_CURVES;
        let suits_spread = length(axis) > 1 && (asked[axis] != Selector::ALL || is_few || layout == Layout::Image);
        let spreads = suits_spread && layout.allows(Role::Spread, info, axis) && !roles.contains(&Some(Role::Spread));
        let is_pooled = layout == Layout::Pooled && !is_indexed(axis);
        roles[axis].get_or_insert(if is_pooled {
            Role::Pooled
        } else if spreads {
            Role::Spread
        } else {
            Role::Slider
        });
    }
    roles.into_iter().flatten().collect()
}
