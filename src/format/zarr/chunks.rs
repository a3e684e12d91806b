//! Where the stored bytes of each chunk are: in a file, or in a shard.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use async_trait::async_trait;
use futures::future::{FutureExt, LocalBoxFuture, OptionFuture, WeakShared};

use super::chunk_statistics::ChunkStatistics;
use super::files::{ArrayFiles, ReadExtent};
use super::layout::ShardLayout;
use super::metadata::Metadata;
use super::shard::Shard;
use crate::Result;
use crate::model::{ChunkStore, inverse, permuted};
use crate::source::cache::CacheHandle;
use crate::source::{Inputs, SourceRef};

/// An open shard holds a file descriptor. Counting that as memory bounds how many are open.
const DESCRIPTOR_BYTES: u64 = if cfg!(target_arch = "wasm32") { 1 << 10 } else { 4 << 20 };

type OpeningShard = WeakShared<LocalBoxFuture<'static, Result<Option<Rc<Shard>>>>>;

pub struct Chunks {
    pub files: Rc<ArrayFiles>,
    pub metadata: Metadata,
    pub layout: ShardLayout,
    pub chunk_statistics: ChunkStatistics,
    /// One for each level of sharding. `None` is an absent shard.
    shards: Vec<CacheHandle<Option<Rc<Shard>>>>,
    /// By level and slot, so that the chunks of one shard wait for one fetch of its index.
    opening: RefCell<HashMap<(usize, u64), OpeningShard>>,
}

impl Chunks {
    pub async fn new(files: ArrayFiles, metadata: Metadata) -> Result<Self> {
        let layout = ShardLayout::new(&metadata)?;
        let shards = layout.shardings.iter().map(|_| CacheHandle::default()).collect();
        let chunk_statistics = ChunkStatistics::take(&files, &metadata).await;
        Ok(Self { files: files.into(), metadata, layout, chunk_statistics, shards, opening: RefCell::default() })
    }

    /// The first cell of a chunk, along the array's own axes.
    fn corner(&self, index: &[u64]) -> Vec<u64> {
        let chunk = &self.layout.chunk;
        permuted(index, &inverse(&chunk.order)).iter().zip(&chunk.shape).map(|(at, length)| at * length).collect()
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
        part_or_file(part, self.files.clone(), self.file_index(cell), ReadExtent::Whole).await
    }

    /// The shard around `cell`, which is `part` of an outer one or else a file.
    async fn shard(&self, level: usize, cell: &[u64], part: Option<SourceRef>) -> Result<Option<Rc<Shard>>> {
        let sharding = &self.layout.shardings[level];
        let cache_handle = &self.shards[level];
        let slot = self.slot(cell, &sharding.shard.shape);
        if let Some(shard) = cache_handle.get(slot) {
            return Ok(Option::clone(&shard));
        }
        let under_way = self.opening.borrow().get(&(level, slot)).and_then(WeakShared::upgrade);
        let opening = under_way.unwrap_or_else(|| {
            let source = part_or_file(part, self.files.clone(), self.file_index(cell), ReadExtent::Parts);
            let sharding = sharding.clone();
            let open =
                async move { OptionFuture::from(source.await?.map(|source| sharding.open(source))).await.transpose() };
            open.boxed_local().shared()
        });
        self.opening.borrow_mut().extend(opening.downgrade().map(|weak| ((level, slot), weak)));
        let shard = opening.await;
        self.opening.borrow_mut().remove(&(level, slot));
        let shard = shard?;
        let held = shard.as_ref().map_or(0, |shard| sharding.bytes_held(shard) + DESCRIPTOR_BYTES);
        cache_handle.put(slot, Rc::new(shard.clone()), held as usize);
        Ok(shard)
    }
}

async fn part_or_file(
    part: Option<SourceRef>,
    files: Rc<ArrayFiles>,
    index: Vec<u64>,
    extent: ReadExtent,
) -> Result<Option<SourceRef>> {
    if part.is_some() { Ok(part) } else { files.open(index, extent).await }
}

#[async_trait(?Send)]
impl ChunkStore for Chunks {
    async fn open(&self, index: &[u64]) -> Result<Option<SourceRef>> {
        self.stored(&self.corner(index)).await
    }

    fn name(&self, index: &[u64]) -> String {
        self.files.keys().name(&self.file_index(&self.corner(index)))
    }

    fn download_bytes(&self) -> Option<u64> {
        self.files.place.folder.is_remote().then(|| self.chunk_statistics.download_bytes(self.metadata.bytes()))
    }

    fn inputs(&self) -> Inputs {
        self.files.inputs(!self.layout.shardings.is_empty())
    }
}
