//! The input of a decoder, with one stretch of it held in memory.

use std::ops::Range;
use std::rc::Rc;

use bytes::Bytes;

use crate::Result;
use crate::source::SourceRef;
use crate::source::cache::CacheHandle;

const SLOT: u64 = 0;

/// Bytes that are kept for as long as the cache has room, by where they start.
#[derive(Default)]
pub struct CachedRange(CacheHandle<(u64, Bytes)>);

impl CachedRange {
    pub fn put(&self, start: u64, bytes: Bytes) {
        let length = bytes.len();
        self.0.put(SLOT, Rc::new((start, bytes)), length);
    }

    pub fn clear(&self) {
        self.0.take(SLOT);
    }

    /// As much of the start of `range` as it holds.
    pub fn get(&self, range: &Range<u64>) -> Bytes {
        let Some(held) = self.0.get(SLOT).filter(|held| held.0 <= range.start) else { return Bytes::new() };
        let within = |position: u64| (position - held.0).min(held.1.len() as u64) as usize;
        held.1.slice(within(range.start)..within(range.end))
    }
}

pub struct CompressedInput {
    pub source: SourceRef,
    held: CachedRange,
}

impl CompressedInput {
    pub fn new(source: SourceRef) -> Self {
        Self { source, held: CachedRange::default() }
    }

    pub fn size(&self) -> u64 {
        self.source.size()
    }

    /// Up to `limit` bytes from `start`. There are none only at the end.
    pub async fn next(&self, start: u64, limit: u64) -> Result<Bytes> {
        let held = self.held.get(&(start..start.saturating_add(limit)));
        if held.is_empty() { self.source.read_up_to(start, limit).await } else { Ok(held) }
    }

    /// As [`Self::next`], for bytes that may outlive the held stretch and must not keep all of it in memory.
    pub async fn next_copy(&self, start: u64, limit: u64) -> Result<Bytes> {
        let is_held = !self.held.get(&(start..start + 1)).is_empty();
        self.next(start, limit).await.map(|bytes| if is_held { Bytes::copy_from_slice(&bytes) } else { bytes })
    }

    /// Reads `range` at once, since each read of a file costs a browser milliseconds.
    pub async fn hold(&self, range: Range<u64>) {
        self.held.clear();
        let bytes = self.source.read_up_to(range.start, range.end.saturating_sub(range.start)).await;
        self.held.put(range.start, bytes.unwrap_or_default());
    }
}
