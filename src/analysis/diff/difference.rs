//! A - B, as an array.

use crate::analysis::to_f64;
use crate::model::{Array, Cells, DType, FloatType, NOT_A_TIME};
use crate::{Error, Result, human};

/// In float64. Cells that count as equal give zero, also where both are NaN or the same infinity.
pub fn difference(a: &Array, b: &Array) -> Result<Array> {
    if a.shape() != b.shape() {
        let a = human::shape(a.shape());
        let b = human::shape(b.shape());
        return Err(Error::Request(format!("arrays of {a} and of {b} have no difference")));
    }
    let dtype = match (a.dtype(), b.dtype()) {
        (DType::Complex(_), DType::Complex(_)) => DType::Complex(FloatType::F64),
        (a, b) if a.is_real() && b.is_real() => DType::F64,
        (a, b) => return Err(Error::Request(format!("arrays of {a} and of {b} have no difference"))),
    };
    let dtypes = [a.dtype().clone(), b.dtype().clone()];
    Array::zip([a, b], dtype, move |cells| {
        Ok(Cells::Packed(bytemuck::cast_slice(&gaps(&dtypes, &cells)).to_vec().into()))
    })
}

fn gaps([a, b]: &[DType; 2], [of_a, of_b]: &[Cells; 2]) -> Vec<f64> {
    let parts = |dtype: &DType, cells: &Cells| match dtype {
        DType::Complex(float) => to_f64(&DType::Float(*float), cells),
        real => to_f64(real, cells),
    };
    let subtract = |(a, b): (f64, f64)| if a == b || (a.is_nan() && b.is_nan()) { 0.0 } else { a - b };
    match (a, b) {
        (DType::Int(a), DType::Int(b)) => {
            let pairs = of_a.bytes().chunks(a.size()).zip(of_b.bytes().chunks(b.size()));
            pairs.map(|(x, y)| (a.decode(x) - b.decode(y)) as f64).collect()
        }
        (DType::DateTime(_) | DType::Duration(_), _) if a == b => {
            let counts = |cells: &Cells| bytemuck::pod_collect_to_vec::<u8, i64>(cells.bytes());
            counts(of_a).into_iter().zip(counts(of_b)).map(time_between).collect()
        }
        _ => parts(a, of_a).into_iter().zip(parts(b, of_b)).map(subtract).collect(),
    }
}

fn time_between((a, b): (i64, i64)) -> f64 {
    if a != b && [a, b].contains(&NOT_A_TIME) { f64::NAN } else { (i128::from(a) - i128::from(b)) as f64 }
}
