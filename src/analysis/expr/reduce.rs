//! Sums, means, deviations and extremes over any axes, read in the order of storage.

use std::marker::PhantomData;
use std::pin::pin;
use std::rc::Rc;

use async_trait::async_trait;
use bytes::Bytes;
use futures::TryStreamExt;

use super::accumulators::{Accumulator, Best, Deviations, IntegerSum, Rules, Sum};
use super::held::Computation;
use super::promotion::{arithmetic, of_sum};
use super::{Number, Reduce, Reduction, refusal};
use crate::model::{Array, Cells, DType, Profile, Region, Storage, Tiling, c_strides, inverse, permuted};
use crate::source::Inputs;
use crate::task::{self, WorkShare};
use crate::{Error, Result};

const STEP_CELLS: u64 = 256 << 10;
/// Fewer are not worth a progress bar.
const REPORTED_STEPS: u64 = 64;
/// With a larger result, workers share that, rather than each keeping accumulators for all of it.
const MAX_MERGED_CELLS: u64 = 256 << 10;
/// A long run is dealt out to this many accumulators, so that each addition need not wait for the last.
const LANES: usize = 4;

struct AxisReducer<A> {
    /// With its axes in storage order, as are those below.
    inner: Array,
    is_reduced: Vec<bool>,
    /// How far each step along an axis moves [`Accumulator::add`]'s position.
    position_strides: Vec<u64>,
    reduce: Reduce,
    rules: Rules,
    dtype: DType,
    accumulator: PhantomData<A>,
}

/// One axis of a walk over a block.
#[derive(Clone, Copy)]
struct Loop {
    count: usize,
    result_stride: usize,
    position_stride: u64,
}

/// The lazy result, without the reduced `axes`, and a way to compute all of it if that is better than by its regions.
/// That gives the cells in the result's order of storage. `array` is not complex.
pub fn reduce(array: &Array, reduce: &Reduce, axes: &[usize]) -> Result<(Array, Option<Rc<dyn Computation>>)> {
    let own = array.dtype();
    let is_time = matches!(own, DType::DateTime(_) | DType::Duration(_));
    let number = if is_time { DType::I64 } else { arithmetic(own)? };
    let is_whole = matches!(number, DType::Bool | DType::Int(_));
    let best = |dtype: DType| match is_whole && own.size() == 8 {
        _ if axes.iter().any(|axis| array.shape()[*axis] == 0) => Err(no_cells(reduce)),
        true => build::<Best<i128>>(array, reduce, axes, dtype),
        false => build::<Best<f64>>(array, reduce, axes, dtype),
    };
    match reduce.reduction {
        Reduction::Sum | Reduction::Norm if is_time => Err(refusal(format!("{own} has no {}", reduce.name()))),
        Reduction::Sum if is_whole => build::<IntegerSum>(array, reduce, axes, of_sum(own)),
        Reduction::Sum | Reduction::Mean => build::<Sum<false>>(array, reduce, axes, DType::F64),
        Reduction::Norm => build::<Sum<true>>(array, reduce, axes, DType::F64),
        Reduction::Std | Reduction::Var => build::<Deviations>(array, reduce, axes, DType::F64),
        Reduction::Min | Reduction::Max => best(if is_time { own.clone() } else { number }),
        Reduction::ArgMin | Reduction::ArgMax => best(DType::I64),
    }
}

fn no_cells(reduce: &Reduce) -> Error {
    refusal(format!("an axis with no cells has no {}", reduce.name()))
}

fn build<A: Accumulator>(
    array: &Array,
    reduce: &Reduce,
    axes: &[usize],
    dtype: DType,
) -> Result<(Array, Option<Rc<dyn Computation>>)> {
    let order = array.order();
    let reduced_shape = (0..order.len()).map(|axis| if axes.contains(&axis) { array.shape()[axis] } else { 1 });
    let reducer = Rc::new(AxisReducer::<A> {
        inner: array.transposed(order),
        is_reduced: order.iter().map(|axis| axes.contains(axis)).collect(),
        position_strides: permuted(&c_strides(&reduced_shape.collect::<Vec<_>>()), order),
        reduce: reduce.clone(),
        rules: Rules {
            skips_nan: reduce.skips_nan,
            seeks_min: matches!(reduce.reduction, Reduction::Min | Reduction::ArgMin),
            is_time: matches!(array.dtype(), DType::DateTime(_) | DType::Duration(_)),
        },
        dtype: dtype.clone(),
        accumulator: PhantomData,
    });
    let kept = reducer.kept(order.to_vec());
    let ranks: Vec<usize> = kept.iter().map(|axis| kept.iter().filter(|other| *other < axis).count()).collect();
    let result = Array::new(dtype, reducer.result().shape(), reducer.clone())?.transposed(&inverse(&ranks));
    // A decompressor would have to start again for each region.
    let is_merged = result.cell_count() <= MAX_MERGED_CELLS || array.profile().access.sequential;
    Ok((result, is_merged.then_some(reducer)))
}

impl<A: Accumulator> AxisReducer<A> {
    fn kept<T>(&self, of_each_axis: Vec<T>) -> Vec<T> {
        of_each_axis
            .into_iter()
            .zip(&self.is_reduced)
            .filter(|(_, is_reduced)| !**is_reduced)
            .map(|(own, _)| own)
            .collect()
    }

    fn result(&self) -> Region {
        Region(self.kept(self.inner.whole().0))
    }

    /// The boxes of the inner array that `region` of the result is made from.
    fn tiling(&self, region: &Region) -> Tiling {
        let mut kept = region.0.iter();
        let range =
            |(whole, is_reduced): (_, &bool)| if *is_reduced { whole } else { kept.next().cloned().unwrap_or(whole) };
        let cells = Region(self.inner.whole().0.into_iter().zip(&self.is_reduced).map(range).collect());
        match self.inner.grid().filter(|_| !self.inner.profile().is_sparse) {
            Some(grid) => Tiling::on_grid(cells, grid),
            None => Tiling::flat(cells, STEP_CELLS),
        }
    }

    async fn accumulate(&self, region: &Region, share: WorkShare) -> Result<Vec<A>> {
        let mut all = vec![A::zeroed(); region.cell_count() as usize];
        let tiling = self.tiling(region);
        let tiles = share.tiles(tiling.count());
        let count = tiles.end - tiles.start;
        let mut parts = pin!(self.inner.read_each(tiles.map(|tile| tiling.tile(tile))));
        for done in 0.. {
            let Some((part, cells)) = parts.try_next().await? else { break };
            self.add_part(&mut all, region, &part, &A::Input::load(self.inner.dtype(), &cells));
            if count > REPORTED_STEPS {
                task::report("Reducing", done, count);
            }
        }
        Ok(all)
    }

    /// `values` fill `part` of the inner array, and `all` fills `region` of the result.
    fn add_part(&self, all: &mut [A], region: &Region, part: &Region, values: &[A::Input]) {
        let mut kept = c_strides(&region.shape()).into_iter().zip(region.start());
        let mut loops: Vec<Loop> = Vec::new();
        let mut offset = 0;
        let mut position = 0;
        for (axis, range) in part.0.iter().enumerate() {
            let (stride, first) = if self.is_reduced[axis] { None } else { kept.next() }.unwrap_or_default();
            let position_stride = if self.is_reduced[axis] { self.position_strides[axis] } else { 0 };
            offset += (range.start - first) * stride;
            position += range.start * position_stride;
            let own =
                Loop { count: (range.end - range.start) as usize, result_stride: stride as usize, position_stride };
            match loops.last_mut() {
                _ if own.count == 1 => {}
                Some(outer) if outer.goes_on_from(own) => *outer = Loop { count: outer.count * own.count, ..own },
                _ => loops.push(own),
            }
        }
        walk(&loops, &mut all[offset as usize..], position, values, self.rules);
    }
}

impl Loop {
    fn goes_on_from(self, inner: Self) -> bool {
        self.result_stride == inner.result_stride * inner.count
            && self.position_stride == inner.position_stride * inner.count as u64
    }

    #[inline(always)]
    fn run<A: Accumulator>(self, all: &mut [A], position: u64, values: &[A::Input], rules: Rules) {
        if self.result_stride > 0 {
            let kept = all.iter_mut().step_by(self.result_stride);
            return kept.zip(values).for_each(|(kept, value)| kept.add(*value, position, rules));
        }
        let position_at = |at: usize| position + at as u64 * self.position_stride;
        let (groups, rest) = if values.len() < 8 * LANES { (&[][..], values) } else { values.as_chunks::<LANES>() };
        let mut kept = all[0];
        if !groups.is_empty() {
            let mut lanes = [A::zeroed(); LANES];
            for (number, group) in groups.iter().enumerate() {
                for lane in 0..LANES {
                    lanes[lane].add(group[lane], position_at(number * LANES + lane), rules);
                }
            }
            lanes.iter().for_each(|lane| kept.merge(lane, rules));
        }
        (groups.len() * LANES..).zip(rest).for_each(|(at, value)| kept.add(*value, position_at(at), rules));
        all[0] = kept;
    }
}

fn walk<A: Accumulator>(loops: &[Loop], all: &mut [A], position: u64, values: &[A::Input], rules: Rules) {
    let [outer, inner @ ..] = loops else { return all[0].add(values[0], position, rules) };
    if inner.is_empty() {
        return outer.run(all, position, values, rules);
    }
    for (at, values) in values.chunks_exact(values.len() / outer.count).enumerate() {
        let all = &mut all[at * outer.result_stride..];
        let position = position + at as u64 * outer.position_stride;
        match inner {
            [last] => last.run(all, position, values, rules),
            _ => walk(inner, all, position, values, rules),
        }
    }
}

#[async_trait(?Send)]
impl<A: Accumulator> Storage for Rc<AxisReducer<A>> {
    async fn read(&self, region: &Region) -> Result<Cells> {
        A::finish(self.accumulate(region, WorkShare::WHOLE).await?, &self.reduce, &self.dtype)
    }

    fn profile(&self) -> Profile {
        let mut profile = self.inner.profile();
        if let Some(grid) = &mut profile.chunks {
            grid.0 = self.kept(std::mem::take(&mut grid.0));
        }
        // A chunk too large for memory is a sparse matrix, and its reduction is dense.
        profile.chunks.take_if(|grid| Region::whole(&grid.chunk_shape()).cell_count() > 32 * STEP_CELLS);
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

#[async_trait(?Send)]
impl<A: Accumulator> Computation for AxisReducer<A> {
    fn max_shares(&self) -> u64 {
        self.tiling(&self.result()).count()
    }

    async fn partial(&self, share: WorkShare) -> Result<Bytes> {
        Ok(bytemuck::cast_slice(&self.accumulate(&self.result(), share).await?).to_vec().into())
    }

    async fn finish(&self, partials: Vec<Bytes>) -> Result<Cells> {
        let mut all = vec![A::zeroed(); self.result().cell_count() as usize];
        for partial in partials {
            let others = partial.chunks_exact(size_of::<A>()).map(bytemuck::pod_read_unaligned);
            all.iter_mut().zip(others).for_each(|(own, other)| own.merge(&other, self.rules));
        }
        A::finish(all, &self.reduce, &self.dtype)
    }
}
