//! One exact scalar, and its text for people and for JSON.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{FloatType, NOT_A_TIME, TimeUnit};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Value {
    Null,
    Bool(bool),
    Int(i128),
    /// In decimal, for an integer that `Int` cannot hold.
    BigInt(String),
    /// Widened from its own type, which decides how it prints.
    Float(f64, FloatType),
    Complex(f64, f64, FloatType),
    Text(String),
    Bytes(#[serde(with = "serde_bytes")] Vec<u8>),
    DateTime(i64, TimeUnit),
    Duration(i64, TimeUnit),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ValueType {
    Null,
    Bool,
    /// Of any length.
    Int,
    Float(FloatType),
    Complex,
    Text,
    Bytes,
    DateTime,
    Duration,
}

impl ValueType {
    /// As Python or NumPy names it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Null => "None",
            Self::Bool => "bool",
            Self::Int => "int",
            Self::Float(FloatType::F64) => "float",
            Self::Float(float) => float.name(),
            Self::Complex => "complex",
            Self::Text => "str",
            Self::Bytes => "bytes",
            Self::DateTime => "datetime64",
            Self::Duration => "timedelta64",
        }
    }
}

impl Value {
    /// Python's `float`.
    pub fn float(value: f64) -> Self {
        Self::Float(value, FloatType::F64)
    }

    /// From decimal digits with an optional sign.
    pub fn integer(digits: &str) -> Self {
        digits.parse().map_or_else(|_| Self::BigInt(digits.to_owned()), Self::Int)
    }

    pub fn as_str(&self) -> Option<&str> {
        match self {
            Self::Text(text) => Some(text),
            _ => None,
        }
    }

    /// The nearest float64 to a real number, a boolean or the count of a time.
    pub fn as_f64(&self) -> Option<f64> {
        match self {
            Self::Bool(flag) => Some(f64::from(*flag)),
            Self::Int(number) => Some(*number as f64),
            Self::BigInt(digits) => digits.parse().ok(),
            Self::Float(number, _) => Some(*number),
            Self::DateTime(NOT_A_TIME, _) | Self::Duration(NOT_A_TIME, _) => Some(f64::NAN),
            Self::DateTime(count, _) | Self::Duration(count, _) => Some(*count as f64),
            _ => None,
        }
    }

    /// Its text, with a float rounded to `digits` if that is shorter.
    pub fn rounded(&self, digits: usize) -> String {
        let exact = self.to_string();
        match self {
            Self::Float(number, _) if exact.len() > digits + 3 => crate::human::significant(*number, digits),
            _ => exact,
        }
    }

    /// The memory that it holds apart from itself.
    pub fn held_bytes(&self) -> usize {
        match self {
            Self::Text(text) | Self::BigInt(text) => text.len(),
            Self::Bytes(bytes) => bytes.len(),
            _ => 0,
        }
    }

    pub fn value_type(&self) -> ValueType {
        match self {
            Self::Null => ValueType::Null,
            Self::Bool(_) => ValueType::Bool,
            Self::Int(_) | Self::BigInt(_) => ValueType::Int,
            Self::Float(_, float) => ValueType::Float(*float),
            Self::Complex(..) => ValueType::Complex,
            Self::Text(_) => ValueType::Text,
            Self::Bytes(_) => ValueType::Bytes,
            Self::DateTime(..) => ValueType::DateTime,
            Self::Duration(..) => ValueType::Duration,
        }
    }

    pub fn type_name(&self) -> &'static str {
        self.value_type().name()
    }

    /// With long text, bytes or digits cut to about `limit` characters and marked with an ellipsis.
    pub fn abbreviated(&self, limit: usize) -> Self {
        let cut = |text: &str| match text.char_indices().nth(limit) {
            Some((end, _)) => format!("{}…", &text[..end]),
            None => text.to_owned(),
        };
        match self {
            Self::Text(text) => Self::Text(cut(text)),
            Self::BigInt(digits) => Self::BigInt(cut(digits)),
            Self::Bytes(bytes) if bytes.len() > limit => Self::Bytes([&bytes[..limit], b"..."].concat()),
            other => other.clone(),
        }
    }

    /// In Python's JSON. What JSON has no form for becomes the string that people see.
    pub fn to_json(&self) -> String {
        match self {
            Self::Null => "null".to_owned(),
            Self::Bool(flag) => flag.to_string(),
            Self::Int(_) | Self::BigInt(_) => self.to_string(),
            Self::Float(number, _) if number.is_nan() => "NaN".to_owned(),
            Self::Float(number, _) => FloatType::F64.text(*number).replace("inf", "Infinity"),
            other => serde_json::Value::from(other.to_string()).to_string(),
        }
    }
}

/// As Python's `print` shows it.
impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Null => f.write_str("None"),
            Self::Bool(flag) => f.write_str(if *flag { "True" } else { "False" }),
            Self::Int(number) => write!(f, "{number}"),
            Self::BigInt(text) | Self::Text(text) => f.write_str(text),
            Self::Float(number, float) => f.write_str(&float.text(*number)),
            Self::Complex(real, imaginary, float) => {
                let part = |number: f64| float.text(number).trim_end_matches(".0").to_owned();
                match part(*imaginary) {
                    imaginary if real.to_bits() == 0 => write!(f, "{imaginary}j"),
                    imaginary if imaginary.starts_with('-') => write!(f, "({}{imaginary}j)", part(*real)),
                    imaginary => write!(f, "({}+{imaginary}j)", part(*real)),
                }
            }
            Self::Bytes(bytes) => write!(f, "b'{}'", bytes.escape_ascii()),
            Self::DateTime(count, unit) => f.write_str(&unit.date_text(*count)),
            Self::Duration(count, unit) => f.write_str(&unit.duration_text(*count)),
        }
    }
}
