//! Two arrays combined cell by cell, with NumPy's broadcasting.

use async_trait::async_trait;
use futures::future::try_join;

use super::gather::AxisStep;
use super::{Array, Cells, Profile, Region, Storage, c_strides, inverse, permuted};
use crate::model::DType;
use crate::source::Inputs;
use crate::{Error, Result, human};

struct Zipped<F> {
    /// With the axes of the result, in the order in which the larger is stored.
    sides: [Array; 2],
    shape: Vec<u64>,
    combine: F,
}

pub fn broadcast_shape(a: &[u64], b: &[u64]) -> Result<Vec<u64>> {
    let from_end = |back: usize| match [a, b].map(|shape| shape.iter().nth_back(back).copied().unwrap_or(1)) {
        [1, length] | [length, 1] => Ok(length),
        [length, other] if length == other => Ok(length),
        _ => Err(Error::Request(format!("{} and {} do not broadcast", human::shape(a), human::shape(b)))),
    };
    (0..a.len().max(b.len())).rev().map(from_end).collect()
}

impl Array {
    /// `combine` is given equally many cells of each side, and gives as many of `dtype`.
    pub fn zip(
        [a, b]: [&Self; 2],
        dtype: DType,
        combine: impl Fn([Cells; 2]) -> Result<Cells> + 'static,
    ) -> Result<Self> {
        let shape = broadcast_shape(&a.shape, &b.shape)?;
        let sides = [a.with_rank(shape.len())?, b.with_rank(shape.len())?];
        let order = sides[usize::from(b.cell_count() > a.cell_count())].order.clone();
        let shape = permuted(&shape, &order);
        let storage = Zipped { sides: sides.map(|side| side.transposed(&order)), shape: shape.clone(), combine };
        Ok(Self::new(dtype, shape, storage)?.transposed(&inverse(&order)))
    }

    /// Whether both can be read from front to back together.
    pub fn are_aligned(sides: &[Self; 2]) -> bool {
        sides.iter().all(|side| side.order.is_sorted() && side.profile().chunks.is_none())
    }

    /// As [`Self::read`], with each axis of length one repeated to fill `region`.
    async fn read_stretched(&self, region: &Region) -> Result<Cells> {
        let within = |(range, length): (&std::ops::Range<u64>, &u64)| if *length == 1 { 0..1 } else { range.clone() };
        let own = Region(region.0.iter().zip(&self.shape).map(within).collect());
        let cells = self.read(&own).await?;
        if own.cell_count() == region.cell_count() {
            return Ok(cells);
        }
        let stride = |(stride, length): (u64, &u64)| if *length == 1 { 0 } else { stride };
        let strides: Vec<u64> = c_strides(&own.shape()).into_iter().zip(&self.shape).map(stride).collect();
        Ok(cells.gather(&self.dtype, 0, &AxisStep::list(&region.shape(), &strides)))
    }
}

#[async_trait(?Send)]
impl<F: Fn([Cells; 2]) -> Result<Cells>> Storage for Zipped<F> {
    async fn read(&self, region: &Region) -> Result<Cells> {
        let [a, b] = &self.sides;
        (self.combine)(try_join(a.read_stretched(region), b.read_stretched(region)).await?.into())
    }

    fn profile(&self) -> Profile {
        let whole: Vec<Profile> =
            self.sides.iter().filter(|side| side.shape == self.shape).map(Array::profile).collect();
        let (chunks, reads_at_once) = match &whole[..] {
            [a, _] if Array::are_aligned(&self.sides) => (None, a.reads_at_once),
            [_, _] => (Some(Array::joint_tiling(&self.sides).grid().clone()), 1),
            [only] if !only.is_sparse => (only.chunks.clone(), only.reads_at_once),
            _ => (None, 1),
        };
        Profile { chunks, reads_at_once, ..Profile::of_all(&self.sides) }
    }

    fn inputs(&self) -> Inputs {
        self.sides.iter().map(Array::inputs).collect()
    }
}
