//! Arrays of one shape along a new first axis.

use async_trait::async_trait;

use super::{Array, Cells, GridAxis, Profile, Region, Storage, inverse, permuted};
use crate::source::Inputs;
use crate::{Error, Result, human, task};

/// Smaller layers are not worth a step of a pass each.
const MIN_TILE_BYTES: u64 = 64 << 10;

/// Each with its axes in the order in which the first is stored.
struct StackedArrays(Vec<Array>);

impl Array {
    /// There is at least one, and all have one dtype.
    pub fn stack(arrays: Vec<Self>) -> Result<Self> {
        let first = &arrays[0];
        if let Some(other) = arrays.iter().find(|array| array.shape != first.shape) {
            let [first, other] = [first, other].map(|array| human::shape(&array.shape));
            return Err(Error::Request(format!("arrays of {first} and of {other} cannot be stacked")));
        }
        let shape = [vec![arrays.len() as u64], permuted(&first.shape, &first.order)].concat();
        let order: Vec<usize> = std::iter::once(0).chain(first.order.iter().map(|axis| axis + 1)).collect();
        let layers = StackedArrays(arrays.iter().map(|array| array.transposed(&first.order)).collect());
        Ok(Self::new(first.dtype.clone(), shape, layers)?.transposed(&inverse(&order)))
    }
}

#[async_trait(?Send)]
impl Storage for StackedArrays {
    async fn read(&self, region: &Region) -> Result<Cells> {
        let within = Region(region.0[1..].to_vec());
        let mut parts = Vec::new();
        for layer in region.0[0].clone() {
            parts.push(self.0[layer as usize].read(&within).await?);
            task::pace().await;
        }
        Ok(Cells::concat(parts))
    }

    fn profile(&self) -> Profile {
        let first = &self.0[0];
        let has_grid = first.bytes() >= MIN_TILE_BYTES && !first.profile().is_sparse;
        let mut chunks = first.grid().filter(|_| has_grid);
        chunks.iter_mut().for_each(|grid| grid.0.insert(0, GridAxis::new(1)));
        Profile { chunks, reads_at_once: 1, ..Profile::of_all(&self.0) }
    }

    fn inputs(&self) -> Inputs {
        self.0.iter().map(Array::inputs).collect()
    }
}
