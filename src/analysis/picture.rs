//! An array shrunk to the size of a screen, keeping what each pixel's cells held.

use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{Colouring, Mark, Rgba, Scale};
use crate::model::{c_strides, cell_count};
use crate::{Error, Result};

const MAX_PIXELS: u64 = 1 << 22;
const MARK_BITS: u32 = 8;

/// The minimum, maximum and mean are of the cells that have no mark.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Pixel {
    pub min: f64,
    pub max: f64,
    sum: f64,
    /// The count of cells, above one bit for each [`Mark`].
    tally: u64,
}

impl Pixel {
    pub const UNREAD: Self = Self { min: f64::INFINITY, max: f64::NEG_INFINITY, sum: 0.0, tally: 0 };

    pub(super) fn of(min: f64, max: f64, sum: f64, count: u64) -> Self {
        Self { min, max, sum, tally: count << MARK_BITS }
    }

    /// Of `count` cells that all hold `value`.
    pub fn repeated(value: f64, count: u64, fill: Option<f64>) -> Self {
        match value {
            _ if Some(value) == fill => Self::marked(Mark::Fill),
            f64::INFINITY => Self::marked(Mark::PositiveInfinity),
            f64::NEG_INFINITY => Self::marked(Mark::NegativeInfinity),
            _ if value.is_nan() => Self::marked(Mark::NaN),
            _ => Self::of(value, value, value * count as f64, count),
        }
    }

    fn marked(mark: Mark) -> Self {
        Self { tally: 1 << mark as u32, ..Self::UNREAD }
    }

    #[inline(always)]
    pub fn merge(&mut self, other: &Self) {
        self.min = if other.min < self.min { other.min } else { self.min };
        self.max = if other.max > self.max { other.max } else { self.max };
        self.sum += other.sum;
        self.tally = self.tally.wrapping_add(other.count() << MARK_BITS) | (other.tally % (1 << MARK_BITS));
    }

    #[inline(always)]
    pub fn count(&self) -> u64 {
        self.tally >> MARK_BITS
    }

    #[inline(always)]
    pub fn mean(&self) -> Option<f64> {
        // Bounded, since the sum is rounded and may even have overflowed.
        let mean = self.sum / self.count() as i64 as f64;
        let bounded = if mean >= self.min { mean } else { self.min };
        if self.count() == 0 { None } else { Some(if bounded > self.max { self.max } else { bounded }) }
    }

    pub fn has(&self, mark: Mark) -> bool {
        self.tally & (1 << mark as u32) != 0
    }

    /// The gravest mark among its cells.
    #[inline(always)]
    pub fn mark(&self) -> Option<Mark> {
        if self.tally as u8 == 0 { None } else { Mark::ALL.get(self.tally.trailing_zeros() as usize).copied() }
    }
}

/// Pixels along every axis of an array. They are held in the array's storage order, so that a pass fills them
/// from front to back.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Picture {
    /// Of the array.
    pub cells: Vec<u64>,
    /// How many cells a pixel covers along each axis.
    pub factors: Vec<u64>,
    /// In pixels, as are the strides.
    pub shape: Vec<u64>,
    pub strides: Vec<u64>,
    /// Those past its end are unread.
    read: Patch,
}

/// A stretch of a picture's pixels, to be merged into it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Patch {
    start: usize,
    #[serde(serialize_with = "as_bytes", deserialize_with = "from_bytes")]
    pixels: Vec<Pixel>,
}

fn as_bytes<S: Serializer>(pixels: &[Pixel], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_bytes(bytemuck::cast_slice(pixels))
}

fn from_bytes<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Pixel>, D::Error> {
    <&[u8]>::deserialize(deserializer).map(bytemuck::pod_collect_to_vec)
}

impl Picture {
    /// With at most `limit[axis]` pixels along each axis, none of them read yet.
    pub fn new(cells: &[u64], order: &[usize], limit: &[u64]) -> Result<Self> {
        let factors: Vec<u64> =
            cells.iter().zip(limit).map(|(cells, limit)| cells.div_ceil((*limit).max(1)).max(1)).collect();
        let shape: Vec<u64> = cells.iter().zip(&factors).map(|(cells, factor)| cells.div_ceil(*factor)).collect();
        if limit.len() != cells.len() || cell_count(&shape).is_none_or(|pixels| pixels > MAX_PIXELS) {
            return Err(Error::Request(format!("a picture of {limit:?} pixels does not suit the shape {cells:?}")));
        }
        let mut strides = vec![0; shape.len()];
        let stored_shape: Vec<u64> = order.iter().map(|axis| shape[*axis]).collect();
        order.iter().zip(c_strides(&stored_shape)).for_each(|(axis, stride)| strides[*axis] = stride);
        Ok(Self { cells: cells.to_vec(), factors, shape, strides, read: Patch::default() })
    }

    #[inline(always)]
    pub fn at(&self, offset: usize) -> &Pixel {
        let pixels = self.read.pixels.as_slice();
        let at = offset.wrapping_sub(self.read.start);
        if at < pixels.len() { &pixels[at] } else { &Pixel::UNREAD }
    }

    /// Of a pixel, by its place along each of the leading axes.
    pub fn offset(&self, place: &[u64]) -> usize {
        place.iter().zip(&self.strides).map(|(at, stride)| at * stride).sum::<u64>() as usize
    }

    pub fn pixel(&self, place: &[u64]) -> &Pixel {
        self.at(self.offset(place))
    }

    /// The height and width of a plane.
    pub fn plane_shape(&self, merged: [u64; 2]) -> [usize; 2] {
        [0, 1].map(|side| last_two(&self.shape, 1)[side].div_ceil(merged[side]) as usize)
    }

    /// Visits the pixels of the last two axes in C order, at `panel` along the axes before them, with this many rows
    /// and columns `merged` into each.
    pub fn for_each_in_plane(&self, panel: &[u64], merged: [u64; 2], mut visit: impl FnMut(&Pixel)) {
        let corner = self.offset(panel);
        let [[rows, columns], [row_stride, column_stride], [tall, wide]] =
            [last_two(&self.shape, 1), last_two(&self.strides, 0), merged]
                .map(|pair| pair.map(|number| number as usize));
        for top in (0..rows).step_by(tall) {
            let mut left = 0;
            while left < columns {
                let first = corner + top * row_stride + left * column_stride;
                let mut pixel = *self.at(first);
                if tall * wide > 1 {
                    for row in 0..tall.min(rows - top) {
                        for column in usize::from(row == 0)..wide.min(columns - left) {
                            pixel.merge(self.at(first + row * row_stride + column * column_stride));
                        }
                    }
                }
                visit(&pixel);
                left += wide;
            }
        }
    }

    /// A plane as a colour image. The axis before the last two holds the channels, each colour running over the range.
    pub fn composite(&self, panel: &[u64], merged: [u64; 2], colouring: &Colouring) -> Vec<Rgba> {
        let [height, width] = self.plane_shape(merged);
        let mut colours = vec![[0, 0, 0, 255]; height * width];
        let mut marks = Vec::new();
        for channel in 0..self.shape[panel.len()].min(4) {
            let (scale, range) = if channel == 3 {
                (Scale::Linear, (0.0, colouring.opaque))
            } else {
                (colouring.scale, colouring.range)
            };
            let [low, high] = [range.0, range.1].map(|end| scale.forward(end, range));
            let mut at = 0;
            self.for_each_in_plane(&[panel, &[channel]].concat(), merged, |pixel| {
                match (colouring.mark_of(pixel), pixel.mean()) {
                    (None, Some(mean)) => {
                        colours[at][channel as usize] =
                            ((scale.forward(mean, range) - low) / (high - low) * 255.0 + 0.5) as u8
                    }
                    (mark, _) => marks.push((at, mark.map_or([0; 4], |mark| colouring.mark_colour(mark)))),
                }
                at += 1;
            });
        }
        marks.into_iter().for_each(|(at, colour)| colours[at] = colour);
        colours
    }

    /// Those read so far.
    pub fn pixels(&self) -> &[Pixel] {
        &self.read.pixels
    }

    /// Everything read so far, as one pixel.
    pub fn overall(&self) -> Pixel {
        let mut overall = Pixel::UNREAD;
        self.pixels().iter().for_each(|pixel| overall.merge(pixel));
        overall
    }

    /// Returns all of the patch as one pixel.
    pub fn merge(&mut self, patch: &Patch) -> Pixel {
        // Room for all at once, since growing by steps would copy the whole picture at each.
        let all = cell_count(&self.shape).unwrap_or(0) as usize;
        self.read.pixels.reserve_exact(all.saturating_sub(self.read.pixels.len()));
        let own = &mut self.stretch(0..patch.start + patch.pixels.len())[patch.start..];
        let mut added = Pixel::UNREAD;
        for (own, other) in own.iter_mut().zip(&patch.pixels) {
            own.merge(other);
            added.merge(other);
        }
        added
    }

    /// Takes what has been read since the last call.
    pub fn take_patch(&mut self) -> Patch {
        std::mem::take(&mut self.read)
    }

    pub(super) fn stretch(&mut self, offsets: std::ops::Range<usize>) -> &mut [Pixel] {
        let Patch { start, pixels } = &mut self.read;
        if pixels.is_empty() {
            *start = offsets.start;
        } else if offsets.start < *start {
            pixels.splice(..0, std::iter::repeat_n(Pixel::UNREAD, *start - offsets.start));
            *start = offsets.start;
        }
        pixels.resize(pixels.len().max(offsets.end - *start), Pixel::UNREAD);
        &mut pixels[offsets.start - *start..offsets.end - *start]
    }
}

fn last_two(numbers: &[u64], missing: u64) -> [u64; 2] {
    [2, 1].map(|back| numbers.len().checked_sub(back).map_or(missing, |axis| numbers[axis]))
}
