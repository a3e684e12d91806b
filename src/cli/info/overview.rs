//! `ndpeek info --stats`: findings, then a row for each array.

use clap::builder::{PossibleValuesParser, TypedValueParser};

use crate::analysis::overview::{ArrayRow, Case, Finding, Inventory, Measure, families, findings};
use crate::cli::json::{list, object, text};
use crate::client::{Overview, Pool};
use crate::engine::Place;
use crate::model::FieldPath;
use crate::{Error, Result, human};

/// How many arrays a finding names without `--all`.
const MAX_CASES: usize = 5;
const BLOCKS: [char; 9] = [' ', '▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];

pub fn measure_parser() -> impl TypedValueParser<Value = Measure> {
    PossibleValuesParser::new(Measure::ALL.map(Measure::name)).map(|name| Measure::named(&name).unwrap_or_default())
}

pub async fn read(pool: &Pool, place: &Place, at_any_cost: bool) -> Result<Inventory> {
    let overview = Overview::list(pool, place).await?;
    if overview.load().is_costly && !at_any_cost {
        let cost = human::bytes(overview.load().bytes);
        return Err(Error::Request(format!("the statistics would read {cost}; ask for them with --all")));
    }
    overview.read(pool, &|| ()).await?;
    Ok(overview.into_inventory())
}

pub fn lines(inventory: &Inventory, order: Option<Measure>, every_case: bool) -> Vec<String> {
    let findings = findings(inventory, &families(&inventory.rows));
    let mut lines = Vec::new();
    if findings.iter().all(|finding| finding.is_note) {
        lines.push(format!("Nothing looks wrong in {}.", human::counted(inventory.rows.len() as u64, "array")));
    }
    for finding in &findings {
        lines.push(format!("{}: {}", if finding.is_note { "Note" } else { "Warning" }, finding.headline()));
        let shown = if every_case { finding.cases.len() } else { finding.cases.len().min(MAX_CASES) };
        lines.extend(finding.cases[..shown].iter().map(|case| format!("  {}  {}", case.name(), case.detail)));
        lines.extend((shown < finding.cases.len()).then(|| format!("  … and {} more", finding.cases.len() - shown)));
    }
    let unsearched =
        |path: &FieldPath| format!("Not searched, since it is long and does not begin with an array: {}", path.name());
    lines.extend(inventory.unsearched.iter().map(unsearched));
    if !inventory.rows.is_empty() {
        let heads = ["path", "dtype", "shape"].into_iter().chain(Measure::ALL.map(Measure::name)).chain(["histogram"]);
        let rows =
            inventory.sorted(order.map(|measure| (measure, true))).into_iter().map(|row| cells(&inventory.rows[row]));
        lines.push(String::new());
        lines.extend(aligned(&std::iter::once(heads.map(String::from).collect()).chain(rows).collect::<Vec<_>>()));
    }
    lines
}

fn cells(row: &ArrayRow) -> Vec<String> {
    let tallest = |pair: &[u8]| BLOCKS[usize::from(pair.iter().max().unwrap_or(&0).div_ceil(32))];
    let histogram = match &row.figures {
        Some(Ok(figures)) => figures.bars.chunks(2).map(tallest).collect(),
        Some(Err(_)) => "cannot be read".to_owned(),
        None => String::new(),
    };
    let about = [row.path.name(), row.dtype.short_name(), human::shape(&row.shape).replace(' ', "")];
    about.into_iter().chain(Measure::ALL.map(|measure| measure.text(row))).chain([histogram]).collect()
}

/// Words to the left, and figures to the right.
fn aligned(rows: &[Vec<String>]) -> Vec<String> {
    let width_of = |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0).min(100);
    let widths: Vec<usize> = (0..rows[0].len()).map(width_of).collect();
    let padded = |(column, (cell, width)): (usize, (&String, &usize))| match column < 3 || column + 1 == widths.len() {
        true => format!("{cell:width$}"),
        false => format!("{cell:>width$}"),
    };
    let line = |row: &Vec<String>| row.iter().zip(&widths).enumerate().map(padded).collect::<Vec<_>>().join("  ");
    rows.iter().map(|row| line(row).trim_end().to_owned()).collect()
}

/// What `--stats` adds to the object.
pub fn json(inventory: &Inventory, order: Option<Measure>) -> [(&'static str, Option<String>); 3] {
    let rows = inventory.sorted(order.map(|measure| (measure, true)));
    let findings = findings(inventory, &families(&inventory.rows));
    let cases = findings.iter().flat_map(|finding| finding.cases.iter().map(move |case| case_json(finding, case)));
    [
        ("arrays", Some(list(rows.into_iter().map(|row| row_json(&inventory.rows[row]))))),
        ("findings", Some(list(cases))),
        ("unsearched", text(Some(Vec::from_iter(inventory.unsearched.iter().map(ToString::to_string))))),
    ]
}

fn row_json(row: &ArrayRow) -> String {
    let figures = row.figures.as_ref().and_then(|figures| figures.as_ref().ok());
    let measures =
        Measure::ALL[1..].iter().map(|measure| (measure.name(), measure.value(row).map(|value| value.to_json())));
    object([
        ("path", text(Some(row.path.to_string()))),
        ("dtype", text(Some(row.dtype.to_string()))),
        ("shape", text(Some(&row.shape))),
        ("bytes", text(Some(row.bytes()))),
        ("stats", figures.map(|_| object(measures))),
        ("histogram", text(figures.map(|figures| &figures.bars))),
        ("error", text(row.figures.as_ref().and_then(|figures| Some(figures.as_ref().err()?.to_string())))),
    ])
}

fn case_json(finding: &Finding, case: &Case) -> String {
    object([
        ("kind", text(Some(finding.concern))),
        ("level", text(Some(if finding.is_note { "note" } else { "warning" }))),
        ("path", text(Some(case.path.to_string()))),
        ("index", text(case.index.as_ref())),
        ("message", text(Some(&case.detail))),
    ])
}
