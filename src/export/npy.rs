//! NumPy's `.npy`, never as a pickle.

use npyz::{Order, WriteOptions, WriterBuilder};

use super::Sink;
use super::runs::Runs;
use crate::model::{Array, ByteOrder, Cells, DType, FloatType, Record, Value, python_string};
use crate::{Error, Result, limits};

const MAGIC: &[u8] = b"\x93NUMPY";
const ALIGNMENT: usize = 64;

/// An array in a type that NumPy has, with the header that describes it.
#[derive(Clone)]
pub struct Npy {
    header: Vec<u8>,
    array: Array,
}

impl Npy {
    pub async fn of(array: Array) -> Result<Self> {
        let array = with_numpy_type(array).await?;
        Ok(Self { header: header(&array)?, array })
    }

    pub fn dtype(&self) -> &DType {
        self.array.dtype()
    }

    pub fn shape(&self) -> &[u64] {
        self.array.shape()
    }

    pub async fn c_order_bytes(&self) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        write_cells(&self.array, &mut bytes).await.map(|()| bytes)
    }

    pub async fn write(self, sink: &mut dyn Sink) -> Result<()> {
        sink.write(self.header.into()).await?;
        let array = &self.array;
        write_cells(&if is_fortran(array) { array.transposed(array.order()) } else { array.clone() }, sink).await
    }
}

/// Such an array keeps its order, which spares transposing it.
fn is_fortran(array: &Array) -> bool {
    array.order().len() > 1 && array.order().iter().rev().is_sorted()
}

async fn write_cells(array: &Array, sink: &mut dyn Sink) -> Result<()> {
    let mut runs = Runs::new(array);
    while let Some((Cells::Packed(bytes), _)) = runs.next().await? {
        sink.write(bytes).await?;
    }
    Ok(())
}

/// The same values in a type that NumPy has and stores without a pickle.
async fn with_numpy_type(array: Array) -> Result<Array> {
    let (dtype, widen): (DType, Box<Widen>) = match *array.dtype() {
        DType::Float(float) if let Some((wide, widen)) = widening(float) => (DType::Float(wide), widen),
        // NumPy has no complex numbers of half floats either.
        DType::Complex(float) if let Some((wide, widen)) = widening(float) => (DType::Complex(wide), widen),
        DType::Complex(FloatType::F16) => (DType::Complex(FloatType::F32), by_table(FloatType::F16)),
        DType::Object => {
            let dtype = text_type(&array).await?;
            return Ok(array.map(dtype.clone(), move |cells| match cells {
                Cells::Objects(values) => Cells::from_values(&dtype, values),
                packed => Ok(packed),
            }));
        }
        _ => return Ok(array),
    };
    Ok(array.map(dtype, move |cells| Ok(Cells::Packed(widen(cells.bytes()).into()))))
}

type Widen = dyn Fn(&[u8]) -> Vec<u8>;

fn widening(float: FloatType) -> Option<(FloatType, Box<Widen>)> {
    match float {
        // The top half of a float32.
        FloatType::BF16 => Some((FloatType::F32, Box::new(padded::<2, 4, 2>))),
        FloatType::X87In12 => Some((FloatType::X87In16, Box::new(padded::<12, 16, 0>))),
        // Both are `<f16`, which NumPy reads as the long double of the machine that it is on.
        FloatType::Binary128 if !cfg!(all(target_arch = "aarch64", target_os = "linux")) => {
            Some((FloatType::X87In16, Box::new(to_x87)))
        }
        _ if float.size() == 1 => Some((FloatType::F32, by_table(float))),
        _ => None,
    }
}

fn padded<const FROM: usize, const TO: usize, const AT: usize>(cells: &[u8]) -> Vec<u8> {
    let mut wide = vec![[0; TO]; cells.len() / FROM];
    for (wide, cell) in wide.iter_mut().zip(cells.as_chunks::<FROM>().0) {
        wide[AT..AT + FROM].copy_from_slice(cell);
    }
    wide.into_flattened()
}

/// The same sign and exponent, the leading bit spelled out, and the first 63 bits of the fraction.
fn to_x87(cells: &[u8]) -> Vec<u8> {
    let converted = |cell: &[u8; 16]| {
        let bits = u128::from_le_bytes(*cell);
        let fraction = u128::from_le_bytes(*cell) << 16;
        let leading = u128::from((bits >> 112) & 0x7FFF != 0) << 63;
        // Any bit that is lost sets the last one kept, so that a NaN stays one and later rounding comes out right.
        ((bits >> 112) << 64 | leading | fraction >> 65 | u128::from(fraction << 63 != 0)).to_le_bytes()
    };
    cells.as_chunks().0.iter().flat_map(converted).collect()
}

/// To float32, for a type of one or two bytes.
fn by_table(float: FloatType) -> Box<Widen> {
    let size = float.size();
    let widened = |bits: u32| (float.decode(&bits.to_le_bytes()[..size]) as f32).to_le_bytes();
    let table: Vec<[u8; 4]> = (0..1 << (8 * size)).map(widened).collect();
    let bits = |cell: &[u8]| cell.iter().rfold(0, |bits, byte| bits << 8 | usize::from(*byte));
    Box::new(move |cells| cells.chunks_exact(size).map(|cell| table[bits(cell)]).collect::<Vec<_>>().into_flattened())
}

/// The fixed-width type that holds every object, if they are all text or all bytes.
async fn text_type(array: &Array) -> Result<DType> {
    let refusal = |what: &str| Err(Error::Unsupported(format!("a .npy cannot hold {what} without a pickle")));
    let mut runs = Runs::new(array);
    let mut dtype = None;
    while let Some((Cells::Objects(values), _)) = runs.next().await? {
        for value in values {
            dtype = Some(match (&value, dtype) {
                // NumPy would drop it as padding.
                (Value::Text(text), _) if text.ends_with('\0') => return refusal("text that ends in a NUL"),
                (Value::Bytes(bytes), _) if bytes.ends_with(&[0]) => return refusal("bytes that end in a NUL"),
                (Value::Text(text), None) => DType::Unicode(text.chars().count().max(1)),
                (Value::Text(text), Some(DType::Unicode(limit))) => DType::Unicode(text.chars().count().max(limit)),
                (Value::Bytes(bytes), None) => DType::Bytes(bytes.len().max(1)),
                (Value::Bytes(bytes), Some(DType::Bytes(limit))) => DType::Bytes(bytes.len().max(limit)),
                (Value::Text(_) | Value::Bytes(_), _) => return refusal("a mix of text and bytes"),
                _ => return refusal(&format!("objects of type {}", value.type_name())),
            });
        }
    }
    Ok(dtype.unwrap_or(DType::Unicode(1)))
}

/// The Python literal for a type, such as `'<f4'`.
pub fn descr(dtype: &DType, byte_order: ByteOrder) -> Result<String> {
    let order = if byte_order == ByteOrder::Little { '<' } else { '>' };
    let size = dtype.size();
    let code = match dtype {
        DType::Bool => "|b1".to_owned(),
        DType::Int(int) => {
            format!("{}{}{size}", if size == 1 { '|' } else { order }, if int.is_signed() { 'i' } else { 'u' })
        }
        DType::Float(float) if *float != FloatType::BF16 && size > 1 => format!("{order}f{size}"),
        DType::Complex(_) if size >= 8 => format!("{order}c{size}"),
        DType::DateTime(unit) => format!("{order}M8{unit}"),
        DType::Duration(unit) => format!("{order}m8{unit}"),
        DType::Unicode(units) => format!("{order}U{units}"),
        DType::Bytes(_) => format!("|S{size}"),
        DType::Void(_) => format!("|V{size}"),
        DType::Record(record) => return record_descr(record),
        _ => return Err(Error::Unsupported(format!("a .npy cannot hold {dtype} in records; export each field"))),
    };
    Ok(format!("'{code}'"))
}

fn record_descr(record: &Record) -> Result<String> {
    let mut fields: Vec<_> = record.fields.iter().collect();
    fields.sort_by_key(|field| field.offset);
    let padding = |bytes: usize| (bytes > 0).then(|| format!("('', '|V{bytes}')"));
    let overlap = || Error::Unsupported("a .npy cannot hold fields that overlap; export each field".to_owned());
    let mut parts = Vec::new();
    let mut end = 0;
    for field in fields {
        parts.extend(padding(field.offset.checked_sub(end).ok_or_else(overlap)?));
        let shape = if field.shape.is_empty() { String::new() } else { format!(", {}", tuple(&field.shape)) };
        parts.push(format!("({}, {}{shape})", python_string(&field.name), descr(&field.dtype, field.byte_order)?));
        end = field.offset + field.dtype.size() * field.shape.iter().product::<u64>() as usize;
    }
    parts.extend(padding(record.size.saturating_sub(end)));
    Ok(format!("[{}]", parts.join(", ")))
}

fn tuple(shape: &[u64]) -> String {
    let lengths: Vec<String> = shape.iter().map(u64::to_string).collect();
    format!("({}{})", lengths.join(", "), if shape.len() == 1 { "," } else { "" })
}

fn header(array: &Array) -> Result<Vec<u8>> {
    let descr = descr(array.dtype(), ByteOrder::Little)?;
    let Ok(code) = descr.trim_matches('\'').parse() else {
        return rare_header(&descr, is_fortran(array), array.shape());
    };
    let order = if is_fortran(array) { Order::Fortran } else { Order::C };
    let options = WriteOptions::new_header_only().dtype(npyz::DType::Plain(code)).order(order).shape(array.shape());
    Ok(options.writer(Vec::new()).write_header_only()?)
}

/// For the types that npyz does not know, and for records: it panics on a header of more than 64 KiB.
fn rare_header(descr: &str, fortran_order: bool, shape: &[u64]) -> Result<Vec<u8>> {
    let fortran_order = Value::Bool(fortran_order);
    let text = format!("{{'descr': {descr}, 'fortran_order': {fortran_order}, 'shape': {}, }}", tuple(shape));
    limits::check_header(text.len() as u64)?;
    // Version 3 has room for a longer header, and is UTF-8.
    let (version, length_bytes) = if text.is_ascii() && text.len() < 65_000 { (1, 2) } else { (3, 4) };
    let start = MAGIC.len() + 2 + length_bytes;
    let length = (start + text.len() + 1).next_multiple_of(ALIGNMENT) - start;
    let padding = vec![b' '; length - text.len() - 1];
    Ok([MAGIC, &[version, 0], &length.to_le_bytes()[..length_bytes], text.as_bytes(), &padding, b"\n"].concat())
}
