//! What one cell of an array is.

mod record_fields;

use std::fmt;

use serde::{Deserialize, Serialize};

pub use self::record_fields::RecordFields;
use super::float::little_endian;
use super::{FloatType, NOT_A_TIME, TimeUnit, Value};
use crate::{Error, Result};

/// It has no byte order: cells are little-endian by the time they leave their storage.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum DType {
    Bool,
    Int(IntType),
    Float(FloatType),
    /// By the type of each part.
    Complex(FloatType),
    DateTime(TimeUnit),
    Duration(TimeUnit),
    /// This many UTF-32 units, padded with NULs.
    Unicode(usize),
    /// This many bytes, padded with NULs.
    Bytes(usize),
    Void(usize),
    Record(Record),
    /// Values of no fixed size, such as strings.
    Object,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum IntType {
    I8,
    I16,
    I32,
    I64,
    U8,
    U16,
    U32,
    U64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ByteOrder {
    Little,
    Big,
}

/// Every field must lie within `size`. A record's bytes stay as stored, so its fields do have a byte order.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Record {
    pub fields: RecordFields,
    pub size: usize,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Field {
    pub name: String,
    pub dtype: DType,
    pub byte_order: ByteOrder,
    pub offset: usize,
    /// Of the sub-array, always in C order.
    pub shape: Vec<u64>,
}

impl IntType {
    pub const ALL: [Self; 8] = [Self::I8, Self::I16, Self::I32, Self::I64, Self::U8, Self::U16, Self::U32, Self::U64];

    pub fn new(signed: bool, size: usize) -> Option<Self> {
        Self::ALL.into_iter().find(|int| (int.is_signed(), int.size()) == (signed, size))
    }

    pub fn is_signed(self) -> bool {
        (self as usize) < 4
    }

    pub fn size(self) -> usize {
        1 << (self as usize % 4)
    }

    pub fn range(self) -> std::ops::RangeInclusive<i128> {
        let values = 1_i128 << (8 * self.size());
        if self.is_signed() { -values / 2..=values / 2 - 1 } else { 0..=values - 1 }
    }

    /// From at least `size` little-endian bytes.
    pub fn decode(self, bytes: &[u8]) -> i128 {
        let bits = little_endian(&bytes[..self.size()]) as i128;
        let unused = 128 - 8 * self.size();
        if self.is_signed() { (bits << unused) >> unused } else { bits }
    }
}

impl DType {
    pub const U8: Self = Self::Int(IntType::U8);
    pub const I64: Self = Self::Int(IntType::I64);
    pub const F32: Self = Self::Float(FloatType::F32);
    pub const F64: Self = Self::Float(FloatType::F64);

    /// From NumPy's name for a number, a boolean, a time or `object`.
    pub fn from_name(name: &str) -> Option<Self> {
        let unit = |kind: &str| name.strip_prefix(kind)?.trim_start_matches('[').trim_end_matches(']').parse().ok();
        let ints = IntType::ALL.map(Self::Int);
        let floats = FloatType::ALL.map(Self::Float);
        let complexes = [FloatType::F32, FloatType::F64, FloatType::X87In12, FloatType::X87In16].map(Self::Complex);
        let mut plain = [Self::Bool, Self::Object].into_iter().chain(ints).chain(floats).chain(complexes);
        let time = unit("datetime64").map(Self::DateTime).or_else(|| unit("timedelta64").map(Self::Duration));
        time.or_else(|| plain.find(|dtype| dtype.to_string() == name))
    }

    /// Bytes a cell. Objects are counted as NumPy's pointers are.
    pub fn size(&self) -> usize {
        match self {
            Self::Bool => 1,
            Self::Int(int) => int.size(),
            Self::Float(float) => float.size(),
            Self::Complex(float) => 2 * float.size(),
            Self::DateTime(_) | Self::Duration(_) | Self::Object => 8,
            Self::Unicode(units) => units.saturating_mul(4),
            Self::Bytes(size) | Self::Void(size) | Self::Record(Record { size, .. }) => *size,
        }
    }

    /// Whether a cell is one real number, and so has statistics and a colour.
    pub fn is_real(&self) -> bool {
        matches!(self, Self::Bool | Self::Int(_) | Self::Float(_) | Self::DateTime(_) | Self::Duration(_))
    }

    /// Turns big-endian cells into little-endian ones, or back.
    pub fn swap_bytes(&self, cells: &mut [u8]) {
        fn swap<const N: usize>(cells: &mut [u8], swapped: impl Fn([u8; N]) -> [u8; N]) {
            cells.as_chunks_mut().0.iter_mut().for_each(|word| *word = swapped(*word));
        }
        let width = match self {
            Self::Bytes(_) | Self::Void(_) | Self::Record(_) | Self::Object => 1,
            Self::Unicode(_) => 4,
            Self::Complex(float) => float.size(),
            other => other.size(),
        };
        match width {
            1 => {}
            2 => swap(cells, |word| u16::from_be_bytes(word).to_le_bytes()),
            4 => swap(cells, |word| u32::from_be_bytes(word).to_le_bytes()),
            8 => swap(cells, |word| u64::from_be_bytes(word).to_le_bytes()),
            _ => cells.chunks_exact_mut(width).for_each(<[u8]>::reverse),
        }
    }

    /// From the `size` bytes of one cell. A record comes back as its bytes; its fields are arrays of their own.
    pub fn decode(&self, cell: &[u8]) -> Value {
        match self {
            Self::Bool => Value::Bool(cell[0] != 0),
            Self::Int(int) => Value::Int(int.decode(cell)),
            Self::Float(float) => Value::Float(float.decode(cell), *float),
            Self::Complex(float) => Value::Complex(float.decode(cell), float.decode(&cell[float.size()..]), *float),
            Self::DateTime(unit) => Value::DateTime(IntType::I64.decode(cell) as i64, *unit),
            Self::Duration(unit) => Value::Duration(IntType::I64.decode(cell) as i64, *unit),
            Self::Unicode(_) => {
                let character = |unit: &[u8; 4]| char::from_u32(u32::from_le_bytes(*unit)).unwrap_or('\u{fffd}');
                let text: String = cell.as_chunks().0.iter().map(character).collect();
                Value::Text(text.trim_end_matches('\0').to_owned())
            }
            Self::Bytes(_) => {
                Value::Bytes(cell[..cell.iter().rposition(|byte| *byte != 0).map_or(0, |last| last + 1)].to_vec())
            }
            Self::Void(_) | Self::Record(_) | Self::Object => Value::Bytes(cell.to_vec()),
        }
    }

    /// Appends `value` as one little-endian cell. Floats are rounded; anything else must fit exactly.
    pub fn encode(&self, value: &Value, cells: &mut Vec<u8>) -> Result<()> {
        let end = cells.len().saturating_add(self.size());
        let misfit = || Error::malformed(&self.to_string(), format!("{} does not fit it", value.abbreviated(60)));
        match (self, value) {
            (Self::Bool | Self::Int(_), Value::Bool(flag)) => cells.push(u8::from(*flag)),
            (Self::Bool, Value::Int(number @ (0 | 1))) => cells.push(*number as u8),
            (Self::Int(int), Value::Int(number)) if int.range().contains(number) => {
                cells.extend(&number.to_le_bytes()[..int.size()]);
            }
            (Self::Complex(float), Value::Complex(real, imaginary, _)) => {
                float.encode(*real, cells);
                float.encode(*imaginary, cells);
            }
            (Self::Float(float) | Self::Complex(float), _) => float.encode(value.as_f64().ok_or_else(misfit)?, cells),
            (Self::DateTime(unit), Value::DateTime(count, own))
            | (Self::Duration(unit), Value::Duration(count, own))
                if unit == own =>
            {
                cells.extend(count.to_le_bytes());
            }
            (Self::DateTime(_) | Self::Duration(_), Value::Null) => cells.extend(NOT_A_TIME.to_le_bytes()),
            (Self::DateTime(_) | Self::Duration(_), Value::Int(count)) => {
                cells.extend(i64::try_from(*count).map_err(|_| misfit())?.to_le_bytes());
            }
            (Self::Unicode(units), Value::Text(text)) if text.chars().count() <= *units => {
                cells.extend(text.chars().flat_map(|character| u32::from(character).to_le_bytes()));
            }
            (Self::Bytes(_) | Self::Void(_) | Self::Record(_), Value::Bytes(bytes)) if bytes.len() <= self.size() => {
                cells.extend(bytes);
            }
            _ => return Err(misfit()),
        }
        cells.resize(crate::limits::check_whole("an array", end as u64)?, 0);
        Ok(())
    }

    /// `f32`, for narrow places.
    pub fn short_name(&self) -> String {
        let name = self.to_string();
        let prefixes = [("bfloat", "bf"), ("float", "f"), ("uint", "u"), ("int", "i"), ("complex", "c")];
        let short = prefixes.iter().find_map(|(long, short)| Some(format!("{short}{}", name.strip_prefix(long)?)));
        short.unwrap_or_else(|| name.replace("64[", "["))
    }
}

/// NumPy's name, or its code where the name would hide the length.
impl fmt::Display for DType {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Bool => f.write_str("bool"),
            Self::Int(int) => write!(f, "{}int{}", if int.is_signed() { "" } else { "u" }, 8 * int.size()),
            Self::Float(float) => f.write_str(float.name()),
            Self::Complex(float) => write!(f, "complex{}", 16 * float.size()),
            Self::DateTime(unit) => write!(f, "datetime64{unit}"),
            Self::Duration(unit) => write!(f, "timedelta64{unit}"),
            Self::Unicode(units) => write!(f, "U{units}"),
            Self::Bytes(size) => write!(f, "S{size}"),
            Self::Void(size) => write!(f, "V{size}"),
            Self::Record(_) => f.write_str("record"),
            Self::Object => f.write_str("object"),
        }
    }
}
