//! The fields that match a search, shown as they are found.

use std::ops::Range;
use std::time::Duration;

use super::{Row, Rows};
use crate::Result;
use crate::analysis::UNASKED_DOWNLOAD_BYTES;
use crate::analysis::browse::SearchQuery;
use crate::engine::allowance::Allowance;
use crate::engine::{Document, Engine, Updates};
use crate::model::FieldPath;
use crate::task::Throttle;

const UPDATE_INTERVAL: Duration = Duration::from_millis(200);

pub async fn list(
    engine: &Engine,
    updates: &Updates<Rows>,
    documents: &[Document],
    text: &str,
    range: Range<u64>,
) -> Result<Rows> {
    let query = SearchQuery::new(text);
    // Each keystroke and each scroll is a search of its own, so one may use only a part of what can be downloaded.
    let allowance = Allowance::new(UNASKED_DOWNLOAD_BYTES / 8);
    let mut typed_out = Vec::new();
    let mut catalogues = Vec::new();
    for document in documents {
        let catalogue = engine.catalogue(&document.at(FieldPath::default())).await;
        catalogues.extend(catalogue.map(|catalogue| (document, catalogue)));
        // A whole path also reaches what is not catalogued, such as a table's columns and rows.
        if let Some(place) = text.parse().ok().map(|path| document.at(path)).filter(|place| !place.path.is_root())
            && engine.node(&place).await.is_ok()
        {
            typed_out.push(Row::new(place, None));
        }
    }
    loop {
        let mut found = Rows { first: range.start, count: typed_out.len() as u64, ..Rows::default() };
        found.rows.extend(typed_out.iter().skip(range.start as usize).cloned());
        let mut unfinished = None;
        for (document, shared) in &catalogues {
            let catalogue = shared.lock().await;
            let mut entries = catalogue.find(&query);
            for row in typed_out.iter().filter(|row| row.place.document == **document) {
                entries.retain(|entry| !catalogue.is_at(*entry, &row.place.path));
            }
            let in_view = (found.count..).zip(&entries).filter(|(number, _)| range.contains(number));
            let row = |entry: usize| Row::new(document.at(catalogue.path(entry)), Some(catalogue.index(entry)));
            found.rows.extend(in_view.map(|(_, entry)| row(*entry)));
            found.count += entries.len() as u64;
            found.is_partial |= catalogue.is_cut || !catalogue.is_complete();
            unfinished = unfinished.or((!catalogue.is_complete()).then_some(shared));
        }
        let found = found.outlined(engine, updates).await?;
        let Some(shared) = unfinished.filter(|_| !allowance.is_overspent()) else { return Ok(found) };
        updates.send(&found).await?;
        let mut catalogue = shared.lock().await;
        let throttle = Throttle::new(UPDATE_INTERVAL, UPDATE_INTERVAL);
        while !(catalogue.is_complete() || throttle.is_due() || allowance.is_overspent()) {
            catalogue.step().await?;
        }
    }
}
