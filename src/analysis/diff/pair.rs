//! Whether two cells are equal, and if not how far apart.

use serde::{Deserialize, Serialize};

use crate::model::{DType, FloatType, NOT_A_TIME, Value};

/// As in `numpy.isclose`: cells are equal if `|a - b| <= atol + rtol * |b|`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Tolerance {
    pub rtol: f64,
    pub atol: f64,
}

/// Two cells, measured.
#[derive(Clone, Copy)]
pub struct CellPair {
    is_identical: bool,
    /// Not finite unless both are finite numbers.
    pub gap: f64,
    /// Real and imaginary parts.
    pub a: [f64; 2],
    pub b: [f64; 2],
}

impl Tolerance {
    pub fn accepts(self, a: &Value, b: &Value) -> bool {
        self.accepts_pair(CellPair::of(a, b))
    }

    pub(super) fn accepts_pair(self, pair: CellPair) -> bool {
        let is_near = pair.gap > 0.0 && pair.gap.is_finite() && pair.gap <= self.atol + self.rtol * pair.size_of_b();
        pair.is_identical || is_near
    }
}

impl CellPair {
    pub fn real(a: f64, b: f64) -> Self {
        Self { is_identical: a == b || (a.is_nan() && b.is_nan()), gap: (a - b).abs(), a: [a, 0.0], b: [b, 0.0] }
    }

    pub fn of(a: &Value, b: &Value) -> Self {
        let parts = |value: &Value| match value {
            Value::Complex(real, imaginary, _) => Some([*real, *imaginary]),
            other => Some([other.as_f64()?, 0.0]),
        };
        let unmeasured = Self { is_identical: a == b, ..Self::real(f64::NAN, f64::NAN) };
        let (Some(x), Some(y)) = (parts(a), parts(b)) else { return unmeasured };
        let exact = |a: i128, b: i128| Self { is_identical: a == b, gap: a.abs_diff(b) as f64, a: x, b: y };
        match (a, b) {
            (Value::Int(a), Value::Int(b)) => exact(*a, *b),
            (Value::DateTime(a, unit), Value::DateTime(b, other))
            | (Value::Duration(a, unit), Value::Duration(b, other))
                if unit == other && *a != NOT_A_TIME && *b != NOT_A_TIME =>
            {
                exact((*a).into(), (*b).into())
            }
            (Value::DateTime(..) | Value::Duration(..), _) | (_, Value::DateTime(..) | Value::Duration(..)) => {
                unmeasured
            }
            (Value::BigInt(_), _) | (_, Value::BigInt(_)) => Self { is_identical: a == b, ..Self::real(x[0], y[0]) },
            _ => {
                let (real, imaginary) = (Self::real(x[0], y[0]), Self::real(x[1], y[1]));
                let is_identical = real.is_identical && imaginary.is_identical;
                Self { is_identical, gap: real.gap.hypot(imaginary.gap), a: x, b: y }
            }
        }
    }

    pub fn size_of_b(self) -> f64 {
        if self.b[1] == 0.0 { self.b[0].abs() } else { self.b[0].hypot(self.b[1]) }
    }
}

pub fn decoded_pair(dtypes: [&DType; 2], a: &[u8], b: &[u8]) -> CellPair {
    let is_text = matches!(dtypes[0], DType::Unicode(_) | DType::Bytes(_) | DType::Void(_));
    if is_text && dtypes[0] == dtypes[1] {
        return CellPair { is_identical: a == b, ..CellPair::real(f64::NAN, f64::NAN) };
    }
    let mut pair = CellPair::of(&dtypes[0].decode(a), &dtypes[1].decode(b));
    // Long doubles are read as float64, which could hide a difference in their last bits.
    if let DType::Float(float) | DType::Complex(float) = dtypes[0]
        && float.size() > 8
        && dtypes[0] == dtypes[1]
    {
        let used = if *float == FloatType::Binary128 { 16 } else { 10 };
        let mut parts = a.chunks(float.size()).zip(b.chunks(float.size())).zip(pair.a);
        if pair.is_identical && parts.any(|((a, b), near)| a[..used] != b[..used] && near != 0.0 && !near.is_nan()) {
            (pair.is_identical, pair.gap) = (false, f64::MIN_POSITIVE);
        }
    }
    pair
}
