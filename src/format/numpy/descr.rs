//! A dtype in each of NumPy's spellings: an npy header's `descr`, what `str(dtype)` prints, and `descr` as JSON.

use std::collections::HashSet;
use std::str::FromStr;

use npyz::{TypeChar, TypeStr};

use super::Literal;
use crate::model::{ByteOrder, DType, Field, FloatType, IntType, Record, cell_count};
use crate::{Error, Result, limits};

/// NumPy's codes and names for C's types, with their sizes on 64-bit Linux and macOS.
const C_TYPES: [(&[&str], &str); 20] = [
    (&["?", "bool_"], "b1"),
    (&["b", "byte"], "i1"),
    (&["B", "ubyte"], "u1"),
    (&["h", "short"], "i2"),
    (&["H", "ushort"], "u2"),
    (&["i", "intc"], "i4"),
    (&["I", "uintc"], "u4"),
    (&["l", "q", "n", "p", "int", "long", "longlong", "intp"], "i8"),
    (&["L", "Q", "N", "P", "uint", "ulong", "ulonglong", "uintp"], "u8"),
    (&["e", "half"], "f2"),
    (&["f", "single"], "f4"),
    (&["d", "float", "double"], "f8"),
    (&["g", "longdouble"], "f16"),
    (&["F", "csingle"], "c8"),
    (&["D", "complex", "cdouble"], "c16"),
    (&["G", "clongdouble"], "c32"),
    (&["c"], "S1"),
    (&["M"], "M8"),
    (&["m"], "m8"),
    (&["object_"], "O"),
];

/// A dtype as it is stored.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Descr {
    pub dtype: DType,
    pub byte_order: ByteOrder,
}

/// From `float32`, `torch.float32`, `>f4`, or a record's list or dict.
impl FromStr for Descr {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        if text.starts_with(['[', '{', '(']) { Self::from_literal(&Literal::parse(text)?) } else { plain(text) }
    }
}

impl From<DType> for Descr {
    fn from(dtype: DType) -> Self {
        Self { dtype, byte_order: ByteOrder::Little }
    }
}

impl Descr {
    pub fn from_literal(literal: &Literal) -> Result<Self> {
        match shaped(literal)? {
            (descr, shape) if shape.is_empty() => Ok(descr),
            _ => Err(malformed("only a field can have a shape")),
        }
    }

    /// Whether NumPy pickles an array of this type.
    pub fn holds_objects(&self) -> bool {
        holds_objects(&self.dtype)
    }
}

fn holds_objects(dtype: &DType) -> bool {
    match dtype {
        DType::Record(record) => record.fields.iter().any(|field| holds_objects(&field.dtype)),
        other => *other == DType::Object,
    }
}

fn malformed(cause: impl ToString) -> Error {
    Error::malformed("as a dtype", cause)
}

fn plain(text: &str) -> Result<Descr> {
    let unknown = || Error::Unsupported(format!("the dtype {text:.60} is not supported"));
    let dtype = from_code(text).or_else(|| DType::from_name(text.trim_start_matches("torch."))).ok_or_else(unknown)?;
    limits::check_whole("a cell", dtype.size() as u64)?;
    Ok(Descr { dtype, byte_order: if text.starts_with('>') { ByteOrder::Big } else { ByteOrder::Little } })
}

fn from_code(text: &str) -> Option<DType> {
    let code = text.strip_prefix(['<', '>', '|', '=']).unwrap_or(text);
    let code = C_TYPES.iter().find(|(names, _)| names.contains(&code)).map_or(code, |(_, sized)| sized);
    // ml_dtypes saves bfloat16 as void with a byte order, which true void never has.
    if text == "<V2" || text == ">V2" {
        return Some(DType::Float(FloatType::BF16));
    }
    format!("<{code}").parse().map_or_else(|_| from_rare_code(code), |standard| from_type_string(&standard))
}

fn from_type_string(code: &TypeStr) -> Option<DType> {
    let size = usize::try_from(code.size_field()).ok()?;
    let unit = || code.time_units()?.to_str().parse().ok();
    Some(match code.type_char() {
        TypeChar::Bool => DType::Bool,
        TypeChar::Int => DType::Int(IntType::new(true, size)?),
        TypeChar::Uint => DType::Int(IntType::new(false, size)?),
        TypeChar::Float => DType::Float(float_of(size)?),
        TypeChar::Complex => DType::Complex(float_of(size / 2)?),
        TypeChar::DateTime => DType::DateTime(unit()?),
        TypeChar::TimeDelta => DType::Duration(unit()?),
        TypeChar::UnicodeStr => DType::Unicode(size),
        TypeChar::ByteStr => DType::Bytes(size),
        TypeChar::RawData => DType::Void(size),
        TypeChar::Object => DType::Object,
        _ => return None,
    })
}

/// Those that npyz does not know.
fn from_rare_code(code: &str) -> Option<DType> {
    let unit = |kind| code.strip_prefix(kind)?.trim_start_matches('[').trim_end_matches(']').parse().ok();
    Some(match code {
        "f1" | "f12" => DType::Float(float_of(code[1..].parse().ok()?)?),
        "c24" => DType::Complex(FloatType::X87In12),
        "U" => DType::Unicode(0),
        "S" | "a" => DType::Bytes(0),
        "V" => DType::Void(0),
        _ if matches!(code, "O4" | "O8") || code.starts_with("StringDType(") => DType::Object,
        // A time with no unit, or with a multiple of one.
        _ => unit("M8").map(DType::DateTime).or_else(|| unit("m8").map(DType::Duration))?,
    })
}

fn float_of(size: usize) -> Option<FloatType> {
    use FloatType::{F8E5M2, F16, F32, F64, X87In12, X87In16};
    [F8E5M2, F16, F32, F64, X87In12, X87In16].into_iter().find(|float| float.size() == size)
}

/// A dtype, and the shape of the sub-array that it makes.
fn shaped(literal: &Literal) -> Result<(Descr, Vec<u64>)> {
    let descr = match literal {
        Literal::Text(text) | Literal::Name(text) => plain(text)?,
        Literal::List(fields) => record_in_order(fields)?,
        Literal::Dict(_) => record_at_offsets(literal)?,
        Literal::Tuple(parts) => match parts.as_slice() {
            [Literal::Name(class), fields] if class == "numpy.record" => return shaped(fields),
            [inner, Literal::Dict(_metadata)] => return shaped(inner),
            [inner, shape] => return with_shape(inner, shape),
            _ => return Err(malformed("a tuple must hold a dtype and a shape")),
        },
        Literal::Int(number) => return Err(malformed(format!("it is the number {number}"))),
    };
    Ok((descr, Vec::new()))
}

fn with_shape(inner: &Literal, shape: &Literal) -> Result<(Descr, Vec<u64>)> {
    let (descr, inner_shape) = shaped(inner)?;
    let shape = [shape.as_shape().ok_or_else(|| malformed("a field's shape is not a shape"))?, inner_shape].concat();
    limits::check_axes(shape.len())?;
    Ok((descr, shape))
}

/// `[(name, descr), (name, descr, shape)]`, laid end to end.
fn record_in_order(entries: &[Literal]) -> Result<Descr> {
    let mut fields = Vec::new();
    let mut size = 0;
    for entry in entries {
        let (name, cells) = match entry.as_items() {
            Some([name, descr]) => (name, shaped(descr)?),
            Some([name, descr, shape]) => (name, with_shape(descr, shape)?),
            _ => return Err(malformed("a field must have a name and a dtype")),
        };
        // A name can be `(title, name)`.
        let field = field(name.as_items().and_then(<[_]>::last).unwrap_or(name), cells, size)?;
        size = end_of(&field)?;
        let is_padding = field.name.is_empty() && matches!(field.dtype, DType::Void(_));
        if !is_padding {
            fields.push(field);
        }
    }
    record(fields, size)
}

/// `{'names': …, 'formats': …, 'offsets': …, 'itemsize': …}`
fn record_at_offsets(dict: &Literal) -> Result<Descr> {
    let lacks = |key: &str| malformed(format!("a record lacks its {key}"));
    let column = |key: &str| dict.get(key).and_then(Literal::as_items).ok_or_else(|| lacks(key));
    let bytes = |count: Option<&Literal>, key: &str| {
        limits::check_whole("a record", count.and_then(Literal::as_count).ok_or_else(|| lacks(key))?)
    };
    let formats = column("formats")?;
    let offsets = column("offsets")?;
    let mut fields = Vec::new();
    for (index, name) in column("names")?.iter().enumerate() {
        let cells = shaped(formats.get(index).ok_or_else(|| lacks("formats"))?)?;
        fields.push(field(name, cells, bytes(offsets.get(index), "offsets")?)?);
    }
    record(fields, bytes(dict.get("itemsize"), "itemsize")?)
}

fn field(name: &Literal, (descr, shape): (Descr, Vec<u64>), offset: usize) -> Result<Field> {
    let name = name.as_text().ok_or_else(|| malformed("a field's name is not text"))?.to_owned();
    Ok(Field { name, dtype: descr.dtype, byte_order: descr.byte_order, offset, shape })
}

fn end_of(field: &Field) -> Result<usize> {
    let bytes = cell_count(&field.shape).unwrap_or(u64::MAX).saturating_mul(field.dtype.size() as u64);
    limits::check_whole("a record", bytes.saturating_add(field.offset as u64))
}

fn record(fields: Vec<Field>, size: usize) -> Result<Descr> {
    let mut names = HashSet::new();
    for field in &fields {
        if end_of(field)? > size {
            return Err(malformed(format!("the field {:?} lies outside its record", field.name)));
        }
        if !names.insert(&field.name) {
            return Err(malformed(format!("two fields are named {:?}", field.name)));
        }
    }
    Ok(DType::Record(Record { fields: fields.into(), size }).into())
}
