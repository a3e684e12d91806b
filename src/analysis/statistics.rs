//! The exact figures of an array, folded block by block and mergeable between workers.

use std::cmp::Ordering;

use serde::{Deserialize, Serialize};

use super::distribution::{Distribution, DistributionBuilder};
use super::moments::{Moments, summarise};
use super::numbers::Real;
use crate::model::{DType, IntType, NOT_A_TIME, Value};

/// Small enough to stay in the first-level cache between the loops over it.
const RUN_CELLS: usize = 4096;
/// From here on, neighbouring integers round to one float.
const ROUNDED_FROM: f64 = (1_u64 << 53) as f64;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Statistics {
    /// Of the finite values, as are the extremes and the distribution.
    moments: Moments,
    pub min: Option<Extreme>,
    pub max: Option<Extreme>,
    /// NaT counts as NaN.
    pub nan: u64,
    pub inf: u64,
    pub zeros: u64,
    /// The first in storage order.
    pub first_nan: Option<Vec<u64>>,
    pub first_inf: Option<Vec<u64>>,
    pub distribution: Distribution,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Extreme {
    pub value: Value,
    pub index: Vec<u64>,
}

impl Statistics {
    /// How many cells have been seen.
    pub fn cells(&self) -> u64 {
        self.moments.count + self.nan + self.inf
    }

    pub fn finite(&self) -> u64 {
        self.moments.count
    }

    pub fn mean(&self) -> Option<f64> {
        (self.finite() > 0).then_some(self.moments.mean)
    }

    /// Of the population.
    pub fn std(&self) -> Option<f64> {
        (self.finite() > 0).then_some(self.moments.deviation)
    }

    /// The square root of the sum of squares.
    pub fn norm(&self) -> Option<f64> {
        Some(self.mean()?.hypot(self.std()?) * (self.finite() as f64).sqrt())
    }

    pub fn range(&self) -> Option<(f64, f64)> {
        self.min.as_ref()?.value.as_f64().zip(self.max.as_ref()?.value.as_f64())
    }

    /// The figures of the public interface, by name. Those that need a finite value are left out if there is none.
    pub fn named(&self) -> Vec<(&'static str, Value)> {
        let extreme = |extreme: &Option<Extreme>| extreme.as_ref().map(|extreme| extreme.value.clone());
        // An average of dates is no count that anyone could use.
        let is_time = matches!(extreme(&self.min), Some(Value::DateTime(..)));
        let moment = |moment: Option<f64>| moment.filter(|_| !is_time).map(Value::float);
        let count = |count: u64| Some(Value::Int(count.into()));
        let all = [
            ("min", extreme(&self.min)),
            ("max", extreme(&self.max)),
            ("mean", moment(self.mean())),
            ("std", moment(self.std())),
            ("nan", count(self.nan)),
            ("inf", count(self.inf)),
            ("zeros", count(self.zeros)),
        ];
        all.into_iter().filter_map(|(name, value)| Some((name, value?))).collect()
    }

    /// `later` covers cells that come after these.
    pub fn merge(&mut self, later: &Self) {
        self.moments.merge(later.moments);
        keep_extreme(&mut self.min, later.min.clone(), Ordering::Less);
        keep_extreme(&mut self.max, later.max.clone(), Ordering::Greater);
        (self.nan, self.inf, self.zeros) = (self.nan + later.nan, self.inf + later.inf, self.zeros + later.zeros);
        self.first_nan = self.first_nan.take().or_else(|| later.first_nan.clone());
        self.first_inf = self.first_inf.take().or_else(|| later.first_inf.clone());
        self.distribution.merge(&later.distribution);
    }
}

fn compare(a: &Value, b: &Value) -> Option<Ordering> {
    match (a, b) {
        (Value::Int(a), Value::Int(b)) => Some(a.cmp(b)),
        (Value::DateTime(a, _) | Value::Duration(a, _), Value::DateTime(b, _) | Value::Duration(b, _)) => {
            Some(a.cmp(b))
        }
        _ => a.as_f64().partial_cmp(&b.as_f64()),
    }
}

fn keep_extreme(kept: &mut Option<Extreme>, rival: Option<Extreme>, wins: Ordering) {
    if let Some(rival) = rival
        && kept.as_ref().is_none_or(|kept| compare(&rival.value, &kept.value) == Some(wins))
    {
        *kept = Some(rival);
    }
}

/// Statistics in the making.
pub struct StatisticsBuilder {
    dtype: DType,
    figures: Statistics,
    tally: DistributionBuilder,
}

/// The best value so far among some numbers, and the start of the first run that holds it.
type BestSoFar = Option<(f64, usize)>;

impl StatisticsBuilder {
    pub fn new(dtype: &DType) -> Self {
        Self {
            dtype: dtype.clone(),
            figures: Statistics::default(),
            tally: DistributionBuilder::new(!matches!(dtype, DType::Float(_))),
        }
    }

    pub fn statistics(&self) -> Statistics {
        let (min, max) = self.figures.range().unwrap_or_default();
        let mut distribution = self.tally.distribution(min, max);
        distribution.is_rounded = self.is_rounded(min, max);
        Statistics { distribution, ..self.figures.clone() }
    }

    /// `numbers` are `cells` converted, and `index_of` gives the array's index for a position among them.
    pub fn add<T: Real>(&mut self, numbers: &[T], cells: &[u8], index_of: &dyn Fn(usize) -> Vec<u64>) {
        let (mut lowest, mut highest): (BestSoFar, BestSoFar) = (None, None);
        let mut finite = Vec::new();
        for (start, mut run) in (0..).step_by(RUN_CELLS).zip(numbers.chunks(RUN_CELLS)) {
            let mut summary = summarise(run);
            if summary.is_none() {
                self.set_aside_non_finite(run, &mut finite, &|at| index_of(start + at), 1);
                run = &finite;
                summary = if run.is_empty() { None } else { summarise(run) };
            }
            let Some(summary) = summary else { continue };
            let run_cells = cells[start * self.dtype.size()..].chunks(self.dtype.size()).take(RUN_CELLS);
            // Beside a wider spread, the rounding is lost anyway.
            let is_spoilt = self.is_rounded(summary.min, summary.max) && summary.max - summary.min < ROUNDED_FROM;
            let exact = if is_spoilt { self.integer_moments(run_cells) } else { None };
            self.figures.moments.merge(exact.unwrap_or(summary.moments));
            self.figures.zeros += summary.zeros;
            lowest = lowest.filter(|(min, _)| *min <= summary.min).or(Some((summary.min, start)));
            highest = highest.filter(|(max, _)| *max >= summary.max).or(Some((summary.max, start)));
            let length = run.len() as u64;
            let is_mask = self.tally.whole_numbers && (summary.min, summary.max) == (0.0, 1.0);
            // Counting one by one is slowest where the same few counts rise again and again.
            if summary.min == summary.max {
                self.tally.add_repeated(run[0], length);
            } else if is_mask {
                self.tally.add_repeated(T::ZERO, summary.zeros);
                self.tally.add_repeated(T::nearest(1.0), length - summary.zeros);
            } else {
                self.tally.add(run);
            }
        }
        for (candidate, wins) in [(lowest, Ordering::Less), (highest, Ordering::Greater)] {
            let kept = if wins.is_lt() { &mut self.figures.min } else { &mut self.figures.max };
            let kept_number = kept.as_ref().and_then(|kept| kept.value.as_f64());
            let rival = candidate
                .filter(|(best, _)| kept_number.is_none_or(|kept| best.partial_cmp(&kept) != Some(wins.reverse())));
            let position = rival.and_then(|(best, from)| locate(&self.dtype, numbers, cells, best, from, wins));
            let cell = |at: usize| self.dtype.decode(&cells[at * self.dtype.size()..][..self.dtype.size()]);
            keep_extreme(kept, position.map(|at| Extreme { value: cell(at), index: index_of(at) }), wins);
        }
    }

    /// `count` cells that all hold `number`, which is `cell` converted, the first of them at `index`.
    pub fn add_repeated<T: Real>(&mut self, number: T, cell: &[u8], count: u64, index: Vec<u64>) {
        if !number.into().is_finite() {
            return self.set_aside_non_finite(&[number], &mut Vec::new(), &|_| index.clone(), count);
        }
        let one = self.integer_moments([cell].into_iter());
        let one = one.unwrap_or(Moments { mean: number.into(), ..Moments::default() });
        self.figures.moments.merge(Moments { count, ..one });
        self.figures.zeros += if number == T::ZERO { count } else { 0 };
        self.tally.add_repeated(number, count);
        let extreme = Some(Extreme { value: self.dtype.decode(cell), index });
        keep_extreme(&mut self.figures.min, extreme.clone(), Ordering::Less);
        keep_extreme(&mut self.figures.max, extreme, Ordering::Greater);
    }

    /// Whether cells with this range lose digits as floats.
    fn is_rounded(&self, min: f64, max: f64) -> bool {
        int_type(&self.dtype).is_some() && min.abs().max(max.abs()) >= ROUNDED_FROM
    }

    /// From the distances to the first of `cells`, if they are 64-bit integers or times. They must be close together.
    fn integer_moments<'a>(&self, cells: impl Iterator<Item = &'a [u8]>) -> Option<Moments> {
        let int = int_type(&self.dtype).filter(|int| int.size() == 8)?;
        let is_time = !matches!(self.dtype, DType::Int(_));
        let words = cells.filter_map(|cell| Some(i64::from_le_bytes(*cell.first_chunk()?)));
        let mut words = words.filter(|word| !is_time || *word != NOT_A_TIME).peekable();
        let first = *words.peek()?;
        let distances: Vec<f64> = words.map(|word| word.wrapping_sub(first) as f64).collect();
        Some(summarise(&distances)?.moments.shifted_by_integer(int.decode(&first.to_le_bytes())))
    }

    /// Counts each NaN and infinity `times` over, and leaves the other values in `finite`.
    fn set_aside_non_finite<T: Real>(
        &mut self,
        run: &[T],
        finite: &mut Vec<T>,
        index_of: &dyn Fn(usize) -> Vec<u64>,
        times: u64,
    ) {
        finite.resize(run.len(), T::ZERO);
        let mut kept = 0;
        let mut nan = 0;
        // Without branches, since NaN often comes at random.
        for value in run {
            finite[kept] = *value;
            kept += usize::from((*value).into().is_finite());
            nan += usize::from((*value).into().is_nan());
        }
        finite.truncate(kept);
        let inf = run.len() - kept - nan;
        let first = |is: fn(f64) -> bool| run.iter().position(|value| is((*value).into())).map(index_of);
        if nan > 0 && self.figures.nan == 0 {
            self.figures.first_nan = first(f64::is_nan);
        }
        if inf > 0 && self.figures.inf == 0 {
            self.figures.first_inf = first(f64::is_infinite);
        }
        self.figures.nan += nan as u64 * times;
        self.figures.inf += inf as u64 * times;
    }
}

fn int_type(dtype: &DType) -> Option<IntType> {
    match dtype {
        DType::Int(int) => Some(*int),
        DType::DateTime(_) | DType::Duration(_) => Some(IntType::I64),
        _ => None,
    }
}

/// Where, from `from` on, the extreme that rounds to `best` is.
fn locate<T: Real>(
    dtype: &DType,
    numbers: &[T],
    cells: &[u8],
    best: f64,
    from: usize,
    wins: Ordering,
) -> Option<usize> {
    let mut matches = (from..numbers.len()).filter(|at| numbers[*at].into() == best);
    let Some(int) = int_type(dtype) else { return matches.next() };
    // Where the floats cannot, the cells themselves decide.
    if best.abs() < ROUNDED_FROM {
        return matches.next();
    }
    let exact = |at: usize| int.decode(&cells[at * int.size()..]);
    matches.reduce(|kept, rival| if exact(rival).cmp(&exact(kept)) == wins { rival } else { kept })
}
