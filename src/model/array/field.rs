//! One field of an array of records, as an array.
//!
//! Reading a field takes the whole records, so reading every field would cost the square of their number. Wide
//! records are therefore cut into bands of neighbouring fields, and a band that has been read is cached.

use std::ops::Range;
use std::rc::Rc;

use async_trait::async_trait;
use bytes::Bytes;

use super::gather::{AxisStep, gather};
use super::{
    Array, BLOCK_BYTES, Cells, GridAxis, Profile, Region, Storage, Tiling, c_strides, cell_count, inverse, permuted,
};
use crate::model::{DType, Field};
use crate::source::Inputs;
use crate::source::cache::CacheHandle;
use crate::{Result, task};

/// Narrower records are read again for each field.
const MIN_BANDED_FIELDS: usize = 16;
/// Of one band, over all the records.
const MAX_BAND_BYTES: u64 = 32 << 20;

pub(super) struct BandCache {
    records: Rc<dyn Storage>,
    /// Of the records, in cells.
    strides: Vec<u64>,
    /// In bytes of a record. It is a power of two, so that an aligned field lies in one band.
    band_width: usize,
    tiles: CacheHandle<BandTile>,
}

/// One band of some records.
struct BandTile {
    records: Region,
    bytes: Bytes,
}

struct RecordField {
    records: Rc<dyn Storage>,
    record_size: usize,
    field: Field,
    /// The band that holds the field, as bytes of a record.
    band: Option<(Range<usize>, Rc<BandCache>)>,
}

impl BandCache {
    /// `None` unless the cells are wide records, and few enough for a band to hold several fields.
    pub(super) fn of(dtype: &DType, shape: &[u64], records: &Rc<dyn Storage>) -> Option<Rc<Self>> {
        let DType::Record(record) = dtype else { return None };
        let band_width = 1 << MAX_BAND_BYTES.checked_div(cell_count(shape)?)?.checked_ilog2()?;
        let is_worthwhile =
            record.fields.len() >= MIN_BANDED_FIELDS && band_width >= 2 * (record.size / record.fields.len());
        is_worthwhile.then(|| {
            Rc::new(Self {
                records: records.clone(),
                strides: c_strides(shape),
                band_width,
                tiles: CacheHandle::default(),
            })
        })
    }

    /// `None` for a field that lies across two bands, or has no bytes.
    fn band_of(&self, field: &Field, record_size: usize) -> Option<Range<usize>> {
        let start = field.offset / self.band_width * self.band_width;
        let end = record_size.min(start + self.band_width);
        let bytes = cell_count(&field.shape)?.saturating_mul(field.dtype.size() as u64);
        (1..=end.checked_sub(field.offset)? as u64).contains(&bytes).then_some(start..end)
    }

    async fn read(&self, tile: Region, band: &Range<usize>, record_size: usize) -> Result<Bytes> {
        let first_record: u64 = tile.0.iter().zip(&self.strides).map(|(range, stride)| range.start * stride).sum();
        let slot = first_record * record_size as u64 + band.start as u64;
        if let Some(cached) = self.tiles.get(slot).filter(|cached| cached.records == tile) {
            return Ok(cached.bytes.clone());
        }
        let mut bytes = Vec::new();
        for part in tiles_of(tile.clone(), record_size) {
            let each_record = AxisStep { count: part.cell_count() as usize, stride: record_size as isize };
            gather(self.records.read(&part).await?.bytes(), band.len(), band.start, &[each_record], &mut bytes);
            task::pace().await;
        }
        let bytes = Bytes::from(bytes);
        self.tiles.put(slot, Rc::new(BandTile { records: tile, bytes: bytes.clone() }), bytes.len());
        Ok(bytes)
    }
}

fn tiles_of(records: Region, bytes_each: usize) -> impl Iterator<Item = Region> {
    Tiling::flat(records, BLOCK_BYTES / bytes_each.max(1) as u64).into_tiles()
}

impl Array {
    /// `field` must belong to the array's dtype. Its own axes follow the array's.
    pub fn field(&self, field: &Field) -> Result<Self> {
        let shape = [permuted(&self.shape, &self.order), field.shape.clone()].concat();
        let order: Vec<usize> = self.order.iter().copied().chain(self.order.len()..shape.len()).collect();
        let record_size = self.dtype.size();
        // An array that is derived from another may have been given its cache.
        let cache = self.bands.clone().filter(|cache| Rc::ptr_eq(&cache.records, &self.storage));
        let band = cache.and_then(|cache| Some((cache.band_of(field, record_size)?, cache)));
        let storage = RecordField { records: self.storage.clone(), record_size, field: field.clone(), band };
        Ok(Self::new(field.dtype.clone(), shape, storage)?.transposed(&inverse(&order)))
    }
}

#[async_trait(?Send)]
impl Storage for RecordField {
    async fn read(&self, region: &Region) -> Result<Cells> {
        let Field { dtype, byte_order, offset, shape, .. } = &self.field;
        let (outer, inner) = region.0.split_at(region.0.len() - shape.len());
        let strides: Vec<u64> = c_strides(shape).iter().map(|stride| stride * dtype.size() as u64).collect();
        let ahead: u64 = inner.iter().zip(&strides).map(|(range, stride)| range.start * stride).sum();
        let within_record = AxisStep::list(&Region(inner.to_vec()).shape(), &strides);
        let mut cells = Vec::new();
        let held = self.band.as_ref().map_or(0..self.record_size, |(band, _)| band.clone());
        for tile in tiles_of(Region(outer.to_vec()), held.len()) {
            let each_record = AxisStep { count: tile.cell_count() as usize, stride: held.len() as isize };
            let steps = [&[each_record], &within_record[..]].concat();
            let records = match &self.band {
                Some((band, cache)) => Cells::Packed(cache.read(tile, band, self.record_size).await?),
                None => self.records.read(&tile).await?,
            };
            gather(records.bytes(), dtype.size(), offset - held.start + ahead as usize, &steps, &mut cells);
            task::pace().await;
        }
        Ok(Cells::from_stored(dtype, *byte_order, cells.into()))
    }

    fn profile(&self) -> Profile {
        let mut profile = self.records.profile();
        if let Some(grid) = &mut profile.chunks {
            grid.0.extend(self.field.shape.iter().copied().map(GridAxis::new));
        }
        profile
    }

    fn inputs(&self) -> Inputs {
        self.records.inputs()
    }
}
