//! What differs between two trees. Layout, byte order, compression and the order of keys are not differences.

mod arrays;
mod difference;
mod frame;
mod gaps;
mod merged;
mod pair;
mod sweep;
mod trees;

use serde::{Deserialize, Serialize};

pub use self::arrays::compare_cells;
pub use self::difference::difference;
pub use self::gaps::{Gaps, Largest};
pub use self::merged::{Merged, MergedNode};
pub use self::pair::Tolerance;
pub use self::trees::{Detail, DiffStep, TreeDiff};
use crate::model::{FieldPath, Kind, Outline, Value};
use crate::{Error, human};

/// One place in the merged tree. Its path starts from the two nodes being compared.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DiffEntry {
    pub path: FieldPath,
    /// A and B, where they exist and can be read. A value is in full.
    pub sides: [Option<Outline>; 2],
    pub verdict: Verdict,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Verdict {
    /// A container is the same in itself, whatever becomes of its children.
    Same,
    Added,
    Removed,
    /// In its value, kind, class or shape.
    Changed,
    /// The two files differ after the part that is read.
    UnreadDiffers,
    /// Two arrays whose cells are still to be compared.
    Pending,
    /// Two arrays of one shape that differ in their cells, their dtype or both.
    Cells(Box<Gaps>),
    /// A shared object that differs just as it does at this other path.
    Repeats(FieldPath),
    /// On this side, if only one is to blame.
    Unreadable(Option<usize>, Error),
}

/// What became of the items of a list or the rows of a table.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct RowChanges {
    pub changed: u64,
    pub added: u64,
    pub removed: u64,
    /// Each with the number of rows in which it differs.
    pub columns: Vec<(String, u64)>,
    /// How many differences inside it were counted but not reported.
    pub left_out: u64,
}

impl DiffEntry {
    /// As the public interface names it. What cannot be read is never taken for the same.
    pub fn change(&self) -> Option<&'static str> {
        match self.verdict {
            Verdict::Same | Verdict::Pending => None,
            Verdict::Added => Some("added"),
            Verdict::Removed => Some("removed"),
            _ => Some("changed"),
        }
    }

    /// One character for its verdict.
    pub fn mark(&self) -> char {
        match self.verdict {
            Verdict::Same | Verdict::Pending => ' ',
            Verdict::Added => '+',
            Verdict::Removed => '-',
            Verdict::Unreadable(..) => '!',
            _ => '~',
        }
    }

    /// Settles a pending entry.
    pub fn settle(&mut self, gaps: crate::Result<Gaps>) {
        let [a, b] = self.sides.each_ref().map(|side| side.as_ref()?.dtype.as_ref().map(ToString::to_string));
        self.verdict = match gaps {
            Ok(gaps) if gaps.differing == 0 && a == b => Verdict::Same,
            Ok(gaps) => Verdict::Cells(Box::new(gaps)),
            Err(error) => Verdict::Unreadable(None, error),
        };
    }

    pub fn gaps(&self) -> Option<&Gaps> {
        if let Verdict::Cells(gaps) = &self.verdict { Some(gaps) } else { None }
    }

    /// `0.001`, `f32 12×768`, `AdamW · 3 fields`
    pub fn side_text(&self, side: usize) -> Option<String> {
        let outline = self.sides[side].as_ref()?;
        let summary = Value::Text(outline.summary()).abbreviated(120).to_string();
        let label = outline.label.as_ref().filter(|_| outline.kind == Kind::Group);
        Some(label.map_or_else(|| summary.clone(), |label| format!("{label} · {summary}")))
    }

    /// The difference in a few words.
    pub fn summary(&self) -> String {
        let [a, b] = [0, 1].map(|side| self.side_text(side).unwrap_or_default());
        match &self.verdict {
            Verdict::Same | Verdict::Pending | Verdict::Removed => a,
            Verdict::Added => b,
            Verdict::Changed if a == b => format!("{a}, with other contents"),
            Verdict::Changed => format!("{a} → {b}"),
            Verdict::Cells(gaps) if a == b => gaps.summary(),
            Verdict::Cells(gaps) => format!("{a} → {b}; {}", gaps.summary()),
            Verdict::UnreadDiffers => "differs, and is not shown".to_owned(),
            Verdict::Repeats(first) => format!("differs as {first} does"),
            Verdict::Unreadable(side, error) => {
                format!("{} be read: {error}", side.map_or("cannot", |side| ["A cannot", "B cannot"][side]))
            }
        }
    }
}

impl RowChanges {
    pub fn summary(&self) -> String {
        let counts = [(self.changed, "changed"), (self.added, "added"), (self.removed, "removed")];
        let counts = counts.iter().filter(|(count, _)| *count > 0);
        let counts: Vec<String> =
            counts.map(|(count, how)| format!("{} {how}", human::counted(*count, "row"))).collect();
        let columns: Vec<&str> = self.columns.iter().take(8).map(|(name, _)| name.as_str()).collect();
        match self.columns.len() {
            0 => counts.join(", "),
            more => format!("{}; in {}{}", counts.join(", "), columns.join(", "), if more > 8 { ", …" } else { "" }),
        }
    }
}
