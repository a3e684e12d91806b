//! A way of looking at an array, which gives another array: slice, complex part, reductions, order of axes.

use serde::{Deserialize, Serialize};

use super::numbers::to_f64;
use super::{Reduction, reduce};
use crate::model::{Array, Cells, DType, FloatType, Slice};
use crate::{Error, Result};

/// Its steps apply in the order of its fields, each to the result of the one before.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Lens {
    pub slice: Slice,
    /// Of a complex array; others ignore it.
    pub part: Option<Part>,
    /// In rising order of axis. The last is applied first.
    pub reductions: Vec<(usize, Reduction)>,
    /// As for `transpose`. Empty to leave the order alone.
    pub axes: Vec<usize>,
    /// The part of the result that is in view.
    pub window: Slice,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Part {
    #[default]
    Magnitude,
    Phase,
    Real,
    Imaginary,
}

impl Lens {
    pub fn takes_every_cell(&self) -> bool {
        self.slice.0.is_empty() && self.window.0.is_empty()
    }

    pub fn apply(&self, array: &Array) -> Result<Array> {
        let mut array = array.slice(&self.slice)?;
        if let (Some(part), DType::Complex(float)) = (self.part, array.dtype()) {
            array = complex_part(&array, *float, part);
        }
        for (axis, reduction) in self.reductions.iter().rev() {
            array = reduce::along(&array, *axis, *reduction)?;
        }
        if !self.axes.is_empty() {
            let rank = array.shape().len();
            if self.axes.len() != rank || !(0..rank).all(|axis| self.axes.contains(&axis)) {
                return Err(Error::Request(format!("{:?} is not an order of {rank} axes", self.axes)));
            }
            array = array.transposed(&self.axes);
        }
        array.slice(&self.window)
    }
}

fn complex_part(array: &Array, float: FloatType, part: Part) -> Array {
    let result = if float.size() <= 4 { FloatType::F32 } else { FloatType::F64 };
    array.map(DType::Float(result), move |cells| {
        let parts = to_f64(&DType::Float(float), &cells);
        let mut bytes = Vec::with_capacity(parts.len() / 2 * result.size());
        for [real, imaginary] in parts.as_chunks().0 {
            let value = match part {
                // The squares of narrow floats cannot overflow, and `hypot` is several times slower.
                Part::Magnitude if result == FloatType::F32 && (real + imaginary).is_finite() => {
                    (real * real + imaginary * imaginary).sqrt()
                }
                Part::Magnitude => real.hypot(*imaginary),
                Part::Phase => imaginary.atan2(*real),
                Part::Real => *real,
                Part::Imaginary => *imaginary,
            };
            result.encode(value, &mut bytes);
        }
        Ok(Cells::Packed(bytes.into()))
    })
}
