//! The job behind a row's thumbnail, range or totals.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::analysis::browse::{Allowance, Glance, Totals};
use crate::engine::{Engine, Job, Place, Updates};
use crate::model::{Kind, Node};
use crate::task::{self, Throttle};
use crate::{Error, Result};

/// Totals that take longer than this are given as a lower bound.
const LONGEST_TOTALLING: Duration = Duration::from_secs(3);
/// The share of what may be downloaded that one row's totals can use.
const TOTALS_SHARE: u64 = 4;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct GlanceAt {
    /// As in a [`Row`](super::Row).
    pub place: Place,
    pub is_fold: bool,
    pub may_download: u64,
}

impl Job for GlanceAt {
    const NAME: &str = "glance";
    /// With the bytes that it downloaded.
    type Output = (Glance, u64);
    type Update = ();

    async fn run(self, engine: &Engine, _: &Updates<()>) -> Result<(Glance, u64)> {
        let allowance = Allowance::new(self.may_download);
        let glance = match self.glance(engine, allowance).await {
            Err(error) if *error.cause() == Error::NeedsFullWorker => return Err(error),
            Err(error) => Glance { alarm: error.cause().to_string(), ..Glance::default() },
            Ok(glance) => glance,
        };
        Ok((glance, allowance.spent()))
    }
}

impl GlanceAt {
    async fn glance(&self, engine: &Engine, allowance: Allowance) -> Result<Glance> {
        if let (true, Some(group), Some(prefix)) = (self.is_fold, self.place.parent(), self.place.path.last()) {
            return Ok(Glance::of_totals(self.totals(engine, &group, prefix).await?, "params"));
        }
        let node = engine.node(&self.place).await?;
        let outline = node.outline();
        engine.browsing.keep_outline(&self.place, &Ok(outline.clone()));
        Ok(Glance { outline: Some(outline), ..self.at_node(engine, &node, allowance).await? })
    }

    async fn at_node(&self, engine: &Engine, node: &Node, allowance: Allowance) -> Result<Glance> {
        if let Some(glance) = Glance::at(node, allowance).await? {
            return Ok(glance);
        }
        let totals = match node.kind() {
            Kind::Group | Kind::List => self.totals(engine, &self.place, "").await?,
            _ => Totals::default(),
        };
        let may_look = totals.bytes == 0 && !allowance.is_overspent();
        Ok(if may_look { Glance::of_children(node).await } else { Glance::of_totals(totals, "values") })
    }

    async fn totals(&self, engine: &Engine, place: &Place, prefix: &str) -> Result<Totals> {
        let (allowance, catalogue) = (Allowance::new(self.may_download / TOTALS_SHARE), engine.catalogue(place).await?);
        let time = Throttle::new(LONGEST_TOTALLING, LONGEST_TOTALLING);
        loop {
            // Locked for a step at a time, so that a search never waits for it.
            let mut catalogue = catalogue.lock().await;
            if catalogue.is_complete() || time.is_due() || allowance.is_overspent() {
                return Ok(catalogue.totals(prefix));
            }
            catalogue.step().await?;
            drop(catalogue);
            task::pace().await;
        }
    }
}
