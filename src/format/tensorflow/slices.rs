//! A tensor that is stored as boxes, each under a key of its own and perhaps in a file of its own.

use async_trait::async_trait;

use super::malformed;
use super::messages::{SliceExtent, TensorSlice};
use crate::Result;
use crate::model::{Array, Cells, DType, Profile, Region, RegionBuilder, Storage, Value, cell_count};
use crate::source::Inputs;

pub fn region(slice: &TensorSlice, shape: &[u64]) -> Result<Region> {
    let range = |(extent, whole): (&SliceExtent, &u64)| {
        let start = u64::try_from(extent.start).ok()?;
        Some(start..extent.length.map_or(Some(*whole), |length| start.checked_add(length.try_into().ok()?))?)
    };
    let region = slice.extents.iter().zip(shape).map(range).collect::<Option<_>>().map(Region);
    region.filter(|region| region.check_within(shape).is_ok()).ok_or_else(|| malformed("a slice is outside its tensor"))
}

/// The name, the rank and each extent, in TensorFlow's order-keeping code.
pub fn key(name: &[u8], slice: &TensorSlice) -> Vec<u8> {
    let mut key = vec![0];
    for byte in name {
        key.push(*byte);
        key.extend(matches!(byte, 0 | 0xFF).then_some(!byte));
    }
    key.extend([0, 1]);
    match slice.extents.len() {
        0 => key.push(0),
        rank => key.extend([1, rank as u8]),
    }
    for number in slice.extents.iter().flat_map(|extent| [extent.start, extent.length.unwrap_or(-1)]) {
        let bits = 65 - (number ^ (number >> 63)).leading_zeros();
        let bytes = bits.div_ceil(7) as usize;
        let marked = i128::from(number) ^ (((1 << bytes) - 1) << (7 * bytes));
        key.extend(&marked.to_be_bytes()[16 - bytes..]);
    }
    key
}

/// The parts must fill the shape exactly, so that no cell is made up.
pub fn join(dtype: DType, shape: Vec<u64>, mut parts: Vec<(Region, Array)>) -> Result<Array> {
    if parts.iter().any(|(place, part)| *part.dtype() != dtype || part.shape() != place.shape()) {
        return Err(malformed("a slice does not have the shape and dtype of its place"));
    }
    parts.retain(|(place, _)| place.cell_count() > 0);
    let cells = parts.iter().try_fold(0, |cells: u64, (place, _)| cells.checked_add(place.cell_count()));
    if cells != cell_count(&shape) || overlap(parts.iter().map(|(place, _)| place).collect()) {
        return Err(malformed("the slices of a tensor do not cover it exactly"));
    }
    Array::new(dtype.clone(), shape, SlicedTensor { dtype, parts })
}

/// Sweeps along the first axis that is cut, so that the usual slices of one axis take linear time.
fn overlap(mut places: Vec<&Region>) -> bool {
    let [first, second, ..] = places[..] else { return false };
    let Some(axis) = first.0.iter().zip(&second.0).position(|(a, b)| a != b) else { return true };
    places.sort_by_key(|place| place.0[axis].start);
    places.iter().enumerate().any(|(index, place)| {
        let mut near = places[index + 1..].iter().take_while(|later| later.0[axis].start < place.0[axis].end);
        near.any(|later| place.intersection(later).cell_count() > 0)
    })
}

struct SlicedTensor {
    dtype: DType,
    parts: Vec<(Region, Array)>,
}

#[async_trait(?Send)]
impl Storage for SlicedTensor {
    async fn read(&self, region: &Region) -> Result<Cells> {
        let mut pieces = Vec::new();
        for (place, part) in &self.parts {
            let common = region.intersection(place);
            if common.cell_count() > 0 {
                let within = common.0.iter().zip(place.start()).map(|(range, at)| range.start - at..range.end - at);
                pieces.push((part.read(&Region(within.collect())).await?, common));
            }
        }
        if let [(cells, _)] = &pieces[..] {
            return Ok(cells.clone());
        }
        let mut builder =
            RegionBuilder::new(&self.dtype, region, &Cells::from_values(&self.dtype, vec![Value::Int(0)])?);
        pieces.iter().for_each(|(cells, place)| builder.paste(place, cells));
        Ok(builder.finish())
    }

    fn profile(&self) -> Profile {
        self.parts.first().map(|(_, part)| part.profile()).unwrap_or_default()
    }

    fn inputs(&self) -> Inputs {
        self.parts.iter().map(|(_, part)| part.inputs()).collect()
    }
}
