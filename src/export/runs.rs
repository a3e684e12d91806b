//! An array's cells in C order, a run at a time.

use crate::model::{Array, Cells, Tiling};
use crate::{Result, task};

pub struct Runs<'a> {
    array: &'a Array,
    tiling: Tiling,
    next: u64,
}

impl<'a> Runs<'a> {
    pub fn new(array: &'a Array) -> Self {
        Self { array, tiling: array.c_order_tiling(), next: 0 }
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
