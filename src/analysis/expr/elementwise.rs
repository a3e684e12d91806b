//! Functions and operators that work cell by cell.

use num_complex::Complex64;

use super::number::Number;
use super::promotion::{arithmetic, common, float_for, with_constant};
use super::{Constant, Function, Operator, refusal};
use crate::analysis::moments::SQUARABLE;
use crate::model::{Array, Cells, DType, FloatType, IntType};
use crate::{Error, Result};

/// One side of an operator.
pub enum Side {
    Array(Array),
    Constant(Constant),
}

/// Of complex numbers, which have no other order or colour. Any other array stays as it is.
pub fn magnitude(array: &Array) -> Array {
    let DType::Complex(float) = array.dtype() else { return array.clone() };
    let float = if float.size() <= 4 { FloatType::F32 } else { FloatType::F64 };
    each(array, DType::Float(float), |z: Complex64| {
        let is_squarable = |part: f64| SQUARABLE.contains(&part.abs()) | (part == 0.0);
        // `hypot` is several times slower.
        if is_squarable(z.re) & is_squarable(z.im) { z.norm_sqr().sqrt() } else { z.norm() }
    })
}

pub fn each<T: Number, U: Number>(array: &Array, result: DType, convert: impl Fn(T) -> U + 'static) -> Array {
    let own = array.dtype().clone();
    let mapped = array.map(result.clone(), move |cells| {
        Ok(U::store(&result, T::load(&own, &cells).into_iter().map(&convert).collect()))
    });
    mapped.annotated(|annotations| *annotations = Default::default())
}

/// `dtype` is arithmetic, and of no simpler kind than the array's.
pub fn cast(array: &Array, dtype: &DType) -> Array {
    match dtype {
        _ if array.dtype() == dtype => array.clone(),
        DType::Complex(_) => each(array, dtype.clone(), |z: Complex64| z),
        DType::Float(_) => each(array, dtype.clone(), |number: f64| number),
        _ => each(array, dtype.clone(), |number: i128| number),
    }
}

fn flag(is_set: bool) -> f64 {
    u8::from(is_set).into()
}

fn unsupported(name: &str, dtype: &DType) -> Error {
    refusal(format!("{name} is not defined for {dtype}"))
}

pub fn apply(function: Function, array: &Array) -> Result<Array> {
    if function == Function::IsNan && array.dtype().is_real() {
        return Ok(each(array, DType::Bool, |number: f64| flag(number.is_nan())));
    }
    let dtype = arithmetic(array.dtype())?;
    let small_int = if dtype == DType::Bool { DType::Int(IntType::I8) } else { dtype.clone() };
    Ok(match (function, &dtype) {
        (Function::Invert, DType::Bool) => each(array, dtype, |number: f64| 1.0 - number),
        (Function::Invert, DType::Int(_)) => each(array, dtype, |number: i128| !number),
        (Function::Invert, _) | (Function::Negative, DType::Bool) => return Err(unsupported(function.name(), &dtype)),
        (_, DType::Complex(float)) => of_complex(function, array, *float),
        (Function::Negative, DType::Int(_)) => each(array, dtype, |number: i128| -number),
        (Function::Abs, DType::Bool | DType::Int(_)) => each(array, dtype, i128::abs),
        (Function::Square, DType::Bool | DType::Int(_)) => {
            each(array, small_int, |number: i128| number.wrapping_mul(number))
        }
        (Function::Real, _) => cast(array, &dtype),
        (Function::Conj, _) => cast(array, &small_int),
        (Function::Imag, _) => each(array, dtype, |_: f64| 0.0),
        (Function::IsInf, _) => each(array, DType::Bool, |number: f64| flag(number.is_infinite())),
        (Function::IsFinite, _) => each(array, DType::Bool, |number: f64| flag(number.is_finite())),
        (Function::Angle, DType::Bool) => of_real(function, array, FloatType::F64),
        _ => of_real(function, array, float_for(&dtype)),
    })
}

fn of_real(function: Function, array: &Array, float: FloatType) -> Array {
    let dtype = DType::Float(float);
    match function {
        Function::Negative => each(array, dtype, |number: f64| -number),
        Function::Abs => each(array, dtype, f64::abs),
        Function::Sqrt => each(array, dtype, f64::sqrt),
        Function::Square => each(array, dtype, |number: f64| number * number),
        Function::Exp => each(array, dtype, f64::exp),
        Function::Log => each(array, dtype, f64::ln),
        Function::Log2 => each(array, dtype, f64::log2),
        Function::Log10 => each(array, dtype, f64::log10),
        Function::Tanh => each(array, dtype, f64::tanh),
        _ => each(array, dtype, |number: f64| 0.0_f64.atan2(number)),
    }
}

fn of_complex(function: Function, array: &Array, float: FloatType) -> Array {
    let complex = |convert: fn(Complex64) -> Complex64| each(array, DType::Complex(float), convert);
    let real = |dtype: DType, convert: fn(Complex64) -> f64| each(array, dtype, convert);
    match function {
        Function::Abs => magnitude(array),
        Function::Real => real(DType::Float(float), |z| z.re),
        Function::Imag => real(DType::Float(float), |z| z.im),
        Function::Angle => real(DType::Float(float), Complex64::arg),
        Function::IsNan => real(DType::Bool, |z| flag(z.is_nan())),
        Function::IsInf => real(DType::Bool, |z| flag(z.re.is_infinite() || z.im.is_infinite())),
        Function::IsFinite => real(DType::Bool, |z| flag(z.is_finite())),
        Function::Negative | Function::Invert => complex(|z| -z),
        Function::Conj => complex(|z| z.conj()),
        Function::Sqrt => complex(Complex64::sqrt),
        Function::Square => complex(|z| z * z),
        Function::Exp => complex(Complex64::exp),
        Function::Log => complex(Complex64::ln),
        Function::Log2 => complex(Complex64::log2),
        Function::Log10 => complex(Complex64::log10),
        // Past this the quotient of sinh and cosh overflows, and the value is 1 to the last bit.
        Function::Tanh => complex(|z| if z.re.abs() > 300.0 { z.re.signum().into() } else { z.tanh() }),
    }
}

/// At most one side is a constant.
pub fn combine(operator: Operator, sides: [Side; 2]) -> Result<Array> {
    let dtype = working_dtype(operator, &sides)?;
    let result = if operator.is_comparison() { DType::Bool } else { dtype.clone() };
    match dtype {
        DType::Complex(_) => combine_as::<Complex64>(operator, sides, &dtype, result),
        DType::Float(_) => combine_as::<f64>(operator, sides, &dtype, result),
        _ if operator == Operator::Power => combine_as::<i128>(operator, with_sound_exponent(sides)?, &dtype, result),
        _ => combine_as::<i128>(operator, sides, &dtype, result),
    }
}

fn working_dtype(operator: Operator, sides: &[Side; 2]) -> Result<DType> {
    use Operator::{And, Divide, Equal, FloorDivide, Maximum, Minimum, NotEqual, Or, Power, Remainder, Subtract, Xor};
    let (dtype, constant) = match sides {
        [Side::Array(a), Side::Array(b)] => {
            let are_integers = [a, b].iter().all(|side| matches!(side.dtype(), DType::Int(_)));
            if are_integers && operator.is_comparison() {
                // Exactly, even where no dtype holds both.
                return Ok(DType::I64);
            }
            (common(&arithmetic(a.dtype())?, &arithmetic(b.dtype())?), None)
        }
        [Side::Array(array), Side::Constant(constant)] | [Side::Constant(constant), Side::Array(array)] => {
            (with_constant(&arithmetic(array.dtype())?, *constant), constant.whole())
        }
        [Side::Constant(_), Side::Constant(_)] => return Err(refusal("this needs an array")),
    };
    let needs_order = matches!(operator, FloorDivide | Remainder | Maximum | Minimum)
        || (operator.is_comparison() && !matches!(operator, Equal | NotEqual));
    match (operator, &dtype) {
        (Divide, DType::Bool | DType::Int(_)) => Ok(DType::F64),
        (FloorDivide | Remainder | Power, DType::Bool) => Ok(DType::Int(IntType::I8)),
        (Subtract, DType::Bool) | (And | Or | Xor, DType::Float(_) | DType::Complex(_)) => {
            Err(unsupported(operator.name(), &dtype))
        }
        (_, DType::Complex(_)) if needs_order => Err(unsupported(operator.name(), &dtype)),
        (_, DType::Int(int))
            if !operator.is_comparison()
                && let Some(number) = constant
                && !int.range().contains(&number) =>
        {
            Err(refusal(format!("{number} does not fit {dtype}; write {number}.0 to compute in floats")))
        }
        _ => Ok(dtype),
    }
}

/// NumPy refuses a negative power of an integer.
fn with_sound_exponent([base, exponent]: [Side; 2]) -> Result<[Side; 2]> {
    let check = |exponents: &[i128]| match exponents.iter().any(|exponent| *exponent < 0) {
        true => Err(refusal("integers have no negative powers; multiply by 1.0 first")),
        false => Ok(()),
    };
    let exponent = match exponent {
        Side::Constant(constant) => check(constant.whole().as_slice()).map(|()| exponent)?,
        Side::Array(array) => {
            let dtype = array.dtype().clone();
            Side::Array(array.map(dtype.clone(), move |cells| check(&i128::load(&dtype, &cells)).map(|()| cells)))
        }
    };
    Ok([base, exponent])
}

fn combine_as<T: Number>(operator: Operator, sides: [Side; 2], dtype: &DType, result: DType) -> Result<Array> {
    let stored = result.clone();
    let finish = move |left: Vec<T>, right: Vec<T>| Ok(T::store(&stored, pairwise(operator, left, &right)));
    let is_constant_first = matches!(sides[0], Side::Constant(_));
    let combined = match sides {
        [Side::Array(a), Side::Array(b)] => {
            let dtypes = [a.dtype().clone(), b.dtype().clone()];
            Array::zip([&a, &b], result, move |[a, b]| finish(T::load(&dtypes[0], &a), T::load(&dtypes[1], &b)))?
        }
        [Side::Array(array), Side::Constant(constant)] | [Side::Constant(constant), Side::Array(array)] => {
            let own = array.dtype().clone();
            let constant = T::of_constant(constant, dtype);
            array.map(result, move |cells: Cells| {
                let numbers = T::load(&own, &cells);
                let constants = vec![constant; numbers.len()];
                if is_constant_first { finish(constants, numbers) } else { finish(numbers, constants) }
            })
        }
        [Side::Constant(_), Side::Constant(_)] => return Err(refusal("this needs an array")),
    };
    Ok(combined.annotated(|annotations| *annotations = Default::default()))
}

fn pairwise<T: Number>(operator: Operator, mut left: Vec<T>, right: &[T]) -> Vec<T> {
    /// A loop of its own for each of the usual operators, so that it vectorises.
    macro_rules! by_operator {
        ($($usual:ident),*) => {
            match operator {
                $(Operator::$usual => left.iter_mut().zip(right).for_each(|(a, b)| *a = T::combine(Operator::$usual, *a, *b)),)*
                _ => left.iter_mut().zip(right).for_each(|(a, b)| *a = T::combine(operator, *a, *b)),
            }
        };
    }
    by_operator!(Add, Subtract, Multiply, Divide, Less, Greater);
    left
}
