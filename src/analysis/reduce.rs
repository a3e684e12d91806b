//! The mean, minimum or maximum along one axis, as a lazy array. NaN spreads, as in NumPy.

use async_trait::async_trait;
use serde::{Deserialize, Serialize};

use super::numbers::to_f64;
use crate::model::{Array, Cells, DType, IntType, NOT_A_TIME, Profile, Region, Storage, Tiling};
use crate::source::Piece;
use crate::{Error, Result, task};

const STEP_CELLS: u64 = 512 << 10;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Reduction {
    Mean,
    Min,
    Max,
}

struct Reduced {
    /// With its axes in storage order.
    inner: Array,
    axis: usize,
    reduction: Reduction,
}

pub fn along(array: &Array, axis: usize, reduction: Reduction) -> Result<Array> {
    let stored_axis = array.order().iter().position(|own| *own == axis);
    let Some(stored_axis) = stored_axis.filter(|_| array.dtype().is_real() && array.shape()[axis] > 0) else {
        return Err(Error::Request(format!("axis {axis} of this array cannot be reduced")));
    };
    let inner = array.transposed(array.order());
    let (mut shape, mut order) = (inner.shape().to_vec(), array.order().to_vec());
    shape.remove(stored_axis);
    order.remove(stored_axis);
    let mut back: Vec<usize> = (0..order.len()).collect();
    back.sort_by_key(|place| order[*place]);
    let dtype = if reduction == Reduction::Mean { DType::F64 } else { array.dtype().clone() };
    Ok(Array::new(dtype, shape, Reduced { inner, axis: stored_axis, reduction })?.transposed(&back))
}

impl Reduced {
    async fn fold<T: Copy>(
        &self,
        region: &Region,
        start: T,
        convert: impl Fn(&Cells) -> Vec<T>,
        combine: impl Fn(T, T) -> T,
    ) -> Result<Vec<T>> {
        let mut folded = vec![start; region.cell_count() as usize];
        let depth = self.inner.shape()[self.axis];
        let width = region.shape()[self.axis..].iter().product::<u64>() as usize;
        let mut whole = region.clone();
        whole.0.insert(self.axis, 0..depth);
        // Cells arrive in C order, as lines of `width`: `depth` lines go into each line of the result.
        let (mut line, mut column) = (0, 0);
        for tile in Tiling::flat(whole, STEP_CELLS).into_tiles() {
            let values = convert(&self.inner.read(&tile).await?);
            let mut rest = &values[..];
            while !rest.is_empty() {
                let (into, run) =
                    (&mut folded[(line / depth) as usize * width + column..], (width - column).min(rest.len()));
                into.iter_mut().zip(&rest[..run]).for_each(|(kept, value)| *kept = combine(*kept, *value));
                rest = &rest[run..];
                (line, column) = if column + run == width { (line + 1, 0) } else { (line, column + run) };
            }
            task::pace().await;
        }
        Ok(folded)
    }

    /// In integers, since a float would round the wide ones.
    async fn whole_extremes(&self, region: &Region, int: IntType) -> Result<Vec<u8>> {
        let missing = (!matches!(self.inner.dtype(), DType::Int(_) | DType::Bool)).then_some(i128::from(NOT_A_TIME));
        let is_min = self.reduction == Reduction::Min;
        let convert = |cells: &Cells| cells.bytes().chunks_exact(int.size()).map(|cell| int.decode(cell)).collect();
        let combine = |kept: i128, value: i128| match Some(kept) != missing
            && (Some(value) == missing || (value < kept) == is_min)
        {
            true => value,
            false => kept,
        };
        let extremes = self.fold(region, if is_min { i128::MAX } else { i128::MIN }, convert, combine).await?;
        Ok(extremes.iter().flat_map(|value| value.to_le_bytes().into_iter().take(int.size())).collect())
    }
}

#[async_trait(?Send)]
impl Storage for Reduced {
    async fn read(&self, region: &Region) -> Result<Cells> {
        let convert = |cells: &Cells| to_f64(self.inner.dtype(), cells);
        let bytes = match (self.reduction, self.inner.dtype()) {
            (Reduction::Mean, _) => {
                let sums = self.fold(region, 0.0, convert, |sum, value| sum + value).await?;
                sums.iter().flat_map(|sum| (sum / self.inner.shape()[self.axis] as f64).to_le_bytes()).collect()
            }
            (reduction, DType::Float(float)) => {
                let sign = if reduction == Reduction::Min { 1.0 } else { -1.0 };
                let combine =
                    |kept: f64, value: f64| if sign * value < sign * kept || value.is_nan() { value } else { kept };
                let mut bytes = Vec::new();
                for value in self.fold(region, sign * f64::INFINITY, convert, combine).await? {
                    float.encode(value, &mut bytes);
                }
                bytes
            }
            (_, DType::Int(int)) => self.whole_extremes(region, *int).await?,
            (_, DType::Bool) => self.whole_extremes(region, IntType::U8).await?,
            _ => self.whole_extremes(region, IntType::I64).await?,
        };
        Ok(Cells::Packed(bytes.into()))
    }

    fn profile(&self) -> Profile {
        let mut profile = self.inner.profile();
        if let Some(grid) = &mut profile.chunks {
            grid.shape.remove(self.axis);
            grid.offset.remove(self.axis);
        }
        // A chunk too large for memory is a sparse matrix, and its reduction is dense.
        profile.chunks.take_if(|grid| Region::whole(&grid.shape).cell_count() > 16 * STEP_CELLS);
        Profile { pass_bytes: profile.pass_bytes.or(Some(self.inner.bytes())), reads_at_once: 1, ..profile }
    }

    fn pieces(&self) -> Vec<Piece> {
        self.inner.pieces()
    }

    async fn verify(&self, others: &[Piece]) -> Result<()> {
        self.inner.verify(others).await
    }
}
