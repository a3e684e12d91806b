//! An array kept as separately encoded chunks on a regular grid, in whatever format.

use std::rc::Rc;
use std::sync::Arc;

use async_trait::async_trait;
use bytes::Bytes;
use futures::stream::{self, StreamExt, TryStreamExt};

use super::{Array, BlockData, Cells, ChunkGrid, Profile, Region, RegionBuilder, Storage, Tiling};
use crate::model::{DType, Value};
use crate::source::cache::CacheHandle;
use crate::source::{Access, Inputs, SourceRef};
use crate::{Error, Result, limits, task};

/// A pass over a larger array would only push its own chunks out of the cache.
const KEPT_IN_A_PASS_BYTES: u64 = 48 << 20;
const IN_FLIGHT_BYTES: u64 = 48 << 20;
/// Handing a smaller chunk to another thread costs more than decoding it.
const THREADED_BYTES: u64 = 64 << 10;

/// Where a format keeps its chunks. An index is a place in the grid.
#[async_trait(?Send)]
pub trait ChunkStore {
    /// `None` if the chunk is absent, never because it could not be reached.
    async fn open(&self, index: &[u64]) -> Result<Option<SourceRef>>;

    /// For an error.
    fn name(&self, index: &[u64]) -> String;

    /// What a whole pass downloads, if the chunks are remote.
    fn download_bytes(&self) -> Option<u64>;

    fn inputs(&self) -> Inputs;
}

pub trait ChunkDecoder: Send + Sync {
    /// All the cells of a chunk in C order, even those past the edge of the array.
    fn decode(&self, stored: Bytes) -> Result<Cells>;
}

pub struct ChunkLayout {
    pub dtype: DType,
    pub shape: Vec<u64>,
    pub chunk_shape: Vec<u64>,
    /// The one cell that an absent chunk is full of.
    pub fill: Cells,
    pub decoder: Arc<dyn ChunkDecoder>,
}

struct Chunked {
    layout: ChunkLayout,
    store: Box<dyn ChunkStore>,
    /// By their places in C order. `None` is an absent chunk.
    decoded: CacheHandle<Option<Cells>>,
}

/// How the chunks of one read are treated.
#[derive(Clone, Copy)]
struct ChunkPolicy {
    is_kept: bool,
    /// Not for a step of a pass, which the engine has already shared among its workers.
    is_threaded: bool,
}

impl Array {
    pub fn chunked(layout: ChunkLayout, store: impl ChunkStore + 'static) -> Result<Self> {
        let storage = Chunked { layout, store: Box::new(store), decoded: CacheHandle::default() };
        Self::new(storage.layout.dtype.clone(), storage.layout.shape.clone(), storage)
    }
}

impl Chunked {
    fn grid(&self) -> ChunkGrid {
        ChunkGrid::new(self.layout.chunk_shape.clone())
    }

    fn bytes_of(&self, shape: &[u64]) -> u64 {
        shape.iter().product::<u64>() * self.layout.dtype.size() as u64
    }

    fn is_remote(&self) -> bool {
        self.store.download_bytes().is_some()
    }

    fn reads_at_once(&self, is_threaded: bool) -> usize {
        let worthwhile = match self.is_remote() {
            true => 12,
            false if cfg!(target_arch = "wasm32") => 6,
            false if is_threaded => 32,
            false => 1,
        };
        (IN_FLIGHT_BYTES / self.bytes_of(&self.layout.chunk_shape).max(1)).clamp(1, worthwhile) as usize
    }

    async fn fetch(&self, index: &[u64], is_threaded: bool) -> Result<Option<Cells>> {
        let Some(source) = self.store.open(index).await? else { return Ok(None) };
        limits::check_whole("a chunk", source.size())?;
        // Reading all of a zip's member checks its CRC.
        let stored = source.read(0..source.size()).await?;
        let decoder = self.layout.decoder.clone();
        let decode = move || decoder.decode(stored).map(Some);
        let is_worth_a_thread = is_threaded && self.bytes_of(&self.layout.chunk_shape) >= THREADED_BYTES;
        if is_worth_a_thread { on_any_thread(decode).await } else { decode() }
    }

    /// The cells of `part`, which lies within one chunk, unless that chunk is absent.
    async fn read_part(&self, part: &Region, policy: ChunkPolicy) -> Result<Option<Cells>> {
        let ChunkLayout { dtype, shape, chunk_shape, .. } = &self.layout;
        let index: Vec<u64> = part.0.iter().zip(chunk_shape).map(|(range, length)| range.start / length).collect();
        let axes = index.iter().zip(chunk_shape).zip(shape);
        let slot = axes.fold(0, |slot, ((at, length), whole)| slot * whole.div_ceil(*length) + at);
        let chunk = match self.decoded.get(slot) {
            Some(chunk) => chunk,
            None => {
                let within = |error: Error| error.within(format!("chunk {}", self.store.name(&index)));
                let chunk = Rc::new(self.fetch(&index, policy.is_threaded).await.map_err(within)?);
                if policy.is_kept {
                    self.decoded.put(slot, chunk.clone(), Option::as_ref(&chunk).map_or(0, bytes_held));
                }
                chunk
            }
        };
        let range = |(at, length): (&u64, &u64)| at * length..(at + 1).saturating_mul(*length);
        let whole = Region(index.iter().zip(chunk_shape).map(range).collect());
        Ok(Option::as_ref(&chunk).map(|cells| cells.crop(dtype, &whole, part)))
    }

    /// `None` if every chunk is absent.
    async fn read_parts(&self, region: &Region, policy: ChunkPolicy) -> Result<Option<Cells>> {
        let tiling = Tiling::on_grid(region.clone(), self.grid());
        if tiling.count() == 1 {
            return self.read_part(region, policy).await;
        }
        let policy = ChunkPolicy { is_threaded: true, ..policy };
        let read = async |part: Region| Result::<_>::Ok((self.read_part(&part, policy).await?, part));
        let mut reads = stream::iter(tiling.into_tiles().map(read)).buffer_unordered(self.reads_at_once(true));
        let mut builder = None;
        while let Some((cells, part)) = reads.try_next().await? {
            if let Some(cells) = cells {
                builder.get_or_insert_with(|| self.filled(region)).paste(&part, &cells);
            }
            task::pace().await;
        }
        Ok(builder.map(RegionBuilder::finish))
    }

    fn filled(&self, region: &Region) -> RegionBuilder {
        RegionBuilder::new(&self.layout.dtype, region, &self.layout.fill)
    }
}

#[async_trait(?Send)]
impl Storage for Chunked {
    async fn read(&self, region: &Region) -> Result<Cells> {
        let cells = self.read_parts(region, ChunkPolicy { is_kept: true, is_threaded: true }).await?;
        Ok(cells.unwrap_or_else(|| self.filled(region).finish()))
    }

    async fn read_block(&self, region: &Region) -> Result<BlockData> {
        let ChunkLayout { dtype, shape, fill, .. } = &self.layout;
        let is_kept = self.is_remote() || self.bytes_of(shape) <= KEPT_IN_A_PASS_BYTES;
        Ok(match self.read_parts(region, ChunkPolicy { is_kept, is_threaded: false }).await? {
            Some(cells) => BlockData::Dense(cells),
            None => BlockData::Sparse {
                fill: fill.clone(),
                positions: Vec::new(),
                cells: Cells::from_values(dtype, vec![])?,
            },
        })
    }

    fn profile(&self) -> Profile {
        Profile {
            access: Access { remote: self.is_remote(), ..Access::default() },
            chunks: Some(self.grid()),
            pass_bytes: self.store.download_bytes(),
            reads_at_once: self.reads_at_once(false),
            is_sparse: false,
        }
    }

    fn inputs(&self) -> Inputs {
        self.store.inputs()
    }
}

#[cfg(not(target_arch = "wasm32"))]
async fn on_any_thread<T: Send + 'static>(work: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T> {
    let (sender, receiver) = futures::channel::oneshot::channel();
    // A panic that reached rayon would end the process.
    let work = std::panic::AssertUnwindSafe(move || _ = sender.send(work()));
    rayon::spawn(move || _ = std::panic::catch_unwind(work));
    receiver.await.map_err(|_| Error::WorkerDied("a decoder failed".to_owned()))?
}

/// A web worker has no threads.
#[cfg(target_arch = "wasm32")]
async fn on_any_thread<T>(work: impl FnOnce() -> T) -> T {
    work()
}

fn bytes_held(cells: &Cells) -> usize {
    match cells {
        Cells::Packed(bytes) => bytes.len(),
        Cells::Objects(values) => values.iter().map(|value| size_of::<Value>() + value.held_bytes()).sum(),
    }
}
