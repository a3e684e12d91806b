//! How the finite values are spread, found in one pass with no range known beforehand.
//!
//! A few values are simply kept. Many are counted by the leading bits of their distance from a centre, which gives
//! bins under 1% wide at every scale, so that an outlier cannot flatten the rest.

use serde::{Deserialize, Serialize};

use super::numbers::Real;
use crate::sort;

const MAX_KEPT: usize = 16_384;
/// The centre is chosen from about this many values.
const SAMPLED: usize = 128;
/// The keys that share a sign and an exponent. Most such groups stay empty.
const GROUP_KEYS: usize = 128;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct Bin {
    low: f64,
    /// Equal to `low` where the value is known exactly.
    high: f64,
    count: u64,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Distribution {
    /// In rising order.
    bins: Vec<Bin>,
    /// Whether its values are the floats nearest to long integers, and so may each stand for several.
    pub(super) is_rounded: bool,
}

impl Distribution {
    /// From two lists, each in rising order.
    fn joined<'a>(mut first: &'a [Bin], mut second: &'a [Bin]) -> Self {
        let mut bins: Vec<Bin> = Vec::with_capacity(first.len() + second.len());
        loop {
            let takes_first = second
                .first()
                .is_none_or(|other| first.first().is_some_and(|own| (own.low, own.high) <= (other.low, other.high)));
            let Some(next) = if takes_first { &mut first } else { &mut second }.split_off_first() else {
                return Self { bins, is_rounded: false };
            };
            match bins.last_mut() {
                Some(last) if (last.low, last.high) == (next.low, next.high) => last.count += next.count,
                _ => bins.push(*next),
            }
        }
    }

    pub fn merge(&mut self, other: &Self) {
        self.bins = Self::joined(&self.bins, &other.bins).bins;
        self.is_rounded |= other.is_rounded;
        // Parts with different centres have different bins, which would otherwise pile up.
        if self.bins.len() > 2 * MAX_KEPT {
            let wider = |pair: &[Bin]| Bin {
                high: pair[0].high.max(pair[pair.len() - 1].high),
                count: pair.iter().map(|bin| bin.count).sum(),
                ..pair[0]
            };
            self.bins = self.bins.chunks(2).map(wider).collect();
        }
    }

    /// Whether every value is known, and so every quantile and count is exact.
    pub fn is_exact(&self) -> bool {
        !self.is_rounded && self.bins.iter().all(|bin| bin.low == bin.high)
    }

    /// Each value with its count, if they are known and there are at most `limit`.
    pub fn distinct(&self, limit: usize) -> Option<Vec<(f64, u64)>> {
        (self.bins.len() <= limit && self.is_exact())
            .then(|| self.bins.iter().map(|bin| (bin.low, bin.count)).collect())
    }

    pub fn min_positive(&self) -> Option<f64> {
        self.bins.iter().map(|bin| bin.low).find(|low| *low > 0.0)
    }

    /// Without the cells that hold `value`, or that are too near it to tell apart.
    pub fn without(&self, value: f64) -> Self {
        Self { bins: self.bins.iter().copied().filter(|bin| !(bin.low..=bin.high).contains(&value)).collect(), ..*self }
    }

    /// As NumPy's default, linear, `quantile`.
    pub fn quantile(&self, share: f64) -> Option<f64> {
        let rank = share * self.bins.iter().map(|bin| bin.count).sum::<u64>().checked_sub(1)? as f64;
        let below = self.ranked(rank.floor() as u64)?;
        let above = self.ranked(rank.ceil() as u64)?;
        Some(between(below, above, rank.fract()))
    }

    fn ranked(&self, mut rank: u64) -> Option<f64> {
        for bin in &self.bins {
            if rank < bin.count {
                return Some(between(bin.low, bin.high, (rank as f64 + 0.5) / bin.count as f64));
            }
            rank -= bin.count;
        }
        self.bins.last().map(|bin| bin.high)
    }

    /// Counts in `bars` equal parts of 0 to 1, onto which the rising function `place` maps values.
    /// Values that it maps elsewhere are left out.
    pub fn histogram(&self, bars: usize, place: impl Fn(f64) -> f64) -> Vec<f64> {
        let mut counts = vec![0.0; bars];
        for bin in &self.bins {
            let start = place(bin.low) * bars as f64;
            let end = place(bin.high) * bars as f64;
            if start == end && (0.0..=bars as f64).contains(&start) && bars > 0 {
                counts[(start as usize).min(bars - 1)] += bin.count as f64;
            } else if start < end && (end - start).is_finite() {
                for (bar, count) in counts.iter_mut().enumerate().take(end.ceil() as usize).skip(start as usize) {
                    let overlap = end.min(bar as f64 + 1.0) - start.max(bar as f64);
                    *count += bin.count as f64 * overlap / (end - start);
                }
            }
        }
        counts
    }
}

fn between(low: f64, high: f64, share: f64) -> f64 {
    let half_step = (high / 2.0 - low / 2.0) * share;
    low + half_step + half_step
}

/// A distribution in the making. Every call must use the same width of number.
pub struct DistributionBuilder {
    pub whole_numbers: bool,
    kept: Vec<Bin>,
    table: Option<CountTable>,
}

struct CountTable {
    centre: f64,
    counts: Vec<u64>,
    from_key: fn(usize) -> f64,
}

impl DistributionBuilder {
    pub fn new(whole_numbers: bool) -> Self {
        Self { whole_numbers, kept: Vec::new(), table: None }
    }

    pub fn add<T: Real>(&mut self, finite: &[T]) {
        if let Some(table) = self.table_if_full::<T>(finite.len()) {
            let centre = T::nearest(table.centre);
            let counts = &mut table.counts[..1 << T::KEY_BITS];
            let (eights, rest) = finite.as_chunks::<8>();
            for eight in eights {
                eight.map(|value| (value - centre).key()).into_iter().for_each(|key| counts[key] += 1);
            }
            rest.iter().for_each(|value| counts[(*value - centre).key()] += 1);
        } else {
            self.kept.extend(finite.iter().map(|value| Bin { low: (*value).into(), high: (*value).into(), count: 1 }));
        }
    }

    pub fn add_repeated<T: Real>(&mut self, finite: T, count: u64) {
        match self.table_if_full::<T>(1) {
            Some(table) => table.counts[(finite - T::nearest(table.centre)).key()] += count,
            None => self.kept.push(Bin { low: finite.into(), high: finite.into(), count }),
        }
    }

    fn table_if_full<T: Real>(&mut self, more: usize) -> Option<&mut CountTable> {
        if self.table.is_none() && self.kept.len() + more > MAX_KEPT {
            let centre = self.centre();
            let mut counts = vec![0; 1 << T::KEY_BITS];
            for bin in std::mem::take(&mut self.kept) {
                counts[(T::nearest(bin.low) - T::nearest(centre)).key()] += bin.count;
            }
            self.table = Some(CountTable { centre, counts, from_key: T::from_key });
        }
        self.table.as_mut()
    }

    /// Zero is the natural centre, except for values that huddle far from it, as temperatures and times do.
    fn centre(&self) -> f64 {
        let changes: Vec<Bin> = self.kept.chunk_by(|a, b| a.low == b.low).map(|same| same[0]).collect();
        // An odd step, so that it does not fall in with a width or a count of channels.
        let sample = in_order(changes.iter().copied().step_by((changes.len() / SAMPLED) | 1).collect());
        let quartile = |quarter: usize| sample[sample.len() * quarter / 4].low;
        let huddled = sample.len() > 1 && quartile(3) - quartile(1) < quartile(2).abs() / 2.0;
        if huddled { quartile(2) } else { 0.0 }
    }

    /// `min` and `max` are those of everything added.
    pub fn distribution(&self, min: f64, max: f64) -> Distribution {
        let Some(CountTable { centre, counts, from_key }) = &self.table else {
            return Distribution { bins: in_order(self.kept.clone()), is_rounded: false };
        };
        let bin = |key: usize| {
            let near = from_key(key);
            let beyond = from_key(key + 1);
            let far = match self.whole_numbers {
                _ if near == 0.0 || near.is_infinite() => near,
                true => beyond.signum() * (beyond.abs().ceil() - 1.0),
                false => beyond,
            };
            let [low, high] = [near.min(far), near.max(far)].map(|edge| (centre + edge).max(min).min(max));
            Bin { low, high, count: counts[key] }
        };
        // The upper half of the keys is the negative numbers, going away from zero.
        let groups = counts.as_chunks::<GROUP_KEYS>().0;
        let used = (0..groups.len()).filter(|group| groups[*group].iter().fold(0, |any, count| any | count) > 0);
        let keys = used.flat_map(|group| group * GROUP_KEYS..(group + 1) * GROUP_KEYS).filter(|key| counts[*key] > 0);
        let (mut negative, positive): (Vec<_>, Vec<_>) = keys.partition(|key| *key >= counts.len() / 2);
        negative.reverse();
        Distribution::joined(&negative.into_iter().chain(positive).map(bin).collect::<Vec<_>>(), &[])
    }
}

/// With each value once.
fn in_order(mut values: Vec<Bin>) -> Vec<Bin> {
    sort::by_key(&mut values, |bin| sort::float_key(bin.low));
    Distribution::joined(&values, &[]).bins
}
