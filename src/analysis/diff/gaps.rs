//! How far apart two runs of cells are.

use serde::{Deserialize, Serialize};
use wide::f64x4;

use crate::analysis::numbers::{Converter, Numbers, Real};
use crate::human;
use crate::model::{DType, FloatType, NOT_A_TIME, Value};

/// Small enough that looking at one again, cell by cell, is cheap.
const RUN_CELLS: usize = 2048;
/// A sum of squares below this has no integer that float64 would round.
const EXACT_SQUARES: f64 = (1_u128 << 106) as f64;

/// As in `numpy.isclose`: cells are equal if `|a - b| <= atol + rtol * |b|`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Tolerance {
    pub rtol: f64,
    pub atol: f64,
}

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

/// Two cells, measured.
#[derive(Clone, Copy)]
struct Pair {
    is_identical: bool,
    /// Not finite unless both are finite numbers.
    gap: f64,
    /// Real and imaginary parts.
    a: [f64; 2],
    b: [f64; 2],
}

impl Tolerance {
    pub fn accepts(self, a: &Value, b: &Value) -> bool {
        self.accepts_pair(Pair::of(a, b))
    }

    fn accepts_pair(self, pair: Pair) -> bool {
        let is_near = pair.gap > 0.0 && pair.gap.is_finite() && pair.gap <= self.atol + self.rtol * pair.size_of_b();
        pair.is_identical || is_near
    }
}

impl Pair {
    fn real(a: f64, b: f64) -> Self {
        Self { is_identical: a == b || (a.is_nan() && b.is_nan()), gap: (a - b).abs(), a: [a, 0.0], b: [b, 0.0] }
    }

    fn of(a: &Value, b: &Value) -> Self {
        let parts = |value: &Value| match value {
            Value::Complex(real, imaginary, _) => Some([*real, *imaginary]),
            other => Some([other.as_f64()?, 0.0]),
        };
        let unmeasured = Self { is_identical: a == b, ..Self::real(f64::NAN, f64::NAN) };
        let (Some(x), Some(y)) = (parts(a), parts(b)) else { return unmeasured };
        let exact = |a: i128, b: i128| Self { is_identical: a == b, gap: a.abs_diff(b) as f64, a: x, b: y };
        match (a, b) {
            (Value::Int(a), Value::Int(b)) => exact(*a, *b),
            (Value::DateTime(a, unit), Value::DateTime(b, other))
            | (Value::Duration(a, unit), Value::Duration(b, other))
                if unit == other && *a != NOT_A_TIME && *b != NOT_A_TIME =>
            {
                exact((*a).into(), (*b).into())
            }
            (Value::DateTime(..) | Value::Duration(..), _) | (_, Value::DateTime(..) | Value::Duration(..)) => {
                unmeasured
            }
            (Value::BigInt(_), _) | (_, Value::BigInt(_)) => Self { is_identical: a == b, ..Self::real(x[0], y[0]) },
            _ => {
                let (real, imaginary) = (Self::real(x[0], y[0]), Self::real(x[1], y[1]));
                let is_identical = real.is_identical && imaginary.is_identical;
                Self { is_identical, gap: real.gap.hypot(imaginary.gap), a: x, b: y }
            }
        }
    }

    fn size_of_b(self) -> f64 {
        if self.b[1] == 0.0 { self.b[0].abs() } else { self.b[0].hypot(self.b[1]) }
    }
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

    fn add(&mut self, pair: Pair, times: u64, tolerance: Tolerance, index: impl Fn() -> Vec<u64>) {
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
        self.add(Pair::of(a, b), times, tolerance, index);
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
            let most_squares = if has_long_integers { EXACT_SQUARES } else { f64::INFINITY };
            let is_done =
                converters.as_mut().is_some_and(|[for_a, for_b]| match (for_a.convert(a), for_b.convert(b)) {
                    (Numbers::Narrow(a), Numbers::Narrow(b)) => self.add_run(a, b, tolerance, most_squares, &index_of),
                    (Numbers::Narrow(a), Numbers::Wide(b)) => self.add_run(a, b, tolerance, most_squares, &index_of),
                    (Numbers::Wide(a), Numbers::Narrow(b)) => self.add_run(a, b, tolerance, most_squares, &index_of),
                    (Numbers::Wide(a), Numbers::Wide(b)) => self.add_run(a, b, tolerance, most_squares, &index_of),
                });
            if !is_done {
                for (at, (a, b)) in a.chunks(sizes[0]).zip(b.chunks(sizes[1])).enumerate() {
                    self.add(decoded_pair(dtypes, a, b), 1, tolerance, || index_of(at));
                }
            }
        }
    }

    /// False, with nothing added, if the numbers may be rounded integers: if a sum of squares passes `most_squares`.
    fn add_run<A: Real, B: Real>(
        &mut self,
        a: &[A],
        b: &[B],
        tolerance: Tolerance,
        most_squares: f64,
        index_of: &dyn Fn(usize) -> Vec<u64>,
    ) -> bool {
        let Swept { sums, differing, absolute, relative } = sweep(a, b, tolerance);
        if sums[0].max(sums[1]) >= most_squares && most_squares.is_finite() {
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
                self.add(Pair::real((*a).into(), (*b).into()), 1, tolerance, || index_of(at));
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

fn decoded_pair(dtypes: [&DType; 2], a: &[u8], b: &[u8]) -> Pair {
    let is_text = matches!(dtypes[0], DType::Unicode(_) | DType::Bytes(_) | DType::Void(_));
    if is_text && dtypes[0] == dtypes[1] {
        return Pair { is_identical: a == b, ..Pair::real(f64::NAN, f64::NAN) };
    }
    let mut pair = Pair::of(&dtypes[0].decode(a), &dtypes[1].decode(b));
    // Long doubles are read as float64, which could hide a difference in their last bits.
    if let DType::Float(float) | DType::Complex(float) = dtypes[0]
        && float.size() > 8
        && dtypes[0] == dtypes[1]
    {
        let used = if *float == FloatType::Binary128 { 16 } else { 10 };
        let mut parts = a.chunks(float.size()).zip(b.chunks(float.size())).zip(pair.a);
        if pair.is_identical && parts.any(|((a, b), near)| a[..used] != b[..used] && near != 0.0 && !near.is_nan()) {
            (pair.is_identical, pair.gap) = (false, f64::MIN_POSITIVE);
        }
    }
    pair
}

/// What can be known of a run without the places of its cells. It holds only if the sums are finite.
struct Swept {
    sums: [f64; 4],
    differing: u64,
    absolute: f64,
    relative: f64,
}

fn sweep<A: Real, B: Real>(a: &[A], b: &[B], tolerance: Tolerance) -> Swept {
    let (atol, rtol) = (f64x4::splat(tolerance.atol), f64x4::splat(tolerance.rtol));
    let (mut sums, [mut differing, mut absolute, mut relative]) = ([f64x4::ZERO; 4], [f64x4::ZERO; 3]);
    let mut add = |a: [A; 4], b: [B; 4]| {
        let a = f64x4::from_array([a[0].into(), a[1].into(), a[2].into(), a[3].into()]);
        let b = f64x4::from_array([b[0].into(), b[1].into(), b[2].into(), b[3].into()]);
        let (gap, size) = ((a - b).abs(), b.abs());
        sums = [sums[0] + a * a, sums[1] + b * b, sums[2] + a * b, sums[3] + gap * gap];
        let differs = gap.simd_gt(atol + rtol * size);
        differing += differs & f64x4::ONE;
        absolute = absolute.fast_max(differs & gap);
        relative = relative.fast_max(differs & size.simd_gt(f64x4::ZERO) & (gap / size));
    };
    let ((a_fours, a_rest), (b_fours, b_rest)) = (a.as_chunks::<4>(), b.as_chunks::<4>());
    a_fours.iter().zip(b_fours).for_each(|(a, b)| add(*a, *b));
    add(padded(a_rest), padded(b_rest));
    let largest = |lanes: f64x4| lanes.to_array().into_iter().fold(0.0, f64::max);
    let differing = differing.reduce_add() as u64;
    Swept { sums: sums.map(f64x4::reduce_add), differing, absolute: largest(absolute), relative: largest(relative) }
}

fn padded<T: Real>(rest: &[T]) -> [T; 4] {
    std::array::from_fn(|lane| rest.get(lane).copied().unwrap_or(T::ZERO))
}
