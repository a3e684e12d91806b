//! The mean, minimum or maximum along one axis, as a lazy array. NaN spreads, as in NumPy.

use async_trait::async_trait;
use serde::{Deserialize, Serialize};

use super::numbers::to_f64;
use crate::model::{Array, Cells, DType, IntType, NOT_A_TIME, Profile, Region, Storage, Tiling};
use crate::source::Inputs;
use crate::{Error, Result, task};

const STEP_CELLS: u64 = 512 << 10;
/// Fewer are not worth a progress bar.
const REPORTED_STEPS: u64 = 64;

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
    let mut shape = inner.shape().to_vec();
    let mut order = array.order().to_vec();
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
        let mut whole = region.clone();
        whole.0.insert(self.axis, 0..self.inner.shape()[self.axis]);
        let tiling = match self.inner.grid().filter(|_| !self.inner.profile().is_sparse) {
            Some(grid) => Tiling::on_grid(whole, grid),
            None => Tiling::flat(whole, STEP_CELLS),
        };
        for tile in 0..tiling.count() {
            let part = tiling.tile(tile);
            self.fold_part(region, &part, &convert(&self.inner.read(&part).await?), &mut folded, &combine);
            if tiling.count() > REPORTED_STEPS {
                task::report("Reducing", tile, tiling.count());
            }
            task::pace().await;
        }
        Ok(folded)
    }

    /// `values` fill `part` of the inner array, and `folded` fills `region` of the result.
    fn fold_part<T: Copy>(
        &self,
        region: &Region,
        part: &Region,
        mut values: &[T],
        folded: &mut [T],
        combine: impl Fn(T, T) -> T,
    ) {
        let depth = part.shape()[self.axis] as usize;
        let [before, after] = [&region.0[..self.axis], &region.0[self.axis..]].map(|axes| Region(axes.to_vec()));
        let width = after.cell_count() as usize;
        let mut runs = Vec::new();
        after.for_each_run(&Region(part.0[self.axis + 1..].to_vec()), |offset, length| runs.push((offset, length)));
        before.for_each_run(&Region(part.0[..self.axis].to_vec()), |first, lines| {
            for line in folded[first * width..].chunks_mut(width).take(lines) {
                if let [(only, 1)] = runs[..] {
                    let own = values.split_off(..depth).unwrap_or_default();
                    line[only] = own.iter().copied().fold(line[only], &combine);
                    continue;
                }
                for (offset, length) in (0..depth).flat_map(|_| runs.iter().copied()) {
                    let own = values.split_off(..length).unwrap_or_default();
                    line[offset..].iter_mut().zip(own).for_each(|(kept, value)| *kept = combine(*kept, *value));
                }
            }
        });
    }

    async fn float_extremes(&self, region: &Region) -> Result<Vec<f64>> {
        let sign = if self.reduction == Reduction::Min { 1.0 } else { -1.0 };
        let combine = |kept: f64, value: f64| if sign * value < sign * kept || value.is_nan() { value } else { kept };
        self.fold(region, sign * f64::INFINITY, |cells| to_f64(self.inner.dtype(), cells), combine).await
    }

    /// Of 64-bit integers and times, which a float would round.
    async fn long_extremes(&self, region: &Region, int: IntType) -> Result<Vec<u8>> {
        let missing = (!matches!(self.inner.dtype(), DType::Int(_))).then_some(i128::from(NOT_A_TIME));
        let is_min = self.reduction == Reduction::Min;
        let convert = |cells: &Cells| cells.bytes().chunks_exact(int.size()).map(|cell| int.decode(cell)).collect();
        let combine = |kept: i128, value: i128| match Some(kept) != missing
            && (Some(value) == missing || (value < kept) == is_min)
        {
            true => value,
            false => kept,
        };
        let extremes = self.fold(region, if is_min { i128::MAX } else { i128::MIN }, convert, combine).await?;
        Ok(extremes.iter().flat_map(|value| (*value as u64).to_le_bytes()).collect())
    }
}

#[async_trait(?Send)]
impl Storage for Reduced {
    async fn read(&self, region: &Region) -> Result<Cells> {
        let dtype = self.inner.dtype();
        let bytes = match dtype {
            _ if self.reduction == Reduction::Mean => {
                let sums = self.fold(region, 0.0, |cells| to_f64(dtype, cells), |sum, value| sum + value).await?;
                sums.iter().flat_map(|sum| (sum / self.inner.shape()[self.axis] as f64).to_le_bytes()).collect()
            }
            DType::Float(float) => {
                let mut bytes = Vec::new();
                self.float_extremes(region).await?.into_iter().for_each(|value| float.encode(value, &mut bytes));
                bytes
            }
            _ if dtype.size() < size_of::<i64>() => {
                let cell = |value: f64| (value as i64).to_le_bytes().into_iter().take(dtype.size());
                self.float_extremes(region).await?.into_iter().flat_map(cell).collect()
            }
            DType::Int(int) => self.long_extremes(region, *int).await?,
            _ => self.long_extremes(region, IntType::I64).await?,
        };
        Ok(Cells::Packed(bytes.into()))
    }

    fn profile(&self) -> Profile {
        let mut profile = self.inner.profile();
        if let Some(grid) = &mut profile.chunks {
            grid.0.remove(self.axis);
        }
        // A chunk too large for memory is a sparse matrix, and its reduction is dense.
        profile.chunks.take_if(|grid| Region::whole(&grid.chunk_shape()).cell_count() > 16 * STEP_CELLS);
        Profile {
            pass_bytes: profile.pass_bytes.or(Some(self.inner.bytes())),
            reads_at_once: 1,
            is_sparse: false,
            ..profile
        }
    }

    fn inputs(&self) -> Inputs {
        self.inner.inputs().rearranged()
    }
}
