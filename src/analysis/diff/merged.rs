//! The two trees as one, put together from the entries of a walk.

use std::collections::HashMap;

use super::{DiffEntry, Gaps, RowChanges, Verdict};
use crate::model::FieldPath;

const MAX_SHOWN_UNASKED: u64 = 20;

#[derive(Default)]
pub struct Merged {
    /// Depth first.
    pub branches: Vec<MergedNode>,
    numbers: HashMap<FieldPath, usize>,
}

pub struct MergedNode {
    pub entry: DiffEntry,
    pub parent: Option<usize>,
    /// The number of the first branch that is not below this one.
    pub end: usize,
    /// At it and below it, with those that were only counted.
    pub differences: u64,
    /// Arrays at it and below it that are still to be compared.
    pub pending: u64,
    pub rows: Option<RowChanges>,
}

impl MergedNode {
    /// Whether it is a list with more differences than are worth showing unasked.
    pub fn is_long_list(&self) -> bool {
        self.rows.is_some() && self.differences > MAX_SHOWN_UNASKED
    }
}

impl Merged {
    pub fn number_of(&self, path: &FieldPath) -> Option<usize> {
        self.numbers.get(path).copied()
    }

    /// Takes a new entry, or the verdict on one that was pending.
    pub fn put(&mut self, entry: DiffEntry) {
        let number = self.reach(&entry.path);
        let differs = entry.change().is_some();
        let is_pending = entry.verdict == Verdict::Pending;
        let was_pending = std::mem::replace(&mut self.branches[number].entry, entry).verdict == Verdict::Pending;
        self.up_from(number, &|branch| {
            branch.differences += u64::from(differs);
            branch.pending = branch.pending + u64::from(is_pending) - u64::from(was_pending);
        });
    }

    pub fn put_rows(&mut self, path: &FieldPath, rows: RowChanges) {
        let number = self.reach(path);
        self.up_from(number, &|branch| branch.differences += rows.left_out);
        self.branches[number].rows = Some(rows);
    }

    /// Those at and below a branch that differ: arrays from the largest difference down, and then the rest.
    /// A long list stands for the values in it.
    pub fn ranked(&self, top: usize, rank: impl Fn(&Gaps) -> f64) -> Vec<usize> {
        let mut differing = Vec::new();
        let mut summed_up_to = 0;
        for (number, branch) in self.branches.iter().enumerate().take(self.branches[top].end).skip(top) {
            let is_summed_up = number < summed_up_to;
            if number > top && !is_summed_up && branch.is_long_list() {
                summed_up_to = branch.end;
                differing.push(number);
            } else if branch.entry.gaps().is_some() || (branch.entry.change().is_some() && !is_summed_up) {
                differing.push(number);
            }
        }
        let key = |number: usize| match &self.branches[number].entry.verdict {
            Verdict::Unreadable(..) => f64::NEG_INFINITY,
            Verdict::Cells(gaps) => -rank(gaps),
            _ => f64::INFINITY,
        };
        crate::analysis::sorted_by(differing.into_iter(), &key)
    }

    /// A walk passes over what is the same inside long lists, so the way to an entry may have to be made.
    fn reach(&mut self, path: &FieldPath) -> usize {
        if let Some(number) = self.number_of(path) {
            return number;
        }
        let parent = path.parent().map(|parent| self.reach(&parent));
        let number = self.branches.len();
        let entry = DiffEntry { path: path.clone(), sides: [None, None], verdict: Verdict::Same };
        self.branches.push(MergedNode { entry, parent, end: 0, differences: 0, pending: 0, rows: None });
        self.numbers.insert(path.clone(), number);
        self.up_from(number, &|branch| branch.end = number + 1);
        number
    }

    fn up_from(&mut self, number: usize, change: &dyn Fn(&mut MergedNode)) {
        let mut next = Some(number);
        while let Some(number) = next {
            change(&mut self.branches[number]);
            next = self.branches[number].parent;
        }
    }
}
