//! The `DataType` enumeration.
//! <https://github.com/tensorflow/tensorflow/blob/master/tensorflow/core/framework/types.proto>

use crate::model::DType;
use crate::{Error, Result};

/// From number 1 on.
const NAMES: [&str; 32] = [
    "float32",
    "float64",
    "int32",
    "uint8",
    "int16",
    "int8",
    "string",
    "complex64",
    "int64",
    "bool",
    "qint8",
    "quint8",
    "qint32",
    "bfloat16",
    "qint16",
    "quint16",
    "uint16",
    "complex128",
    "float16",
    "resource",
    "variant",
    "uint32",
    "uint64",
    "float8_e5m2",
    "float8_e4m3fn",
    "float8_e4m3fnuz",
    "float8_e4m3b11fnuz",
    "float8_e5m2fnuz",
    "int4",
    "uint4",
    "int2",
    "uint2",
];
/// TensorFlow 1 numbers a reference to a tensor this far above the tensor's own type.
const REFERENCE: i32 = 100;

pub fn name(number: i32) -> Option<&'static str> {
    let number = if number > REFERENCE { number - REFERENCE } else { number };
    NAMES.get(usize::try_from(number).ok()?.checked_sub(1)?).copied()
}

/// Whether `tf.as_dtype` takes this string.
pub fn is_name(name: &str) -> bool {
    let name = name.strip_suffix("_ref").unwrap_or(name);
    NAMES.contains(&name) || ["half", "float", "double"].contains(&name)
}

/// Strings are objects, and a quantised type is the integer that holds it.
pub(super) fn cell_type(number: i32) -> Result<DType> {
    match name(number) {
        Some("string") => Ok(DType::Object),
        Some(name) => DType::from_name(name.trim_start_matches('q'))
            .ok_or_else(|| Error::Unsupported(format!("ndpeek does not read {name} tensors"))),
        None => Err(Error::Unsupported(format!("ndpeek does not know TensorFlow's dtype number {number}"))),
    }
}
