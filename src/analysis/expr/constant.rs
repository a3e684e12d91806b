//! Python's own numbers. Arithmetic among them is Python's, and beside an array they take on its dtype.

use num_complex::Complex64;
use serde::{Deserialize, Serialize};

use super::number::Number;
use super::{Expr, Function, Operator, Step, refusal};
use crate::model::{DType, FloatType, Value};
use crate::{Error, Result};

/// Floats are kept as their bits, so that an expression can be a key.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Constant {
    Bool(bool),
    Int(i128),
    Float(u64),
    Complex(u64, u64),
}

impl From<f64> for Constant {
    fn from(number: f64) -> Self {
        Self::Float(number.to_bits())
    }
}

impl From<Complex64> for Constant {
    fn from(number: Complex64) -> Self {
        Self::Complex(number.re.to_bits(), number.im.to_bits())
    }
}

impl Constant {
    /// The number that `expr` comes to, if it is only arithmetic on numbers.
    pub fn of(expr: &Expr) -> Result<Option<Self>> {
        Ok(match expr {
            Expr::Constant(constant) => Some(*constant),
            Expr::Unary(Step::Map(Function::Negative), operand) => Self::of(operand)?.map(Self::negated),
            Expr::Binary(operator, sides) => match Self::of(&sides[0])?.zip(Self::of(&sides[1])?) {
                Some((left, right)) => left.combine(*operator, right)?,
                None => None,
            },
            _ => None,
        })
    }

    /// That which NumPy gives it on its own.
    pub fn dtype(self) -> DType {
        match self {
            Self::Bool(_) => DType::Bool,
            Self::Int(_) => DType::I64,
            Self::Float(_) => DType::F64,
            Self::Complex(..) => DType::Complex(FloatType::F64),
        }
    }

    pub fn value(self) -> Value {
        match self {
            Self::Bool(flag) => Value::Bool(flag),
            Self::Int(number) => Value::Int(number),
            Self::Float(bits) => Value::float(f64::from_bits(bits)),
            Self::Complex(..) => Value::Complex(self.complex().re, self.complex().im, FloatType::F64),
        }
    }

    pub(super) fn whole(self) -> Option<i128> {
        match self {
            Self::Bool(flag) => Some(flag.into()),
            Self::Int(number) => Some(number),
            _ => None,
        }
    }

    pub(super) fn complex(self) -> Complex64 {
        match self {
            Self::Complex(real, imaginary) => Complex64::new(f64::from_bits(real), f64::from_bits(imaginary)),
            Self::Float(bits) => f64::from_bits(bits).into(),
            _ => (self.whole().unwrap_or_default() as f64).into(),
        }
    }

    fn negated(self) -> Self {
        match self {
            Self::Float(_) => (-self.complex().re).into(),
            Self::Complex(..) => (-self.complex()).into(),
            _ => Self::Int(self.whole().unwrap_or_default().saturating_neg()),
        }
    }

    /// `None` for an operator that is left to NumPy's rules.
    fn combine(self, operator: Operator, right: Self) -> Result<Option<Self>> {
        use Operator::{Add, Divide, FloorDivide, Multiply, Power, Remainder, Subtract};
        let [a, b] = [self, right].map(Self::complex);
        let is_complex = [self, right].iter().any(|side| matches!(side, Self::Complex(..)));
        Ok(Some(match (operator, self.whole().zip(right.whole())) {
            (Divide | FloorDivide | Remainder, _) if b == 0.0.into() => return Err(refusal("this divides by zero")),
            (Add, Some((a, b))) => Self::Int(a.checked_add(b).ok_or_else(too_large)?),
            (Subtract, Some((a, b))) => Self::Int(a.checked_sub(b).ok_or_else(too_large)?),
            (Multiply, Some((a, b))) => Self::Int(a.checked_mul(b).ok_or_else(too_large)?),
            (Power, Some((a, b @ 0..))) => {
                Self::Int(u32::try_from(b).ok().and_then(|b| a.checked_pow(b)).ok_or_else(too_large)?)
            }
            (FloorDivide | Remainder, Some((a, b))) => Self::Int(i128::combine(operator, a, b)),
            (Add | Subtract | Multiply | Divide | Power, _)
                if is_complex || (operator == Power && a.re < 0.0 && b.re.fract() != 0.0) =>
            {
                Complex64::combine(operator, a, b).into()
            }
            (Add | Subtract | Multiply | Divide | Power | FloorDivide | Remainder, _) if !is_complex => {
                f64::combine(operator, a.re, b.re).into()
            }
            _ => return Ok(None),
        }))
    }
}

pub(super) fn too_large() -> Error {
    refusal("this integer is too large; write it as a float")
}
