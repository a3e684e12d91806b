//! One field of an array of records, as an array.

use std::rc::Rc;

use async_trait::async_trait;

use super::gather::{Step, gather};
use super::{Array, BLOCK_BYTES, Cells, GridAxis, Profile, Region, Storage, Tiling, c_strides, inverse, permuted};
use crate::model::Field;
use crate::source::Inputs;
use crate::{Result, task};

struct RecordField {
    records: Rc<dyn Storage>,
    record_size: usize,
    field: Field,
}

impl Array {
    /// `field` must belong to the array's dtype. Its own axes follow the array's.
    pub fn field(&self, field: &Field) -> Result<Self> {
        let shape = [permuted(&self.shape, &self.order), field.shape.clone()].concat();
        let order: Vec<usize> = self.order.iter().copied().chain(self.order.len()..shape.len()).collect();
        let storage =
            RecordField { records: self.storage.clone(), record_size: self.dtype.size(), field: field.clone() };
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
        let within_record = Step::list(&Region(inner.to_vec()).shape(), &strides);
        let mut cells = Vec::new();
        for tile in Tiling::flat(Region(outer.to_vec()), BLOCK_BYTES / self.record_size.max(1) as u64).into_tiles() {
            let records = self.records.read(&tile).await?;
            let each_record = Step { count: tile.cell_count() as usize, stride: self.record_size as isize };
            let steps = [&[each_record], &within_record[..]].concat();
            gather(records.bytes(), dtype.size(), offset + ahead as usize, &steps, &mut cells);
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
