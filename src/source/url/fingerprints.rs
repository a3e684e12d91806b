//! Hashes of the blocks downloaded from a host that states no version of a file.
//!
//! A replacement can keep the size and any part of the bytes, so no sample proves that there was none. Blocks are
//! of one version if each was the same in a response that was asked for after all of them had first arrived.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet};
use std::hash::{DefaultHasher, Hasher};

use crate::source::cached::BLOCK_BYTES;
use crate::{Error, Result, sort};

/// Blocks that join every check, since a job also relies on what earlier ones parsed, such as a header.
const SAMPLES: usize = 4;

/// Orders the sending and the arrival of responses.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct SequenceNumber(u64);

pub struct Fingerprints {
    file_size: u64,
    clock: Cell<u64>,
    blocks: RefCell<BTreeMap<u64, BlockHash>>,
}

struct BlockHash {
    hash: u64,
    first_arrived: SequenceNumber,
    last_asked: SequenceNumber,
}

impl Fingerprints {
    pub fn new(file_size: u64) -> Self {
        Self { file_size, clock: Cell::default(), blocks: RefCell::default() }
    }

    pub fn tick(&self) -> SequenceNumber {
        self.clock.set(self.clock.get() + 1);
        SequenceNumber(self.clock.get())
    }

    /// Takes in the whole blocks of `bytes`, which begin a block at `start`. Fails if one differs from last time.
    pub fn record(&self, start: u64, bytes: &[u8], asked: SequenceNumber, is_one_response: bool) -> Result<()> {
        let first_arrived = self.tick();
        // What came in several responses may be a mix in itself.
        let last_asked = if is_one_response { asked } else { SequenceNumber::default() };
        let mut blocks = self.blocks.borrow_mut();
        for (index, bytes) in (start / BLOCK_BYTES..).zip(bytes.chunks(BLOCK_BYTES as usize)) {
            if (bytes.len() as u64) < BLOCK_BYTES.min(self.file_size.saturating_sub(index * BLOCK_BYTES)) {
                break;
            }
            let mut hasher = DefaultHasher::new();
            hasher.write(bytes);
            let hash = hasher.finish();
            let block = blocks.entry(index).and_modify(|block| block.last_asked = block.last_asked.max(asked));
            let block = block.or_insert(BlockHash { hash, first_arrived, last_asked });
            if block.hash != hash {
                block.last_asked = SequenceNumber::default();
                return Err(Error::Changed);
            }
        }
        Ok(())
    }

    pub fn all(&self) -> BTreeSet<u64> {
        sort::inserted(self.blocks.borrow().keys().copied())
    }

    /// The block that arrived last.
    pub fn newest(&self) -> BTreeSet<u64> {
        let blocks = self.blocks.borrow();
        sort::inserted(blocks.iter().max_by_key(|(_, block)| block.first_arrived).map(|(index, _)| *index))
    }

    /// Evenly spaced, from the first block that is known to the last.
    pub fn samples(&self) -> BTreeSet<u64> {
        let blocks = self.blocks.borrow();
        let last = blocks.len().saturating_sub(1);
        sort::inserted((0..SAMPLES).filter_map(|sample| blocks.keys().nth(sample * last / (SAMPLES - 1)).copied()))
    }

    /// What must be read again before the `used` blocks can count as one version.
    pub fn unconfirmed(&self, used: &BTreeSet<u64>) -> BTreeSet<u64> {
        let blocks = self.blocks.borrow();
        let Some(newest) = used.iter().filter_map(|index| Some(blocks.get(index)?.first_arrived)).max() else {
            return BTreeSet::new();
        };
        let samples = self.samples();
        let involved = || used.union(&samples).filter_map(|index| Some((*index, blocks.get(index)?)));
        let arrivals = involved().map(|(_, block)| block.first_arrived);
        let second_newest = arrivals.filter(|arrived| *arrived < newest).max().unwrap_or_default();
        // The blocks of one response need not be asked for after each other.
        let others_arrived = |block: &BlockHash| if block.first_arrived == newest { second_newest } else { newest };
        sort::inserted(
            involved().filter(|(_, block)| block.last_asked <= others_arrived(block)).map(|(index, _)| index),
        )
    }
}
