//! An array described without its values, and what reading a part of it would cost.

use serde::{Deserialize, Serialize};

use crate::model::{Annotations, Array, DType, Items, Profile, Region, Tiling};

pub const UNASKED_DOWNLOAD_BYTES: u64 = 64 << 20;
/// A chunked array can be far larger than its files, so even a local one is not always read unasked.
const UNASKED_CHUNKED_BYTES: u64 = 8 << 30;
/// What a first look at a costly array should stay under.
const FIRST_LOOK_BYTES: u64 = 16 << 20;
/// However small a chunk is, finding it takes time.
const UNASKED_CHUNKS: u64 = 500_000;
const FIRST_LOOK_CHUNKS: u64 = 64;
/// Cells nearer together than this are read along with what lies between them.
const NEAR_BYTES: u64 = 256 << 10;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ArrayInfo {
    pub dtype: DType,
    pub shape: Vec<u64>,
    /// The axes from the slowest to the fastest in storage.
    pub order: Vec<usize>,
    pub profile: Profile,
    pub annotations: Annotations,
    /// Whether its bytes have a checksum, which only a pass over all of them can verify.
    pub has_checksum: bool,
}

/// Whether a pass over a list or a table should wait for the user to ask.
pub fn is_costly_to_pass(items: &dyn Items) -> bool {
    items.access().remote && items.pass_bytes() > UNASKED_DOWNLOAD_BYTES
}

impl From<&Array> for ArrayInfo {
    fn from(array: &Array) -> Self {
        Self {
            dtype: array.dtype().clone(),
            shape: array.shape().to_vec(),
            order: array.order().to_vec(),
            profile: array.profile(),
            annotations: (*array.annotations).clone(),
            has_checksum: array.inputs().has_checksum(),
        }
    }
}

impl ArrayInfo {
    pub fn whole(&self) -> Region {
        Region::whole(&self.shape)
    }

    /// Whether its cells are real or complex numbers, and so can be drawn.
    pub fn has_numbers(&self) -> bool {
        self.dtype.is_real() || matches!(self.dtype, DType::Complex(_))
    }

    /// About how many bytes must be read for `region`.
    pub fn cost(&self, region: &Region) -> u64 {
        let stored = region.permuted(&self.order);
        let whole = self.whole().permuted(&self.order);
        if stored.cell_count() == 0 {
            return 0;
        }
        let size = self.dtype.size() as u64;
        let pass_bytes = self.profile.pass_bytes.unwrap_or(whole.cell_count() * size);
        let share = match &self.profile.chunks {
            Some(_) => self.chunks_in(region) as f64 / self.chunks_in(&self.whole()) as f64,
            None => self.cells_passed(&stored, &whole.shape()) as f64 / whole.cell_count() as f64,
        };
        (pass_bytes as f64 * share) as u64
    }

    fn cells_passed(&self, stored: &Region, shape: &[u64]) -> u64 {
        let strides = crate::model::c_strides(shape);
        if self.profile.access.sequential {
            return 1 + stored.0.iter().zip(&strides).map(|(range, stride)| (range.end - 1) * stride).sum::<u64>();
        }
        let near = NEAR_BYTES / self.dtype.size().max(1) as u64;
        let widen = |cells: u64, (count, stride): (u64, u64)| (count - 1) * stride.min(cells + near) + cells;
        stored.shape().into_iter().zip(strides).rev().fold(1, widen)
    }

    /// Whether reading `region` should wait for the user to ask.
    pub fn is_costly(&self, region: &Region) -> bool {
        let cost = self.cost(region);
        (self.profile.access.remote && cost > UNASKED_DOWNLOAD_BYTES)
            || (self.profile.chunks.is_some() && cost > UNASKED_CHUNKED_BYTES)
            || self.chunks_in(region) > UNASKED_CHUNKS
    }

    fn chunks_in(&self, region: &Region) -> u64 {
        self.profile.chunks.clone().map_or(0, |grid| Tiling::on_grid(region.permuted(&self.order), grid).count())
    }

    /// The corner of `region` that is cheap enough for a first look, shrunk only along the `free` axes.
    pub fn cheap_corner(&self, region: &Region, free: &[usize]) -> Region {
        let mut corner = region.clone();
        let halved = |region: &Region, axis: usize| {
            let mut half = region.clone();
            half.0[axis].end -= region.shape()[axis] / 2;
            half
        };
        let per_chunk = FIRST_LOOK_BYTES / FIRST_LOOK_CHUNKS;
        let effort = |region: &Region| self.cost(region).max(self.chunks_in(region).saturating_mul(per_chunk));
        // The longest axis whose halving saves anything goes first, which keeps the corner squarish.
        while effort(&corner) > FIRST_LOOK_BYTES {
            let saves = |axis: &usize| effort(&halved(&corner, *axis)) < effort(&corner) / 10 * 9;
            match free.iter().copied().filter(saves).max_by_key(|axis| corner.shape()[*axis]) {
                Some(axis) => corner = halved(&corner, axis),
                None => break,
            }
        }
        corner
    }
}
