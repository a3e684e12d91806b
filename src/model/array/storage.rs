//! What a format provides to make an array.

use async_trait::async_trait;
use serde::{Deserialize, Serialize};

use super::{Array, Cells, ChunkGrid, Region};
use crate::model::DType;
use crate::source::{Access, Inputs};
use crate::{Result, sort};

/// Cells in C order over the storage's own axes. Regions asked for are within bounds and not empty.
#[async_trait(?Send)]
pub trait Storage {
    /// Exactly the cells of `region`, which is small enough to hold in memory.
    async fn read(&self, region: &Region) -> Result<Cells>;

    /// One step of a pass. Of a sparse storage, `region` lies within one chunk, and the answer is sparse.
    async fn read_block(&self, region: &Region) -> Result<BlockData> {
        self.read(region).await.map(BlockData::Dense)
    }

    fn profile(&self) -> Profile;

    /// What its cells are read from.
    fn inputs(&self) -> Inputs;
}

/// How a storage is best read, and what that costs.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Profile {
    pub access: Access,
    pub chunks: Option<ChunkGrid>,
    /// What a whole pass reads, if that is known and not simply the size of the array.
    pub pass_bytes: Option<u64>,
    /// How many blocks a pass should have under way.
    pub reads_at_once: usize,
    /// Whether only some cells are stored, so that a chunk may be too large for memory.
    pub is_sparse: bool,
}

impl Profile {
    /// Of an array that is made from all of `parts`, before it has a grid of its own.
    pub fn of_all(parts: &[Array]) -> Self {
        let mut all = Self { pass_bytes: Some(0), ..Self::default() };
        for part in parts {
            let own = part.profile();
            all.access = all.access.and(own.access);
            all.pass_bytes = all.pass_bytes.map(|bytes| bytes.saturating_add(own.pass_bytes.unwrap_or(part.bytes())));
        }
        all
    }
}

/// One step of a pass over an array.
pub struct Block {
    pub region: Region,
    /// The array's axes from the slowest to the fastest in `block_data`.
    pub order: Vec<usize>,
    pub block_data: BlockData,
}

pub enum BlockData {
    Dense(Cells),
    /// Every cell is the one cell of `fill`, except at `positions`, which rise. An absent chunk has none.
    Sparse {
        fill: Cells,
        positions: Vec<u64>,
        cells: Cells,
    },
}

impl Block {
    /// The array's index for the cell at `position` in the block.
    pub fn index_of(&self, position: u64) -> Vec<u64> {
        Self::index_in(&self.region.permuted(&self.order), &self.order, position)
    }

    /// The same for a region given in the storage's axes, which are the array's in this `order`.
    pub fn index_in(stored: &Region, order: &[usize], position: u64) -> Vec<u64> {
        super::permuted(&stored.index_of(position), &super::inverse(order))
    }
}

impl BlockData {
    /// Sparse, with some of `cells` at new positions. `moves` pairs each position with the number of its cell.
    pub(super) fn rearranged(dtype: &DType, fill: Cells, cells: &Cells, mut moves: Vec<(u64, usize)>) -> Self {
        sort::pairs(&mut moves);
        let cells = cells.picked(dtype, moves.iter().map(|(_, index)| *index));
        Self::Sparse { fill, positions: moves.into_iter().map(|(position, _)| position).collect(), cells }
    }

    /// The cells at `wanted`, which rise.
    pub fn cells_at(&self, dtype: &DType, wanted: &[u64]) -> Cells {
        match self {
            Self::Dense(cells) => cells.picked(dtype, wanted.iter().map(|position| *position as usize)),
            Self::Sparse { positions, cells, .. } if positions == wanted => cells.clone(),
            Self::Sparse { fill, positions, cells } => {
                let mut next = 0;
                let place = |position: &u64| {
                    next += positions[next..].iter().take_while(|own| *own < position).count();
                    if positions.get(next) == Some(position) { next + 1 } else { 0 }
                };
                Cells::concat(vec![fill.clone(), cells.clone()]).picked(dtype, wanted.iter().map(place))
            }
        }
    }
}

/// Objects in memory.
pub(super) struct Objects {
    pub whole: Region,
    pub cells: Cells,
}

#[async_trait(?Send)]
impl Storage for Objects {
    async fn read(&self, region: &Region) -> Result<Cells> {
        Ok(self.cells.crop(&DType::Object, &self.whole, region))
    }

    fn profile(&self) -> Profile {
        Profile { access: Access { in_memory: true, ..Access::default() }, ..Profile::default() }
    }

    fn inputs(&self) -> Inputs {
        Inputs::none()
    }
}
