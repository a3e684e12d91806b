//! A source behind the block cache.

use std::cell::{Cell, RefCell};
use std::collections::HashSet;
use std::ops::Range;
use std::rc::Rc;

use async_trait::async_trait;
use bytes::Bytes;
use futures::FutureExt;
use futures::future::{LocalBoxFuture, Shared, WeakShared, try_join_all};

use super::cache::{self, CacheHandle};
use super::{Access, Inputs, Source, SourceRef};
use crate::{Result, sort};

pub(super) const BLOCK_BYTES: u64 = 64 << 10;
/// From this size on, a read is probably one step of a pass over everything.
const STREAMING_BYTES: u64 = 256 << 10;
/// A longer read is held whole by its caller, and would only push everything else out.
const MAX_KEPT_BYTES: u64 = 32 << 20;
/// So much is quicker to decompress again than a whole block is to decompress once.
const HEADER_BYTES: u64 = 1 << 10;
const VISIT_BYTES: u64 = 1 << 20;
/// For a read and what is downloaded ahead of it, together.
const MAX_FETCH_BYTES: u64 = 32 << 20;

pub struct Cached {
    inner: SourceRef,
    blocks: Rc<CacheHandle<Bytes>>,
    /// Which stretches of `VISIT_BYTES` a streaming read has gone past the end of.
    visited: RefCell<HashSet<u64>>,
    /// Where the latest read ended, if it was a streaming one that was not kept.
    streamed_to: Cell<Option<u64>>,
    /// By their blocks. Readers share them, and the last reader to lose interest cancels one.
    under_way: RefCell<Vec<(Range<u64>, WeakShared<Fetch>)>>,
    /// The bytes that the latest reads have covered, each going on from the one before.
    run: RefCell<Range<u64>>,
}

type FetchedBlocks = Vec<(u64, Rc<Bytes>)>;
type Fetch = LocalBoxFuture<'static, Result<FetchedBlocks>>;

impl Cached {
    pub fn over(inner: SourceRef) -> SourceRef {
        Self::knowing(inner, &[])
    }

    /// `known` holds stretches that have been read already, each from the start of a block.
    pub(super) fn knowing(inner: SourceRef, known: &[(u64, Bytes)]) -> SourceRef {
        let blocks = Rc::default();
        for (start, bytes) in known {
            keep(&blocks, start / BLOCK_BYTES, bytes, inner.size());
        }
        Rc::new(Self {
            inner,
            blocks,
            visited: RefCell::default(),
            streamed_to: Cell::default(),
            under_way: RefCell::default(),
            run: RefCell::default(),
        })
    }

    /// Downloads are always kept. Decompressed bytes are kept from their second visit, so that a single pass
    /// pays for no copies. The system already caches local files.
    fn is_worth_keeping(&self, range: &Range<u64>) -> bool {
        let count = range.end - range.start;
        let access = self.access();
        // The last step of a pass is short, but a whole block would begin behind the decompressor.
        let ends_a_pass = access.sequential && self.streamed_to.get() == Some(range.start);
        if count < STREAMING_BYTES && !ends_a_pass {
            return !access.sequential || range.end > HEADER_BYTES || self.size() <= BLOCK_BYTES;
        }
        if count > MAX_KEPT_BYTES || !access.sequential {
            return count <= MAX_KEPT_BYTES && access.remote;
        }
        let mut visited = self.visited.borrow_mut();
        let seen = visited.contains(&(range.start / VISIT_BYTES));
        visited.extend(range.start / VISIT_BYTES..range.end / VISIT_BYTES);
        seen
    }

    /// How many blocks to download past `range`. A request costs a round trip and hosts ration them, so the longer
    /// reads have followed one another, the further they look ahead.
    fn blocks_ahead(&self, range: &Range<u64>) -> u64 {
        let mut run = self.run.borrow_mut();
        let goes_on =
            (run.end.saturating_sub(BLOCK_BYTES)..=run.end.saturating_add(BLOCK_BYTES)).contains(&range.start);
        *run = if goes_on { run.start.min(range.start) } else { range.start }..range.end;
        let Access { remote, sequential, .. } = self.access();
        // What is fetched ahead must still be in the cache when it is wanted, even if two files are read in step.
        let limit =
            MAX_FETCH_BYTES.min(cache::budget() as u64 / 3).saturating_sub(range.end - range.start + BLOCK_BYTES);
        if remote && !sequential { ((range.start - run.start) / 2).min(limit) / BLOCK_BYTES } else { 0 }
    }

    fn fetch_under_way(&self, index: u64) -> Option<Shared<Fetch>> {
        self.under_way
            .borrow()
            .iter()
            .filter(|(blocks, _)| blocks.contains(&index))
            .find_map(|(_, fetch)| fetch.upgrade())
    }

    /// Reads neighbouring blocks at once.
    fn fetch(&self, blocks: Range<u64>) -> Shared<Fetch> {
        let inner = self.inner.clone();
        let cache_handle = self.blocks.clone();
        let first = blocks.start;
        let range = first * BLOCK_BYTES..blocks.end.saturating_mul(BLOCK_BYTES).min(self.size());
        let fetch = async move { Ok(keep(&cache_handle, first, &inner.read_within(range).await?, inner.size())) };
        let fetch = fetch.boxed_local().shared();
        let mut under_way = self.under_way.borrow_mut();
        under_way.retain(|(_, fetch)| fetch.upgrade().is_some());
        under_way.extend(fetch.downgrade().map(|weak| (blocks, weak)));
        fetch
    }

    /// The blocks that hold `range`, in order.
    async fn blocks_of(&self, range: &Range<u64>) -> Result<FetchedBlocks> {
        let wanted = range.start / BLOCK_BYTES..range.end.div_ceil(BLOCK_BYTES);
        let mut blocks = Vec::new();
        let mut fetches = Vec::<Shared<Fetch>>::new();
        let mut gaps: Vec<Range<u64>> = Vec::new();
        for index in wanted.clone() {
            if let Some(block) = self.blocks.get(index) {
                blocks.push((index, block));
            } else if let Some(fetch) = self.fetch_under_way(index) {
                fetches.push(fetch);
            } else if let Some(gap) = gaps.last_mut().filter(|gap| gap.end == index) {
                gap.end += 1;
            } else {
                gaps.push(index..index + 1);
            }
        }
        let ahead = wanted.end..(wanted.end + self.blocks_ahead(range)).min(self.size().div_ceil(BLOCK_BYTES));
        if let Some(gap) = gaps.last_mut().filter(|gap| gap.end == wanted.end) {
            let is_absent = |index: &u64| self.blocks.get(*index).is_none() && self.fetch_under_way(*index).is_none();
            gap.end += ahead.take_while(is_absent).count() as u64;
        }
        fetches.dedup_by(|a, b| a.ptr_eq(b));
        fetches.extend(gaps.into_iter().map(|gap| self.fetch(gap)));
        blocks.extend(try_join_all(fetches).await?.into_iter().flatten().filter(|(index, _)| wanted.contains(index)));
        sort::by_key(&mut blocks, |(index, _)| *index);
        blocks.dedup_by_key(|(index, _)| *index);
        Ok(blocks)
    }
}

/// Caches the whole blocks in `bytes`, which begin at block `first` of a source of `size` bytes.
fn keep(cache_handle: &CacheHandle<Bytes>, first: u64, bytes: &[u8], size: u64) -> FetchedBlocks {
    let is_whole =
        |(index, block): &(u64, &[u8])| block.len() as u64 == BLOCK_BYTES.min(size.saturating_sub(index * BLOCK_BYTES));
    let put = |(index, block): (u64, &[u8])| {
        // A copy, since a slice would keep its evicted neighbours alive.
        let block = Rc::new(Bytes::copy_from_slice(block));
        cache_handle.put(index, block.clone(), block.len());
        (index, block)
    };
    (first..).zip(bytes.chunks(BLOCK_BYTES as usize)).filter(is_whole).map(put).collect()
}

#[async_trait(?Send)]
impl Source for Cached {
    fn size(&self) -> u64 {
        self.inner.size()
    }

    fn access(&self) -> Access {
        self.inner.access()
    }

    async fn read_within(&self, range: Range<u64>) -> Result<Bytes> {
        let is_kept = self.is_worth_keeping(&range);
        self.streamed_to.set((!is_kept && range.end - range.start >= STREAMING_BYTES).then_some(range.end));
        if !is_kept {
            return self.inner.read_within(range).await;
        }
        let blocks = self.blocks_of(&range).await?;
        let wanted = |(index, block): &(u64, Rc<Bytes>)| {
            let start = index * BLOCK_BYTES;
            block
                .slice(range.start.saturating_sub(start) as usize..(range.end - start).min(block.len() as u64) as usize)
        };
        Ok(match blocks.as_slice() {
            [only] => wanted(only),
            _ => blocks.iter().map(wanted).collect::<Vec<_>>().concat().into(),
        })
    }

    fn inputs(self: Rc<Self>) -> Inputs {
        self.inner.clone().inputs()
    }
}
