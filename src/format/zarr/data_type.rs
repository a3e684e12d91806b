//! Data types and fill values, in the model's terms.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Deserialize;
use serde_json::{Value as Json, json};
use zarrs_metadata::v3::MetadataV3;

use super::malformed;
use super::metadata::{settings, unsupported};
use super::settings::CodecSettings;
use crate::Result;
use crate::format::numpy::{Descr, Literal};
use crate::model::{ByteOrder, Cells, DType, FloatType, Record, Value};

pub fn from_v2(descr: &Json) -> Result<Descr> {
    match Descr::from_literal(&Literal::from(descr))? {
        found if found.holds_objects() && found.dtype != DType::Object => Err(unsupported("dtype", &descr.to_string())),
        found => Ok(found),
    }
}

pub fn from_v3(data_type: &Json, codecs: &[MetadataV3]) -> Result<DType> {
    let mut dtype = from_v2(&to_descr(data_type)?)?.dtype;
    if codecs.iter().any(|codec| is_big_endian(&settings(codec))) {
        make_fields_big_endian(&mut dtype);
    }
    Ok(dtype)
}

/// NumPy's spelling of a version 3 data type.
fn to_descr(data_type: &Json) -> Result<Json> {
    let name = data_type.get("name").unwrap_or(data_type).as_str().unwrap_or_default();
    let settings = CodecSettings { owner: name, json: &data_type["configuration"] };
    let length = |unit_bytes: u64| {
        let bytes: u64 = settings.required_number("length_bytes")?;
        bytes.is_multiple_of(unit_bytes).then(|| bytes / unit_bytes).ok_or_else(|| settings.refusal("length_bytes"))
    };
    let unit = || match settings.json["unit"].as_str().ok_or_else(|| settings.refusal("unit"))? {
        "generic" => Result::<_>::Ok(String::new()),
        unit => Ok(format!("[{}{}]", settings.number("scale_factor")?.unwrap_or(1_u64), unit.replace('μ', "u"))),
    };
    let field = |field: &Json| {
        let name = field.get("name").unwrap_or(&field[0]);
        let data_type = field.get("data_type").unwrap_or(&field[1]);
        Ok(json!([name, to_descr(data_type)?]))
    };
    let raw_bits = name.strip_prefix('r').and_then(|bits| bits.parse::<u64>().ok()).filter(|bits| bits % 8 == 0);
    Ok(Json::String(match name {
        "string" | "bytes" | "variable_length_bytes" => "O".to_owned(),
        "fixed_length_utf32" => format!("U{}", length(4)?),
        "null_terminated_bytes" => format!("S{}", length(1)?),
        "raw_bytes" => format!("V{}", length(1)?),
        "numpy.datetime64" => format!("M8{}", unit()?),
        "numpy.timedelta64" => format!("m8{}", unit()?),
        "complex_float32" => "c8".to_owned(),
        "complex_float64" => "c16".to_owned(),
        "struct" | "structured" => {
            return settings.json["fields"]
                .as_array()
                .ok_or_else(|| settings.refusal("fields"))?
                .iter()
                .map(field)
                .collect();
        }
        _ if DType::from_name(name).is_some() => name.to_owned(),
        _ => format!("V{}", raw_bits.ok_or_else(|| unsupported("data type", name))? / 8),
    }))
}

/// Whether a codec with these settings, or one inside it, stores cells big-endian.
fn is_big_endian(settings: &Json) -> bool {
    let mut inner = settings["codecs"].as_array().into_iter().flatten();
    settings["endian"] == "big" || inner.any(|codec| is_big_endian(&codec["configuration"]))
}

fn make_fields_big_endian(dtype: &mut DType) {
    if let DType::Record(record) = dtype {
        record.fields.change_each(|field| {
            field.byte_order = ByteOrder::Big;
            make_fields_big_endian(&mut field.dtype);
        });
    }
}

/// The one cell that an absent chunk is full of.
pub fn fill(dtype: &DType, json: &Json) -> Result<Cells> {
    let misfit = || malformed(format!("the fill value {:.80} does not fit {dtype}", json.to_string()));
    let value = match (dtype, json) {
        (DType::Unicode(_) | DType::Object, Json::String(text)) => Value::Text(text.clone()),
        (DType::Object, _) if is_unset(json) => Value::Text(String::new()),
        (DType::Object, _) => return Err(misfit()),
        (DType::DateTime(_) | DType::Duration(_), Json::Null) => Value::Null,
        _ if is_unset(json) => return Ok(Cells::Packed(vec![0; dtype.size()].into())),
        (DType::Bytes(_) | DType::Void(_) | DType::Record(_), Json::String(text)) => {
            Value::Bytes(BASE64_STANDARD.decode(text).map_err(|_| misfit())?)
        }
        (DType::Void(_), Json::Array(_)) => Value::Bytes(Vec::deserialize(json).map_err(|_| misfit())?),
        (DType::Record(record), Json::Object(_)) => Value::Bytes(record_fill(record, json)?),
        (DType::DateTime(_) | DType::Duration(_), _) if json == "NaT" => Value::Null,
        // N5's writers put numbers in quotes.
        (_, Json::String(text)) if let Ok(plain @ (Json::Number(_) | Json::Bool(_))) = text.parse() => {
            return fill(dtype, &plain);
        }
        (_, Json::Bool(flag)) => Value::Bool(*flag),
        (_, Json::Number(number)) => match (number.as_i128(), number.as_f64().unwrap_or_default()) {
            (Some(integer), _) => Value::Int(integer),
            (_, float) if float.fract() == 0.0 && !matches!(dtype, DType::Float(_) | DType::Complex(_)) => {
                Value::Int(float as i128)
            }
            (_, float) => Value::float(float),
        },
        (DType::Float(float), Json::String(text)) => return float_fill(*float, text).ok_or_else(misfit),
        (DType::Complex(float), Json::Array(parts)) if parts.len() == 2 => {
            let parts = parts.iter().map(|part| fill(&DType::Float(*float), part));
            return parts.collect::<Result<_>>().map(Cells::concat);
        }
        _ => return Err(misfit()),
    };
    Cells::from_values(dtype, vec![value]).map_err(|_| misfit())
}

/// A name for what JSON has no number for, or the bits in hexadecimal.
fn float_fill(float: FloatType, text: &str) -> Option<Cells> {
    let mut cell = Vec::new();
    match text.strip_prefix("0x") {
        Some(bits) => cell.extend(hex::decode(bits).ok()?.into_iter().rev()),
        None => float.encode(text.parse().ok()?, &mut cell),
    }
    (cell.len() == float.size()).then(|| Cells::Packed(cell.into()))
}

/// zarr-python 2 writes 0 for any dtype when it is given no fill value.
fn is_unset(fill: &Json) -> bool {
    fill.is_null() || *fill == 0
}

/// As [`fill`], for bytes of any length.
pub fn fill_of_bytes(json: &Json) -> Result<Cells> {
    let bytes = match json {
        Json::String(text) => BASE64_STANDARD.decode(text).ok(),
        Json::Array(_) => Vec::deserialize(json).ok(),
        _ => is_unset(json).then(Vec::new),
    };
    let bytes = bytes.ok_or_else(|| malformed(format!("the fill value {:.80} is not bytes", json.to_string())))?;
    Ok(Cells::Objects(vec![Value::Bytes(bytes)]))
}

/// From a value for each field. In version 3, fields have neither gaps nor shapes.
fn record_fill(record: &Record, json: &Json) -> Result<Vec<u8>> {
    let mut cell = Vec::new();
    for field in &record.fields {
        let own = json.get(&field.name).ok_or_else(|| malformed(format!("the fill value lacks {:?}", field.name)))?;
        let mut bytes = fill(&field.dtype, own)?.bytes().to_vec();
        if field.byte_order == ByteOrder::Big {
            field.dtype.swap_bytes(&mut bytes);
        }
        cell.extend(bytes);
    }
    Ok(cell)
}
