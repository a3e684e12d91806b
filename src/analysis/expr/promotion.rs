//! The dtype of a result, by the rules of NumPy 2: <https://numpy.org/neps/nep-0050-scalar-promotion.html>.

use super::{Constant, refusal};
use crate::Result;
use crate::model::{DType, FloatType, IntType};

/// The dtype in which cells take part in arithmetic. The floats that NumPy lacks become the nearest that it has.
pub fn arithmetic(dtype: &DType) -> Result<DType> {
    let usual = |float: FloatType| match float {
        FloatType::F16 => float,
        _ if float.size() <= 4 => FloatType::F32,
        _ => FloatType::F64,
    };
    match dtype {
        DType::Bool | DType::Int(_) => Ok(dtype.clone()),
        DType::Float(float) => Ok(DType::Float(usual(*float))),
        DType::Complex(float) => Ok(DType::Complex(wider(usual(*float), FloatType::F32))),
        other => Err(refusal(format!("this needs numbers, and not {other}"))),
    }
}

fn wider(a: FloatType, b: FloatType) -> FloatType {
    if a.size() >= b.size() { a } else { b }
}

/// The narrowest that holds the values of `dtype`, or each part of them.
pub fn float_for(dtype: &DType) -> FloatType {
    match dtype {
        DType::Float(float) | DType::Complex(float) => *float,
        _ if dtype.size() == 1 => FloatType::F16,
        _ if dtype.size() == 2 => FloatType::F32,
        _ => FloatType::F64,
    }
}

/// Both are [`arithmetic`].
pub fn common(a: &DType, b: &DType) -> DType {
    let float = wider(float_for(a), float_for(b));
    match (a, b) {
        (DType::Complex(_), _) | (_, DType::Complex(_)) => DType::Complex(float),
        (DType::Int(a), DType::Int(b)) => {
            let is_signed = a.is_signed() || b.is_signed();
            let size = |int: &IntType| int.size() * if int.is_signed() == is_signed { 1 } else { 2 };
            IntType::new(is_signed, size(a).max(size(b))).map_or(DType::F64, DType::Int)
        }
        (DType::Bool, other) | (other, DType::Bool) => other.clone(),
        _ => DType::Float(float),
    }
}

/// Only the kind of a constant counts, and not its width.
pub fn with_constant(dtype: &DType, constant: Constant) -> DType {
    match (dtype, constant) {
        (_, Constant::Bool(_))
        | (DType::Int(_), Constant::Int(_))
        | (DType::Float(_), Constant::Int(_) | Constant::Float(_))
        | (DType::Complex(_), _) => dtype.clone(),
        (DType::Float(float), Constant::Complex(..)) => DType::Complex(wider(*float, FloatType::F32)),
        _ => constant.dtype(),
    }
}

/// In which sums of cells of `dtype` are given.
pub fn of_sum(dtype: &DType) -> DType {
    match dtype {
        DType::Int(int) if !int.is_signed() => DType::Int(IntType::U64),
        DType::Bool | DType::Int(_) => DType::I64,
        _ => of_mean(dtype),
    }
}

pub fn of_mean(dtype: &DType) -> DType {
    if matches!(dtype, DType::Complex(_)) { DType::Complex(FloatType::F64) } else { DType::F64 }
}
