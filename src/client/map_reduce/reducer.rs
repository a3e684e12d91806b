//! The results of one item's units. They are merged in their own order, so that no figure depends on timing.

use std::collections::BTreeMap;

use crate::engine::UnitResult;
use crate::source::PartialCrcs;
use crate::{Error, Result};

pub trait Merge: Clone {
    /// `later` covers cells that come after these.
    fn merge(&mut self, later: &Self);
}

pub struct Reducer<T> {
    /// Of the first `merged_units`.
    merged: Option<T>,
    merged_units: u64,
    /// The later units, by position.
    waiting: BTreeMap<u64, Waiting<T>>,
    ended_units: u64,
    crcs: Vec<PartialCrcs>,
    /// The earliest, with its position.
    failure: Option<(u64, Error)>,
}

struct Waiting<T> {
    partial: T,
    is_complete: bool,
}

impl<T> Default for Reducer<T> {
    fn default() -> Self {
        Self {
            merged: None,
            merged_units: 0,
            waiting: BTreeMap::new(),
            ended_units: 0,
            crcs: Vec::new(),
            failure: None,
        }
    }
}

impl<T: Merge> Reducer<T> {
    pub fn offer(&mut self, position: u64, partial: T) {
        self.waiting.insert(position, Waiting { partial, is_complete: false });
    }

    /// Says how many units have ended.
    pub fn add(&mut self, position: u64, result: Result<UnitResult<T>>) -> u64 {
        match result {
            Ok(UnitResult { partial, crcs }) => {
                self.crcs.resize(self.crcs.len().max(crcs.len()), PartialCrcs::default());
                self.crcs.iter_mut().zip(crcs).for_each(|(all, own)| all.merge(own));
                self.waiting.insert(position, Waiting { partial, is_complete: true });
                self.merge_in_order();
            }
            Err(error) if self.failure.as_ref().is_none_or(|(earliest, _)| position < *earliest) => {
                self.failure = Some((position, error));
            }
            Err(_) => {}
        }
        self.ended_units += 1;
        self.ended_units
    }

    fn merge_in_order(&mut self) {
        while let Some(first) = self.waiting.first_entry()
            && *first.key() == self.merged_units
            && first.get().is_complete
        {
            let next = first.remove().partial;
            match &mut self.merged {
                Some(merged) => merged.merge(&next),
                None => self.merged = Some(next),
            }
            self.merged_units += 1;
        }
    }

    pub fn total_so_far(&self) -> Option<T> {
        let mut partials = self.merged.iter().chain(self.waiting.values().map(|waiting| &waiting.partial));
        let mut total = partials.next()?.clone();
        partials.for_each(|later| total.merge(later));
        Some(total)
    }

    pub fn into_total(self) -> Result<UnitResult<T>> {
        match (self.failure, self.merged) {
            (Some((_, error)), _) => Err(error),
            (None, Some(partial)) if self.waiting.is_empty() => Ok(UnitResult { partial, crcs: self.crcs }),
            _ => Err(Error::WorkerDied("a part of its work is missing".to_owned())),
        }
    }
}
