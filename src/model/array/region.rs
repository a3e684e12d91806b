//! A box of cells, and the arithmetic of shapes.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::{Error, Result};

/// One range for each axis.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Region(pub Vec<Range<u64>>);

/// `None` if it overflows.
pub fn cell_count(shape: &[u64]) -> Option<u64> {
    if shape.contains(&0) { Some(0) } else { shape.iter().copied().try_fold(1, u64::checked_mul) }
}

/// In cells.
pub fn c_strides(shape: &[u64]) -> Vec<u64> {
    let mut strides = vec![1_u64; shape.len()];
    for axis in (1..shape.len()).rev() {
        strides[axis - 1] = strides[axis].saturating_mul(shape[axis]);
    }
    strides
}

impl Region {
    pub fn whole(shape: &[u64]) -> Self {
        Self(shape.iter().map(|length| 0..*length).collect())
    }

    pub fn cell(index: &[u64]) -> Self {
        Self(index.iter().map(|at| *at..at.saturating_add(1)).collect())
    }

    pub fn start(&self) -> Vec<u64> {
        self.0.iter().map(|range| range.start).collect()
    }

    pub fn shape(&self) -> Vec<u64> {
        self.0.iter().map(|range| range.end.saturating_sub(range.start)).collect()
    }

    pub fn cell_count(&self) -> u64 {
        cell_count(&self.shape()).unwrap_or(u64::MAX)
    }

    pub fn permuted(&self, axes: &[usize]) -> Self {
        Self(super::permuted(&self.0, axes))
    }

    pub fn intersection(&self, other: &Self) -> Self {
        let common = |(a, b): (&Range<u64>, &Range<u64>)| {
            let start = a.start.max(b.start);
            start..a.end.min(b.end).max(start)
        };
        Self(self.0.iter().zip(&other.0).map(common).collect())
    }

    /// The index of the cell that comes `position` cells into the box in C order.
    pub fn index_of(&self, mut position: u64) -> Vec<u64> {
        let mut index = self.start();
        for (at, length) in index.iter_mut().zip(self.shape()).rev() {
            *at += position % length.max(1);
            position /= length.max(1);
        }
        index
    }

    /// Two halves that follow each other in C order, unless this is a single cell.
    pub fn halves(&self) -> Option<(Self, Self)> {
        let axis = self.shape().iter().position(|length| *length > 1)?;
        let mut first = self.clone();
        let mut second = self.clone();
        let middle = self.0[axis].start.midpoint(self.0[axis].end);
        (first.0[axis].end, second.0[axis].start) = (middle, middle);
        Some((first, second))
    }

    pub fn check_within(&self, shape: &[u64]) -> Result<()> {
        let inside = |(range, length): (&Range<u64>, &u64)| range.start <= range.end && range.end <= *length;
        if self.0.len() == shape.len() && self.0.iter().zip(shape).all(inside) {
            return Ok(());
        }
        Err(Error::Request(format!("the region {:?} is outside the shape {shape:?}", self.0)))
    }
}
