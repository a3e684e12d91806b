//! What stands out among the arrays, in plain words. There is at most one finding of each kind, however many arrays it
//! concerns, and what healthy models also have is only a note.

use std::collections::{BTreeMap, HashMap};

use serde::{Deserialize, Serialize};

use super::{ArrayRow, Family, Inventory};
use crate::analysis::Statistics;
use crate::human;
use crate::model::{DType, FieldPath, FloatType};

const FLOAT16_MAX: f64 = 65_504.0;
/// A scale stands out if it is this many times its siblings', and also far beyond their own spread.
const FAR_SCALE: f64 = 10.0;
const FAR_SPREADS: f64 = 6.0;
/// Smaller arrays are often equal by chance.
const MIN_TIED_CELLS: u64 = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Concern {
    Unreadable,
    Nan,
    Infinity,
    Scale,
    AllZero,
    Constant,
    BeyondFloat16,
    Tied,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Finding {
    pub concern: Concern,
    /// Whether it is common in healthy files too.
    pub is_note: bool,
    pub cases: Vec<Case>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Case {
    pub path: FieldPath,
    /// The cell to look at.
    pub index: Option<Vec<u64>>,
    pub detail: String,
}

impl Case {
    /// `/ln.bias[3]`
    pub fn name(&self) -> String {
        match &self.index {
            Some(index) => format!("{}{index:?}", self.path),
            None => self.path.name(),
        }
    }
}

impl Finding {
    pub fn headline(&self) -> String {
        let count = self.cases.len() as u64;
        let arrays = human::counted(count, "array");
        let is = if count == 1 { "is" } else { "are" };
        let has = if count == 1 { "has" } else { "have" };
        match self.concern {
            Concern::Unreadable => format!("{} cannot be read", human::counted(count, "field")),
            Concern::Nan => format!("{arrays} {has} NaN"),
            Concern::Infinity if self.is_note => format!("{} {has} infinities", human::counted(count, "mask")),
            Concern::Infinity => format!("{arrays} {has} infinities"),
            Concern::Scale => format!("{arrays} {has} a scale far from that of sibling layers"),
            Concern::AllZero => format!("{arrays} {is} all zero"),
            Concern::Constant => format!("{arrays} {is} constant"),
            Concern::BeyondFloat16 => format!("{arrays} {has} values beyond float16's range"),
            Concern::Tied => format!("{arrays} {is} tied to another, or copied from it"),
        }
    }
}

/// Warnings first. Rows that have not been read yet are passed over.
pub fn findings(inventory: &Inventory, families: &[Family]) -> Vec<Finding> {
    let mut found = CasesByConcern::default();
    let rows = &inventory.rows;
    let failed = rows.iter().filter_map(|row| Some((&row.path, row.figures.as_ref()?.as_ref().err()?)));
    for (path, error) in inventory.unreadable.iter().map(|(path, error)| (path, error)).chain(failed) {
        found.add(Concern::Unreadable, false, path, None, error.cause().to_string());
    }
    let mut has_varied_siblings = vec![None; rows.len()];
    for family in families {
        let varied = family.rows.iter().filter(|row| constant(&rows[**row]).is_none()).count();
        family.rows.iter().for_each(|row| has_varied_siblings[*row] = Some(2 * varied >= family.rows.len()));
        found.add_odd_scales(rows, family);
    }
    for (row, has_varied_siblings) in rows.iter().zip(has_varied_siblings) {
        if let Some(statistics) = row.statistics() {
            found.add_extremes(row, statistics);
            found.add_constant(row, has_varied_siblings);
        }
        if let Some(first) = row.same_as.filter(|_| row.cells() >= MIN_TIED_CELLS) {
            found.add(Concern::Tied, true, &row.path, None, format!("the same as {}", rows[first].path));
        }
    }
    found.0.into_iter().map(|((is_note, concern), cases)| Finding { concern, is_note, cases }).collect()
}

/// Pairs of rows, the earlier first, whose figures are so alike that they may hold the same cells.
pub fn lookalikes(rows: &[ArrayRow]) -> Vec<(usize, usize)> {
    let mut first_with = HashMap::new();
    let mut pairs = Vec::new();
    for (index, row) in rows.iter().enumerate() {
        let is_candidate = row.same_as.is_none() && row.cells() >= MIN_TIED_CELLS && constant(row).is_none();
        let Some(statistics) = row.statistics().filter(|_| is_candidate) else { continue };
        // Rounded, since the last digits depend on the order of the sum.
        let norm = statistics.norm().map(|norm| (norm as f32).to_bits());
        let range = statistics.range().map(|(min, max)| (min.to_bits(), max.to_bits()));
        let first =
            *first_with.entry((row.dtype.to_string(), &row.shape, range, norm, statistics.zeros)).or_insert(index);
        pairs.extend((first != index).then_some((first, index)));
    }
    pairs
}

#[derive(Default)]
struct CasesByConcern(BTreeMap<(bool, Concern), Vec<Case>>);

impl CasesByConcern {
    fn add(&mut self, concern: Concern, is_note: bool, path: &FieldPath, index: Option<&Vec<u64>>, detail: String) {
        let index = index.filter(|index| !index.is_empty()).cloned();
        self.0.entry((is_note, concern)).or_default().push(Case { path: path.clone(), index, detail });
    }

    fn add_extremes(&mut self, row: &ArrayRow, statistics: &Statistics) {
        let share = |count: u64| format!("{} of {}", human::count(count), human::counted(row.cells(), "cell"));
        let is_fill = |is: fn(f64) -> bool| row.fill.is_some_and(is);
        // Attention is masked with minus infinity, or with a number that is as good as that.
        let name = row.path.last().unwrap_or_default().to_lowercase();
        let is_mask = name.contains("mask") || name.ends_with("ignore");
        if statistics.nan > 0 {
            let is_missing_value = is_fill(f64::is_nan) || matches!(row.dtype, DType::DateTime(_) | DType::Duration(_));
            self.add(Concern::Nan, is_missing_value, &row.path, statistics.first_nan.as_ref(), share(statistics.nan));
        }
        if statistics.inf > 0 && !is_fill(f64::is_infinite) {
            self.add(Concern::Infinity, is_mask, &row.path, statistics.first_inf.as_ref(), share(statistics.inf));
        }
        let size = |value: &crate::model::Value| value.as_f64().unwrap_or(0.0).abs();
        let extremes = statistics.min.iter().chain(&statistics.max);
        if let Some(largest) = extremes.max_by(|one, other| size(&one.value).total_cmp(&size(&other.value)))
            && matches!(row.dtype, DType::Float(_))
            && size(&largest.value) > FLOAT16_MAX
        {
            // Nobody means to run a counter or a double in half precision.
            let is_note = is_mask || row.cells() == 1 || row.dtype == DType::Float(FloatType::F64);
            self.add(
                Concern::BeyondFloat16,
                is_note,
                &row.path,
                Some(&largest.index),
                format!("reaches {}", largest.value),
            );
        }
    }

    /// Biases and norms begin as constants, so one is only odd among varied siblings or as a matrix of floats.
    fn add_constant(&mut self, row: &ArrayRow, has_varied_siblings: Option<bool>) {
        let Some(value) = constant(row) else { return };
        let is_matrix =
            matches!(row.dtype, DType::Float(_)) && row.shape.iter().filter(|length| **length > 1).count() > 1;
        let (concern, detail) = match value == 0.0 {
            true => (Concern::AllZero, human::counted(row.cells(), "cell")),
            false => (Concern::Constant, format!("every cell is {}", human::figure(value))),
        };
        self.add(concern, !has_varied_siblings.unwrap_or(is_matrix), &row.path, None, detail);
    }

    /// Scale is the root mean square. Its logarithms are held against their median and their spread about it.
    fn add_odd_scales(&mut self, rows: &[ArrayRow], family: &Family) {
        let log_scale = |row: &ArrayRow| {
            let statistics = row.statistics().filter(|_| matches!(row.dtype, DType::Float(_)) && row.cells() > 1)?;
            Some(statistics.mean()?.hypot(statistics.std()?).ln()).filter(|log| log.is_finite())
        };
        let scales: Vec<_> =
            family.rows.iter().filter_map(|row| Some((&rows[*row], log_scale(&rows[*row])?))).collect();
        if scales.len() < 3 {
            return;
        }
        let usual = median(scales.iter().map(|(_, log)| *log));
        let spread = median(scales.iter().map(|(_, log)| (log - usual).abs()));
        for (row, log) in scales {
            let distance = (log - usual).abs();
            if distance > FAR_SCALE.ln().max(FAR_SPREADS * spread) {
                let times = human::figure(distance.exp().round());
                let way = if log > usual { "larger" } else { "smaller" };
                let detail =
                    format!("{times} times {way} than the usual {} of {}", human::figure(usual.exp()), family.pattern);
                self.add(Concern::Scale, false, &row.path, None, detail);
            }
        }
    }
}

/// The one value of an array of several cells.
fn constant(row: &ArrayRow) -> Option<f64> {
    let statistics = row.statistics().filter(|statistics| row.cells() > 1 && statistics.finite() == row.cells())?;
    let min = &statistics.min.as_ref()?.value;
    let max = &statistics.max.as_ref()?.value;
    min.as_f64().filter(|value| min == max && (*value == 0.0 || !matches!(row.dtype, DType::Complex(_))))
}

fn median(numbers: impl Iterator<Item = f64>) -> f64 {
    let mut numbers: Vec<f64> = numbers.collect();
    let middle = numbers.len() / 2;
    *numbers.select_nth_unstable_by(middle, f64::total_cmp).1
}
