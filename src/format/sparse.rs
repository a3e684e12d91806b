//! Sparse arrays, read in bands of rows. A pass costs what the stored entries cost, whatever the dense shape.

mod entries;
mod layout;

use std::rc::Rc;

use async_trait::async_trait;

use self::entries::SparseEntries;
use self::layout::SparseLayout;
use crate::model::{Array, BlockData, Cells, ChunkGrid, DType, Node, Profile, Region, Storage, Tiling, cell_count};
use crate::source::Inputs;
use crate::source::cache::CacheHandle;
use crate::{Error, Result, human, task};

/// Where the values of a sparse array go. Entries may come in any order, and those at one position add up.
pub enum Indices {
    /// CSR, or BSR if the values are blocks.
    ByRow { pointers: Array, columns: Array },
    /// CSC.
    ByColumn { pointers: Array, rows: Array },
    /// COO. Each array has the coordinates along one axis, or a row of them for each of several axes.
    Coordinates(Vec<Array>),
    /// DIA, by the offset of each diagonal.
    Diagonals(Array),
}

struct Sparse {
    layout: SparseLayout,
    dtype: DType,
    whole: Region,
    grid: ChunkGrid,
    bands: CacheHandle<SparseEntries>,
}

pub fn open(indices: Indices, values: Array, mut shape: Vec<u64>) -> Result<Node> {
    let dtype = values.dtype().clone();
    let stored = values.cell_count();
    if !matches!(dtype, DType::Bool | DType::Int(_) | DType::Float(_) | DType::Complex(_)) {
        return Err(malformed(format!("its values are {dtype}")));
    }
    let is_by_column = matches!(indices, Indices::ByColumn { .. });
    if is_by_column {
        shape.reverse();
    }
    let cells = cell_count(&shape).ok_or_else(|| malformed("its shape is impossibly large"))?;
    let layout = SparseLayout::new(indices, values, shape.clone())?;
    let grid = ChunkGrid::new(layout.band_shape());
    let storage =
        Sparse { layout, dtype: dtype.clone(), whole: Region::whole(&shape), grid, bands: CacheHandle::default() };
    let reversed: Vec<usize> = (0..shape.len()).rev().collect();
    let array = Array::new(dtype, shape, storage)?;
    let node = Node::from(if is_by_column { array.transposed(&reversed) } else { array });
    Ok(node.with_storage_detail("Stored values", format!("{} of {}", human::count(stored), human::count(cells))))
}

fn malformed(cause: impl ToString) -> Error {
    Error::malformed("as a sparse array", cause)
}

impl Sparse {
    fn band_region(&self, band: u64) -> Region {
        Tiling::on_grid(self.whole.clone(), self.grid.clone()).tile(band)
    }

    /// With positions counted from the start of the band.
    async fn read_band(&self, band: u64) -> Result<SparseEntries> {
        let rows = self.band_region(band).0.swap_remove(0);
        Ok(self.layout.entries(rows).await?.sorted_and_summed(&self.dtype))
    }

    /// With positions counted within `part`, which lies in one band.
    async fn entries_in(&self, part: &Region) -> Result<SparseEntries> {
        let band = part.0[0].start / self.grid.0[0].length;
        let entries = match self.bands.get(band) {
            Some(entries) => entries,
            None => Rc::new(self.read_band(band).await?),
        };
        self.bands.put(band, entries.clone(), entries.memory_bytes());
        Ok(entries.cropped(&self.band_region(band), part))
    }
}

#[async_trait(?Send)]
impl Storage for Sparse {
    async fn read(&self, region: &Region) -> Result<Cells> {
        let size = self.dtype.size();
        let mut dense = Vec::with_capacity(region.cell_count() as usize * size);
        for part in Tiling::on_grid(region.clone(), self.grid.clone()).into_tiles() {
            let entries = self.entries_in(&part).await?;
            let filled = dense.len();
            dense.resize(filled + part.cell_count() as usize * size, 0);
            for (position, cell) in entries.iter() {
                dense[filled + position as usize * size..][..size].copy_from_slice(cell);
            }
            task::pace().await;
        }
        Ok(Cells::Packed(dense.into()))
    }

    async fn read_block(&self, region: &Region) -> Result<BlockData> {
        let band = region.0[0].start / self.grid.0[0].length;
        let is_whole_band = *region == self.band_region(band);
        let entries = if is_whole_band { self.read_band(band).await? } else { self.entries_in(region).await? };
        Ok(entries.into_block_data())
    }

    fn profile(&self) -> Profile {
        Profile {
            access: self.layout.values.profile().access,
            chunks: Some(self.grid.clone()),
            pass_bytes: Some(self.layout.parts().map(Array::bytes).fold(0, u64::saturating_add)),
            reads_at_once: 1,
            is_sparse: true,
        }
    }

    fn inputs(&self) -> Inputs {
        self.layout.parts().map(Array::inputs).collect()
    }
}
