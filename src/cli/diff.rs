//! `ndpeek diff`

mod json;

use std::cell::RefCell;
use std::ffi::OsString;

use clap::ValueHint;

use super::{Outcome, terminal};
use crate::analysis::diff::{Detail, DiffEntry, Gaps, Largest, Tolerance};
use crate::client::Pool;
use crate::engine::jobs::{Comparison, ListCaveats, TreeEvent};
use crate::engine::{Document, Location};
use crate::model::FieldPath;
use crate::{Result, human};

/// How many differences in one list or table are shown without `--all`.
const MAX_IN_A_LIST: u64 = 20;

#[derive(clap::Args)]
pub struct DiffArgs {
    /// A file, a folder or a URL
    #[arg(value_hint = ValueHint::AnyPath)]
    a: OsString,
    /// Another, in any format, or the same again
    #[arg(value_hint = ValueHint::AnyPath)]
    b: OsString,
    /// Compare only this field, a JSON Pointer such as /state_dict [default: the root]
    #[arg(default_value = "", hide_default_value = true)]
    path: FieldPath,
    /// The field in B, if it has another path there
    path_in_b: Option<FieldPath>,
    /// Numbers are equal if |a - b| <= atol + rtol * |b|
    #[arg(long, default_value_t = 0.0, value_parser = tolerance, allow_negative_numbers = true)]
    rtol: f64,
    /// The absolute part of the tolerance
    #[arg(long, default_value_t = 0.0, value_parser = tolerance, allow_negative_numbers = true)]
    atol: f64,
    /// Print one JSON object, with every difference
    #[arg(long)]
    json: bool,
    /// Show every difference in long lists and tables
    #[arg(long)]
    all: bool,
}

fn tolerance(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|size: &f64| size.is_finite() && *size >= 0.0).ok_or("it must be a number, zero or more")
}

impl DiffArgs {
    /// Differences are printed as they are found, but for those between cells, which come last and largest first.
    pub async fn run(self, pool: &Pool) -> Result<Outcome> {
        let place = |file, path: &FieldPath| Document::new(Location::parse(file)).at(path.clone());
        let places = [place(&self.a, &self.path), place(&self.b, self.path_in_b.as_ref().unwrap_or(&self.path))];
        let comparison = Comparison { places, tolerance: Tolerance { rtol: self.rtol, atol: self.atol } };
        let detail =
            Detail { max_same: 0, max_in_a_list: if self.json || self.all { u64::MAX } else { MAX_IN_A_LIST } };
        let mut printer = Printer { top: self.path.clone(), json: self.json, count: 0 };
        let arrays = RefCell::new(Vec::new());
        let on_event = |batch: Vec<TreeEvent>| {
            let mut lines = Vec::new();
            for events in batch {
                match events {
                    TreeEvent::Entry(entry) if entry.gaps().is_some() => arrays.borrow_mut().push(entry),
                    TreeEvent::Entry(entry) => lines.push(printer.line(&entry)),
                    TreeEvent::Rows(path, rows) if rows.left_out > 0 => {
                        printer.count += rows.left_out;
                        let path = printer.name(&path);
                        let more = human::count(rows.left_out);
                        lines.push(terminal::safe(format!("… {path}  {more} more; in all {}", rows.summary())));
                    }
                    _ => {}
                }
            }
            if lines.is_empty() { Ok(()) } else { terminal::print(&lines.join("\n")) }
        };
        let pending = comparison.walk(pool, detail, on_event).await?;
        let on_settled = |entry: DiffEntry| arrays.borrow_mut().extend(entry.change().and(Some(entry)));
        comparison.settle(pool, &pending, &on_settled).await?;

        let mut arrays = arrays.into_inner();
        let rank = |entry: &DiffEntry| entry.gaps().map_or(f64::MAX, Gaps::rank);
        arrays.sort_by(|one, other| rank(other).total_cmp(&rank(one)).then_with(|| one.path.cmp(&other.path)));
        let mut lines: Vec<String> = arrays.iter().map(|entry| printer.line(entry)).collect();
        lines.push(printer.ending());
        terminal::print(&lines.join("\n"))?;
        for (file, place) in [&self.a, &self.b].into_iter().zip(comparison.places) {
            terminal::mention(file, &pool.run(&ListCaveats(place.into())).await?);
        }
        Ok(if printer.count == 0 { Outcome::Success } else { Outcome::Found })
    }
}

struct Printer {
    /// Paths are printed as they are in A.
    top: FieldPath,
    json: bool,
    count: u64,
}

impl Printer {
    fn name(&self, path: &FieldPath) -> String {
        let path = self.top.join(path);
        if self.json { path.to_string() } else { path.name() }
    }

    fn line(&mut self, entry: &DiffEntry) -> String {
        self.count += 1;
        let name = self.name(&entry.path);
        if self.json {
            let before = if self.count == 1 { "{\"changes\":[" } else { "," };
            return format!("{before}{}", terminal::safe_json(&json::change(&name, entry)));
        }
        let figures = entry.gaps().map(figures).unwrap_or_default();
        terminal::safe(format!("{} {name}  {}{figures}", entry.mark(), entry.summary()))
    }

    fn ending(&self) -> String {
        match (self.json, self.count) {
            (true, 0) => "{\"changes\":[]}".to_owned(),
            (true, _) => "]}".to_owned(),
            (false, 0) => "No differences".to_owned(),
            (false, count) => human::counted(count, "difference"),
        }
    }
}

fn figures(gaps: &Gaps) -> String {
    let largest = |name: &str, largest: &Option<Largest>| {
        largest
            .as_ref()
            .map(|Largest { size, index }| format!("; largest {name} {} at {index:?}", human::figure(*size)))
    };
    let unmeasured = gaps.first.as_ref().filter(|_| gaps.unmeasured > 0);
    let parts = [
        unmeasured
            .map(|index| format!("; {} with no finite difference, first at {index:?}", human::count(gaps.unmeasured))),
        largest("absolute", &gaps.absolute),
        largest("relative", &gaps.relative),
        gaps.cosine().map(|cosine| format!("; cosine {cosine:.6}")),
    ];
    parts.into_iter().flatten().collect()
}
