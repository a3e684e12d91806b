//! A slice of an array, as an array.

use std::rc::Rc;

use async_trait::async_trait;
use futures::stream::{self, StreamExt, TryStreamExt};

use super::gather::AxisStep;
use super::{
    Array, BLOCK_BYTES, BlockData, Cells, ChunkGrid, Profile, Region, RegionBuilder, Slice, Span, Storage, Tiling,
    c_strides, inverse, permuted,
};
use crate::model::DType;
use crate::source::Inputs;
use crate::{Result, task};

/// Reading this many cells for each one wanted is still cheaper than splitting the read.
const MAX_WASTE: u64 = 4096;
/// So that several chunks are being decoded at any time.
const MIN_READS_AT_ONCE: usize = 8;
const IN_FLIGHT_BYTES: u64 = 48 << 20;

struct SlicedStorage {
    inner: Rc<dyn Storage>,
    dtype: DType,
    /// One for each axis of `inner`.
    spans: Vec<Span>,
    /// Of the inner array's cells.
    share: f64,
}

impl Array {
    pub fn slice(&self, slice: &Slice) -> Result<Self> {
        let spans = slice.resolve(&self.shape)?;
        if spans.iter().zip(&self.shape).all(|(span, length)| *span == Span::of(0..*length)) {
            return Ok(self.clone());
        }
        let kept: Vec<usize> = (0..spans.len()).filter(|axis| spans[*axis].keeps_axis).collect();
        let order: Vec<usize> = self.order.iter().filter_map(|axis| kept.binary_search(axis).ok()).collect();
        let shape: Vec<u64> = order.iter().map(|place| spans[kept[*place]].count).collect();
        let share = shape.iter().product::<u64>() as f64 / self.cell_count().max(1) as f64;
        let spans = permuted(&spans, &self.order);
        let storage = SlicedStorage { inner: self.storage.clone(), dtype: self.dtype.clone(), spans, share };
        Ok(Self::new(self.dtype.clone(), shape, storage)?.transposed(&inverse(&order)))
    }
}

impl SlicedStorage {
    /// `region` with the axes that an index took away put back.
    fn with_every_axis(&self, region: &Region) -> Region {
        let mut ranges = region.0.iter().cloned();
        Region(self.spans.iter().map(|span| span.keeps_axis.then(|| ranges.next()).flatten().unwrap_or(0..1)).collect())
    }

    fn cover(&self, region: &Region) -> Region {
        Region(self.spans.iter().zip(&region.0).map(|(span, range)| span.cover(range)).collect())
    }

    fn is_box(&self) -> bool {
        self.spans.iter().all(|span| span.step == 1)
    }

    /// The cells of `region`, out of those of its `cover`.
    fn pick(&self, region: &Region, cover: &Region, cells: &Cells) -> Cells {
        let strides = c_strides(&cover.shape());
        let mut base = 0;
        let mut steps = AxisStep::list(&region.shape(), &strides);
        for (axis, span) in self.spans.iter().enumerate() {
            base += (span.place(region.0[axis].start) - cover.0[axis].start) * strides[axis];
            steps[axis].stride = steps[axis].stride.wrapping_mul(span.step as isize);
        }
        cells.gather(&self.dtype, base as usize, &steps)
    }

    /// Where in `region`, counted in C order, the cell at `position` in its `cover` is, if it is taken at all.
    fn position_in(&self, region: &Region, cover: &Region, position: u64) -> Option<u64> {
        let mut axes = self.spans.iter().zip(cover.index_of(position)).zip(&region.0);
        axes.try_fold(0, |ahead, ((span, place), range)| {
            Some(ahead * (range.end - range.start) + span.position_of(place)? - range.start)
        })
    }

    async fn read_cover(&self, region: &Region) -> Result<Cells> {
        let cover = self.cover(region);
        Ok(self.pick(region, &cover, &self.inner.read(&cover).await?))
    }

    /// For storage in which any box is cheap to read: in parts whose covers are small.
    async fn read_in_halves(&self, region: Region) -> Result<Cells> {
        let mut pending = vec![region];
        let mut parts = Vec::new();
        while let Some(next) = pending.pop() {
            let max_cells = (2 * BLOCK_BYTES / self.dtype.size() as u64).min(next.cell_count() * MAX_WASTE);
            match next.halves().filter(|_| self.cover(&next).cell_count() > max_cells) {
                Some((first, second)) => pending.extend([second, first]),
                None => parts.push(self.read_cover(&next).await?),
            }
            task::pace().await;
        }
        Ok(Cells::concat(parts))
    }

    /// With one read of each chunk that `region` takes anything from. `grid` is the inner array's.
    async fn read_by_chunks(&self, region: Region, grid: &ChunkGrid, reads_at_once: usize) -> Result<Cells> {
        let chunk_bytes = grid.chunk_shape().iter().product::<u64>() * self.dtype.size() as u64;
        let at_once = reads_at_once.max(MIN_READS_AT_ONCE).min(IN_FLIGHT_BYTES.div_ceil(chunk_bytes) as usize);
        let read = async |part: Region| Result::<_>::Ok((self.read_cover(&part).await?, part));
        let parts = Tiling::on_grid(region.clone(), grid.sliced(&self.spans)).into_tiles();
        let mut reads = stream::iter(parts.map(read)).buffer_unordered(at_once);
        let mut builder = RegionBuilder::blank(&self.dtype, &region);
        while let Some((cells, part)) = reads.try_next().await? {
            builder.paste(&part, &cells);
            task::pace().await;
        }
        Ok(builder.finish())
    }
}

#[async_trait(?Send)]
impl Storage for SlicedStorage {
    async fn read(&self, region: &Region) -> Result<Cells> {
        let region = self.with_every_axis(region);
        match self.inner.profile() {
            _ if self.is_box() => self.inner.read(&self.cover(&region)).await,
            Profile { chunks: Some(grid), is_sparse: false, reads_at_once, .. } => {
                self.read_by_chunks(region, &grid, reads_at_once).await
            }
            _ => self.read_in_halves(region).await,
        }
    }

    async fn read_block(&self, own_region: &Region) -> Result<BlockData> {
        let region = self.with_every_axis(own_region);
        let cover = self.cover(&region);
        if self.is_box() {
            return self.inner.read_block(&cover).await;
        }
        if self.inner.profile().chunks.is_none_or(|grid| Tiling::on_grid(cover.clone(), grid).count() > 1) {
            return self.read(own_region).await.map(BlockData::Dense);
        }
        Ok(match self.inner.read_block(&cover).await? {
            BlockData::Dense(cells) => BlockData::Dense(self.pick(&region, &cover, &cells)),
            BlockData::Sparse { fill, positions, cells } => {
                let moved = |(index, position)| Some((self.position_in(&region, &cover, position)?, index));
                BlockData::rearranged(
                    &self.dtype,
                    fill,
                    &cells,
                    positions.into_iter().enumerate().filter_map(moved).collect(),
                )
            }
        })
    }

    fn profile(&self) -> Profile {
        let inner = self.inner.profile();
        let chunks = inner.chunks.map(|grid| {
            let axes = grid.sliced(&self.spans).0.into_iter().zip(&self.spans);
            ChunkGrid(axes.filter(|(_, span)| span.keeps_axis).map(|(axis, _)| axis).collect())
        });
        Profile { chunks, pass_bytes: inner.pass_bytes.map(|bytes| (bytes as f64 * self.share) as u64), ..inner }
    }

    fn inputs(&self) -> Inputs {
        if self.share < 1.0 { self.inner.inputs().in_part() } else { self.inner.inputs().rearranged() }
    }
}
