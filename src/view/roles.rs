//! What each axis of an array does in a view.

use super::setting::Choice;
use crate::analysis::ArrayInfo;
use crate::analysis::expr::{Constant, Expr, Function, Operator, Reduce, Reduction, Step};
use crate::model::{DType, Selector};
use crate::sort;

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
    Reduced(AxisReduction),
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
        (Self::Reduced(AxisReduction::Mean), "mean", "Mean"),
        (Self::Reduced(AxisReduction::Min), "min", "Minimum"),
        (Self::Reduced(AxisReduction::Max), "max", "Maximum"),
        (Self::Reduced(AxisReduction::Std), "std", "Standard deviation"),
        (Self::Reduced(AxisReduction::Norm), "norm", "Norm"),
        (Self::Reduced(AxisReduction::Magnitude), "absmax", "Largest magnitude"),
    ];
}

/// They all skip NaN.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AxisReduction {
    Mean,
    Min,
    Max,
    Std,
    Norm,
    Magnitude,
}

impl AxisReduction {
    /// Over some `axes` of `expr`, which is of `dtype`. Gives the dtype of the result too.
    pub fn apply(self, expr: Expr, dtype: &DType, axes: Vec<i64>) -> (Expr, DType) {
        let (reduction, operand, result) = match self {
            Self::Mean => (Reduction::Mean, expr, DType::F64),
            Self::Std => (Reduction::Std, expr, DType::F64),
            Self::Norm => (Reduction::Norm, expr, DType::F64),
            Self::Min => (Reduction::Min, expr, dtype.clone()),
            Self::Max => (Reduction::Max, expr, dtype.clone()),
            // The least integer has no magnitude in its own dtype.
            Self::Magnitude if matches!(dtype, DType::Int(int) if int.is_signed()) => {
                let floats = expr.with(Operator::Multiply, Expr::Constant(Constant::from(1.0)));
                (Reduction::Max, floats.map(Function::Abs), DType::F64)
            }
            Self::Magnitude => (Reduction::Max, expr.map(Function::Abs), dtype.clone()),
        };
        let skips_nan = !matches!(dtype, DType::Bool | DType::Int(_));
        (operand.then(Step::Reduce(Reduce { skips_nan, ..Reduce::over(reduction, Some(axes)) })), result)
    }
}

impl AxisLayout {
    /// How many axes can have `role` at once.
    pub fn room_for(self, role: AxisRole) -> usize {
        match role {
            AxisRole::Spread if self != Self::Line => 2,
            AxisRole::Rows | AxisRole::Columns | AxisRole::Channels | AxisRole::Spread => 1,
            AxisRole::Slider | AxisRole::Reduced(_) | AxisRole::Pooled => usize::MAX,
        }
    }

    /// For an axis of which `length` cells are asked for.
    pub fn allows(self, role: AxisRole, info: &ArrayInfo, length: u64) -> bool {
        let min_shown = match self {
            Self::Pooled => 0,
            Self::Line | Self::Grid => 1,
            Self::Heatmap | Self::Image | Self::Scatter => 2,
        };
        match role {
            AxisRole::Slider | AxisRole::Spread | AxisRole::Reduced(_) if info.shape.len() <= min_shown => false,
            AxisRole::Rows => !matches!(self, Self::Line | Self::Pooled),
            AxisRole::Columns => self != Self::Pooled && (self != Self::Scatter || length >= 2),
            AxisRole::Channels => self == Self::Image && info.shape.len() > 2 && matches!(length, 3 | 4),
            AxisRole::Spread => matches!(self, Self::Heatmap | Self::Image | Self::Line),
            AxisRole::Reduced(AxisReduction::Norm | AxisReduction::Magnitude) => {
                info.has_numbers() && !matches!(info.dtype, DType::DateTime(_) | DType::Duration(_))
            }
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
    let has_room = |roles: &[Option<AxisRole>], role| {
        roles.iter().filter(|own| **own == Some(role)).count() < layout.room_for(role)
    };
    for (axis, role) in wished.iter().copied().enumerate() {
        let is_allowed = layout.allows(role, info, range_length(asked[axis], info.shape[axis]));
        roles[axis] = Some(role).filter(|_| is_allowed && has_room(&roles, role));
    }
    if layout == AxisLayout::Image && wished.is_empty() {
        let kept: Vec<usize> = (0..rank).filter(|axis| !is_indexed(*axis)).collect();
        // Four planes before the rows are more often frames than colours and their alpha.
        let channels = match kept[..] {
            [_, second, height, width] if length(second) == 3 && length(height) == length(width) => Some(second),
            [.., _, _, last] if matches!(length(last), 3 | 4) => Some(last),
            [.., first, _, _] if length(first) == 3 => Some(first),
            _ => None,
        };
        channels.into_iter().for_each(|axis| roles[axis] = Some(AxisRole::Channels));
    }
    let is_shown = |role: AxisRole| !matches!(role, AxisRole::Slider | AxisRole::Reduced(_) | AxisRole::Pooled);
    let free = (0..rank).filter(|axis| !is_indexed(*axis) && roles[*axis].is_none_or(is_shown)).count();
    let needed: &[AxisRole] = match layout {
        AxisLayout::Pooled => &[],
        AxisLayout::Line => &[AxisRole::Columns],
        AxisLayout::Grid if free < 2 => &[AxisRole::Rows],
        _ => &[AxisRole::Columns, AxisRole::Rows],
    };
    let missing: Vec<AxisRole> = needed.iter().copied().filter(|role| !roles.contains(&Some(*role))).collect();
    // Free axes first, then those with more than one cell, then the later ones; but a line takes the longest.
    let merit = |axis: &usize| {
        let line_length = if layout == AxisLayout::Line { length(*axis) } else { 0 };
        let ranks = [roles[*axis].is_none(), !is_indexed(*axis), length(*axis) > 1];
        ranks.into_iter().fold(0, |sum, is_met| sum * 2 + u64::from(is_met)) << 61 | line_length.min(u64::MAX >> 3)
    };
    let mut candidates: Vec<usize> =
        (0..rank).filter(|axis| roles[*axis].is_none_or(|role| !needed.contains(&role))).collect();
    sort::by_key(&mut candidates, merit);
    let mut chosen = candidates.split_off(candidates.len().saturating_sub(missing.len()));
    sort::by_key(&mut chosen, |axis| *axis as u64);
    chosen.into_iter().rev().zip(missing).for_each(|(axis, role)| roles[axis] = Some(role));

    for axis in 0..rank {
        let is_few = layout == AxisLayout::Line && length(axis) <= MAX_DEFAULT_CURVES;
        let is_first = !roles.contains(&Some(AxisRole::Spread));
        let suits_spread =
            length(axis) > 1 && (asked[axis] != Selector::ALL || (is_first && (is_few || layout == AxisLayout::Image)));
        let spreads =
            suits_spread && layout.allows(AxisRole::Spread, info, length(axis)) && has_room(&roles, AxisRole::Spread);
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

/// How many cells an axis would show. An index stands for all, since only a slider keeps to it.
pub fn range_length(selector: Selector, length: u64) -> u64 {
    selector.resolve(length).ok().filter(|span| span.keeps_axis).map_or(length, |span| span.count)
}
