//! NumPy's basic indexing, as people type it: `3, :, 100:200`.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::Region;
use crate::{Error, Result};

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Slice(pub Vec<Selector>);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Selector {
    Index(i64),
    Range { start: Option<i64>, stop: Option<i64>, step: Option<i64> },
    Ellipsis,
}

/// What a selector takes from an axis of a known length.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Span {
    pub start: u64,
    pub count: u64,
    pub step: i64,
    /// An index takes its axis away.
    pub keeps_axis: bool,
}

impl Span {
    pub fn of(range: std::ops::Range<u64>) -> Self {
        Self { start: range.start, count: range.end.saturating_sub(range.start), step: 1, keeps_axis: true }
    }

    pub fn index(start: u64) -> Self {
        Self { start, count: 1, step: 1, keeps_axis: false }
    }

    /// Where its item `at` is on the whole axis.
    pub fn place(&self, at: u64) -> u64 {
        self.start.wrapping_add_signed(self.step.wrapping_mul(at as i64))
    }

    /// The items that `inner` takes of its own.
    pub fn sliced(self, inner: Self) -> Self {
        Self { start: self.place(inner.start), step: if inner.count > 1 { self.step * inner.step } else { 1 }, ..inner }
    }

    /// The same items, from the lowest.
    pub fn rising(self) -> Self {
        if self.step < 0 { Self { start: self.place(self.count - 1), step: -self.step, ..self } } else { self }
    }

    /// Which of its items is at `place` on the whole axis, if any is.
    pub fn position_of(&self, place: u64) -> Option<u64> {
        let ahead = i128::from(place) - i128::from(self.start);
        let step = i128::from(self.step);
        u64::try_from(ahead / step).ok().filter(|at| ahead % step == 0 && *at < self.count)
    }

    /// The stretch that holds its items `range`, which is not empty.
    pub fn cover(&self, range: &std::ops::Range<u64>) -> std::ops::Range<u64> {
        let first = self.place(range.start);
        let last = self.place(range.end - 1);
        first.min(last)..first.max(last) + 1
    }
}

impl Selector {
    pub const ALL: Self = Self::Range { start: None, stop: None, step: None };

    pub fn resolve(self, length: u64) -> Result<Span> {
        let length = i128::from(length);
        let from_end = |at: i64| i128::from(at) + if at < 0 { length } else { 0 };
        match self {
            Self::Ellipsis => Ok(Span::of(0..length as u64)),
            Self::Index(at) if (0..length).contains(&from_end(at)) => Ok(Span::index(from_end(at) as u64)),
            Self::Index(at) => Err(Error::Request(format!("index {at} is outside an axis of length {length}"))),
            Self::Range { step: Some(0), .. } => Err(Error::Request("a slice's step cannot be zero".to_owned())),
            Self::Range { start, stop, step } => {
                let step = step.unwrap_or(1);
                let (first, last) = if step > 0 { (0, length) } else { (length - 1, -1) };
                let bound =
                    |at: Option<i64>, or| at.map_or(or, |at| from_end(at).clamp(first.min(last), first.max(last)));
                let start = bound(start, first);
                let stop = bound(stop, last);
                let count = (((stop - start) * i128::from(step.signum())).max(0) as u64).div_ceil(step.unsigned_abs());
                Ok(Span { start: start.max(0) as u64, count, step: if count > 1 { step } else { 1 }, keeps_axis: true })
            }
        }
    }
}

impl From<Span> for Selector {
    fn from(span: Span) -> Self {
        let start = span.start as i64;
        let stop = span.place(span.count) as i64;
        match span.keeps_axis {
            true => Self::Range {
                start: Some(start),
                stop: (stop >= 0).then_some(stop),
                step: (span.step != 1).then_some(span.step),
            },
            false => Self::Index(start),
        }
    }
}

impl Slice {
    /// One selector for each of `axes`, with the ellipsis and the missing ones spelled out.
    pub fn expanded(&self, axes: usize) -> Result<Vec<Selector>> {
        let gap = self.0.iter().position(|selector| *selector == Selector::Ellipsis);
        let (before, after) = gap.map_or((&self.0[..], &[][..]), |gap| (&self.0[..gap], &self.0[gap + 1..]));
        if after.contains(&Selector::Ellipsis) {
            return Err(Error::Request("a slice can have only one ellipsis".to_owned()));
        }
        let given = before.len() + after.len();
        let too_many = || Error::Request(format!("the slice has {given} indices, but the array has only {axes} axes"));
        Ok([before, &vec![Selector::ALL; axes.checked_sub(given).ok_or_else(too_many)?], after].concat())
    }

    pub fn resolve(&self, shape: &[u64]) -> Result<Vec<Span>> {
        self.expanded(shape.len())?.into_iter().zip(shape).map(|(selector, length)| selector.resolve(*length)).collect()
    }
}

impl From<&Region> for Slice {
    fn from(region: &Region) -> Self {
        Self(region.0.iter().map(|range| Span::of(range.clone()).into()).collect())
    }
}

impl FromStr for Selector {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let refusal = || Error::Request(format!("\"{}\" is neither an index nor a range such as 10:20", text.trim()));
        let number = |part: &str| match part.trim() {
            "" => Ok(None),
            digits => digits.replace('_', "").parse().map(Some).map_err(|_| refusal()),
        };
        match text.split(':').collect::<Vec<_>>()[..] {
            [only] if only.trim() == "..." => Ok(Self::Ellipsis),
            [index] => Ok(Self::Index(number(index)?.ok_or_else(refusal)?)),
            [start, stop] => Ok(Self::Range { start: number(start)?, stop: number(stop)?, step: None }),
            [start, stop, step] => Ok(Self::Range { start: number(start)?, stop: number(stop)?, step: number(step)? }),
            _ => Err(refusal()),
        }
    }
}

impl FromStr for Slice {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let inner = text.trim();
        let inner = inner.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')).unwrap_or(inner).trim();
        inner.split_terminator(',').map(str::parse).collect::<Result<_>>().map(Self)
    }
}

impl fmt::Display for Selector {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let text = |number: &Option<i64>| number.map(|number| number.to_string()).unwrap_or_default();
        match self {
            Self::Index(at) => write!(f, "{at}"),
            Self::Range { start, stop, step: None } => write!(f, "{}:{}", text(start), text(stop)),
            Self::Range { start, stop, step } => write!(f, "{}:{}:{}", text(start), text(stop), text(step)),
            Self::Ellipsis => f.write_str("..."),
        }
    }
}

/// Without brackets.
impl fmt::Display for Slice {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0.iter().map(Selector::to_string).collect::<Vec<_>>().join(", "))
    }
}
