//! Neighbouring items of a list, being laid end to end.

use super::CommonType;
use crate::Result;
use crate::model::{Array, Cells, DType, Value};

/// A run is full at this size, counted as values.
const RUN_BYTES: usize = 1 << 20;

#[derive(Default)]
pub struct Stack {
    pub(super) count: u64,
    pub(super) item_shape: Vec<u64>,
    pub(super) common_type: CommonType,
    pub(super) is_uneven: bool,
    /// What the values hold apart from themselves.
    pub(super) heap_bytes: usize,
    room: u64,
    values: Vec<Value>,
}

impl Stack {
    pub(super) fn with_room(items: u64) -> Self {
        Self { room: items, ..Self::default() }
    }

    pub fn has_room(&self) -> bool {
        self.count < self.room && self.bytes() < RUN_BYTES && !self.is_uneven
    }

    /// Adds one item, whose values fill `shape` in C order.
    pub fn push(&mut self, shape: &[u64], values: impl IntoIterator<Item = Value>) {
        self.push_noting(shape, values, CommonType::add);
    }

    /// As [`Self::push`], for values that are stored as `dtype`.
    pub fn push_as(&mut self, dtype: &DType, shape: &[u64], values: impl IntoIterator<Item = Value>) {
        self.common_type.widen(dtype);
        self.push_noting(shape, values, CommonType::note);
    }

    pub(super) async fn push_array(&mut self, array: &Array) -> Result<()> {
        self.push_as(array.dtype(), array.shape(), array.values(&array.whole()).await?);
        Ok(())
    }

    fn push_noting(
        &mut self,
        shape: &[u64],
        values: impl IntoIterator<Item = Value>,
        note: impl Fn(&mut CommonType, &Value),
    ) {
        if self.count == 0 {
            self.item_shape = shape.to_vec();
        }
        self.is_uneven |= !self.item_shape.iter().eq(shape);
        self.count += 1;
        for value in values {
            note(&mut self.common_type, &value);
            self.heap_bytes += value.held_bytes();
            self.values.push(value);
        }
    }

    fn bytes(&self) -> usize {
        size_of_val(&self.values[..]) + self.heap_bytes
    }

    pub(super) fn bytes_as(&self, dtype: &DType) -> usize {
        if *dtype == DType::Object { self.bytes() } else { self.values.len().saturating_mul(dtype.size()) }
    }

    pub(super) fn into_cells(mut self, dtype: &DType) -> Result<Cells> {
        if matches!(dtype, DType::Float(_) | DType::Complex(_)) {
            let missing = self.values.iter_mut().filter(|value| matches!(value, Value::Null));
            missing.for_each(|value| *value = Value::float(f64::NAN));
        }
        Cells::from_values(dtype, self.values)
    }
}
