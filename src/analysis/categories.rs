//! How often each value occurs in an array of any dtype.

use std::collections::HashMap;

use futures::TryStreamExt;
use serde::{Deserialize, Serialize};

use crate::model::{Array, BlockData, Cells, DType, Value};
use crate::{Result, task};

/// Values first met after this many others, or this much text, are only counted together.
const MAX_TRACKED: usize = 100_000;
const MAX_TRACKED_BYTES: usize = 32 << 20;
const MAX_LISTED: usize = 500;
const LISTED_CHARACTERS: usize = 200;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Categories {
    /// The commonest first. Each count is exact.
    pub listed: Vec<(Value, u64)>,
    /// How many cells hold any other value.
    pub others: u64,
    /// How many different values were told apart.
    pub distinct: u64,
    /// Whether there were still more.
    pub overflowed: bool,
}

#[derive(Default)]
struct Counter {
    /// By a cell's bytes, or an object's text.
    places: HashMap<Vec<u8>, usize>,
    counts: Vec<(Value, u64)>,
    bytes: usize,
    untracked: u64,
}

impl Counter {
    fn add(&mut self, dtype: &DType, cells: &Cells, index: usize, times: u64) {
        let text;
        let key = match cells {
            Cells::Packed(bytes) => &bytes[index * dtype.size()..][..dtype.size()],
            Cells::Objects(values) => {
                text = format!("{} {}", values[index].type_name(), values[index]);
                text.as_bytes()
            }
        };
        if let Some(place) = self.places.get(key) {
            self.counts[*place].1 += times;
        } else if self.counts.len() < MAX_TRACKED && self.bytes < MAX_TRACKED_BYTES {
            self.bytes += key.len();
            self.places.insert(key.to_vec(), self.counts.len());
            self.counts.push((cells.value(dtype, index).abbreviated(LISTED_CHARACTERS), times));
        } else {
            self.untracked += times;
        }
    }
}

pub async fn categories(array: &Array) -> Result<Categories> {
    let dtype = array.dtype();
    let tiles = array.tiling().count();
    let mut counter = Counter::default();
    let mut blocks = array.blocks(0..tiles);
    let mut done = 0;
    while let Some(block) = blocks.try_next().await? {
        let (cells, count) = match &block.block_data {
            BlockData::Dense(cells) => (cells, block.region.cell_count() as usize),
            BlockData::Sparse { fill, positions, cells } => {
                counter.add(dtype, fill, 0, block.region.cell_count() - positions.len() as u64);
                (cells, positions.len())
            }
        };
        (0..count).for_each(|index| counter.add(dtype, cells, index, 1));
        done += 1;
        task::report("Counting values", done, tiles);
    }
    let Counter { mut counts, untracked, .. } = counter;
    counts.retain(|(_, count)| *count > 0);
    counts.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
    let distinct = counts.len() as u64;
    let unlisted: u64 = counts.drain(MAX_LISTED.min(counts.len())..).map(|(_, count)| count).sum();
    Ok(Categories { listed: counts, others: unlisted + untracked, distinct, overflowed: untracked > 0 })
}
