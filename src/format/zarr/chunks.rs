//! An array's storage: finds, fetches and decodes the chunks that a region touches.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use async_trait::async_trait;
use futures::lock::Mutex;
use futures::stream::{self, StreamExt, TryStreamExt};

use super::census::Census;
use super::layout::Layout;
use super::metadata::Metadata;
use super::shard::Shard;
use super::store::Place;
use crate::model::{Cells, ChunkGrid, Filling, Mosaic, Profile, Region, Storage, Tiling, Value, inverse, permuted};
use crate::source::cache::Shelf;
use crate::source::{Access, Piece, SourceRef};
use crate::{Error, Result, limits, task};

/// A pass over a larger array would only push its own chunks out of the cache.
const KEPT_IN_A_PASS_BYTES: u64 = 48 << 20;
const IN_FLIGHT_BYTES: u64 = 48 << 20;
/// An open shard holds a file descriptor. Counting that as memory bounds how many are open.
const DESCRIPTOR_BYTES: u64 = if cfg!(target_arch = "wasm32") { 1 << 10 } else { 4 << 20 };

pub struct Chunks {
    pub place: Place,
    pub metadata: Metadata,
    pub layout: Layout,
    pub census: Census,
    /// `None` is an absent chunk or shard.
    decoded: Shelf<Option<Cells>>,
    /// One for each level of sharding.
    shards: Vec<Shelf<Option<Rc<Shard>>>>,
    /// By file, so that the chunks of one shard wait for one fetch of its index.
    opening: RefCell<HashMap<u64, Rc<Mutex<()>>>>,
}

impl Chunks {
    pub async fn new(place: Place, metadata: Metadata) -> Result<Self> {
        let layout = Layout::new(&metadata)?;
        let shards = layout.shardings.iter().map(|_| Shelf::default()).collect();
        let census = Census::take(&place, &metadata).await;
        Ok(Self { place, metadata, layout, census, decoded: Shelf::default(), shards, opening: RefCell::default() })
    }

    fn grid(&self) -> ChunkGrid {
        ChunkGrid::new(self.layout.chunk.stored_shape())
    }

    /// Which box of `shape` the array's `cell` lies in, counted in C order.
    fn slot(&self, cell: &[u64], shape: &[u64]) -> u64 {
        let axes = cell.iter().zip(shape).zip(&self.metadata.shape);
        axes.fold(0, |slot, ((at, length), whole)| slot * whole.div_ceil(*length) + at / length)
    }

    fn key(&self, cell: &[u64]) -> String {
        let index: Vec<u64> = cell.iter().zip(&self.metadata.chunk_shape).map(|(at, length)| at / length).collect();
        self.metadata.keys.encode(&index).as_str().to_owned()
    }

    /// The stored bytes of the unit around `cell` that lies `depth` shards deep.
    async fn stored(&self, cell: &[u64], depth: usize) -> Result<Option<SourceRef>> {
        let Some(level) = depth.checked_sub(1) else {
            return Ok(self.place.folder.open(&self.key(cell)).await?.map(|member| member.source));
        };
        let (sharding, shelf) = (&self.layout.shardings[level], &self.shards[level]);
        let slot = self.slot(cell, &sharding.shard.shape);
        let shard = match shelf.get(slot) {
            Some(shard) => Option::clone(&shard),
            None => {
                let shard = match Box::pin(self.stored(cell, level)).await? {
                    Some(source) => Some(sharding.open(source).await?),
                    None => None,
                };
                let held = shard.as_ref().map_or(0, |shard| sharding.bytes_held(shard) + DESCRIPTOR_BYTES);
                shelf.put(slot, Rc::new(shard.clone()), held as usize);
                shard
            }
        };
        shard.map_or(Ok(None), |shard| sharding.part(&shard, cell))
    }

    async fn fetch(&self, cell: &[u64]) -> Result<Option<Cells>> {
        let turn = {
            let mut opening = self.opening.borrow_mut();
            opening.retain(|_, turn| Rc::strong_count(turn) > 1);
            opening.entry(self.slot(cell, &self.metadata.chunk_shape)).or_default().clone()
        };
        let guard = turn.lock().await;
        let Some(source) = self.stored(cell, self.layout.shardings.len()).await? else { return Ok(None) };
        drop(guard);
        limits::check_whole("a chunk", source.size())?;
        // Reading all of a zip's member checks its CRC; a shard's is left to `verify`.
        self.layout.codec.decode(source.read(0..source.size()).await?).map(Some)
    }

    /// The cells of `part`, which lies within one chunk, unless that chunk is absent.
    async fn read_part(&self, part: &Region, keep: bool) -> Result<Option<Cells>> {
        let chunk = &self.layout.chunk;
        let cell = permuted(&part.start(), &inverse(&chunk.order));
        let slot = self.slot(&cell, &chunk.shape);
        let cells = match self.decoded.get(slot) {
            Some(cells) => cells,
            None => {
                let within = |error: Error| error.within(format!("chunk {}", self.key(&cell)));
                let cells = Rc::new(self.fetch(&cell).await.map_err(within)?);
                if keep {
                    self.decoded.put(slot, cells.clone(), Option::as_ref(&cells).map_or(0, bytes_held));
                }
                cells
            }
        };
        let around = |(at, length): (u64, u64)| at - at % length..(at - at % length).saturating_add(length);
        let whole = Region(part.start().into_iter().zip(chunk.stored_shape()).map(around).collect());
        Ok(Option::as_ref(&cells).map(|cells| cells.crop(&self.metadata.dtype, &whole, part)))
    }

    fn reads_at_once(&self) -> usize {
        let worthwhile = match self.place.folder.is_remote() {
            true => 12,
            false if cfg!(target_arch = "wasm32") => 6,
            false => 1,
        };
        (IN_FLIGHT_BYTES / self.layout.codec.plain_bytes().max(1)).clamp(1, worthwhile) as usize
    }

    fn bytes(&self) -> u64 {
        self.metadata.shape.iter().product::<u64>() * self.metadata.dtype.size() as u64
    }
}

fn bytes_held(cells: &Cells) -> usize {
    let held = |value: &Value| match value {
        Value::Text(text) => text.len(),
        Value::Bytes(bytes) => bytes.len(),
        _ => 0,
    };
    match cells {
        Cells::Packed(bytes) => bytes.len(),
        Cells::Objects(values) => values.iter().map(|value| size_of::<Value>() + held(value)).sum(),
    }
}

#[async_trait(?Send)]
impl Storage for Chunks {
    async fn read(&self, region: &Region) -> Result<Cells> {
        let Metadata { dtype, fill, .. } = &self.metadata;
        let tiling = Tiling::on_grid(region.clone(), self.grid());
        if tiling.count() == 1 {
            let cells = self.read_part(region, true).await?;
            return Ok(cells.unwrap_or_else(|| Mosaic::new(dtype, region, fill).finish()));
        }
        let reads =
            tiling.into_tiles().map(|part| async { Result::<_>::Ok((self.read_part(&part, true).await?, part)) });
        let mut reads = stream::iter(reads).buffer_unordered(self.reads_at_once());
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
        let keep = self.place.folder.is_remote() || self.bytes() <= KEPT_IN_A_PASS_BYTES;
        Ok(match self.read_part(region, keep).await? {
            Some(cells) => Filling::Dense(cells),
            None => {
                Filling::Sparse { fill: fill.clone(), positions: Vec::new(), cells: Cells::from_values(dtype, vec![])? }
            }
        })
    }

    fn profile(&self) -> Profile {
        let remote = self.place.folder.is_remote();
        Profile {
            access: Access { remote, ..Access::default() },
            chunks: Some(self.grid()),
            pass_bytes: remote.then(|| self.census.download_bytes(self.bytes())),
            reads_at_once: self.reads_at_once(),
        }
    }

    /// A shard in a zip was read by range, so the zip's CRC has not been checked yet.
    async fn verify(&self, _others: &[Piece]) -> Result<()> {
        let files = self.place.files().filter(|_| !self.layout.shardings.is_empty()).unwrap_or_default();
        for file in files {
            self.place.folder.require(&file.name[self.place.prefix().len()..]).await?.source.verify(&[]).await?;
        }
        Ok(())
    }
}
