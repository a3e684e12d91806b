//! The functions that are made of others.

use std::rc::Rc;

use num_complex::Complex64;

use super::Evaluated;
use crate::analysis::expr::held::Held;
use crate::analysis::expr::promotion::{arithmetic, of_mean};
use crate::analysis::expr::{Function, Number, Operator, Reduce, Reduction, elementwise, refusal, svd};
use crate::model::{Array, DType, FloatType};
use crate::{Error, Result};

impl Evaluated {
    /// In float64, or in complex128.
    fn widened(&self) -> Result<Self> {
        Ok(Self { array: elementwise::cast(&self.array, &of_mean(&arithmetic(self.array.dtype())?)), ..self.clone() })
    }

    fn require_real(&self, name: &str) -> Result<()> {
        match arithmetic(self.array.dtype())? {
            DType::Complex(_) => Err(not_for_complex(name)),
            _ => Ok(()),
        }
    }

    /// `held` is computed from this, and has these of its axes first.
    fn decomposed(&self, held: Held, kept: &[usize]) -> Result<Self> {
        let held = Rc::new(held);
        let mut value = Self::of_array(held.clone().array()?);
        kept.iter().zip(&mut value.axes).for_each(|(own, axis)| axis.clone_from(&self.axes[*own]));
        Ok(Self { held: self.held.iter().cloned().chain([held]).collect(), ..value })
    }
}

pub fn softmax(value: &Evaluated, axes: Option<Vec<i64>>) -> Result<Evaluated> {
    value.require_real("softmax")?;
    let over = |reduction| Reduce { keepdims: true, ..Reduce::over(reduction, axes.clone()) };
    let largest = value.reduce(&over(Reduction::Max))?.widened()?;
    let powers = value.combine(Operator::Subtract, &largest)?.map(Function::Exp)?;
    powers.combine(Operator::Divide, &powers.reduce(&over(Reduction::Sum))?)
}

pub fn cosine([left, right]: [Evaluated; 2], [mut left_norms, right_norms]: [Evaluated; 2]) -> Result<Evaluated> {
    left.require_real("cosine")?;
    right.require_real("cosine")?;
    let columns = match right.rank() {
        1 => right,
        2 => {
            left_norms = left_norms.with_new_axis(left_norms.rank())?;
            right.transposed(&[1, 0])
        }
        _ => return Err(refusal("cosine compares rows with a vector, or with the rows of a matrix")),
    };
    let lengths = left_norms.combine(Operator::Multiply, &right_norms)?;
    left.matmul(&columns.widened()?)?.combine(Operator::Divide, &lengths)
}

pub fn singular_values(value: &Evaluated) -> Result<Evaluated> {
    let stack: Vec<usize> = (0..value.rank().saturating_sub(2)).collect();
    let held = match value.array.dtype() {
        DType::Complex(_) if value.rank() >= 2 => svd::singular_values(&as_real_matrices(value)?, 2)?,
        _ => svd::singular_values(&value.array, 1)?,
    };
    value.decomposed(held, &stack)
}

/// With each a + bi as the square [[a, -b], [b, a]].
fn as_real_matrices(value: &Evaluated) -> Result<Array> {
    let real = value.map(Function::Real)?;
    let imaginary = value.map(Function::Imag)?;
    let top = Array::stack(vec![real.array.clone(), imaginary.map(Function::Negative)?.array])?;
    let squares = Array::stack(vec![top, Array::stack(vec![imaginary.array, real.array])?])?;
    let rank = value.rank();
    let axes: Vec<usize> = (2..rank).chain([rank, 0, rank + 1, 1]).collect();
    let mut shape = value.array.shape().to_vec();
    shape[rank - 2..].iter_mut().for_each(|length| *length *= 2);
    squares.transposed(&axes).reshaped(shape)
}

/// Where each row lies along the first `count` principal axes.
pub fn pca(value: &Evaluated, count: u64) -> Result<Evaluated> {
    value.require_real("pca")?;
    if value.rank() != 2 {
        return Err(svd::not_a_matrix("pca", &value.array));
    }
    let centred = value.combine(Operator::Subtract, &value.reduce(&Reduce::over(Reduction::Mean, Some(vec![0])))?)?;
    centred.matmul(&centred.decomposed(svd::principal_axes(&centred.array, count)?, &[])?)
}

pub fn reduce_complex(value: &Evaluated, reduce: &Reduce) -> Result<Evaluated> {
    // A number is NaN if either part is, and is then skipped in both.
    let part = |part: fn(Complex64) -> f64| {
        let skips_nan = reduce.skips_nan;
        let own = move |z: Complex64| if skips_nan && z.is_nan() { f64::NAN } else { part(z) };
        Evaluated { array: elementwise::each(&value.array, DType::F64, own), ..value.clone() }
    };
    let [real, imaginary] = [part(|z| z.re), part(|z| z.im)];
    match reduce.reduction {
        Reduction::Norm => part(Complex64::norm).reduce(reduce),
        Reduction::Var => real.reduce(reduce)?.combine(Operator::Add, &imaginary.reduce(reduce)?),
        Reduction::Std => {
            reduce_complex(value, &Reduce { reduction: Reduction::Var, ..reduce.clone() })?.map(Function::Sqrt)
        }
        Reduction::Sum | Reduction::Mean => real.reduce(reduce)?.zip(&imaginary.reduce(reduce)?, |real, imaginary| {
            let dtype = DType::Complex(FloatType::F64);
            Array::zip([real, imaginary], dtype.clone(), move |parts| {
                let [real, imaginary] = parts.map(|part| f64::load(&DType::F64, &part));
                Ok(Complex64::store(
                    &dtype,
                    real.into_iter().zip(imaginary).map(|(re, im)| Complex64::new(re, im)).collect(),
                ))
            })
        }),
        _ => Err(not_for_complex(&reduce.name())),
    }
}

fn not_for_complex(name: &str) -> Error {
    refusal(format!("{name} is not defined for complex numbers; take abs first"))
}
