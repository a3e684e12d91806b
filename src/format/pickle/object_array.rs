//! An array that holds objects, whose data is a flat list in C order.

use std::rc::Rc;

use async_trait::async_trait;

use super::object::{Pickle, PickleItem};
use super::scalar::Scalar;
use super::tree::{self, PickleSequence};
use super::{malformed, ndarray};
use crate::model::{
    Array, ByteOrder, Cells, DType, Field, Node, Profile, PythonStep, Record, Region, Storage, Value, c_strides,
    cell_count,
};
use crate::source::{Access, Inputs};
use crate::{Result, limits, task};

/// With no axes it is the object itself; with containers in it, a list; otherwise an array.
pub async fn node(pickle: &Rc<Pickle>, dtype: &DType, shape: Vec<u64>, data: PickleItem) -> Result<Node> {
    let items = pickle.items(data).filter(|items| cell_count(&shape) == Some(items.len() as u64));
    let items = items.ok_or_else(|| malformed("an array's objects do not fill its shape"))?;
    if let DType::Record(record) = dtype
        && let Some(array) = records(pickle, record, &shape, items).await?
    {
        return Ok(array.into());
    }
    if shape.is_empty() {
        // An array can hold itself, so this is not followed to a second such array.
        let inner = match ndarray::Pickled::of(pickle, items[0]).filter(|inner| inner.is_one_object(pickle)) {
            Some(_) => PickleSequence::node(pickle, data, vec![1]).reached_by(PythonStep::new(&[], "[", "]")),
            None => Box::pin(tree::node(pickle, items[0])).await?,
        };
        return Ok(inner.reached_by(PythonStep::new(&[], "", ".item()")));
    }
    if !items.iter().all(|item| Scalar::of(pickle, *item).is_some()) {
        return Ok(PickleSequence::node(pickle, data, shape).labelled("object array"));
    }
    let storage = Scalars { pickle: pickle.clone(), data, strides: c_strides(&shape) };
    Ok(Array::new(DType::Object, shape, storage)?.into())
}

struct Scalars {
    pickle: Rc<Pickle>,
    data: PickleItem,
    strides: Vec<u64>,
}

#[async_trait(?Send)]
impl Storage for Scalars {
    async fn read(&self, region: &Region) -> Result<Cells> {
        let items = self.pickle.sequence(self.data);
        let run = region.shape().pop().unwrap_or(1);
        let mut reader = ValueCopier::new(&self.pickle);
        for first in (0..region.cell_count()).step_by(run as usize) {
            let start: u64 = region.index_of(first).iter().zip(&self.strides).map(|(at, stride)| at * stride).sum();
            for item in &items[start as usize..][..run as usize] {
                reader.push(*item).await?;
            }
        }
        Ok(Cells::Objects(reader.values))
    }

    fn profile(&self) -> Profile {
        Profile { access: Access { in_memory: true, ..Access::default() }, ..Profile::default() }
    }

    fn inputs(&self) -> Inputs {
        Inputs::none()
    }
}

/// Copies values out of a pickle, in which one long string may stand in any number of cells.
struct ValueCopier<'a> {
    pickle: &'a Pickle,
    values: Vec<Value>,
    bytes: u64,
}

impl<'a> ValueCopier<'a> {
    fn new(pickle: &'a Pickle) -> Self {
        Self { pickle, values: Vec::new(), bytes: 0 }
    }

    /// Passes over anything but a value.
    async fn push(&mut self, item: PickleItem) -> Result<()> {
        let Some(scalar) = Scalar::of(self.pickle, item) else { return Ok(()) };
        let value = scalar.read(self.pickle).await?;
        self.bytes += value.held_bytes() as u64;
        limits::check_whole("a region", self.bytes)?;
        self.values.push(value);
        Ok(())
    }
}

/// Records are pickled as tuples. They make an array if their objects are all strings, as `to_records` gives.
async fn records(pickle: &Pickle, record: &Record, shape: &[u64], rows: &[PickleItem]) -> Result<Option<Array>> {
    let mut fields = Vec::new();
    let mut size = 0;
    let mut columns = Vec::new();
    for (place, field) in record.fields.iter().enumerate() {
        let mut column = ValueCopier::new(pickle);
        for item in rows.iter().filter_map(|row| pickle.items(*row)?.get(place)) {
            column.push(*item).await?;
        }
        let dtype = if field.dtype == DType::Object { text_dtype(&column.values) } else { Some(field.dtype.clone()) };
        let Some(dtype) = dtype.filter(|_| column.values.len() == rows.len()) else { return Ok(None) };
        let offset = size;
        size = limits::check_whole("a record", offset as u64 + dtype.size() as u64)?;
        limits::check_whole("an array of records", size as u64 * rows.len() as u64)?;
        let Ok(cells) = Cells::from_values(&dtype, column.values) else { return Ok(None) };
        columns.push(cells);
        fields.push(Field { dtype, offset, byte_order: ByteOrder::Little, ..field.clone() });
        task::pace().await;
    }
    let mut bytes = Vec::with_capacity(size * rows.len());
    for row in 0..rows.len() {
        for (field, cells) in fields.iter().zip(&columns) {
            bytes.extend_from_slice(&cells.bytes()[row * field.dtype.size()..][..field.dtype.size()]);
        }
    }
    let has_subarrays = fields.iter().any(|field| !field.shape.is_empty());
    let packed = Record { fields: fields.into(), size };
    (!has_subarrays)
        .then(|| Array::from_bytes(DType::Record(packed), ByteOrder::Little, shape.to_vec(), bytes))
        .transpose()
}

/// The fixed-width type that holds these exactly, if there is one.
fn text_dtype(values: &[Value]) -> Option<DType> {
    let length = |value: &Value| Some(value.as_str().filter(|text| !text.ends_with('\0'))?.chars().count());
    values.iter().try_fold(1, |longest, value| Some(length(value)?.max(longest))).map(DType::Unicode)
}
