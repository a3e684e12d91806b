//! One difference as an object of Python's JSON.

use crate::analysis::diff::{DiffEntry, Gaps, Largest, Verdict};
use crate::cli::json::{float, object, text};
use crate::model::Outline;

pub fn change(path: &str, entry: &DiffEntry) -> String {
    let mut fields = vec![
        ("path", text(Some(path))),
        ("change", text(entry.change())),
        ("before", entry.sides[0].as_ref().map(side)),
        ("after", entry.sides[1].as_ref().map(side)),
    ];
    match &entry.verdict {
        Verdict::Cells(gaps) => fields.extend(figures(gaps)),
        Verdict::Unreadable(..) => fields.push(("error", text(Some(entry.summary())))),
        Verdict::Repeats(first) => fields.push(("same_as", text(Some(first.to_string())))),
        _ => {}
    }
    object(fields)
}

/// A value itself, or an object that describes anything else.
fn side(outline: &Outline) -> String {
    if let Some(value) = &outline.value {
        return value.to_json();
    }
    object([
        ("kind", text(Some(outline.kind.name()))),
        ("type", text(outline.label.as_ref())),
        ("dtype", text(outline.dtype.as_ref().map(ToString::to_string))),
        ("shape", text(outline.dtype.as_ref().and(Some(&outline.shape)))),
        ("len", text(outline.len)),
    ])
}

fn figures(gaps: &Gaps) -> [(&'static str, Option<String>); 10] {
    let size = |largest: &Option<Largest>| float(largest.as_ref().map(|largest| largest.size));
    let index = |largest: &Option<Largest>| text(largest.as_ref().map(|largest| &largest.index));
    [
        ("cells", text(Some(gaps.cells))),
        ("differing", text(Some(gaps.differing))),
        ("unmeasured", text(Some(gaps.unmeasured))),
        ("first_at", text(gaps.first.as_ref())),
        ("max_abs", size(&gaps.absolute)),
        ("max_abs_at", index(&gaps.absolute)),
        ("max_rel", size(&gaps.relative)),
        ("max_rel_at", index(&gaps.relative)),
        ("cosine", float(gaps.cosine())),
        ("distance", float(gaps.distance())),
    ]
}
