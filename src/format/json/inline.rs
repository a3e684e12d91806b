//! An array that is written out in the JSON itself. It is decoded when it is first read.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::rc::Rc;

use async_trait::async_trait;
use base64::Engine;

use super::Json;
use super::fallback::Fallback;
use super::marker::Encoding;
use super::scope::StubScope;
use crate::format::numpy::Descr;
use crate::model::{Array, ByteOrder, Cells, DType, Node, Profile, Record, Region, Storage, Value, cell_count};
use crate::source::{Access, Inputs};
use crate::{Error, Result, human, limits, task};

/// How many cells are decoded between pauses.
const STEP_CELLS: u64 = 1 << 14;

struct Inline {
    scope: Rc<StubScope>,
    data: Json,
    encoding: Encoding,
    descr: Descr,
    shape: Vec<u64>,
    cells: OnceCell<Cells>,
}

/// Turns nested lists into cells.
struct Unnesting {
    scope: Rc<StubScope>,
    bytes: Vec<u8>,
    objects: Vec<Value>,
    since_pause: u64,
}

fn malformed(cause: impl ToString) -> Error {
    Error::malformed("as an inline array", cause)
}

pub fn descr(json: &Json) -> Result<Descr> {
    json.get("dtype").and_then(|name| name.as_string()).ok_or_else(|| malformed("it has no dtype"))?.parse()
}

pub async fn open(scope: &Rc<StubScope>, json: &Json, encoding: Encoding) -> Result<Node> {
    let field = |key| json.get(key).ok_or_else(|| malformed(format!("it has no {key}")));
    let descr = descr(json)?;
    let data = field("data")?;
    let mut lengths = scope.list(&field("shape")?).await?;
    let mut shape = Vec::new();
    while let Some(length) = lengths.next().await? {
        shape.push(length.as_u64().ok_or_else(|| malformed("its shape is not a list of lengths"))?);
        limits::check_axes(shape.len())?;
    }
    let stored_as = match encoding {
        Encoding::Lists if shape.is_empty() => "inline, as one value",
        Encoding::Lists => "inline, as nested lists",
        Encoding::Hex => "inline, as hexadecimal bytes",
        Encoding::Base64 => "inline, as base64 bytes",
    };
    let dtype = descr.dtype.clone();
    let storage = Inline { scope: scope.clone(), data, encoding, descr, shape: shape.clone(), cells: OnceCell::new() };
    Ok(Node::from(Array::new(dtype, shape, storage)?).with_storage_detail("Stored", stored_as))
}

/// The value of an array with no axes, as a loss that was logged as a tensor is.
pub fn only_value(json: &Json) -> Option<Value> {
    json.get("shape").filter(|shape| shape.is_list() && shape.items().next().is_none())?;
    let dtype = descr(json).ok().map(|descr| descr.dtype).filter(DType::is_real)?;
    let mut cell = Vec::new();
    dtype.encode(&scalar(&json.get("data")?, &dtype).ok()?, &mut cell).ok()?;
    Some(dtype.decode(&cell))
}

impl Inline {
    async fn decode(&self) -> Result<Cells> {
        let Descr { dtype, byte_order } = &self.descr;
        let size = cell_count(&self.shape).unwrap_or(u64::MAX).saturating_mul(dtype.size() as u64);
        limits::check_whole("an inline array", size)?;
        let bytes = match self.encoding {
            Encoding::Lists => {
                let mut cells = Unnesting { scope: self.scope.clone(), bytes: vec![], objects: vec![], since_pause: 0 };
                cells.add(&self.data, dtype, &self.shape).await?;
                let is_objects = *dtype == DType::Object;
                return Ok(if is_objects { Cells::Objects(cells.objects) } else { Cells::Packed(cells.bytes.into()) });
            }
            _ if self.descr.holds_objects() => {
                return Err(malformed("the file holds its objects' addresses, not them"));
            }
            Encoding::Hex => hex::decode(self.digits()?).map_err(malformed)?,
            Encoding::Base64 => base64::prelude::BASE64_STANDARD.decode(self.digits()?).map_err(malformed)?,
        };
        if bytes.len() as u64 != size {
            let found = human::counted(bytes.len() as u64, "byte");
            let size = human::count(size);
            return Err(malformed(format!("its data has {found}, but its shape needs {size}")));
        }
        Ok(Cells::from_stored(dtype, *byte_order, bytes.into()))
    }

    fn digits(&self) -> Result<Cow<'_, [u8]>> {
        let digits = match self.data.written_string() {
            Some(plain) if memchr::memchr(b'\\', plain).is_none() => Some(plain.into()),
            _ => self.data.as_string().map(|text| text.into_bytes().into()),
        };
        digits.ok_or_else(|| malformed("its data is not text"))
    }
}

impl Unnesting {
    async fn add(&mut self, data: &Json, dtype: &DType, shape: &[u64]) -> Result<()> {
        let Some((&length, inner)) = shape.split_first() else { return self.add_cell(data, dtype).await };
        let found = match self.add_numbers(data, dtype, inner) {
            Some(count) => count,
            None => {
                let mut items = self.scope.list(data).await?;
                let mut count = 0;
                while let Some(item) = items.next().await?.filter(|_| count <= length) {
                    Box::pin(self.add(&item, dtype, inner)).await?;
                    count += 1;
                }
                count
            }
        };
        self.since_pause += found;
        if self.since_pause > STEP_CELLS {
            self.since_pause = 0;
            task::pace().await;
        }
        if found == length { Ok(()) } else { Err(malformed(format!("its data does not fill an axis of {length}"))) }
    }

    /// The quick way through a list of plain numbers. It adds nothing unless that is what `data` is.
    fn add_numbers(&mut self, data: &Json, dtype: &DType, item_shape: &[u64]) -> Option<u64> {
        let mut cursor = data.cursor();
        let before = self.bytes.len();
        let mut add_all = || {
            let mut has_next = cursor.enter(b']').ok()?;
            while has_next {
                dtype.encode(&cursor.word().ok()?, &mut self.bytes).ok()?;
                has_next = cursor.another(b']').ok()?;
            }
            Some(())
        };
        if data.is_list() && item_shape.is_empty() && dtype.is_real() && add_all().is_some() {
            return Some(((self.bytes.len() - before) / dtype.size()) as u64);
        }
        self.bytes.truncate(before);
        None
    }

    async fn add_cell(&mut self, data: &Json, dtype: &DType) -> Result<()> {
        match dtype {
            DType::Object => self.objects.push(scalar(data, dtype).unwrap_or_else(|_| Value::Text(data.to_string()))),
            DType::Record(record) => Box::pin(self.add_record(data, record)).await?,
            DType::Bytes(_) | DType::Void(_) => {
                let mut items = self.scope.list(data).await?;
                let mut bytes = Vec::new();
                while let Some(item) = items.next().await? {
                    DType::U8.encode(&item.value()?, &mut bytes)?;
                }
                dtype.encode(&Value::Bytes(bytes), &mut self.bytes)?;
            }
            _ => dtype.encode(&scalar(data, dtype)?, &mut self.bytes)?,
        }
        Ok(())
    }

    /// From a list of its fields.
    async fn add_record(&mut self, data: &Json, record: &Record) -> Result<()> {
        let mut items = self.scope.list(data).await?;
        let start = self.bytes.len();
        let end = start + record.size;
        self.bytes.resize(end, 0);
        for field in &record.fields {
            if field.dtype == DType::Object {
                return Err(Error::Unsupported("inline records that hold objects are not supported".to_owned()));
            }
            let item = items.next().await?.ok_or_else(|| malformed(format!("a record has no {}", field.name)))?;
            // A field with axes of its own is written as an inline array in turn.
            let item = item.get("data").filter(|_| !field.shape.is_empty()).unwrap_or(item);
            self.add(&item, &field.dtype, &field.shape).await?;
            if field.byte_order == ByteOrder::Big {
                field.dtype.swap_bytes(&mut self.bytes[end..]);
            }
            self.bytes.copy_within(end.., start + field.offset);
            self.bytes.truncate(end);
        }
        Ok(())
    }
}

fn scalar(json: &Json, dtype: &DType) -> Result<Value> {
    match Fallback::of(json) {
        Some(fallback) => Ok(fallback.value_as(dtype).unwrap_or_else(|| fallback.value())),
        None => json.value(),
    }
}

#[async_trait(?Send)]
impl Storage for Inline {
    async fn read(&self, region: &Region) -> Result<Cells> {
        let cells = match self.cells.get() {
            Some(cells) => cells,
            None => {
                let cells = self.decode().await?;
                self.cells.get_or_init(|| cells)
            }
        };
        Ok(cells.crop(&self.descr.dtype, &Region::whole(&self.shape), region))
    }

    fn profile(&self) -> Profile {
        Profile { access: Access { in_memory: true, ..Access::default() }, ..Profile::default() }
    }

    fn inputs(&self) -> Inputs {
        Inputs::none()
    }
}
