//! Where the chunks of an array meet, also as seen through a slice.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::Span;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ChunkGrid(pub Vec<GridAxis>);

/// Item `i` of the axis lies in chunk `(offset + i * step) / length`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct GridAxis {
    pub length: u64,
    pub offset: u64,
    /// At most `length`, so that no chunk is passed over.
    pub step: u64,
}

impl ChunkGrid {
    pub fn new(chunk_shape: Vec<u64>) -> Self {
        Self(chunk_shape.into_iter().map(GridAxis::new).collect())
    }

    /// The most items that a chunk holds along each axis.
    pub fn chunk_shape(&self) -> Vec<u64> {
        self.0.iter().map(|axis| axis.length.div_ceil(axis.step)).collect()
    }

    pub fn permuted(&self, axes: &[usize]) -> Self {
        Self(super::permuted(&self.0, axes))
    }

    /// As the slice with these `spans` sees it. Its chunks are those that the slice takes anything from.
    pub fn sliced(&self, spans: &[Span]) -> Self {
        Self(self.0.iter().zip(spans).map(|(axis, span)| axis.sliced(span)).collect())
    }
}

impl GridAxis {
    pub fn new(length: u64) -> Self {
        Self { length: length.max(1), offset: 0, step: 1 }
    }

    /// With a chunk that begins at item `start`.
    pub fn starting_at(start: u64, length: u64) -> Self {
        let axis = Self::new(length);
        Self { offset: (axis.length - start % axis.length) % axis.length, ..axis }
    }

    fn place(&self, item: u64) -> u128 {
        u128::from(self.offset) + u128::from(item) * u128::from(self.step)
    }

    /// The chunks that hold `items`.
    pub fn chunks_of(&self, items: &Range<u64>) -> Range<u64> {
        let chunk = |item: u64| (self.place(item) / u128::from(self.length)) as u64;
        if items.is_empty() { 0..0 } else { chunk(items.start)..chunk(items.end - 1) + 1 }
    }

    /// The first item in `chunk`.
    pub fn start_of(&self, chunk: u64) -> u64 {
        let place = (u128::from(chunk) * u128::from(self.length)).saturating_sub(self.offset.into());
        u64::try_from(place.div_ceil(self.step.into())).unwrap_or(u64::MAX)
    }

    fn sliced(&self, span: &Span) -> Self {
        let step = self.step.saturating_mul(span.step.unsigned_abs());
        let within = (self.place(span.start) % u128::from(self.length)) as u64;
        match span.step {
            _ if step >= self.length => Self::new(1),
            // Going backwards, a chunk is entered at its end.
            ..0 => Self { offset: self.length - 1 - within, step, ..*self },
            _ => Self { offset: within, step, ..*self },
        }
    }
}
