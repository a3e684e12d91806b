//! The objects that are one value each.

use super::blob::Blob;
use super::object::{Object, Pickle, PickleItem};
use super::{malformed, ndarray};
use crate::Result;
use crate::model::{Cells, DType, FloatType, TimeBase, TimeUnit, Value, days_since_1970};

const MICROSECONDS: TimeUnit = TimeUnit::of(TimeBase::Micro);
const SECONDS_A_DAY: i64 = 86_400;

/// A value that has been recognised, which is cheap, but not read or copied yet.
pub enum Scalar<'a> {
    Ready(Value),
    BigInt(&'a Result<Value>),
    Text(&'a str),
    Bytes(&'a Blob),
    OldText(&'a Blob),
    NumPy { dtype: PickleItem, cell: &'a Blob },
}

impl<'a> Scalar<'a> {
    pub fn of(pickle: &'a Pickle, item: PickleItem) -> Option<Self> {
        Some(match item {
            PickleItem::None => Self::Ready(Value::Null),
            PickleItem::Bool(flag) => Self::Ready(Value::Bool(flag)),
            PickleItem::Int(number) => Self::Ready(Value::Int(number.into())),
            PickleItem::Float(number) => Self::Ready(Value::float(number)),
            PickleItem::Object(_) => match pickle.object(item)? {
                Object::BigInt(number) => Self::BigInt(number),
                Object::Text(text) | Object::Global(text) => Self::Text(text),
                Object::Bytes(blob) => Self::Bytes(blob),
                Object::OldText(blob) => Self::OldText(blob),
                _ => match pickle.call(item)? {
                    ("numpy.core.multiarray.scalar", [dtype, cell], _) => {
                        Self::NumPy { dtype: *dtype, cell: pickle.blob(*cell)? }
                    }
                    ("decimal.Decimal" | "torch.device" | "torch.serialization._get_layout", [text], _) => {
                        Self::Text(pickle.text(*text)?)
                    }
                    (class, arguments, _) => Self::Ready(rebuilt(pickle, item, class, arguments)?),
                },
            },
        })
    }

    pub async fn read(self, pickle: &Pickle) -> Result<Value> {
        Ok(match self {
            Self::Ready(value) => value,
            Self::BigInt(number) => number.clone()?,
            Self::Text(text) => Value::Text(text.to_owned()),
            Self::Bytes(blob) => Value::Bytes(blob.read(&pickle.source).await?),
            Self::OldText(blob) => String::from_utf8(blob.read(&pickle.source).await?)
                .map_or_else(|error| Value::Bytes(error.into_bytes()), Value::Text),
            Self::NumPy { dtype, cell } => {
                let descr = ndarray::descr(pickle, dtype)?;
                let cell = cell.read(&pickle.source).await?;
                if cell.len() < descr.dtype.size() || descr.dtype == DType::Object {
                    return Err(malformed("a NumPy scalar does not suit its dtype"));
                }
                Cells::from_stored(&descr.dtype, descr.byte_order, cell.into()).value(&descr.dtype, 0)
            }
        })
    }
}

/// The values of the standard library and of NumPy that are pickled as calls.
fn rebuilt(pickle: &Pickle, item: PickleItem, class: &str, arguments: &[PickleItem]) -> Option<Value> {
    let state = |item: &PickleItem| pickle.blob(*item)?.held();
    Some(match (class, arguments) {
        ("builtins.complex", [PickleItem::Float(real), PickleItem::Float(imaginary)]) => {
            Value::Complex(*real, *imaginary, FloatType::F64)
        }
        ("datetime.date", [date]) => Value::DateTime(days(state(date)?)?, TimeUnit::of(TimeBase::Day)),
        ("datetime.datetime", [moment]) => Value::DateTime(microseconds(state(moment)?)?, MICROSECONDS),
        ("datetime.datetime", [moment, zone]) => {
            let ("datetime.timezone", [offset, ..], _) = pickle.call(*zone)? else { return None };
            let minutes = duration(pickle.call(*offset)?.1).filter(|offset| offset % 60_000_000 == 0)? / 60_000_000;
            let local = MICROSECONDS.date_text(microseconds(state(moment)?)?);
            let sign = if minutes < 0 { '-' } else { '+' };
            Value::Text(format!("{local}{sign}{:02}:{:02}", minutes.abs() / 60, minutes.abs() % 60))
        }
        ("datetime.timedelta", _) => Value::Duration(duration(arguments)?, MICROSECONDS),
        ("torch.device", [kind, PickleItem::Int(index)]) => Value::Text(format!("{}:{index}", pickle.text(*kind)?)),
        ("numpy.dtype", _) => Value::Text(ndarray::descr(pickle, item).ok()?.dtype.to_string()),
        _ if class.starts_with("pathlib.") && arguments.len() <= crate::limits::NESTING => {
            let parts = arguments.iter().map(|part| pickle.text(*part).filter(|part| part.len() <= 4096));
            let separator = if class.contains("Windows") { "\\" } else { "/" };
            let join = |path: String, part: &str| match path.is_empty() || path.ends_with(separator) {
                true => path + part,
                false => path + separator + part,
            };
            Value::Text(parts.collect::<Option<Vec<_>>>()?.into_iter().fold(String::new(), join))
        }
        _ => return None,
    })
}

/// Since 1970, from the state of a `date` or the start of that of a `datetime`.
fn days(state: &[u8]) -> Option<i64> {
    let [high, low, month, day] = state.first_chunk()?.map(i64::from);
    // The month's top bit says which of a repeated hour is meant.
    Some(days_since_1970(256 * high + low, month & 0x7F, day))
}

fn microseconds(state: &[u8]) -> Option<i64> {
    let [hour, minute, second, high, middle, low] = state.get(4..)?.first_chunk()?.map(i64::from);
    let seconds = days(state)? * SECONDS_A_DAY + hour * 3600 + minute * 60 + second;
    Some(seconds * 1_000_000 + (high << 16) + (middle << 8) + low)
}

/// In microseconds.
fn duration(arguments: &[PickleItem]) -> Option<i64> {
    let [PickleItem::Int(days), PickleItem::Int(seconds), PickleItem::Int(microseconds)] = arguments else {
        return None;
    };
    days.checked_mul(SECONDS_A_DAY)?.checked_add(*seconds)?.checked_mul(1_000_000)?.checked_add(*microseconds)
}
