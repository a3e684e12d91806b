//! A region cut into numbered boxes, in C order.

use super::{ChunkGrid, GridAxis, Region, c_strides};

#[derive(Clone, Debug)]
pub struct Tiling {
    region: Region,
    grid: ChunkGrid,
    /// The cells of the grid that the region touches.
    touched: Region,
}

impl Tiling {
    /// Boxes of at most `max_cells`, whose cells laid end to end are the region's in C order.
    pub fn flat(region: Region, max_cells: u64) -> Self {
        let mut shape = region.shape();
        let mut room = max_cells;
        for length in shape.iter_mut().rev() {
            let whole = (*length).max(1);
            *length = room.clamp(1, whole);
            room /= whole;
        }
        let axes = region.0.iter().zip(shape).map(|(range, length)| GridAxis::starting_at(range.start, length));
        Self::on_grid(region.clone(), ChunkGrid(axes.collect()))
    }

    /// The part of the region in each chunk.
    pub fn on_grid(region: Region, grid: ChunkGrid) -> Self {
        let touched = region.0.iter().zip(&grid.0).map(|(range, axis)| axis.chunks_of(range));
        Self { touched: Region(touched.collect()), region, grid }
    }

    pub fn grid(&self) -> &ChunkGrid {
        &self.grid
    }

    pub fn count(&self) -> u64 {
        if self.region.cell_count() == 0 { 0 } else { self.touched.cell_count() }
    }

    /// Which chunk of the grid a tile lies in.
    pub fn chunk_index(&self, tile: u64) -> Vec<u64> {
        self.touched.index_of(tile)
    }

    pub fn tile(&self, tile: u64) -> Region {
        let chunk = self.chunk_index(tile).into_iter().zip(&self.grid.0);
        let chunk = chunk.map(|(at, axis)| axis.start_of(at)..axis.start_of(at + 1));
        self.region.intersection(&Region(chunk.collect()))
    }

    /// The first tile of a flat tiling that begins at least `part / whole` of the way through the region.
    pub fn first_from(&self, part: u64, whole: u64) -> u64 {
        let strides = c_strides(&self.region.shape());
        let corner = self.region.start();
        let cells_before = |tile: u64| {
            (0..).zip(self.tile(tile).start()).map(|(axis, at)| (at - corner[axis]) * strides[axis]).sum::<u64>()
        };
        let minimum = (u128::from(self.region.cell_count()) * u128::from(part)).div_ceil(whole.max(1).into());
        let mut low = 0;
        let mut high = self.count();
        while low < high {
            let middle = low.midpoint(high);
            (low, high) = if u128::from(cells_before(middle)) < minimum { (middle + 1, high) } else { (low, middle) };
        }
        low
    }

    pub fn into_tiles(self) -> impl Iterator<Item = Region> {
        (0..self.count()).map(move |tile| self.tile(tile))
    }
}
