//! The children of one node, sorted.

use std::ops::Range;
use std::rc::Rc;

use super::{Row, Rows};
use crate::analysis::browse::Column;
use crate::engine::browsing::Sorting;
use crate::engine::{Engine, Place, Updates};
use crate::{Result, task};

pub async fn list(
    engine: &Engine,
    updates: &Updates<Rows>,
    place: &Place,
    order: Option<(Column, bool)>,
    range: Range<u64>,
) -> Result<Rows> {
    let node = engine.node(place).await?;
    let count = node.child_count().await.map_err(|error| place.blame(error))?;
    let sorted = match order {
        Some((column, descending)) => Some(sorted(engine, (place.clone(), column, descending)).await?),
        None => None,
    };
    let row = |number: u64| {
        let index = sorted.as_ref().and_then(|sorted| sorted.get(number as usize).copied()).unwrap_or(number);
        Row::new(place.child(node.key_at(index)), Some(index))
    };
    let is_partial = sorted.as_ref().is_some_and(|sorted| (sorted.len() as u64) < count);
    let rows = (range.start..range.end.min(count)).map(row).collect();
    Rows { count, first: range.start, rows, is_partial, ..Rows::default() }.outlined(engine, updates).await
}

/// Empty if the children are too many to sort.
async fn sorted(engine: &Engine, sorting: Sorting) -> Result<Rc<[u64]>> {
    if let Some((_, sorted)) = engine.browsing.last_sorted.borrow().as_ref().filter(|(last, _)| *last == sorting) {
        return Ok(sorted.clone());
    }
    let (place, column, descending) = &sorting;
    let catalogue = engine.catalogue(place).await?;
    let mut catalogue = catalogue.lock().await;
    while !catalogue.can_sort(*column) {
        catalogue.step().await?;
        let (done, total) = catalogue.progress();
        task::report("Sorting", done, total);
    }
    let sorted: Rc<[u64]> = catalogue.sorted(*column, *descending).into();
    engine.browsing.last_sorted.replace(Some((sorting, sorted.clone())));
    Ok(sorted)
}
