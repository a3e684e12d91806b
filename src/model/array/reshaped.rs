//! The same cells in another shape.

use std::ops::Range;
use std::rc::Rc;

use async_trait::async_trait;

use super::gather::AxisStep;
use super::{Array, BLOCK_BYTES, BlockData, Cells, GridAxis, Profile, Region, Storage, Tiling, c_strides, inverse};
use crate::source::Inputs;
use crate::{Result, task};

/// Reading this many cells for each one wanted is still cheaper than splitting the read.
const MAX_WASTE: u64 = 4096;

/// With one more axis, of length one, before the others.
struct Lifted(Rc<dyn Storage>);

struct Reshaped {
    inner: Array,
    shape: Vec<u64>,
    /// Runs of old axes, each with the run of new ones that holds the same cells.
    groups: Vec<[Range<usize>; 2]>,
}

impl Array {
    pub fn with_new_axis(&self, axis: usize) -> Result<Self> {
        let shape = [vec![1], super::permuted(&self.shape, &self.order)].concat();
        let order: Vec<usize> =
            std::iter::once(axis).chain(self.order.iter().map(|own| own + usize::from(*own >= axis))).collect();
        Ok(Self::new(self.dtype.clone(), shape, Lifted(self.storage.clone()))?.transposed(&inverse(&order)))
    }

    /// With axes of length one before its own, until it has `rank`.
    pub fn with_rank(&self, rank: usize) -> Result<Self> {
        (self.shape.len()..rank).try_fold(self.clone(), |array, _| array.with_new_axis(0))
    }

    /// In C order. `shape` has as many cells.
    pub fn reshaped(&self, shape: Vec<u64>) -> Result<Self> {
        if shape == self.shape {
            return Ok(self.clone());
        }
        let groups = if self.cell_count() == 0 { Vec::new() } else { groups([&self.shape, &shape]) };
        Self::new(self.dtype.clone(), shape.clone(), Reshaped { inner: self.clone(), shape, groups })
    }
}

fn groups(shapes: [&[u64]; 2]) -> Vec<[Range<usize>; 2]> {
    let mut groups = Vec::new();
    let mut ends = [0, 0];
    let mut cells = [1, 1];
    let mut starts = ends;
    while let Some(side) = (0..2).filter(|side| ends[*side] < shapes[*side].len()).min_by_key(|side| cells[*side]) {
        cells[side] *= shapes[side][ends[side]];
        ends[side] += 1;
        if cells[0] == cells[1] {
            groups.push([0, 1].map(|side| starts[side]..ends[side]));
            starts = ends;
        }
    }
    groups
}

#[async_trait(?Send)]
impl Storage for Lifted {
    async fn read(&self, region: &Region) -> Result<Cells> {
        self.0.read(&Region(region.0[1..].to_vec())).await
    }

    async fn read_block(&self, region: &Region) -> Result<BlockData> {
        self.0.read_block(&Region(region.0[1..].to_vec())).await
    }

    fn profile(&self) -> Profile {
        let mut profile = self.0.profile();
        profile.chunks.iter_mut().for_each(|grid| grid.0.insert(0, GridAxis::new(1)));
        profile
    }

    fn inputs(&self) -> Inputs {
        self.0.inputs()
    }
}

fn position(index: impl Iterator<Item = u64>, shape: &[u64]) -> u64 {
    index.zip(c_strides(shape)).map(|(at, stride)| at * stride).sum()
}

/// The smallest box in `shape` whose cells follow each other in C order, and include these.
fn unbroken_cover(shape: &[u64], first: u64, last: u64) -> Region {
    let mut cover = Region::whole(shape);
    let [first, last] = [first, last].map(|position| cover.index_of(position));
    for (axis, range) in cover.0.iter_mut().enumerate() {
        *range = first[axis]..last[axis] + 1;
        if first[axis] != last[axis] {
            break;
        }
    }
    cover
}

impl Reshaped {
    /// A box of the inner array that holds `region`, where that begins among its cells, and the stride of each axis.
    fn cover(&self, region: &Region) -> (Region, u64, Vec<u64>) {
        let mut cover = Region::default();
        let mut start = 0;
        let mut strides: Vec<u64> = Vec::new();
        for [old, new] in self.groups.iter().cloned() {
            let old_shape = &self.inner.shape[old];
            let new_shape = &self.shape[new.clone()];
            let ranges = &region.0[new];
            let first = position(ranges.iter().map(|range| range.start), new_shape);
            let own = unbroken_cover(old_shape, first, position(ranges.iter().map(|range| range.end - 1), new_shape));
            start = start * own.cell_count() + first - position(own.start().into_iter(), old_shape);
            strides.iter_mut().for_each(|stride| *stride *= own.cell_count());
            strides.extend(c_strides(new_shape));
            cover.0.extend(own.0);
        }
        (cover, start, strides)
    }
}

#[async_trait(?Send)]
impl Storage for Reshaped {
    async fn read(&self, region: &Region) -> Result<Cells> {
        let dtype = &self.inner.dtype;
        let mut pending = vec![region.clone()];
        let mut parts = Vec::new();
        while let Some(next) = pending.pop() {
            let (cover, start, strides) = self.cover(&next);
            let small = (2 * BLOCK_BYTES / dtype.size() as u64).min(next.cell_count() * MAX_WASTE);
            match next.halves().filter(|_| cover.cell_count() > small.max(2 * next.cell_count())) {
                Some((first, second)) => pending.extend([second, first]),
                None => {
                    let cells = self.inner.read(&cover).await?;
                    parts.push(cells.gather(dtype, start as usize, &AxisStep::list(&next.shape(), &strides)));
                }
            }
            task::pace().await;
        }
        Ok(Cells::concat(parts))
    }

    fn profile(&self) -> Profile {
        let inner = self.inner.profile();
        // Tiles as large as those in which the inner array is read in C order, or it would be read many times over.
        let is_plain = inner.chunks.is_none() && self.inner.order.is_sorted();
        let cells = Region::whole(&self.inner.c_order_tiling().grid().chunk_shape()).cell_count();
        let chunks = (!is_plain).then(|| Tiling::flat(Region::whole(&self.shape), cells).grid().clone());
        Profile { chunks, is_sparse: false, reads_at_once: if is_plain { inner.reads_at_once } else { 1 }, ..inner }
    }

    fn inputs(&self) -> Inputs {
        self.inner.inputs().rearranged()
    }
}
