//! The unused slots of a batch: those in which every cell still holds its field's fill value.

use serde::{Deserialize, Serialize};

use super::UNASKED_DOWNLOAD_BYTES;
use crate::model::{Array, Cells, Content, FieldPath, Node, Region, Tiling, Walk};
use crate::{Result, task};

/// Bounds the memory that a count takes.
const SLOTS_AT_ONCE: u64 = 1 << 20;
const CELLS_AT_ONCE: u64 = 1 << 19;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Slots {
    pub total: u64,
    /// `None` if counting would be a large download, and was not asked for.
    pub unused: Option<u64>,
    /// How many fields have a fill value, and so were looked at.
    pub fields: u64,
    pub bytes: u64,
}

/// Arrays that share their leading axes, each with the bytes of its fill value.
pub struct SlotBatch {
    shape: Vec<u64>,
    fields: Vec<(Array, Cells)>,
}

impl SlotBatch {
    /// The first array with a batch and a fill value sets the shape.
    pub async fn under(node: Node) -> Option<Self> {
        let mut walk = Walk::new(FieldPath::default(), node);
        let mut batch = None::<Self>;
        while let Some(visit) = walk.next().await {
            match visit.node.as_ref().map(|node| &node.content) {
                Ok(Content::Array(array)) if array.annotations.batch_axes > 0 => {
                    let fill = array
                        .annotations
                        .fill
                        .clone()
                        .and_then(|fill| Cells::from_values(array.dtype(), vec![fill]).ok());
                    let (Some(fill), shape) = (fill, &array.shape()[..array.annotations.batch_axes]) else { continue };
                    let batch = batch.get_or_insert_with(|| Self { shape: shape.to_vec(), fields: Vec::new() });
                    batch.fields.extend((batch.shape == shape).then(|| (array.clone(), fill)));
                }
                Ok(Content::Group(_)) => walk.enter(&visit),
                _ => {}
            }
        }
        batch
    }

    pub async fn slots(&self, at_any_cost: bool) -> Result<Slots> {
        let bytes = self.fields.iter().fold(0, |bytes: u64, (array, _)| bytes.saturating_add(array.bytes()));
        let is_costly =
            bytes > UNASKED_DOWNLOAD_BYTES && self.fields.iter().any(|(array, _)| array.profile().access.remote);
        let unused = if is_costly && !at_any_cost { None } else { Some(self.count_unused().await?) };
        Ok(Slots { total: self.shape.iter().product(), unused, fields: self.fields.len() as u64, bytes })
    }

    async fn count_unused(&self) -> Result<u64> {
        let tiling = Tiling::flat(Region::whole(&self.shape), SLOTS_AT_ONCE);
        let mut unused = 0;
        for tile in 0..tiling.count() {
            task::report("Counting unused slots", tile, tiling.count());
            let slots = tiling.tile(tile);
            let mut is_used = vec![false; slots.cell_count() as usize];
            for (array, fill) in &self.fields {
                mark_used(array, fill.bytes(), &slots, &mut is_used).await?;
            }
            unused += is_used.iter().filter(|is_used| !**is_used).count() as u64;
        }
        for (array, _) in &self.fields {
            array.verify().await?;
        }
        Ok(unused)
    }
}

async fn mark_used(array: &Array, fill: &[u8], slots: &Region, is_used: &mut [bool]) -> Result<()> {
    let own = Region::whole(&array.shape()[slots.0.len()..]);
    let slot_cells = own.cell_count();
    let mut passed = 0;
    let filled = fill.repeat(slot_cells.min(CELLS_AT_ONCE) as usize);
    // A block is either whole slots or a part of one.
    for block in Tiling::flat(Region([&slots.0[..], &own.0].concat()), CELLS_AT_ONCE).into_tiles() {
        let cells = array.read(&block).await?;
        for (is_used, slot) in
            is_used[(passed / slot_cells) as usize..].iter_mut().zip(cells.bytes().chunks(filled.len()))
        {
            *is_used = *is_used || !filled.starts_with(slot);
        }
        passed += block.cell_count();
        task::pace().await;
    }
    Ok(())
}
