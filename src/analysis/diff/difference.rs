//! A - B, as an array.

use async_trait::async_trait;
use futures::future::try_join;

use super::arrays::is_aligned;
use crate::analysis::to_f64;
use crate::model::{Array, Cells, DType, FloatType, NOT_A_TIME, Profile, Region, Storage, inverse};
use crate::source::Inputs;
use crate::{Error, Result, human};

/// Both in the order in which A is stored.
struct Difference([Array; 2]);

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
    let sides = [a, b].map(|side| side.transposed(a.order()));
    Ok(Array::new(dtype, sides[0].shape().to_vec(), Difference(sides))?.transposed(&inverse(a.order())))
}

#[async_trait(?Send)]
impl Storage for Difference {
    async fn read(&self, region: &Region) -> Result<Cells> {
        let [a, b] = &self.0;
        let (of_a, of_b) = try_join(a.read(region), b.read(region)).await?;
        let parts = |array: &Array, cells: &Cells| match array.dtype() {
            DType::Complex(float) => to_f64(&DType::Float(*float), cells),
            real => to_f64(real, cells),
        };
        let subtract = |(a, b): (f64, f64)| if a == b || (a.is_nan() && b.is_nan()) { 0.0 } else { a - b };
        let gaps: Vec<f64> = match (a.dtype(), b.dtype()) {
            (DType::Int(a), DType::Int(b)) => {
                let pairs = of_a.bytes().chunks(a.size()).zip(of_b.bytes().chunks(b.size()));
                pairs.map(|(x, y)| (a.decode(x) - b.decode(y)) as f64).collect()
            }
            (DType::DateTime(_) | DType::Duration(_), _) if a.dtype() == b.dtype() => {
                let counts = |cells: &Cells| bytemuck::pod_collect_to_vec::<u8, i64>(cells.bytes());
                counts(&of_a).into_iter().zip(counts(&of_b)).map(time_between).collect()
            }
            _ => parts(a, &of_a).into_iter().zip(parts(b, &of_b)).map(subtract).collect(),
        };
        Ok(Cells::Packed(bytemuck::cast_slice(&gaps).to_vec().into()))
    }

    fn profile(&self) -> Profile {
        let [a, b] = self.0.each_ref().map(Array::profile);
        Profile {
            access: a.access.and(b.access),
            chunks: (!is_aligned(&self.0)).then(|| Array::joint_tiling(&self.0).grid().clone()),
            pass_bytes: Some(self.0[0].bytes().saturating_add(self.0[1].bytes())),
            reads_at_once: if is_aligned(&self.0) { a.reads_at_once } else { 1 },
            is_sparse: false,
        }
    }

    fn inputs(&self) -> Inputs {
        self.0.iter().map(Array::inputs).collect()
    }
}

fn time_between((a, b): (i64, i64)) -> f64 {
    if a != b && [a, b].contains(&NOT_A_TIME) { f64::NAN } else { (i128::from(a) - i128::from(b)) as f64 }
}
