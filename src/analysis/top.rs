//! The cells with the largest or the smallest values, and where they are.

use std::cmp::Ordering;

use futures::TryStreamExt;
use serde::{Deserialize, Serialize};

use super::expr::Number;
use crate::model::{Array, Block, BlockData, Cells, DType, NOT_A_TIME, Value};
use crate::{Error, Result, task};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum TopOrder {
    #[default]
    Largest,
    Smallest,
    Magnitude,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Ranked {
    pub value: Value,
    pub index: Vec<u64>,
}

/// The best so far, with any number of others.
struct Candidates {
    order: TopOrder,
    count: usize,
    all: Vec<Ranked>,
    /// No cell with a lower score can be among the best.
    bar: f64,
}

/// The first `count` cells in this order, and in C order where they are equal. NaN is left out.
pub async fn top(array: &Array, order: TopOrder, count: usize) -> Result<Vec<Ranked>> {
    let dtype = array.dtype();
    if !dtype.is_real() {
        return Err(Error::Request(format!("an array of {dtype} has no largest cells")));
    }
    let mut candidates = Candidates { order, count: count.max(1), all: Vec::new(), bar: f64::NEG_INFINITY };
    let tiles = array.tiling().count();
    let mut blocks = array.blocks(0..tiles);
    let mut done = 0;
    while let Some(block) = blocks.try_next().await? {
        match &block.block_data {
            BlockData::Dense(cells) => candidates.add(dtype, &block, cells, &|at| at as u64),
            BlockData::Sparse { fill, positions, cells } => {
                candidates.add(dtype, &block, cells, &|at| positions[at]);
                let gaps = (0..block.region.cell_count()).filter(|position| positions.binary_search(position).is_err());
                gaps.take(count).for_each(|gap| candidates.add(dtype, &block, fill, &|_| gap));
            }
        }
        done += 1;
        task::report("Ranking", done, tiles);
    }
    candidates.trim();
    Ok(candidates.all)
}

impl TopOrder {
    fn score(self, number: f64) -> f64 {
        match self {
            Self::Largest => number,
            Self::Smallest => -number,
            Self::Magnitude => number.abs(),
        }
    }

    /// The better comes first. Integers are compared exactly.
    fn compare(self, a: &Value, b: &Value) -> Ordering {
        let whole = |value: &Value| match *value {
            Value::Int(number) => Some(number),
            Value::DateTime(count, _) | Value::Duration(count, _) if count != NOT_A_TIME => Some(count.into()),
            _ => None,
        };
        match (whole(a).zip(whole(b)), self) {
            (Some((a, b)), Self::Largest) => b.cmp(&a),
            (Some((a, b)), Self::Smallest) => a.cmp(&b),
            (Some((a, b)), Self::Magnitude) => b.abs().cmp(&a.abs()),
            (None, _) => self.score_of(b).partial_cmp(&self.score_of(a)).unwrap_or(Ordering::Equal),
        }
    }

    fn score_of(self, value: &Value) -> f64 {
        self.score(value.as_f64().unwrap_or(f64::NAN))
    }
}

impl Candidates {
    /// `position_of` gives the place in the block of each of `cells`.
    fn add(&mut self, dtype: &DType, block: &Block, cells: &Cells, position_of: &dyn Fn(usize) -> u64) {
        let is_in_c_order = block.order.is_sorted();
        let mut ties = 0;
        for (at, number) in f64::load(dtype, cells).into_iter().enumerate() {
            let score = self.order.score(number);
            // Of a block full of one value, the first few are enough.
            let is_needless = score == self.bar && is_in_c_order && ties >= self.count && number.abs() < 1e15;
            if score >= self.bar && !is_needless {
                ties += usize::from(score == self.bar);
                self.all.push(Ranked { value: cells.value(dtype, at), index: block.index_of(position_of(at)) });
                if self.all.len() >= 4 * self.count {
                    let bar = self.bar;
                    self.trim();
                    ties = if self.bar == bar { ties } else { 0 };
                }
            }
        }
    }

    fn trim(&mut self) {
        self.all.sort_by(|a, b| self.order.compare(&a.value, &b.value).then_with(|| a.index.cmp(&b.index)));
        self.all.truncate(self.count);
        if let Some(last) = self.all.get(self.count - 1) {
            self.bar = self.order.score_of(&last.value);
        }
    }
}
