//! A source behind the block cache.

use std::cell::RefCell;
use std::collections::HashSet;
use std::ops::Range;
use std::rc::Rc;

use async_trait::async_trait;
use bytes::Bytes;
use futures::future::try_join_all;

use super::cache::Shelf;
use super::{Access, Piece, Source, SourceRef};
use crate::Result;

const BLOCK_BYTES: u64 = 64 << 10;
/// From this size on, a read is probably one step of a pass over everything.
const STREAMING_BYTES: u64 = 256 << 10;
/// A longer read is held whole by its caller, and would only push everything else out.
const LONGEST_KEPT_BYTES: u64 = 32 << 20;
const VISIT_BYTES: u64 = 1 << 20;

pub struct Cached {
    inner: SourceRef,
    blocks: Shelf<Bytes>,
    /// Which stretches of `VISIT_BYTES` a streaming read has gone past the end of.
    visited: RefCell<HashSet<u64>>,
}

impl Cached {
    pub fn over(inner: SourceRef) -> SourceRef {
        Rc::new(Self { inner, blocks: Shelf::default(), visited: RefCell::default() })
    }

    /// Downloads are always kept. Decompressed bytes are kept from their second visit, so that a single pass
    /// pays for no copies. The system already caches local files.
    fn is_worth_keeping(&self, range: &Range<u64>) -> bool {
        let (count, access) = (range.end - range.start, self.access());
        if count < STREAMING_BYTES {
            return true;
        }
        if count > LONGEST_KEPT_BYTES || !access.sequential {
            return count <= LONGEST_KEPT_BYTES && access.remote;
        }
        let mut visited = self.visited.borrow_mut();
        let seen = visited.contains(&(range.start / VISIT_BYTES));
        visited.extend(range.start / VISIT_BYTES..range.end / VISIT_BYTES);
        seen
    }

    /// Reads neighbouring blocks at once.
    async fn fetch(&self, blocks: Range<u64>) -> Result<Vec<(u64, Rc<Bytes>)>> {
        let end = (blocks.end * BLOCK_BYTES).min(self.size());
        let bytes = self.inner.read_within(blocks.start * BLOCK_BYTES..end).await?;
        let keep = |(index, block): (u64, &[u8])| {
            // A copy, since a slice would keep its evicted neighbours alive.
            let block = Rc::new(Bytes::copy_from_slice(block));
            self.blocks.put(index, block.clone(), block.len());
            (index, block)
        };
        Ok(blocks.zip(bytes.chunks(BLOCK_BYTES as usize)).map(keep).collect())
    }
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
        if !self.is_worth_keeping(&range) {
            return self.inner.read_within(range).await;
        }
        let mut blocks = Vec::new();
        let mut gaps: Vec<Range<u64>> = Vec::new();
        for index in range.start / BLOCK_BYTES..range.end.div_ceil(BLOCK_BYTES) {
            match (self.blocks.get(index), gaps.last_mut()) {
                (Some(block), _) => blocks.push((index, block)),
                (None, Some(gap)) if gap.end == index => gap.end += 1,
                (None, _) => gaps.push(index..index + 1),
            }
        }
        blocks.extend(try_join_all(gaps.into_iter().map(|gap| self.fetch(gap))).await?.into_iter().flatten());
        blocks.sort_unstable_by_key(|(index, _)| *index);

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

    fn pieces(&self) -> Vec<Piece> {
        self.inner.pieces()
    }

    async fn verify(&self, others: &[Piece]) -> Result<()> {
        self.inner.verify(others).await
    }
}
