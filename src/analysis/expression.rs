//! A way of looking at an array, which gives another array: slice, complex part, reductions, order of axes.

use serde::{Deserialize, Serialize};

use super::moments::SQUARABLE;
use super::numbers::{Converter, Numbers, Real};
use super::{Reduction, reduce};
use crate::model::{Array, Cells, DType, FloatType, Slice};
use crate::{Error, Result};

/// Its steps apply in the order of its fields, each to the result of the one before.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Expression {
    pub slice: Slice,
    /// Of a complex array; others ignore it.
    pub part: Option<ComplexPart>,
    /// In rising order of axis. The last is applied first.
    pub reductions: Vec<(usize, Reduction)>,
    /// As for `transpose`. Empty to leave the order alone.
    pub axes: Vec<usize>,
    /// The part of the result that is in view.
    pub window: Slice,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ComplexPart {
    #[default]
    Magnitude,
    Phase,
    Real,
    Imaginary,
}

impl Expression {
    pub fn takes_every_cell(&self) -> bool {
        self.slice.0.is_empty() && self.window.0.is_empty()
    }

    pub fn apply(&self, array: &Array) -> Result<Array> {
        let mut array = self.before_reductions(array)?;
        for (axis, reduction) in self.reductions.iter().rev() {
            array = reduce::along(&array, *axis, *reduction)?;
        }
        self.after_reductions(array)
    }

    /// For an expression that has no reductions. Their code then need not be loaded.
    pub fn apply_unreduced(&self, array: &Array) -> Result<Array> {
        self.after_reductions(self.before_reductions(array)?)
    }

    fn before_reductions(&self, array: &Array) -> Result<Array> {
        let mut array = array.slice(&self.slice)?;
        if let (Some(part), DType::Complex(float)) = (self.part, array.dtype()) {
            array = complex_part(&array, *float, part);
        }
        Ok(array)
    }

    fn after_reductions(&self, mut array: Array) -> Result<Array> {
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

fn complex_part(array: &Array, float: FloatType, part: ComplexPart) -> Array {
    let result = if float.size() <= 4 { FloatType::F32 } else { FloatType::F64 };
    array.map(DType::Float(result), move |cells| {
        let bytes = match Converter::new(&DType::Float(float)).convert(cells.bytes()) {
            Numbers::Narrow(pairs) => part.of_each(pairs, |value| (value as f32).to_le_bytes()),
            Numbers::Wide(pairs) => part.of_each(pairs, f64::to_le_bytes),
        };
        Ok(Cells::Packed(bytes.into()))
    })
}

impl ComplexPart {
    fn of_each<T: Real, const N: usize>(self, parts: &[T], encode: impl Fn(f64) -> [u8; N]) -> Vec<u8> {
        let pairs = || {
            parts.as_chunks().0.iter().map(|[real, imaginary]| -> (f64, f64) { ((*real).into(), (*imaginary).into()) })
        };
        let is_squarable = |part: f64| SQUARABLE.contains(&part.abs()) | (part == 0.0);
        let cells: Vec<_> = match self {
            // `hypot` is several times slower.
            Self::Magnitude if parts.iter().fold(true, |all, part| all & is_squarable((*part).into())) => {
                pairs().map(|(real, imaginary)| encode((real * real + imaginary * imaginary).sqrt())).collect()
            }
            _ => pairs().map(|(real, imaginary)| encode(self.of(real, imaginary))).collect(),
        };
        cells.into_flattened()
    }

    fn of(self, real: f64, imaginary: f64) -> f64 {
        match self {
            Self::Magnitude => real.hypot(imaginary),
            Self::Phase => imaginary.atan2(real),
            Self::Real => real,
            Self::Imaginary => imaginary,
        }
    }
}
