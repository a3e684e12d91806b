//! Cells at fixed strides in a source: C order, Fortran order, or any view of a tensor's storage.

use async_trait::async_trait;
use bytes::Bytes;
use futures::stream::{self, StreamExt};

use super::gather::{AxisStep, gather};
use super::{Array, Cells, Profile, Region, Storage, c_strides, inverse, permuted};
use crate::model::{ByteOrder, DType};
use crate::source::{Inputs, SourceRef};
use crate::{Error, Result, sort, task};

/// The most that is read at once in order to pick scattered cells from it.
const WINDOW_BYTES: u64 = 4 << 20;
/// A gap longer than this costs more to read through than a second read does.
const GAP_BYTES: u64 = 256 << 10;
const READS_AT_ONCE: usize = 3;
const SCATTERED_READS_AT_ONCE: usize = 8;

pub struct Strided {
    source: SourceRef,
    offset: u64,
    dtype: DType,
    byte_order: ByteOrder,
    /// In bytes, largest first.
    strides: Vec<u64>,
    /// Whether its cells lie end to end, and run to the end of the source after no more than a header.
    fills_source: bool,
}

impl Strided {
    /// The first cell is `offset` bytes into `source`. Finish with one of the layouts.
    pub fn new(source: SourceRef, offset: u64, dtype: DType, byte_order: ByteOrder) -> Self {
        Self { source, offset, dtype, byte_order, strides: Vec::new(), fills_source: false }
    }

    pub fn c_order(self, shape: Vec<u64>) -> Result<Array> {
        let strides = c_strides(&shape);
        self.with_strides(shape, &strides)
    }

    pub fn fortran_order(self, mut shape: Vec<u64>) -> Result<Array> {
        shape.reverse();
        let axes: Vec<usize> = (0..shape.len()).rev().collect();
        Ok(self.c_order(shape)?.transposed(&axes))
    }

    /// `strides` count cells. They may be zero, overlap and come in any order.
    pub fn with_strides(mut self, shape: Vec<u64>, strides: &[u64]) -> Result<Array> {
        if strides.len() != shape.len() || self.dtype == DType::Object {
            return Err(Error::malformed("as an array", "its strides do not suit its shape and dtype"));
        }
        let mut order: Vec<usize> = (0..shape.len()).collect();
        sort::by_key(&mut order, |axis| u64::MAX - strides[*axis]);
        self.strides = order.iter().map(|axis| strides[*axis].saturating_mul(self.dtype.size() as u64)).collect();
        let stored_shape = permuted(&shape, &order);
        if !shape.contains(&0) {
            let end = self.offset.saturating_add(self.extent(&stored_shape, &self.strides));
            self.source.require(end)?;
            self.fills_source =
                end == self.source.size() && self.offset < GAP_BYTES && self.is_contiguous(&stored_shape);
        }
        Ok(Array::new(self.dtype.clone(), stored_shape, self)?.transposed(&inverse(&order)))
    }

    /// From the start of a box's first cell to the end of its last.
    fn extent(&self, shape: &[u64], strides: &[u64]) -> u64 {
        let reaches = shape.iter().zip(strides).map(|(count, stride)| (count - 1).saturating_mul(*stride));
        reaches.fold(self.dtype.size() as u64, u64::saturating_add)
    }

    fn is_contiguous(&self, shape: &[u64]) -> bool {
        let dense = c_strides(shape).into_iter().map(|stride| stride.saturating_mul(self.dtype.size() as u64));
        shape.iter().zip(&self.strides).zip(dense).all(|((count, stride), dense)| *count == 1 || *stride == dense)
    }

    fn suits_one_read(&self, region: &Region) -> bool {
        let shape = region.shape();
        let is_near = |axis: usize| {
            let inner = self.extent(&shape[axis + 1..], &self.strides[axis + 1..]);
            shape[axis] == 1 || self.strides[axis].saturating_sub(inner) <= GAP_BYTES
        };
        self.is_contiguous(&shape)
            || (self.extent(&shape, &self.strides) <= WINDOW_BYTES && (0..shape.len()).all(is_near))
    }

    /// `region` in parts that each suit one read, in C order.
    fn windows(&self, region: &Region) -> impl Iterator<Item = Region> {
        let mut pending = vec![region.clone()];
        std::iter::from_fn(move || {
            let mut next = pending.pop()?;
            while !self.suits_one_read(&next)
                && let Some((first, second)) = next.halves()
            {
                pending.push(second);
                next = first;
            }
            Some(next)
        })
    }

    async fn read_window(&self, region: Region) -> Result<(Vec<u64>, Bytes)> {
        let ahead: u64 = region.0.iter().zip(&self.strides).map(|(range, stride)| range.start * stride).sum();
        let start = self.offset + ahead;
        let shape = region.shape();
        let bytes = self.source.read(start..start + self.extent(&shape, &self.strides)).await?;
        Ok((shape, bytes))
    }

    async fn read_scattered(&self, region: &Region) -> Result<Bytes> {
        let at_once = if self.source.access().sequential { 1 } else { SCATTERED_READS_AT_ONCE };
        let mut windows = stream::iter(self.windows(region)).map(|window| self.read_window(window)).buffered(at_once);
        let total = region.cell_count() * self.dtype.size() as u64;
        let mut cells = Vec::new();
        let mut read = 0;
        while let Some(window) = windows.next().await {
            let (shape, bytes) = window?;
            gather(&bytes, self.dtype.size(), 0, &AxisStep::list(&shape, &self.strides), &mut cells);
            read += (bytes.len() as u64).max(GAP_BYTES);
            if read > 16 * WINDOW_BYTES {
                task::report("Reading", cells.len() as u64, total);
            }
            task::pace().await;
        }
        Ok(cells.into())
    }
}

#[async_trait(?Send)]
impl Storage for Strided {
    async fn read(&self, region: &Region) -> Result<Cells> {
        let bytes = match self.is_contiguous(&region.shape()) {
            true => self.read_window(region.clone()).await?.1,
            false => self.read_scattered(region).await?,
        };
        Ok(Cells::from_stored(&self.dtype, self.byte_order, bytes))
    }

    fn profile(&self) -> Profile {
        Profile { access: self.source.access(), reads_at_once: READS_AT_ONCE, ..Profile::default() }
    }

    fn inputs(&self) -> Inputs {
        let inputs = self.source.clone().inputs();
        if self.fills_source { inputs } else { inputs.rearranged() }
    }
}
