//! The range, mean and deviation of a run of numbers: the inner loop of every statistic.

use serde::{Deserialize, Serialize};
use wide::f64x4;

use super::numbers::Real;

/// Outside these magnitudes a square would overflow, or lose its digits.
pub const SQUARABLE: std::ops::Range<f64> = 1e-130..1e130;

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Moments {
    pub count: u64,
    pub mean: f64,
    /// What rounding took from the mean. Without it, a small spread about a large mean is lost in merging.
    pub mean_remainder: f64,
    /// Kept in place of the variance, which can overflow when this does not.
    pub deviation: f64,
}

pub struct Summary {
    pub moments: Moments,
    pub min: f64,
    pub max: f64,
    pub zeros: u64,
}

impl Moments {
    /// Of the same values with `shift` added.
    pub fn shifted(self, shift: f64) -> Self {
        let (sum, lost) = exact_sum(self.mean, shift);
        let (mean, mean_remainder) = exact_sum(sum, self.mean_remainder + lost);
        Self { mean, mean_remainder, ..self }
    }

    pub fn shifted_by_integer(self, shift: i128) -> Self {
        self.shifted((shift - shift as f64 as i128) as f64).shifted(shift as f64)
    }

    pub fn merge(&mut self, other: Self) {
        if self.count == 0 || other.count == 0 {
            *self = if self.count == 0 { other } else { *self };
            return;
        }
        let count = self.count + other.count;
        let own = self.count as f64 / count as f64;
        let others = other.count as f64 / count as f64;
        let half_gap = (other.mean / 2.0 - self.mean / 2.0) + (other.mean_remainder - self.mean_remainder) / 2.0;
        let parts =
            [self.deviation * own.sqrt(), other.deviation * others.sqrt(), half_gap * (4.0 * own * others).sqrt()];
        let largest = parts.iter().fold(f64::MIN_POSITIVE, |largest, part| largest.max(part.abs()));
        let deviation = largest * parts.iter().map(|part| (part / largest) * (part / largest)).sum::<f64>().sqrt();
        let half_step = half_gap * others;
        *self = Self { count, deviation: deviation.min(f64::MAX), ..self.shifted(half_step).shifted(half_step) };
    }
}

/// The rounded sum, and what rounding lost: Knuth's TwoSum.
fn exact_sum(a: f64, b: f64) -> (f64, f64) {
    let sum = a + b;
    let of_b = sum - a;
    let lost = (a - (sum - of_b)) + (b - of_b);
    (sum, if lost.is_finite() { lost } else { 0.0 })
}

/// `None` if a value is not finite. There must be at least one, and no more than float32 can count.
pub fn summarise<T: Real>(values: &[T]) -> Option<Summary> {
    let (summary, all_finite) = sum_up(values);
    let largest = summary.min.abs().max(summary.max.abs());
    if SQUARABLE.contains(&largest) || largest == 0.0 {
        return all_finite.then_some(summary);
    }
    if !values.iter().all(|value| (*value).into().is_finite()) {
        return None;
    }
    let factor = 2_f64.powi(if largest > 1.0 { -600 } else { 600 });
    let scaled = sum_up(&values.iter().map(|value| (*value).into() * factor).collect::<Vec<_>>()).0.moments;
    let moments = Moments {
        mean: scaled.mean / factor,
        mean_remainder: scaled.mean_remainder / factor,
        deviation: scaled.deviation / factor,
        ..scaled
    };
    Some(Summary { moments, ..summary })
}

fn sum_up<T: Real>(values: &[T]) -> (Summary, bool) {
    // Sums are taken about the first value, so that a small spread about a large mean keeps its digits.
    let first = values[0];
    let origin = f64x4::splat(first.into());
    let mut low = T::load([first; 4]);
    let mut high = T::load([first; 4]);
    let mut zeros = T::load([T::ZERO; 4]);
    let mut sum = f64x4::ZERO;
    let mut squares = f64x4::ZERO;
    let mut add = |four: [T; 4]| {
        let lanes = T::load(four);
        (low, high, zeros) = (T::lower(low, lanes), T::higher(high, lanes), zeros + T::zeros(lanes));
        let offset = f64x4::from_array([four[0].into(), four[1].into(), four[2].into(), four[3].into()]) - origin;
        (sum, squares) = (sum + offset, squares + offset * offset);
    };
    let (fours, rest) = values.as_chunks::<4>();
    for four in fours {
        add(*four);
    }
    // Padding with the first value changes nothing but the count of zeros.
    add(std::array::from_fn(|lane| rest.get(lane).copied().unwrap_or(first)));
    let padding_zeros = if first == T::ZERO { 4 - rest.len() as u64 } else { 0 };

    let count = values.len() as f64;
    let sum = sum.reduce_add();
    let squares = squares.reduce_add();
    let lanes = |lanes: T::Lanes| T::unload(lanes).into_iter().map(Into::<f64>::into);
    let summary = Summary {
        moments: Moments {
            count: values.len() as u64,
            mean: sum / count,
            mean_remainder: 0.0,
            deviation: ((squares - sum * sum / count).max(0.0) / count).sqrt(),
        }
        .shifted(first.into()),
        min: lanes(low).fold(f64::INFINITY, f64::min),
        max: lanes(high).fold(f64::NEG_INFINITY, f64::max),
        zeros: lanes(zeros).sum::<f64>() as u64 - padding_zeros,
    };
    (summary, squares.is_finite())
}
