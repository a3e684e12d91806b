//! The job behind a row's thumbnail, range or totals.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::Result;
use crate::analysis::browse::{Glance, Totals};
use crate::engine::allowance::Allowance;
use crate::engine::{Document, Engine, Job, Location, Place, Updates};
use crate::model::{Kind, Node, Outline};
use crate::task::{self, Throttle};

/// For all the rows of one remote file.
const DOWNLOAD_BYTES: u64 = 8 << 20;
/// No single array may use up the allowance of a whole tree.
const ARRAY_DOWNLOAD_BYTES: u64 = 1 << 20;
/// Left for totals, and for what a URL reads ahead when neighbouring arrays are read in turn.
const RESERVE_BYTES: u64 = 3 << 20;
/// Totals that take longer than this are given as a lower bound.
const LONGEST_TOTALLING: Duration = Duration::from_secs(3);
/// The share of what may be downloaded that one row's totals can use.
const TOTALS_SHARE: u64 = 4;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct GlanceAt {
    /// As in a [`Row`](super::Row).
    pub place: Place,
    pub is_fold: bool,
}

/// Charges a file with what was downloaded, also if the job is cancelled.
struct Account<'a> {
    engine: &'a Engine,
    document: &'a Document,
    allowance: Allowance,
}

impl Drop for Account<'_> {
    fn drop(&mut self) {
        *self.engine.browsing.downloaded.borrow_mut().entry(self.document.clone()).or_default() +=
            self.allowance.spent();
    }
}

impl Job for GlanceAt {
    const NAME: &str = "glance";
    type Output = Glance;
    type Update = ();

    async fn run(self, engine: &Engine, _: &Updates<()>) -> Result<Glance> {
        let document = &self.place.document;
        let downloaded = engine.browsing.downloaded.borrow().get(document).copied().unwrap_or(0);
        let Some(left) = DOWNLOAD_BYTES.checked_sub(downloaded) else { return Ok(Glance::default()) };
        let account = Account { engine, document, allowance: Allowance::new(left) };
        match self.glance(engine, account.allowance).await {
            Err(error) if !error.is_missing_part() => {
                Ok(Glance { alarm: error.cause().to_string(), ..Glance::default() })
            }
            glance => glance,
        }
    }
}

impl GlanceAt {
    async fn glance(&self, engine: &Engine, allowance: Allowance) -> Result<Glance> {
        if let (true, Some(group), Some(prefix)) = (self.is_fold, self.place.parent(), self.place.path.last()) {
            return Ok(Glance::of_totals(self.totals(engine, &group, prefix, allowance).await?, "params"));
        }
        // Even opening it would take a request.
        let is_too_large = |hint: Outline| hint.dtype.is_some() && hint.bytes > Some(ARRAY_DOWNLOAD_BYTES);
        if matches!(self.place.document.location, Location::Url(_))
            && engine.browsing.outline(&self.place).is_some_and(|hint| hint.is_ok_and(is_too_large))
        {
            return Ok(Glance::default());
        }
        let node = engine.node(&self.place).await?;
        let outline = node.outline();
        engine.browsing.keep_outline(&self.place, &Ok(outline.clone()));
        Ok(Glance { outline: Some(outline), ..self.at_node(engine, &node, allowance).await? })
    }

    async fn at_node(&self, engine: &Engine, node: &Node, allowance: Allowance) -> Result<Glance> {
        let most_download = allowance.left().saturating_sub(RESERVE_BYTES).min(ARRAY_DOWNLOAD_BYTES);
        let Some(glance) = allowance.limit(Glance::at(node, most_download)).await else { return Ok(Glance::default()) };
        if let Some(glance) = glance? {
            return Ok(glance);
        }
        let totals = match node.kind() {
            Kind::Group | Kind::List => self.totals(engine, &self.place, "", allowance).await?,
            _ => Totals::default(),
        };
        let may_look = totals.bytes == 0 && !allowance.is_overspent();
        Ok(if may_look { Glance::of_children(node).await } else { Glance::of_totals(totals, "values") })
    }

    async fn totals(&self, engine: &Engine, place: &Place, prefix: &str, whole: Allowance) -> Result<Totals> {
        let (allowance, catalogue) = (Allowance::new(whole.left() / TOTALS_SHARE), engine.catalogue(place).await?);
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
