//! In what boxes to read, so that each chunk is decoded once, or as seldom as memory allows.

use super::{Array, ChunkGrid, GridAxis, Tiling, cell_count};

/// Enough to hide the cost of a read, and little enough to stay in cache.
const SMALL_TILE_BYTES: u64 = 1 << 20;
/// The most that is held of one array so as to read it in another order than its own.
const MAX_TILE_BYTES: u64 = 128 << 20;
/// Of storage without chunks, less than this costs about as much to read.
const PAGE_BYTES: u64 = 256 << 10;

impl Array {
    /// Boxes whose cells, laid end to end, are the array's in C order.
    pub fn c_order_tiling(&self) -> Tiling {
        let cells = |bytes: u64| (bytes / self.dtype.size().max(1) as u64).max(1);
        let usual = cells(2 * SMALL_TILE_BYTES);
        let limit = cells(MAX_TILE_BYTES);
        let Some(grid) = self.grid().filter(|_| !self.profile().is_sparse) else {
            return Tiling::flat(self.whole(), if self.order.is_sorted() { usual } else { limit });
        };
        // A layer is what the chunks with one index along the first axis that has a depth hold together.
        let depths = grid.chunk_shape().into_iter().zip(&self.shape).map(|(depth, length)| depth.min(*length));
        let Some((axis, depth)) = depths.enumerate().find(|(_, depth)| *depth > 1) else {
            return Tiling::flat(self.whole(), usual);
        };
        let layer = self.shape[axis + 1..].iter().product::<u64>().saturating_mul(depth).max(1);
        if layer > limit {
            return Tiling::flat(self.whole(), limit);
        }
        if self.shape[axis..].iter().product::<u64>() <= usual {
            return Tiling::flat(self.whole(), usual);
        }
        let mut layers = ChunkGrid::new([vec![1; axis], self.shape[axis..].to_vec()].concat());
        layers.0[axis] = GridAxis { length: grid.0[axis].length * usual.div_ceil(layer), ..grid.0[axis] };
        Tiling::on_grid(self.whole(), layers)
    }

    /// Boxes in which to read two arrays of one shape side by side. Those of a sequential one come in its order only
    /// if that is C order.
    pub fn joint_tiling(sides: &[Self; 2]) -> Tiling {
        let whole = sides[0].whole();
        let cell_size = sides.iter().map(|side| side.dtype.size() as u64).fold(1, u64::max);
        // Both sides are held at once.
        let limit = MAX_TILE_BYTES / 2 / cell_size;
        match sides.each_ref().map(Self::grid) {
            [None, None] if sides.iter().all(|side| side.order.is_sorted()) => {
                Tiling::flat(whole, SMALL_TILE_BYTES / cell_size)
            }
            [Some(a), Some(b)] if a == b && !sides.iter().any(|side| side.profile().is_sparse) => {
                Tiling::on_grid(whole, a)
            }
            _ if sides.iter().any(|side| side.profile().access.sequential) => Tiling::flat(whole, limit),
            _ => {
                let units = sides.each_ref().map(Self::read_unit);
                Tiling::on_grid(whole, ChunkGrid::new(common_box(&sides[0].shape, &units, limit)))
            }
        }
    }

    /// The shape that is read whole if any of it is.
    fn read_unit(&self) -> Vec<u64> {
        let grid = self.grid().filter(|_| !self.profile().is_sparse).unwrap_or_else(|| {
            let pages = Tiling::flat(self.whole().permuted(&self.order), PAGE_BYTES / self.dtype.size().max(1) as u64);
            pages.grid().permuted(&super::inverse(&self.order))
        });
        grid.chunk_shape().into_iter().zip(&self.shape).map(|(length, whole)| length.min(*whole).max(1)).collect()
    }
}

/// The smallest box that holds whole `units` of both kinds, cut down to `limit` cells wherever that costs least.
fn common_box(shape: &[u64], units: &[Vec<u64>; 2], limit: u64) -> Vec<u64> {
    let common = |axis: usize| least_common_multiple(units[0][axis], units[1][axis]).min(shape[axis]).max(1);
    let mut tile: Vec<u64> = (0..shape.len()).map(common).collect();
    let cost = |tile: &Vec<u64>| units.iter().map(|unit| times_read(shape, unit, tile)).sum::<f64>();
    while cell_count(&tile).is_none_or(|cells| cells > limit.max(1)) {
        let halved = |axis: usize| {
            let half = tile[axis].div_ceil(2);
            // Whole units of the larger kind that fits.
            let unit = units.iter().map(|unit| unit[axis]).filter(|length| *length <= half).max().unwrap_or(1);
            let mut smaller = tile.clone();
            smaller[axis] = Some(half.next_multiple_of(unit)).filter(|length| *length < tile[axis]).unwrap_or(half);
            smaller
        };
        let candidates = (0..tile.len()).filter(|axis| tile[*axis] > 1).map(halved);
        let Some(cheapest) = candidates.min_by(|a, b| cost(a).total_cmp(&cost(b))) else { break };
        tile = cheapest;
    }
    tile
}

/// How many tiles touch a unit, on average.
fn times_read(shape: &[u64], unit: &[u64], tile: &[u64]) -> f64 {
    let along = |((whole, unit), tile): ((&u64, &u64), &u64)| {
        let count = |length: u64| whole.div_ceil(length).max(1) as f64;
        (count(*unit) + count(*tile) - count(least_common_multiple(*unit, *tile))) / count(*unit)
    };
    shape.iter().zip(unit).zip(tile).map(along).product()
}

fn least_common_multiple(a: u64, b: u64) -> u64 {
    (a / num_integer::gcd(a, b)).saturating_mul(b)
}
