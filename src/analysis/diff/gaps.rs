//! How far apart two runs of cells are.

use serde::{Deserialize, Serialize};

use super::pair::{CellPair, Tolerance, decoded_pair};
use super::sweep::{Swept, sweep};
use crate::analysis::numbers::{Converter, Numbers, Real};
use crate::human;
use crate::model::{DType, Value};

/// Small enough that looking at one again, cell by cell, is cheap.
const RUN_CELLS: usize = 2048;
/// A sum of squares below this has no integer that float64 would round.
const EXACT_SQUARES: f64 = (1_u128 << 106) as f64;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Gaps {
    pub cells: u64,
    pub differing: u64,
    /// Of the differing cells, those with no finite difference: NaN or an infinity on one side, or text.
    pub unmeasured: u64,
    /// The first that was met.
    pub first: Option<Vec<u64>>,
    pub absolute: Option<Largest>,
    /// Relative to B, where B is not zero.
    pub relative: Option<Largest>,
    /// Of a·a, b·b, a·b and (a - b)², over the cells that are finite on both sides.
    sums: [f64; 4],
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Largest {
    pub size: f64,
    pub index: Vec<u64>,
}

impl Gaps {
    pub fn cosine(&self) -> Option<f64> {
        let [a, b, product, _] = self.sums;
        Some((product / (a.sqrt() * b.sqrt())).clamp(-1.0, 1.0))
            .filter(|cosine| cosine.is_finite() && (a + b).is_finite())
    }

    /// The norm of the difference over the larger of the two norms.
    pub fn distance(&self) -> Option<f64> {
        let [a, b, _, difference] = self.sums;
        Some((difference / a.max(b)).sqrt()).filter(|distance| distance.is_finite())
    }

    /// Larger for arrays that differ more. Those that gained or lost a NaN come first.
    pub fn rank(&self) -> f64 {
        match self.unmeasured {
            0 => self.distance().unwrap_or(if self.differing > 0 { 2.0 } else { 0.0 }),
            unmeasured => 3.0 + unmeasured as f64 / self.cells as f64,
        }
    }

    /// The cell that is most worth a look.
    pub fn worst_cell(&self) -> Option<&Vec<u64>> {
        self.absolute.as_ref().filter(|_| self.unmeasured == 0).map(|largest| &largest.index).or(self.first.as_ref())
    }

    pub fn summary(&self) -> String {
        let verb = if self.differing == 1 { "differs" } else { "differ" };
        format!("{} of {} {verb}", human::count(self.differing), human::counted(self.cells, "cell"))
    }

    /// `later` covers cells that come after these.
    pub fn merge(&mut self, later: Self) {
        if self.first.is_none() || (self.unmeasured == 0 && later.unmeasured > 0) {
            self.first = later.first;
        }
        self.cells += later.cells;
        self.differing += later.differing;
        self.unmeasured += later.unmeasured;
        for (kept, rival) in [(&mut self.absolute, later.absolute), (&mut self.relative, later.relative)] {
            if let Some(Largest { size, index }) = rival {
                keep_larger(kept, size, || index);
            }
        }
        self.sums = std::array::from_fn(|sum| self.sums[sum] + later.sums[sum]);
    }

    fn add(&mut self, pair: CellPair, times: u64, tolerance: Tolerance, index: impl Fn() -> Vec<u64>) {
        self.cells += times;
        let dot = |x: [f64; 2], y: [f64; 2]| x[0] * y[0] + x[1] * y[1];
        if pair.gap.is_finite() {
            let terms = [dot(pair.a, pair.a), dot(pair.b, pair.b), dot(pair.a, pair.b), pair.gap * pair.gap];
            self.sums = std::array::from_fn(|sum| self.sums[sum] + terms[sum] * times as f64);
        }
        if tolerance.accepts_pair(pair) {
            return;
        }
        if self.first.is_none() || (self.unmeasured == 0 && !pair.gap.is_finite()) {
            self.first = Some(index());
        }
        self.differing += times;
        if !pair.gap.is_finite() {
            self.unmeasured += times;
            return;
        }
        keep_larger(&mut self.absolute, pair.gap, &index);
        if pair.size_of_b() > 0.0 {
            keep_larger(&mut self.relative, pair.gap / pair.size_of_b(), &index);
        }
    }

    pub(super) fn add_values(
        &mut self,
        [a, b]: [&Value; 2],
        times: u64,
        tolerance: Tolerance,
        index: impl Fn() -> Vec<u64>,
    ) {
        self.add(CellPair::of(a, b), times, tolerance, index);
    }

    /// Packed cells, as many on one side as on the other.
    pub(super) fn add_cells(
        &mut self,
        dtypes: [&DType; 2],
        cells: [&[u8]; 2],
        tolerance: Tolerance,
        index_of: &dyn Fn(usize) -> Vec<u64>,
    ) {
        let sizes = dtypes.map(DType::size);
        let is_plain =
            |dtype: &DType| matches!(dtype, DType::Bool | DType::Int(_) | DType::Float(_)) && dtype.size() <= 8;
        let mut converters = dtypes.iter().all(|dtype| is_plain(dtype)).then(|| dtypes.map(Converter::new));
        let has_long_integers = dtypes.iter().all(|dtype| matches!(dtype, DType::Int(_))) && sizes.contains(&8);
        let runs = cells[0].chunks(RUN_CELLS * sizes[0].max(1)).zip(cells[1].chunks(RUN_CELLS * sizes[1].max(1)));
        for (start, (a, b)) in (0..).step_by(RUN_CELLS).zip(runs) {
            let index_of = |at: usize| index_of(start + at);
            let max_squares = if has_long_integers { EXACT_SQUARES } else { f64::INFINITY };
            let is_done =
                converters.as_mut().is_some_and(|[for_a, for_b]| match (for_a.convert(a), for_b.convert(b)) {
                    (Numbers::Narrow(a), Numbers::Narrow(b)) => self.add_run(a, b, tolerance, max_squares, &index_of),
                    (Numbers::Narrow(a), Numbers::Wide(b)) => self.add_run(a, b, tolerance, max_squares, &index_of),
                    (Numbers::Wide(a), Numbers::Narrow(b)) => self.add_run(a, b, tolerance, max_squares, &index_of),
                    (Numbers::Wide(a), Numbers::Wide(b)) => self.add_run(a, b, tolerance, max_squares, &index_of),
                });
            if !is_done {
                for (at, (a, b)) in a.chunks(sizes[0]).zip(b.chunks(sizes[1])).enumerate() {
                    self.add(decoded_pair(dtypes, a, b), 1, tolerance, || index_of(at));
                }
            }
        }
    }

    /// False, with nothing added, if the numbers may be rounded integers: if a sum of squares passes `max_squares`.
    fn add_run<A: Real, B: Real>(
        &mut self,
        a: &[A],
        b: &[B],
        tolerance: Tolerance,
        max_squares: f64,
        index_of: &dyn Fn(usize) -> Vec<u64>,
    ) -> bool {
        let Swept { sums, differing, absolute, relative } = sweep(a, b, tolerance);
        if sums[0].max(sums[1]) >= max_squares && max_squares.is_finite() {
            return false;
        }
        let beats = |kept: &Option<Largest>, size: f64| size > kept.as_ref().map_or(0.0, |kept| kept.size);
        if sums.iter().all(|sum| sum.is_finite())
            && !beats(&self.absolute, absolute)
            && !beats(&self.relative, relative)
        {
            self.merge(Self { cells: a.len() as u64, differing, sums, ..Self::default() });
        } else {
            for (at, (a, b)) in a.iter().zip(b).enumerate() {
                self.add(CellPair::real((*a).into(), (*b).into()), 1, tolerance, || index_of(at));
            }
        }
        true
    }
}

fn keep_larger(kept: &mut Option<Largest>, size: f64, index: impl FnOnce() -> Vec<u64>) {
    if kept.as_ref().is_none_or(|kept| size > kept.size) {
        *kept = Some(Largest { size, index: index() });
    }
}
