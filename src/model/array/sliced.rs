//! A slice of an array, as an array.

use std::rc::Rc;

use async_trait::async_trait;

use super::gather::Step;
use super::{
    Array, BLOCK_BYTES, Cells, ChunkGrid, Filling, Profile, Region, Slice, Span, Storage, c_strides, inverse, permuted,
};
use crate::model::DType;
use crate::source::Inputs;
use crate::{Result, task};

/// Reading this many cells for each one wanted is still cheaper than splitting the read.
const MOST_WASTE: u64 = 4096;

struct Sliced {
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
        let storage = Sliced { inner: self.storage.clone(), dtype: self.dtype.clone(), spans, share };
        Ok(Self::new(self.dtype.clone(), shape, storage)?.transposed(&inverse(&order)))
    }
}

impl Sliced {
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

    async fn read_stepped(&self, region: &Region, cover: &Region) -> Result<Cells> {
        let strides = c_strides(&cover.shape());
        let mut base = 0;
        let mut steps = Step::list(&region.shape(), &strides);
        for (axis, span) in self.spans.iter().enumerate() {
            base += (span.place(region.0[axis].start) - cover.0[axis].start) * strides[axis];
            steps[axis].stride = steps[axis].stride.wrapping_mul(span.step as isize);
        }
        Ok(self.inner.read(cover).await?.gather(&self.dtype, base as usize, &steps))
    }
}

#[async_trait(?Send)]
impl Storage for Sliced {
    async fn read(&self, region: &Region) -> Result<Cells> {
        let region = self.with_every_axis(region);
        if self.is_box() {
            return self.inner.read(&self.cover(&region)).await;
        }
        let (mut pending, mut parts) = (vec![region], Vec::new());
        while let Some(next) = pending.pop() {
            let cover = self.cover(&next);
            let most_cells = (2 * BLOCK_BYTES / self.dtype.size() as u64).min(next.cell_count() * MOST_WASTE);
            match next.halves().filter(|_| cover.cell_count() > most_cells) {
                Some((first, second)) => pending.extend([second, first]),
                None => parts.push(self.read_stepped(&next, &cover).await?),
            }
            task::pace().await;
        }
        Ok(Cells::concat(parts))
    }

    async fn read_block(&self, region: &Region) -> Result<Filling> {
        match self.is_box() {
            true => self.inner.read_block(&self.cover(&self.with_every_axis(region))).await,
            false => self.read(region).await.map(Filling::Dense),
        }
    }

    fn profile(&self) -> Profile {
        let inner = self.inner.profile();
        let chunks = inner.chunks.filter(|_| self.is_box()).map(|grid| {
            let kept = (0..self.spans.len()).filter(|axis| self.spans[*axis].keeps_axis);
            let place = |axis: usize| {
                (grid.shape[axis], (grid.offset[axis] + self.spans[axis].start) % grid.shape[axis].max(1))
            };
            let (shape, offset) = kept.map(place).unzip();
            ChunkGrid { shape, offset }
        });
        Profile { chunks, pass_bytes: inner.pass_bytes.map(|bytes| (bytes as f64 * self.share) as u64), ..inner }
    }

    fn inputs(&self) -> Inputs {
        if self.share < 1.0 { self.inner.inputs().in_part() } else { self.inner.inputs().rearranged() }
    }
}
