//! What a reduction keeps for each cell of its result. All of them merge, so workers can share the reading.

use bytemuck::{Pod, Zeroable};

use super::{Number, Reduce, Reduction, refusal};
use crate::Result;
use crate::model::{Cells, DType, NOT_A_TIME};

pub trait Accumulator: Pod {
    type Input: Number;

    /// `position` counts along the reduced axes in C order. A zeroed accumulator is empty.
    fn add(&mut self, value: Self::Input, position: u64, rules: Rules);

    fn merge(&mut self, other: &Self, rules: Rules);

    fn finish(all: Vec<Self>, reduce: &Reduce, dtype: &DType) -> Result<Cells>;
}

#[derive(Clone, Copy)]
pub struct Rules {
    pub skips_nan: bool,
    pub seeks_min: bool,
    /// Whether the least 64-bit integer is NaT, which counts as NaN does.
    pub is_time: bool,
}

/// Of the values, or of their squares.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
pub struct Sum<const OF_SQUARES: bool>([f64; 2]);

impl<const OF_SQUARES: bool> Accumulator for Sum<OF_SQUARES> {
    type Input = f64;

    #[inline(always)]
    fn add(&mut self, value: f64, _: u64, rules: Rules) {
        let Self([sum, count]) = self;
        let is_skipped = rules.skips_nan & value.is_nan();
        *sum += if is_skipped {
            0.0
        } else if OF_SQUARES {
            value * value
        } else {
            value
        };
        *count += if is_skipped { 0.0 } else { 1.0 };
    }

    fn merge(&mut self, other: &Self, _: Rules) {
        self.0 = [0, 1].map(|at| self.0[at] + other.0[at]);
    }

    fn finish(all: Vec<Self>, reduce: &Reduce, dtype: &DType) -> Result<Cells> {
        let result = |Self([sum, count])| match reduce.reduction {
            Reduction::Mean => sum / count,
            Reduction::Norm => f64::sqrt(sum),
            _ => sum,
        };
        Ok(f64::store(dtype, all.into_iter().map(result).collect()))
    }
}

/// It wraps around, as NumPy's does.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct IntegerSum(u64);

impl Accumulator for IntegerSum {
    type Input = i128;

    #[inline(always)]
    fn add(&mut self, value: i128, _: u64, _: Rules) {
        self.0 = self.0.wrapping_add(value as u64);
    }

    fn merge(&mut self, other: &Self, _: Rules) {
        self.0 = self.0.wrapping_add(other.0);
    }

    fn finish(all: Vec<Self>, _: &Reduce, _: &DType) -> Result<Cells> {
        Ok(Cells::Packed(bytemuck::cast_slice(&all).to_vec().into()))
    }
}

/// Sums of the distances from the first value, so that a large mean does not drown a small deviation.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Deviations {
    first: f64,
    sum: f64,
    squares: f64,
    count: f64,
}

impl Accumulator for Deviations {
    type Input = f64;

    #[inline(always)]
    fn add(&mut self, value: f64, _: u64, rules: Rules) {
        if rules.skips_nan & value.is_nan() {
            return;
        }
        self.first = if self.count == 0.0 { value } else { self.first };
        let distance = value - self.first;
        self.sum += distance;
        self.squares += distance * distance;
        self.count += 1.0;
    }

    fn merge(&mut self, other: &Self, _: Rules) {
        if self.count == 0.0 {
            *self = *other;
        } else if other.count > 0.0 {
            let shift = other.first - self.first;
            self.squares += other.squares + shift * (2.0 * other.sum + shift * other.count);
            self.sum += other.sum + shift * other.count;
            self.count += other.count;
        }
    }

    fn finish(all: Vec<Self>, reduce: &Reduce, dtype: &DType) -> Result<Cells> {
        let result = |Self { sum, squares, count, .. }| {
            let freedom = (count - reduce.ddof as f64).max(0.0);
            let scatter = squares - sum * sum / count;
            let variance = match scatter {
                _ if freedom == 0.0 && reduce.skips_nan => f64::NAN,
                ..0.0 => 0.0 / freedom,
                _ => scatter / freedom,
            };
            if reduce.reduction == Reduction::Std { variance.sqrt() } else { variance }
        };
        Ok(f64::store(dtype, all.into_iter().map(result).collect()))
    }
}

/// A number that can be the least or the greatest.
pub trait Ordered: Number + PartialOrd + Pod {
    fn is_nan(self, rules: Rules) -> bool;
    fn nan() -> Self;
}

impl Ordered for f64 {
    #[inline(always)]
    fn is_nan(self, _: Rules) -> bool {
        self.is_nan()
    }

    fn nan() -> Self {
        Self::NAN
    }
}

impl Ordered for i128 {
    #[inline(always)]
    fn is_nan(self, rules: Rules) -> bool {
        rules.is_time && self == Self::nan()
    }

    fn nan() -> Self {
        NOT_A_TIME.into()
    }
}

/// The first of the least or of the greatest. NaN beats every number, unless it is skipped.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, packed)]
pub struct Best<T> {
    value: T,
    /// Its position plus one.
    place: u64,
}

impl<T: Ordered> Accumulator for Best<T> {
    type Input = T;

    #[inline(always)]
    fn add(&mut self, value: T, position: u64, rules: Rules) {
        let Self { value: kept, place } = *self;
        let (low, high) = if rules.seeks_min { (value, kept) } else { (kept, value) };
        let wins = match (value.is_nan(rules), kept.is_nan(rules)) {
            (true, _) if rules.skips_nan => false,
            _ if place == 0 => true,
            (false, false) => low < high || (low == high && position < place),
            (true, true) => position < place,
            (is_nan, _) => is_nan,
        };
        if wins {
            *self = Self { value, place: position + 1 };
        }
    }

    fn merge(&mut self, other: &Self, rules: Rules) {
        if let Some(position) = other.place.checked_sub(1) {
            self.add(other.value, position, rules);
        }
    }

    fn finish(all: Vec<Self>, reduce: &Reduce, dtype: &DType) -> Result<Cells> {
        if matches!(reduce.reduction, Reduction::Min | Reduction::Max) {
            return Ok(T::store(
                dtype,
                all.into_iter().map(|best| if best.place > 0 { best.value } else { T::nan() }).collect(),
            ));
        }
        let positions: Option<Vec<i128>> =
            all.into_iter().map(|best| best.place.checked_sub(1).map(i128::from)).collect();
        let all_nan = || refusal(format!("{} has no answer where every cell is NaN", reduce.name()));
        Ok(i128::store(dtype, positions.ok_or_else(all_nan)?))
    }
}
