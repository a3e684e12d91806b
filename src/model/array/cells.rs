//! Cells in memory, and the ways of putting them together.

use bytes::Bytes;

use super::gather::{AxisStep, for_each_offset, gather};
use super::{Region, c_strides};
use crate::model::{ByteOrder, DType, Value};
use crate::{Result, limits};

#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub enum Cells {
    /// Little-endian, end to end.
    Packed(Bytes),
    /// For [`DType::Object`], and for nothing else.
    Objects(Vec<Value>),
}

impl Cells {
    /// The value at the start of `bytes`, which come from inside a record.
    #[inline]
    pub fn first_value(dtype: &DType, byte_order: ByteOrder, bytes: &[u8]) -> Value {
        let cell = &bytes[..dtype.size()];
        match byte_order {
            ByteOrder::Little => dtype.decode(cell),
            ByteOrder::Big => Self::from_stored(dtype, byte_order, cell.to_vec().into()).value(dtype, 0),
        }
    }

    pub fn from_values(dtype: &DType, values: Vec<Value>) -> Result<Self> {
        if *dtype == DType::Object {
            return Ok(Self::Objects(values));
        }
        let bytes = (values.len() as u64).saturating_mul(dtype.size() as u64);
        let mut cells = Vec::with_capacity(limits::check_whole("an array", bytes)?);
        values.iter().try_for_each(|value| dtype.encode(value, &mut cells))?;
        Ok(Self::Packed(cells.into()))
    }

    pub fn from_stored(dtype: &DType, byte_order: ByteOrder, bytes: Bytes) -> Self {
        if byte_order == ByteOrder::Little {
            return Self::Packed(bytes);
        }
        let mut bytes = Vec::from(bytes);
        dtype.swap_bytes(&mut bytes);
        Self::Packed(bytes.into())
    }

    /// Objects have none.
    pub fn bytes(&self) -> &[u8] {
        match self {
            Self::Packed(bytes) => bytes,
            Self::Objects(_) => &[],
        }
    }

    pub fn into_bytes(self) -> Bytes {
        if let Self::Packed(bytes) = self { bytes } else { Bytes::new() }
    }

    pub fn value(&self, dtype: &DType, index: usize) -> Value {
        match self {
            Self::Packed(bytes) => dtype.decode(&bytes[index * dtype.size()..][..dtype.size()]),
            Self::Objects(values) => values[index].clone(),
        }
    }

    pub fn concat(mut parts: Vec<Self>) -> Self {
        if parts.len() == 1 {
            return parts.remove(0);
        }
        if !matches!(parts.first(), Some(Self::Objects(_))) {
            return Self::Packed(parts.iter().map(Self::bytes).collect::<Vec<_>>().concat().into());
        }
        let values = |part| if let Self::Objects(values) = part { values } else { Vec::new() };
        Self::Objects(parts.into_iter().flat_map(values).collect())
    }

    /// These cells fill `own` in C order; the result fills `wanted`, which lies inside it.
    pub fn crop(&self, dtype: &DType, own: &Region, wanted: &Region) -> Self {
        if own == wanted {
            return self.clone();
        }
        let (base, steps) = walk_within(own, wanted);
        self.gather(dtype, base, &steps)
    }

    pub(super) fn picked(&self, dtype: &DType, indices: impl Iterator<Item = usize>) -> Self {
        match self {
            Self::Packed(bytes) => {
                let size = dtype.size();
                let mut cells = Vec::new();
                indices.for_each(|index| cells.extend_from_slice(&bytes[index * size..][..size]));
                Self::Packed(cells.into())
            }
            Self::Objects(values) => Self::Objects(indices.map(|index| values[index].clone()).collect()),
        }
    }

    /// Offsets count cells.
    pub(super) fn gather(&self, dtype: &DType, base: usize, steps: &[AxisStep]) -> Self {
        match self {
            Self::Packed(bytes) => {
                let size = dtype.size();
                let in_bytes = |step: &AxisStep| AxisStep { stride: step.stride.wrapping_mul(size as isize), ..*step };
                let mut cells = Vec::new();
                gather(bytes, size, base * size, &steps.iter().map(in_bytes).collect::<Vec<_>>(), &mut cells);
                Self::Packed(cells.into())
            }
            Self::Objects(values) => {
                let mut picked = Vec::new();
                for_each_offset(base, steps, &mut |offset| picked.push(values[offset].clone()));
                Self::Objects(picked)
            }
        }
    }
}

/// The walk, in cells, that reaches `inner` among the C-order cells of `outer`.
fn walk_within(outer: &Region, inner: &Region) -> (usize, Vec<AxisStep>) {
    let strides = c_strides(&outer.shape());
    let ahead = inner.0.iter().zip(&outer.0).map(|(inner, outer)| inner.start - outer.start);
    let base: u64 = ahead.zip(&strides).map(|(cells, stride)| cells * stride).sum();
    (base as usize, AxisStep::list(&inner.shape(), &strides))
}

impl Region {
    /// Calls `visit` with the offset and the length of each unbroken run that `inner` has among these cells, in C order.
    pub fn for_each_run(&self, inner: &Self, mut visit: impl FnMut(usize, usize)) {
        let (base, mut steps) = walk_within(self, inner);
        let mut run = 1;
        while let Some(last) = steps.pop_if(|last| last.stride == run as isize) {
            run *= last.count;
        }
        for_each_offset(base, &steps, &mut |offset| visit(offset, run));
    }
}

/// A region being put together from boxes, such as chunks.
pub struct RegionBuilder {
    region: Region,
    size: usize,
    bytes: Vec<u8>,
    objects: Option<Vec<Value>>,
}

impl RegionBuilder {
    /// Every cell begins as the one cell of `fill`. The region must be one that [`super::Array::read`] accepts.
    pub fn new(dtype: &DType, region: &Region, fill: &Cells) -> Self {
        let count = region.cell_count() as usize;
        let objects = (*dtype == DType::Object).then(|| vec![fill.value(dtype, 0); count]);
        Self { region: region.clone(), size: dtype.size(), bytes: fill.bytes().repeat(count), objects }
    }

    /// For a region of which every cell will be pasted.
    pub fn blank(dtype: &DType, region: &Region) -> Self {
        let count = region.cell_count() as usize;
        let objects = (*dtype == DType::Object).then(|| vec![Value::Null; count]);
        let bytes = if objects.is_some() { Vec::new() } else { vec![0; count * dtype.size()] };
        Self { region: region.clone(), size: dtype.size(), bytes, objects }
    }

    /// `cells` fill `place`, which lies inside the region, in C order.
    pub fn paste(&mut self, place: &Region, cells: &Cells) {
        let size = self.size;
        let mut next = 0;
        self.region.for_each_run(place, |offset, run| {
            match (cells, &mut self.objects) {
                (Cells::Objects(from), Some(into)) => into[offset..][..run].clone_from_slice(&from[next..][..run]),
                _ => self.bytes[offset * size..][..run * size]
                    .copy_from_slice(&cells.bytes()[next * size..][..run * size]),
            }
            next += run;
        });
    }

    pub fn finish(self) -> Cells {
        self.objects.map_or_else(|| Cells::Packed(self.bytes.into()), Cells::Objects)
    }
}
