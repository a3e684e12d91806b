//! Values packed at 1 to 32 bits, unpacked by region. A row of bytes is one little-endian integer, in which
//! value i fills the `bits` bits from `i * bits` up.

use std::ops::Range;
use std::rc::Rc;

use async_trait::async_trait;
use bytes::Bytes;

use super::{Array, Cells, Region, Strided, c_strides, cell_count};
use crate::model::{ByteOrder, DType, IntType, Value};
use crate::source::{Access, Inputs, Source};
use crate::{Error, Result, human};

/// The kernel loads and stores whole words, and so runs this far past both ends.
const SLACK_BYTES: usize = 16;

/// Where the values lie in each row of bytes, and what they become.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BitLayout {
    pub bits: u32,
    pub first_bit: u64,
    /// Of the values in one row.
    pub shape: Vec<u64>,
    /// Values come out unsigned, and are then cast to this with wrapping.
    pub dtype: DType,
}

impl BitLayout {
    /// From the start of the row, as `bool`, `uint8` or `uint32`.
    pub fn new(bits: u32, shape: Vec<u64>) -> Self {
        let dtype = match bits {
            1 => DType::Bool,
            ..=8 => DType::U8,
            _ => DType::Int(IntType::U32),
        };
        Self { bits, first_bit: 0, shape, dtype }
    }

    /// The bit after the last value.
    pub fn end_bit(&self) -> u64 {
        cell_count(&self.shape).unwrap_or(u64::MAX).saturating_mul(self.bits.into()).saturating_add(self.first_bit)
    }
}

impl Array {
    /// The last axis of this array of bytes is a row of packed values, and gives way to the layout's shape.
    pub fn unpack_bits(&self, layout: &BitLayout) -> Result<Self> {
        let (DType::Int(IntType::U8 | IntType::I8), Some((row_bytes, batch))) = (&self.dtype, self.shape.split_last())
        else {
            return Err(Error::Request("only an array of bytes with at least one axis can be unpacked".to_owned()));
        };
        if !(1..=32).contains(&layout.bits) {
            return Err(Error::Request(format!("values are packed at 1 to 32 bits, not {}", layout.bits)));
        }
        let needed = layout.end_bit().div_ceil(8);
        if needed > *row_bytes {
            let shape = human::shape(&layout.shape);
            let needed = human::counted(needed, "byte");
            let width = human::counted(layout.bits.into(), "bit");
            return Err(Error::CutShort(format!("{shape} at {width} needs {needed}, but a row has {row_bytes}")));
        }
        let is_direct = match layout.dtype {
            DType::Bool => layout.bits == 1,
            DType::Int(int) => layout.bits as usize <= 8 * int.size(),
            _ => false,
        };
        let lane = if is_direct { layout.dtype.clone() } else { DType::Int(IntType::U32) };
        let source = Unpacked {
            rows: self.clone(),
            cells: [batch, &[cell_count(&layout.shape).unwrap_or(u64::MAX)]].concat(),
            first_bit: layout.first_bit,
            bits: layout.bits,
            lane_bytes: lane.size(),
        };
        let shape = [batch, &layout.shape].concat();
        let unpacked = Strided::new(Rc::new(source), 0, lane, ByteOrder::Little).c_order(shape)?;
        Ok(unpacked.cast_unsigned(&layout.dtype).annotated(|annotations| {
            annotations.bits = Some(layout.bits);
            annotations.batch_axes = batch.len();
        }))
    }

    /// As NumPy's `astype`, for booleans and unsigned integers.
    pub fn cast_unsigned(&self, dtype: &DType) -> Self {
        if self.dtype == *dtype {
            return self.clone();
        }
        let from = self.dtype.size();
        let into = dtype.clone();
        self.map(dtype.clone(), move |cells| {
            let little_endian = |cell: &[u8]| cell.iter().rfold(0, |high, byte| high << 8 | u64::from(*byte));
            let mut cast = Vec::with_capacity(cells.bytes().len() / from * into.size());
            for value in cells.bytes().chunks_exact(from).map(little_endian) {
                match &into {
                    DType::Bool => cast.push(u8::from(value != 0)),
                    DType::Int(int) => cast.extend(value.to_le_bytes().into_iter().take(int.size())),
                    other => other.encode(&Value::Int(value.into()), &mut cast)?,
                }
            }
            Ok(Cells::Packed(cast.into()))
        })
    }
}

/// The unpacked cells end to end, so that [`Strided`] can pick regions from them as from any file.
struct Unpacked {
    rows: Array,
    /// The batch shape, then the count of values in a row.
    cells: Vec<u64>,
    first_bit: u64,
    bits: u32,
    lane_bytes: usize,
}

#[async_trait(?Send)]
impl Source for Unpacked {
    fn size(&self) -> u64 {
        cell_count(&self.cells).unwrap_or(u64::MAX).saturating_mul(self.lane_bytes as u64)
    }

    fn access(&self) -> Access {
        self.rows.profile().access
    }

    async fn read_within(&self, range: Range<u64>) -> Result<Bytes> {
        let lane_bytes = self.lane_bytes as u64;
        let bits = u64::from(self.bits);
        let mut unpacked = vec![0; (range.end - range.start) as usize + SLACK_BYTES];
        let mut filled = 0;
        for mut part in boxes(&self.cells, range.start / lane_bytes..range.end / lane_bytes) {
            let Some(values) = part.0.pop() else { continue };
            let start = self.first_bit + values.start * bits;
            let end = self.first_bit + values.end * bits;
            part.0.push(start / 8..end.div_ceil(8));
            let rows = BitRows {
                stride: (end.div_ceil(8) - start / 8) as usize,
                first_bit: start % 8,
                count: (values.end - values.start) as usize,
                bits: self.bits,
            };
            let packed = self.rows.read(&part).await?;
            let into = &mut unpacked[filled..];
            filled += match self.lane_bytes {
                1 => rows.unpack::<8>(packed.bytes(), into),
                2 => rows.unpack::<4>(packed.bytes(), into),
                4 => rows.unpack::<2>(packed.bytes(), into),
                _ => rows.unpack::<1>(packed.bytes(), into),
            };
        }
        unpacked.truncate(filled);
        Ok(unpacked.into())
    }

    fn inputs(self: Rc<Self>) -> Inputs {
        self.rows.inputs().rearranged()
    }
}

/// The few boxes whose cells, laid end to end, are those at `positions` in C order.
fn boxes(shape: &[u64], mut positions: Range<u64>) -> impl Iterator<Item = Region> {
    let strides = c_strides(shape);
    std::iter::from_fn(move || {
        let left = positions.end - positions.start;
        let axis = strides.iter().position(|stride| *stride <= left && positions.start.is_multiple_of(*stride))?;
        let mut part = Region::cell(&Region::whole(shape).index_of(positions.start));
        part.0[axis].end = shape[axis].min(part.0[axis].start + left / strides[axis]);
        part.0.splice(axis + 1.., Region::whole(&shape[axis + 1..]).0);
        positions.start += part.cell_count();
        Some(part)
    })
}

/// Rows of `stride` bytes, each with `count` values from `first_bit` on.
struct BitRows {
    stride: usize,
    first_bit: u64,
    count: usize,
    bits: u32,
}

impl BitRows {
    /// Makes a word of `LANES` cells at a time, and says how many bytes of `into` are now filled.
    /// What a row's last word holds past the row's end, the next row overwrites.
    fn unpack<const LANES: usize>(&self, packed: &[u8], into: &mut [u8]) -> usize {
        let rows = packed.len() / self.stride;
        let row_bytes = self.count * 8 / LANES;
        let padded = [packed, &[0; SLACK_BYTES]].concat();
        let spread = spreader::<LANES>(self.bits);
        for row in 0..rows {
            let from = &padded[row * self.stride..];
            let mut bit = self.first_bit;
            for word in into[row * row_bytes..][..row_bytes.next_multiple_of(8)].as_chunks_mut::<8>().0 {
                let window = from[(bit / 8) as usize..].first_chunk().copied().unwrap_or_default();
                *word = spread((u128::from_le_bytes(window) >> (bit % 8)) as u64).to_le_bytes();
                bit += LANES as u64 * u64::from(self.bits);
            }
        }
        rows * row_bytes
    }
}

/// Moves the lowest `LANES` values of a word into a lane each, by halves: four and four, then pairs, then singles.
fn spreader<const LANES: usize>(bits: u32) -> impl Fn(u64) -> u64 {
    let ones = |count: u32| (1_u64 << count) - 1;
    let steps = [0, 1, 2].map(|step| {
        let kept = (LANES as u32 >> (step + 1)) * bits;
        let half = 32 >> step;
        let low = (0..64).step_by(2 * half as usize).fold(0, |mask, at| mask | ones(kept) << at);
        (low, half - kept, low << half)
    });
    move |word| match LANES {
        1 => word & ones(bits),
        _ => steps[..LANES.ilog2() as usize].iter().fold(word, |word, (low, up, high)| word & low | word << up & high),
    }
}
