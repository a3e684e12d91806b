//! A lazy array: a dtype, a shape, and a storage that answers "read this region".

mod annotations;
mod bits;
mod cells;
mod chunked;
mod field;
mod gather;
mod grid;
mod mapped;
mod plan;
mod region;
mod reshaped;
mod slice;
mod sliced;
mod stack;
mod storage;
mod strided;
mod tiling;
mod zipped;

use std::ops::Range;
use std::rc::Rc;

use bytes::Bytes;
use futures::FutureExt;
use futures::stream::{self, LocalBoxStream, Stream, StreamExt};

pub use self::annotations::{Annotations, NamedAxis};
pub use self::bits::BitLayout;
pub use self::cells::{Cells, RegionBuilder};
pub use self::chunked::{ChunkDecoder, ChunkLayout, ChunkStore};
use self::field::BandCache;
use self::gather::AxisStep;
pub use self::grid::{ChunkGrid, GridAxis};
pub use self::region::{Region, c_strides, cell_count};
pub use self::slice::{Selector, Slice, Span};
pub use self::storage::{Block, BlockData, Profile, Storage};
pub use self::strided::Strided;
pub use self::tiling::Tiling;
pub use self::zipped::broadcast_shape;
use super::{ByteOrder, DType, Value};
use crate::source::{self, Inputs, PartialCrcs};
use crate::task::Started;
use crate::{Error, Result, limits, task};

/// A pass takes about this much at a time: enough to hide the cost of a read, and little enough to stay in cache.
const BLOCK_BYTES: u64 = 1 << 20;

#[derive(Clone)]
pub struct Array {
    dtype: DType,
    shape: Vec<u64>,
    /// Axis n of the storage is axis `order[n]` of the array.
    order: Vec<usize>,
    storage: Rc<dyn Storage>,
    /// Shared by the fields of wide records.
    bands: Option<Rc<BandCache>>,
    pub annotations: Rc<Annotations>,
}

impl Array {
    pub fn new(dtype: DType, shape: Vec<u64>, storage: impl Storage + 'static) -> Result<Self> {
        limits::check_axes(shape.len())?;
        // Zeros are left out, so that no product over some of the axes can overflow either.
        let mut factors = shape.iter().copied().chain([dtype.size() as u64]).filter(|factor| *factor > 0);
        if factors.try_fold(1, u64::checked_mul).is_none_or(|bytes| bytes > i64::MAX as u64) {
            return Err(Error::malformed("as an array", format!("the shape {shape:?} is impossibly large")));
        }
        let storage: Rc<dyn Storage> = Rc::new(storage);
        let bands = BandCache::of(&dtype, &shape, &storage);
        Ok(Self { order: (0..shape.len()).collect(), dtype, shape, storage, bands, annotations: Rc::default() })
    }

    /// From cells in memory, in C order.
    pub fn from_bytes(dtype: DType, byte_order: ByteOrder, shape: Vec<u64>, bytes: impl Into<Bytes>) -> Result<Self> {
        Strided::new(source::memory(bytes), 0, dtype, byte_order).c_order(shape)
    }

    /// From values in C order, each converted as by [`DType::encode`].
    pub fn from_values(dtype: DType, shape: Vec<u64>, values: Vec<Value>) -> Result<Self> {
        if cell_count(&shape) != Some(values.len() as u64) {
            return Err(Error::malformed("as an array", format!("{} values cannot fill {shape:?}", values.len())));
        }
        match Cells::from_values(&dtype, values)? {
            Cells::Packed(bytes) => Self::from_bytes(dtype, ByteOrder::Little, shape, bytes),
            cells => Self::new(dtype, shape.clone(), storage::Objects { whole: Region::whole(&shape), cells }),
        }
    }

    pub fn dtype(&self) -> &DType {
        &self.dtype
    }

    pub fn shape(&self) -> &[u64] {
        &self.shape
    }

    /// The axes from the slowest to the fastest in storage.
    pub fn order(&self) -> &[usize] {
        &self.order
    }

    pub fn cell_count(&self) -> u64 {
        self.shape.iter().product()
    }

    /// Once loaded.
    pub fn bytes(&self) -> u64 {
        self.cell_count() * self.dtype.size() as u64
    }

    pub fn whole(&self) -> Region {
        Region::whole(&self.shape)
    }

    /// Its chunk grid is in the axes of the storage; see [`Self::order`].
    pub fn profile(&self) -> Profile {
        self.storage.profile()
    }

    /// As NumPy's `transpose`: axis n of the result is axis `axes[n]` of this. `axes` must be a permutation.
    pub fn transposed(&self, axes: &[usize]) -> Self {
        let place = inverse(axes);
        let order = self.order.iter().map(|axis| place[*axis]).collect();
        Self { shape: permuted(&self.shape, axes), order, annotations: Rc::default(), ..self.clone() }
    }

    pub fn annotated(mut self, change: impl FnOnce(&mut Annotations)) -> Self {
        change(Rc::make_mut(&mut self.annotations));
        self
    }

    /// The cells of `region`, in C order.
    pub async fn read(&self, region: &Region) -> Result<Cells> {
        region.check_within(&self.shape)?;
        limits::check_whole("a region", region.cell_count() * self.dtype.size() as u64)?;
        if region.cell_count() == 0 || self.dtype.size() == 0 {
            return Cells::from_values(&self.dtype, Vec::new());
        }
        Ok(self.in_c_order(self.storage.read(&region.permuted(&self.order)).await?, region))
    }

    /// `cells` fill `region` in the order of the storage.
    fn in_c_order(&self, cells: Cells, region: &Region) -> Cells {
        if self.order.is_sorted() {
            return cells;
        }
        let strides = permuted(&c_strides(&region.permuted(&self.order).shape()), &inverse(&self.order));
        cells.gather(&self.dtype, 0, &AxisStep::list(&region.shape(), &strides))
    }

    /// As [`Self::read`] for each of `regions` in turn, reading ahead.
    pub fn read_each(&self, regions: impl Iterator<Item = Region>) -> impl Stream<Item = Result<(Region, Cells)>> {
        let profile = self.profile();
        let depth = if profile.access.sequential { 1 } else { profile.reads_at_once.max(1) };
        let reads = regions.map(async |region| self.read(&region).await.map(|cells| (region, cells)));
        stream::iter(reads).buffered(depth).then(|read| task::pace().map(|()| read))
    }

    /// The values of `region`, in C order.
    pub async fn values(&self, region: &Region) -> Result<Vec<Value>> {
        limits::check_whole("a region", region.cell_count().saturating_mul(size_of::<Value>() as u64))?;
        let cells = self.read(region).await?;
        Ok((0..region.cell_count() as usize).map(|index| cells.value(&self.dtype, index)).collect())
    }

    /// The boxes, in the axes of the storage, in which one pass reads the whole array.
    pub fn tiling(&self) -> Tiling {
        let whole = self.whole().permuted(&self.order);
        let Profile { chunks, access, .. } = self.profile();
        // A decompressor reads ahead by itself, and a parallel inflate decodes the block at the end of each segment twice.
        let block_bytes = if access.sequential { BLOCK_BYTES / 2 } else { BLOCK_BYTES };
        match chunks {
            Some(grid) => Tiling::on_grid(whole, grid),
            None => Tiling::flat(whole, block_bytes / self.dtype.size().max(1) as u64),
        }
    }

    /// Along the array's own axes.
    pub fn grid(&self) -> Option<ChunkGrid> {
        self.profile().chunks.map(|grid| grid.permuted(&inverse(&self.order)))
    }

    /// `region` cut where the chunks of the storage meet.
    pub fn chunks_of(&self, region: Region) -> Tiling {
        match self.grid() {
            Some(grid) => Tiling::on_grid(region, grid),
            None => Tiling::flat(region, u64::MAX),
        }
    }

    /// The cells of `region` in C order, and sparse if they are stored so. See [`Storage::read_block`].
    pub async fn read_block_data(&self, region: &Region) -> Result<BlockData> {
        let stored = region.permuted(&self.order);
        Ok(match self.storage.read_block(&stored).await? {
            BlockData::Dense(cells) => BlockData::Dense(self.in_c_order(cells, region)),
            BlockData::Sparse { fill, positions, cells } if !self.order.is_sorted() => {
                let lengths = stored.shape();
                let strides = permuted(&c_strides(&region.shape()), &self.order);
                let step = |(rest, place): (u64, u64), (length, stride): (&u64, &u64)| {
                    (rest / length, place + rest % length * stride)
                };
                let moved =
                    positions.iter().map(|position| lengths.iter().zip(&strides).rev().fold((*position, 0), step).1);
                BlockData::rearranged(&self.dtype, fill, &cells, moved.zip(0..).collect())
            }
            sparse => sparse,
        })
    }

    /// One pass over the given `tiles` of [`Self::tiling`], reading ahead. Finish with [`Self::verify`].
    pub fn blocks(&self, tiles: Range<u64>) -> LocalBoxStream<'static, Result<Block>> {
        let array = self.clone();
        let tiling = self.tiling();
        let profile = self.profile();
        let depth = if profile.access.sequential { 1 } else { profile.reads_at_once.max(1) };
        let reads = tiles.map(move |index| {
            let array = array.clone();
            let stored = tiling.tile(index);
            async move {
                let block_data = array.storage.read_block(&stored).await?;
                Ok(Block { region: stored.permuted(&inverse(&array.order)), order: array.order, block_data })
            }
        });
        if profile.chunks.is_some() {
            // Reading a chunk can take several steps, so those under way must all be kept going.
            return stream::iter(reads).buffered(depth).then(|block| task::pace().map(|()| block)).boxed_local();
        }
        let next = move |(mut reads, mut started): (_, std::collections::VecDeque<_>)| async move {
            task::pace().await;
            while started.len() < depth
                && let Some(read) = Iterator::next(&mut reads)
            {
                started.push_back(Started::new(read).await);
            }
            Some((started.pop_front()?.finish().await, (reads, started)))
        };
        stream::unfold((reads, Default::default()), next).boxed_local()
    }

    pub fn inputs(&self) -> Inputs {
        self.storage.inputs()
    }

    /// Nothing that covers a whole array is final before this. See [`Inputs::verify`].
    pub async fn verify(&self) -> Result<()> {
        self.inputs().verify(&PartialCrcs::default()).await
    }
}

/// Item n of the result is item `axes[n]`.
pub fn permuted<T: Clone>(items: &[T], axes: &[usize]) -> Vec<T> {
    axes.iter().map(|axis| items[*axis].clone()).collect()
}

/// The permutation that undoes `axes`.
pub fn inverse(axes: &[usize]) -> Vec<usize> {
    let mut inverse = vec![0; axes.len()];
    for (place, axis) in axes.iter().enumerate() {
        inverse[*axis] = place;
    }
    inverse
}
