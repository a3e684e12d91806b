//! The job that counts a batch's unused slots.

use serde::{Deserialize, Serialize};

use crate::Result;
use crate::analysis::{SlotBatch, Slots};
use crate::engine::{Engine, Job, Place, Updates};

/// Gives nothing where no array has both a batch and a fill value.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct CountUnusedSlots {
    pub place: Place,
    pub at_any_cost: bool,
}

impl Job for CountUnusedSlots {
    const NAME: &str = "count unused slots";
    type Output = Option<Slots>;
    type Update = ();

    async fn run(self, engine: &Engine, _: &Updates<()>) -> Result<Option<Slots>> {
        let Some(batch) = SlotBatch::under(engine.node(&self.place).await?).await else { return Ok(None) };
        batch.slots(self.at_any_cost).await.map(Some).map_err(|error| self.place.blame(error))
    }
}
