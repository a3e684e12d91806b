//! The job behind a row's thumbnail, range or totals.

use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::Result;
use crate::analysis::browse::{Preview, Totals};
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
const MAX_TOTALLING_TIME: Duration = Duration::from_secs(3);
/// The share of what may be downloaded that one row's totals can use.
const TOTALS_SHARE: u64 = 4;

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct PreviewNode {
    /// As in a [`Row`](super::Row).
    pub place: Place,
    pub is_fold: bool,
}

/// Charges a file with what was downloaded, also if the job is cancelled.
struct DownloadMeter<'a> {
    engine: &'a Engine,
    document: &'a Document,
    allowance: Allowance,
}

impl Drop for DownloadMeter<'_> {
    fn drop(&mut self) {
        *self.engine.browsing.downloaded.borrow_mut().entry(self.document.clone()).or_default() +=
            self.allowance.spent();
    }
}

impl Job for PreviewNode {
    const NAME: &str = "preview node";
    type Output = Preview;
    type Update = ();

    async fn run(self, engine: &Engine, _: &Updates<()>) -> Result<Preview> {
        let document = &self.place.document;
        let downloaded = engine.browsing.downloaded.borrow().get(document).copied().unwrap_or(0);
        let Some(left) = DOWNLOAD_BYTES.checked_sub(downloaded) else { return Ok(Preview::default()) };
        let account = DownloadMeter { engine, document, allowance: Allowance::new(left) };
        match self.preview(engine, account.allowance).await {
            Err(error) if !error.is_missing_part() => {
                Ok(Preview { alarm: error.cause().to_string(), ..Preview::default() })
            }
            preview => preview,
        }
    }
}

impl PreviewNode {
    async fn preview(&self, engine: &Engine, allowance: Allowance) -> Result<Preview> {
        if let (true, Some(group), Some(prefix)) = (self.is_fold, self.place.parent(), self.place.path.last()) {
            return Ok(Preview::of_totals(self.totals(engine, &group, prefix, allowance).await?, "param"));
        }
        // Even opening it would take a request.
        let is_too_large = |hint: Outline| hint.dtype.is_some() && hint.bytes > Some(ARRAY_DOWNLOAD_BYTES);
        if matches!(self.place.document.location, Location::Url(_))
            && engine.browsing.outline(&self.place).is_some_and(|hint| hint.is_ok_and(is_too_large))
        {
            return Ok(Preview::default());
        }
        let node = engine.node(&self.place).await?;
        let outline = node.outline();
        engine.browsing.keep_outline(&self.place, &Ok(outline.clone()));
        Ok(Preview { outline: Some(outline), ..self.at_node(engine, &node, allowance).await? })
    }

    async fn at_node(&self, engine: &Engine, node: &Node, allowance: Allowance) -> Result<Preview> {
        let max_download = allowance.left().saturating_sub(RESERVE_BYTES).min(ARRAY_DOWNLOAD_BYTES);
        let Some(preview) = allowance.limit(Preview::at(node, max_download)).await else {
            return Ok(Preview::default());
        };
        if let Some(preview) = preview? {
            return Ok(preview);
        }
        let totals = match node.kind() {
            Kind::Group | Kind::List => self.totals(engine, &self.place, "", allowance).await?,
            _ => Totals::default(),
        };
        let may_look = totals.bytes == 0 && !allowance.is_overspent();
        Ok(if may_look { Preview::of_children(node).await } else { Preview::of_totals(totals, "value") })
    }

    async fn totals(&self, engine: &Engine, place: &Place, prefix: &str, whole: Allowance) -> Result<Totals> {
        let allowance = Allowance::new(whole.left() / TOTALS_SHARE);
        let catalogue = engine.catalogue(place).await?;
        let time = Throttle::new(MAX_TOTALLING_TIME, MAX_TOTALLING_TIME);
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
