//! An array's storage: finds, fetches and decodes the chunks that a region touches.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use async_trait::async_trait;
use futures::future::{FutureExt, LocalBoxFuture, OptionFuture, WeakShared};
use futures::stream::{self, StreamExt, TryStreamExt};

use super::census::Census;
use super::files::Files;
use super::layout::Layout;
use super::metadata::Metadata;
use super::shard::Shard;
use crate::model::{Cells, ChunkGrid, Filling, Mosaic, Profile, Region, Storage, Tiling, Value, inverse, permuted};
use crate::source::cache::Shelf;
use crate::source::{Access, Inputs, SourceRef};
use crate::{Error, Result, limits, task};

/// A pass over a larger array would only push its own chunks out of the cache.
const KEPT_IN_A_PASS_BYTES: u64 = 48 << 20;
const IN_FLIGHT_BYTES: u64 = 48 << 20;
/// An open shard holds a file descriptor. Counting that as memory bounds how many are open.
const DESCRIPTOR_BYTES: u64 = if cfg!(target_arch = "wasm32") { 1 << 10 } else { 4 << 20 };
/// Handing a smaller chunk to another thread costs more than decoding it.
const THREADED_BYTES: u64 = 64 << 10;

type OpeningShard = WeakShared<LocalBoxFuture<'static, Result<Option<Rc<Shard>>>>>;

/// Why a chunk is read.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Purpose {
    /// For a region within it.
    Alone,
    /// For a region that spans several.
    Mosaic,
    /// For a step of a pass, which the engine has already shared among its workers.
    Pass,
}

pub struct Chunks {
    pub files: Rc<Files>,
    pub metadata: Metadata,
    pub layout: Layout,
    pub census: Census,
    /// `None` is an absent chunk or shard.
    decoded: Shelf<Option<Cells>>,
    /// One for each level of sharding.
    shards: Vec<Shelf<Option<Rc<Shard>>>>,
    /// By level and slot, so that the chunks of one shard wait for one fetch of its index.
    opening: RefCell<HashMap<(usize, u64), OpeningShard>>,
}

impl Chunks {
    pub async fn new(files: Files, metadata: Metadata) -> Result<Self> {
        let layout = Layout::new(&metadata)?;
        let shards = layout.shardings.iter().map(|_| Shelf::default()).collect();
        let census = Census::take(&files, &metadata).await;
        Ok(Self {
            files: files.into(),
            metadata,
            layout,
            census,
            decoded: Shelf::default(),
            shards,
            opening: RefCell::default(),
        })
    }

    fn grid(&self) -> ChunkGrid {
        ChunkGrid::new(self.layout.chunk.stored_shape())
    }

    /// Which box of `shape` the array's `cell` lies in, counted in C order.
    fn slot(&self, cell: &[u64], shape: &[u64]) -> u64 {
        let axes = cell.iter().zip(shape).zip(&self.metadata.shape);
        axes.fold(0, |slot, ((at, length), whole)| slot * whole.div_ceil(*length) + at / length)
    }

    /// Where in the grid of files `cell` lies.
    fn file_index(&self, cell: &[u64]) -> Vec<u64> {
        cell.iter().zip(&self.metadata.chunk_shape).map(|(at, length)| at / length).collect()
    }

    /// The stored bytes of the chunk around `cell`.
    async fn stored(&self, cell: &[u64]) -> Result<Option<SourceRef>> {
        let mut part = None;
        for (level, sharding) in self.layout.shardings.iter().enumerate() {
            let Some(shard) = self.shard(level, cell, part).await? else { return Ok(None) };
            let Some(inner) = sharding.part(&shard, cell)? else { return Ok(None) };
            part = Some(inner);
        }
        part_or_file(part, self.files.clone(), self.file_index(cell)).await
    }

    /// The shard around `cell`, which is `part` of an outer one or else a file.
    async fn shard(&self, level: usize, cell: &[u64], part: Option<SourceRef>) -> Result<Option<Rc<Shard>>> {
        let (sharding, shelf) = (&self.layout.shardings[level], &self.shards[level]);
        let slot = self.slot(cell, &sharding.shard.shape);
        if let Some(shard) = shelf.get(slot) {
            return Ok(Option::clone(&shard));
        }
        let under_way = self.opening.borrow().get(&(level, slot)).and_then(WeakShared::upgrade);
        let opening = under_way.unwrap_or_else(|| {
            let (source, sharding) = (part_or_file(part, self.files.clone(), self.file_index(cell)), sharding.clone());
            let open =
                async move { OptionFuture::from(source.await?.map(|source| sharding.open(source))).await.transpose() };
            open.boxed_local().shared()
        });
        self.opening.borrow_mut().extend(opening.downgrade().map(|weak| ((level, slot), weak)));
        let shard = opening.await;
        self.opening.borrow_mut().remove(&(level, slot));
        let shard = shard?;
        let held = shard.as_ref().map_or(0, |shard| sharding.bytes_held(shard) + DESCRIPTOR_BYTES);
        shelf.put(slot, Rc::new(shard.clone()), held as usize);
        Ok(shard)
    }

    async fn fetch(&self, cell: &[u64], purpose: Purpose) -> Result<Option<Cells>> {
        let Some(source) = self.stored(cell).await? else { return Ok(None) };
        limits::check_whole("a chunk", source.size())?;
        // Reading all of a zip's member checks its CRC; a shard's is left to `verify`.
        let (stored, codec) = (source.read(0..source.size()).await?, self.layout.codec.clone());
        let is_worth_a_thread = purpose == Purpose::Mosaic && codec.plain_bytes() >= THREADED_BYTES;
        let decode = move || codec.decode(stored).map(Some);
        if is_worth_a_thread { on_any_thread(decode).await } else { decode() }
    }

    /// The cells of `part`, which lies within one chunk, unless that chunk is absent.
    async fn read_part(&self, part: &Region, purpose: Purpose) -> Result<Option<Cells>> {
        let chunk = &self.layout.chunk;
        let cell = permuted(&part.start(), &inverse(&chunk.order));
        let slot = self.slot(&cell, &chunk.shape);
        let cells = match self.decoded.get(slot) {
            Some(cells) => cells,
            None => {
                let within =
                    |error: Error| error.within(format!("chunk {}", self.files.keys().name(&self.file_index(&cell))));
                let cells = Rc::new(self.fetch(&cell, purpose).await.map_err(within)?);
                if purpose != Purpose::Pass
                    || self.files.place.folder.is_remote()
                    || self.bytes() <= KEPT_IN_A_PASS_BYTES
                {
                    self.decoded.put(slot, cells.clone(), Option::as_ref(&cells).map_or(0, bytes_held));
                }
                cells
            }
        };
        let around = |(at, length): (u64, u64)| at - at % length..(at - at % length).saturating_add(length);
        let whole = Region(part.start().into_iter().zip(chunk.stored_shape()).map(around).collect());
        Ok(Option::as_ref(&cells).map(|cells| cells.crop(&self.metadata.dtype, &whole, part)))
    }

    fn reads_at_once(&self, purpose: Purpose) -> usize {
        let worthwhile = match self.files.place.folder.is_remote() {
            true => 12,
            false if cfg!(target_arch = "wasm32") => 6,
            false if purpose == Purpose::Mosaic => 32,
            false => 1,
        };
        (IN_FLIGHT_BYTES / self.layout.codec.plain_bytes().max(1)).clamp(1, worthwhile) as usize
    }

    pub fn bytes(&self) -> u64 {
        self.metadata.shape.iter().product::<u64>() * self.metadata.dtype.size() as u64
    }
}

async fn part_or_file(part: Option<SourceRef>, files: Rc<Files>, index: Vec<u64>) -> Result<Option<SourceRef>> {
    if part.is_some() { Ok(part) } else { files.open(index).await }
}

#[cfg(not(target_arch = "wasm32"))]
async fn on_any_thread<T: Send + 'static>(work: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T> {
    let (sender, receiver) = futures::channel::oneshot::channel();
    // A panic that reached rayon would end the process.
    let work = std::panic::AssertUnwindSafe(move || drop(sender.send(work())));
    rayon::spawn(move || drop(std::panic::catch_unwind(work)));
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

#[async_trait(?Send)]
impl Storage for Chunks {
    async fn read(&self, region: &Region) -> Result<Cells> {
        let Metadata { dtype, fill, .. } = &self.metadata;
        let tiling = Tiling::on_grid(region.clone(), self.grid());
        if tiling.count() == 1 {
            let cells = self.read_part(region, Purpose::Alone).await?;
            return Ok(cells.unwrap_or_else(|| Mosaic::new(dtype, region, fill).finish()));
        }
        let reads = tiling
            .into_tiles()
            .map(|part| async { Result::<_>::Ok((self.read_part(&part, Purpose::Mosaic).await?, part)) });
        let mut reads = stream::iter(reads).buffer_unordered(self.reads_at_once(Purpose::Mosaic));
        let mut mosaic = Mosaic::new(dtype, region, fill);
        while let Some((cells, part)) = reads.try_next().await? {
            if let Some(cells) = cells {
                mosaic.paste(&part, &cells);
            }
            task::pace().await;
        }
        Ok(mosaic.finish())
    }

    async fn read_block(&self, region: &Region) -> Result<Filling> {
        let Metadata { dtype, fill, .. } = &self.metadata;
        Ok(match self.read_part(region, Purpose::Pass).await? {
            Some(cells) => Filling::Dense(cells),
            None => {
                Filling::Sparse { fill: fill.clone(), positions: Vec::new(), cells: Cells::from_values(dtype, vec![])? }
            }
        })
    }

    fn profile(&self) -> Profile {
        let remote = self.files.place.folder.is_remote();
        Profile {
            access: Access { remote, ..Access::default() },
            chunks: Some(self.grid()),
            pass_bytes: remote.then(|| self.census.download_bytes(self.bytes())),
            reads_at_once: self.reads_at_once(Purpose::Pass),
        }
    }

    fn inputs(&self) -> Inputs {
        self.files.inputs(!self.layout.shardings.is_empty())
    }
}
