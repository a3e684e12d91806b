//! What a view shows, as an expression.

use std::ops::Range;

use super::{ComplexPart, Framing};
use crate::analysis::expr::{Expr, Function};
use crate::model::{DType, FloatType, Selector, Slice, Span};
use crate::sort;
use crate::view::{AxisLayout, AxisRole};

impl Framing {
    /// What is on screen, which is what every export takes.
    pub fn value(&self) -> Expr {
        self.arranged(&self.value_axes())
    }

    /// The same cells, with their axes in the order in which they are drawn.
    pub fn subject(&self) -> Expr {
        self.arranged(&self.shown())
    }

    /// The value, narrowed to these of its positions along some of the array's axes.
    pub fn narrowed(&self, ranges: &[(usize, Range<u64>)]) -> Self {
        let mut narrowed = self.clone();
        for (axis, range) in ranges.iter().filter(|(axis, range)| *range != (0..self.spans[*axis].count)) {
            narrowed.spans[*axis] = self.spans[*axis].sliced(Span::of(range.clone()));
            narrowed.selectors[*axis] = narrowed.spans[*axis].into();
        }
        narrowed
    }

    /// The array's axes that the value has, in its order. Only a plane has an order of its own.
    pub fn value_axes(&self) -> Vec<usize> {
        let mut axes = self.shown();
        let channels = self.axis(AxisRole::Channels);
        match self.layout {
            AxisLayout::Line | AxisLayout::Pooled => sort::by_key(&mut axes, |axis| *axis as u64),
            _ if channels > self.axis(AxisRole::Rows) => {
                sort::by_key(&mut axes, |axis| (Some(*axis) == channels).into())
            }
            _ => {}
        }
        axes
    }

    /// `order` holds each axis that is shown.
    pub fn arranged(&self, order: &[usize]) -> Expr {
        let ranks: Vec<usize> = order.iter().map(|axis| order.iter().filter(|other| *other < axis).count()).collect();
        self.reduced().0.transpose(&ranks)
    }

    /// Of the value.
    pub fn dtype(&self) -> DType {
        self.reduced().1
    }

    fn reduced(&self) -> (Expr, DType) {
        let mut expr = self.derivation.expr.clone().index(Slice(self.selectors.clone()));
        let mut dtype = self.info.dtype.clone();
        // A grid has room for both parts of a number.
        if let Some(part) = self.part.filter(|_| self.layout != AxisLayout::Grid || self.is_reduced()) {
            expr = expr.map(part.function());
            dtype = DType::Float(if dtype.size() <= 8 { FloatType::F32 } else { FloatType::F64 });
        }
        let kept = self.roles.iter().zip(&self.selectors).filter(|(_, own)| !matches!(own, Selector::Index(_)));
        let reduced = (0..).zip(kept).filter_map(|(axis, (role, _))| match role {
            AxisRole::Reduced(reduction) => Some((axis, *reduction)),
            _ => None,
        });
        // From the last, so that the numbers of the others stay as they are.
        for alike in reduced.collect::<Vec<_>>().chunk_by(|a, b| a.1 == b.1).rev() {
            (expr, dtype) = alike[0].1.apply(expr, &dtype, alike.iter().map(|(axis, _)| *axis).collect());
        }
        (expr, dtype)
    }
}

impl ComplexPart {
    fn function(self) -> Function {
        match self {
            Self::Magnitude => Function::Abs,
            Self::Phase => Function::Angle,
            Self::Real => Function::Real,
            Self::Imaginary => Function::Imag,
        }
    }
}
