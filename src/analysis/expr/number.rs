//! The three kinds of number in which expressions are computed. Each holds every dtype of its kind.

use num_complex::Complex64;

use super::{Constant, Operator};
use crate::analysis::to_f64;
use crate::model::{Cells, DType, FloatType, IntType};

pub trait Number: Copy + Default + PartialEq + 'static {
    /// `dtype` is of this kind or a simpler one.
    fn load(dtype: &DType, cells: &Cells) -> Vec<Self>;

    /// Rounds, or wraps around as NumPy's integers do.
    fn store(dtype: &DType, numbers: Vec<Self>) -> Cells;

    /// As a cell of `dtype` would hold it.
    fn of_constant(constant: Constant, dtype: &DType) -> Self;

    /// For an operator on cells that NumPy has for this kind. A comparison gives 0 or 1.
    fn combine(operator: Operator, a: Self, b: Self) -> Self;
}

fn packed<T, const N: usize>(numbers: Vec<T>, encode: impl Fn(T) -> [u8; N]) -> Cells {
    Cells::Packed(numbers.into_iter().map(encode).collect::<Vec<_>>().into_flattened().into())
}

#[inline(always)]
fn holds<T: PartialOrd>(comparison: Operator, a: T, b: T) -> bool {
    match comparison {
        Operator::Less => a < b,
        Operator::LessOrEqual => a <= b,
        Operator::Greater => a > b,
        Operator::GreaterOrEqual => a >= b,
        Operator::Equal => a == b,
        _ => a != b,
    }
}

impl Number for f64 {
    fn load(dtype: &DType, cells: &Cells) -> Vec<Self> {
        to_f64(dtype, cells)
    }

    fn store(dtype: &DType, numbers: Vec<Self>) -> Cells {
        match dtype {
            DType::Bool => packed(numbers, |number| [u8::from(number != 0.0)]),
            DType::Float(FloatType::F64) => packed(numbers, Self::to_le_bytes),
            DType::Float(FloatType::F32) => packed(numbers, |number| (number as f32).to_le_bytes()),
            DType::Float(float) => {
                let mut bytes = Vec::new();
                numbers.into_iter().for_each(|number| float.encode(number, &mut bytes));
                Cells::Packed(bytes.into())
            }
            _ => i128::store(dtype, numbers.into_iter().map(|number| (number as i64).into()).collect()),
        }
    }

    fn of_constant(constant: Constant, dtype: &DType) -> Self {
        if let DType::Float(float) = dtype { float.round(constant.complex().re) } else { constant.complex().re }
    }

    #[inline(always)]
    fn combine(operator: Operator, a: Self, b: Self) -> Self {
        match operator {
            Operator::Add => a + b,
            Operator::Subtract => a - b,
            Operator::Multiply => a * b,
            Operator::Divide => a / b,
            Operator::FloorDivide => floor_division(a, b).0,
            Operator::Remainder => floor_division(a, b).1,
            Operator::Power if b == 2.0 => a * a,
            Operator::Power if b == 0.5 => a.sqrt(),
            Operator::Power => a.powf(b),
            Operator::Maximum | Operator::Minimum if a.is_nan() || b.is_nan() => Self::NAN,
            Operator::Maximum => a.max(b),
            Operator::Minimum => a.min(b),
            comparison => u8::from(holds(comparison, a, b)).into(),
        }
    }
}

/// The quotient and the remainder, which has the sign of `b`. The quotient comes from the remainder, so that they agree.
fn floor_division(a: f64, b: f64) -> (f64, f64) {
    let remainder = a % b;
    let quotient = ((a - remainder) / b).round();
    match remainder {
        _ if b == 0.0 => (a / b, remainder),
        0.0 => (quotient, 0.0_f64.copysign(b)),
        _ if (remainder < 0.0) != (b < 0.0) => (quotient - 1.0, remainder + b),
        _ => (quotient, remainder),
    }
}

impl Number for i128 {
    fn load(dtype: &DType, cells: &Cells) -> Vec<Self> {
        let words = cells.bytes().as_chunks().0.iter();
        match dtype {
            DType::Int(IntType::U64) => words.map(|word| u64::from_le_bytes(*word).into()).collect(),
            _ if dtype.size() == 8 => words.map(|word| i64::from_le_bytes(*word).into()).collect(),
            _ => to_f64(dtype, cells).into_iter().map(|number| (number as i64).into()).collect(),
        }
    }

    fn store(dtype: &DType, numbers: Vec<Self>) -> Cells {
        match dtype.size() {
            _ if *dtype == DType::Bool => packed(numbers, |number| [u8::from(number != 0)]),
            1 => packed(numbers, |number| [number as u8]),
            2 => packed(numbers, |number| (number as u16).to_le_bytes()),
            4 => packed(numbers, |number| (number as u32).to_le_bytes()),
            _ => packed(numbers, |number| (number as u64).to_le_bytes()),
        }
    }

    fn of_constant(constant: Constant, _: &DType) -> Self {
        constant.whole().unwrap_or_default()
    }

    #[inline(always)]
    fn combine(operator: Operator, a: Self, b: Self) -> Self {
        match operator {
            Operator::Add => a.wrapping_add(b),
            Operator::Subtract => a.wrapping_sub(b),
            Operator::Multiply => a.wrapping_mul(b),
            Operator::FloorDivide | Operator::Remainder if b == 0 => 0,
            Operator::FloorDivide => num_integer::div_floor(a, b),
            Operator::Remainder => num_integer::mod_floor(a, b),
            Operator::Power => wrapping_power(a, b),
            Operator::And => a & b,
            Operator::Or => a | b,
            Operator::Xor => a ^ b,
            Operator::Maximum => a.max(b),
            Operator::Minimum => a.min(b),
            comparison => holds(comparison, a, b).into(),
        }
    }
}

/// `exponent` is not negative, and may be too large for [`i128::wrapping_pow`].
fn wrapping_power(base: i128, exponent: i128) -> i128 {
    match u32::try_from(exponent) {
        Ok(exponent) => base.wrapping_pow(exponent),
        Err(_) => {
            wrapping_power(base.wrapping_mul(base), exponent / 2).wrapping_mul(base.wrapping_pow(exponent as u32 % 2))
        }
    }
}

impl Number for Complex64 {
    fn load(dtype: &DType, cells: &Cells) -> Vec<Self> {
        match dtype {
            DType::Complex(float) => {
                to_f64(&DType::Float(*float), cells).as_chunks().0.iter().map(|[re, im]| Self::new(*re, *im)).collect()
            }
            _ => to_f64(dtype, cells).into_iter().map(Self::from).collect(),
        }
    }

    /// Any other dtype takes the real parts.
    fn store(dtype: &DType, numbers: Vec<Self>) -> Cells {
        match dtype {
            DType::Complex(float) => f64::store(&DType::Float(*float), bytemuck::cast_slice(&numbers).to_vec()),
            _ => f64::store(dtype, numbers.into_iter().map(|number| number.re).collect()),
        }
    }

    fn of_constant(constant: Constant, dtype: &DType) -> Self {
        Self::load(dtype, &Self::store(dtype, vec![constant.complex()]))[0]
    }

    #[inline(always)]
    fn combine(operator: Operator, a: Self, b: Self) -> Self {
        match operator {
            Operator::Add => a + b,
            Operator::Subtract => a - b,
            Operator::Multiply => a * b,
            Operator::Divide => divided(a, b),
            Operator::Power if b.im == 0.0 && b.re.fract() == 0.0 && b.re.abs() < 100.0 => a.powi(b.re as i32),
            Operator::Power if a == Self::ZERO && b.re > 0.0 => Self::ZERO,
            Operator::Power => a.powc(b),
            comparison => f64::from(u8::from((a == b) == (comparison == Operator::Equal))).into(),
        }
    }
}

/// Smith's method, which squares nothing and so does not overflow early.
fn divided(a: Complex64, b: Complex64) -> Complex64 {
    if b == Complex64::ZERO {
        a / 0.0
    } else if b.re.abs() >= b.im.abs() {
        let ratio = b.im / b.re;
        Complex64::new(a.re + a.im * ratio, a.im - a.re * ratio) / (b.re + b.im * ratio)
    } else {
        let ratio = b.re / b.im;
        Complex64::new(a.re * ratio + a.im, a.im * ratio - a.re) / (b.im + b.re * ratio)
    }
}
