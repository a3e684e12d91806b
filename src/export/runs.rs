//! An array's cells in C order, a run at a time.

use crate::model::{Array, Cells, Tiling};
use crate::{Result, task};

const RUN_BYTES: u64 = 2 << 20;
/// For storage that is not laid out in C order, where each run may cost far more reading than its own size.
const SCATTERED_RUN_BYTES: u64 = 128 << 20;

pub struct Runs<'a> {
    array: &'a Array,
    tiling: Tiling,
    next: u64,
}

impl<'a> Runs<'a> {
    pub fn new(array: &'a Array) -> Self {
        Self { array, tiling: Tiling::flat(array.whole(), run_cells(array)), next: 0 }
    }

    /// The cells, and how many they are. The end comes only once the array's checksums have been verified.
    pub async fn next(&mut self) -> Result<Option<(Cells, usize)>> {
        task::pace().await;
        if self.next == self.tiling.count() {
            return self.array.verify().await.map(|()| None);
        }
        task::report("Exporting", self.next, self.tiling.count());
        let region = self.tiling.tile(self.next);
        self.next += 1;
        Ok(Some((self.array.read(&region).await?, region.cell_count() as usize)))
    }
}

fn run_cells(array: &Array) -> u64 {
    let cells = |bytes: u64| bytes / array.dtype().size().max(1) as u64;
    let (usual, most) = (cells(RUN_BYTES), cells(SCATTERED_RUN_BYTES));
    let Some(grid) = array.profile().chunks.filter(|_| array.order().is_sorted()) else {
        return if array.order().is_sorted() { usual } else { most };
    };
    // Whole layers of chunks, so that no chunk is decoded twice.
    let Some(axis) = grid.shape.iter().position(|length| *length > 1) else { return usual };
    let layer = array.shape()[axis + 1..].iter().product::<u64>().saturating_mul(grid.shape[axis]).max(1);
    usual.max(1).div_ceil(layer).saturating_mul(layer).min(most)
}
