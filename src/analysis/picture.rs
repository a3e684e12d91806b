//! An array shrunk to the size of a screen, keeping what each pixel's cells held.

use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::Mark;
use crate::model::{c_strides, cell_count};
use crate::{Error, Result};

const MOST_PIXELS: u64 = 1 << 22;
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

    pub(super) fn marked(mark: Mark) -> Self {
        Self { tally: 1 << mark as u32, ..Self::UNREAD }
    }

    #[inline]
    pub fn merge(&mut self, other: &Self) {
        self.min = if other.min < self.min { other.min } else { self.min };
        self.max = if other.max > self.max { other.max } else { self.max };
        self.sum += other.sum;
        self.tally = self.tally.wrapping_add(other.count() << MARK_BITS) | (other.tally % (1 << MARK_BITS));
    }

    #[inline]
    pub fn count(&self) -> u64 {
        self.tally >> MARK_BITS
    }

    #[inline]
    pub fn mean(&self) -> Option<f64> {
        // Bounded, since the sum is rounded and may even have overflowed.
        let mean = self.sum / self.count() as i64 as f64;
        (self.count() > 0).then_some(if mean > self.max {
            self.max
        } else if mean >= self.min {
            mean
        } else {
            self.min
        })
    }

    pub fn has(&self, mark: Mark) -> bool {
        self.tally & (1 << mark as u32) != 0
    }

    /// The gravest mark among its cells.
    #[inline]
    pub fn mark(&self) -> Option<Mark> {
        Mark::ALL.get(self.tally.trailing_zeros() as usize).copied()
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
    /// With at most `most[axis]` pixels along each axis, none of them read yet.
    pub fn new(cells: &[u64], order: &[usize], most: &[u64]) -> Result<Self> {
        let factors: Vec<u64> =
            cells.iter().zip(most).map(|(cells, most)| cells.div_ceil((*most).max(1)).max(1)).collect();
        let shape: Vec<u64> = cells.iter().zip(&factors).map(|(cells, factor)| cells.div_ceil(*factor)).collect();
        if most.len() != cells.len() || cell_count(&shape).is_none_or(|pixels| pixels > MOST_PIXELS) {
            return Err(Error::Request(format!("a picture of {most:?} pixels does not suit the shape {cells:?}")));
        }
        let mut strides = vec![0; shape.len()];
        let stored_shape: Vec<u64> = order.iter().map(|axis| shape[*axis]).collect();
        order.iter().zip(c_strides(&stored_shape)).for_each(|(axis, stride)| strides[*axis] = stride);
        Ok(Self { cells: cells.to_vec(), factors, shape, strides, read: Patch::default() })
    }

    #[inline]
    pub fn at(&self, offset: usize) -> &Pixel {
        self.read.pixels.get(offset.wrapping_sub(self.read.start)).unwrap_or(&Pixel::UNREAD)
    }

    /// Of a pixel, by its place along each of the leading axes.
    pub fn offset(&self, place: &[u64]) -> usize {
        place.iter().zip(&self.strides).map(|(at, stride)| at * stride).sum::<u64>() as usize
    }

    pub fn pixel(&self, place: &[u64]) -> &Pixel {
        self.at(self.offset(place))
    }

    /// The height and width of [`Self::plane`].
    pub fn plane_shape(&self, merged: [u64; 2]) -> [usize; 2] {
        [0, 1].map(|side| last_two(&self.shape, 1)[side].div_ceil(merged[side]) as usize)
    }

    /// The pixels of the last two axes in C order, at `panel` along the axes before them, with this many rows and
    /// columns `merged` into each.
    pub fn plane(&self, panel: &[u64], merged: [u64; 2]) -> impl Iterator<Item = Pixel> {
        let (corner, [height, width]) = (self.offset(panel), self.plane_shape(merged));
        let [[rows, columns], [row_stride, column_stride], [tall, wide]] =
            [last_two(&self.shape, 1), last_two(&self.strides, 0), merged]
                .map(|pair| pair.map(|number| number as usize));
        let pixel = move |top: usize, left: usize| {
            let mut pixel = Pixel::UNREAD;
            for row in top..rows.min(top + tall) {
                for column in left..columns.min(left + wide) {
                    pixel.merge(self.at(corner + row * row_stride + column * column_stride));
                }
            }
            pixel
        };
        (0..height).flat_map(move |row| (0..width).map(move |column| pixel(row * tall, column * wide)))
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

    pub fn merge(&mut self, patch: &Patch) {
        // Room for all at once, since growing by steps would copy the whole picture at each.
        let all = cell_count(&self.shape).unwrap_or(0) as usize;
        self.read.pixels.reserve_exact(all.saturating_sub(self.read.pixels.len()));
        let own = &mut self.stretch(0..patch.start + patch.pixels.len())[patch.start..];
        own.iter_mut().zip(&patch.pixels).for_each(|(own, other)| own.merge(other));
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
