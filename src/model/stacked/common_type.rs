//! The one dtype that holds every value of a list exactly.

use crate::model::{DType, IntType, Value};

/// Every integer up to this size is a float64.
const EXACT_IN_FLOAT: u128 = 1 << 53;
const U64: DType = DType::Int(IntType::U64);

#[derive(Clone, Default)]
pub struct CommonType {
    so_far: Option<DType>,
    has_missing: bool,
    has_negative: bool,
    has_long_integer: bool,
    /// Values of unlike kinds, such as numbers and text.
    pub is_heterogeneous: bool,
}

impl CommonType {
    /// For an array that could hold any value of its dtype.
    pub fn of_unread(dtype: &DType) -> Self {
        let int = if let DType::Int(int) = dtype { Some(*int) } else { None };
        Self {
            so_far: Some(dtype.clone()),
            has_negative: int.is_some_and(IntType::is_signed),
            has_long_integer: int.is_some_and(|int| int.size() == 8),
            ..Self::default()
        }
    }

    pub fn add(&mut self, value: &Value) {
        self.note(value);
        self.widen(&match value {
            Value::Null => return,
            Value::Bool(_) => DType::Bool,
            Value::Int(number) if i64::try_from(*number).is_ok() => DType::I64,
            Value::Int(number) if u64::try_from(*number).is_ok() => U64,
            Value::Float(_, float) => DType::Float(*float),
            Value::Complex(.., float) => DType::Complex(*float),
            Value::DateTime(_, unit) => DType::DateTime(*unit),
            Value::Duration(_, unit) => DType::Duration(*unit),
            Value::Int(_) | Value::BigInt(_) | Value::Text(_) | Value::Bytes(_) => DType::Object,
        });
    }

    /// For a value whose dtype is given apart, to [`Self::widen`].
    pub fn note(&mut self, value: &Value) {
        match value {
            Value::Null => self.has_missing = true,
            Value::Int(number) => {
                self.has_negative |= *number < 0;
                self.has_long_integer |= number.unsigned_abs() > EXACT_IN_FLOAT;
            }
            _ => {}
        }
    }

    pub fn widen(&mut self, dtype: &DType) {
        let is_text = |dtype: &DType| matches!(dtype, DType::Unicode(_) | DType::Bytes(_) | DType::Object);
        self.so_far = Some(match (&self.so_far, dtype) {
            (Some(so_far), _) if so_far == dtype => return,
            (None, _) => dtype.clone(),
            (Some(U64), DType::Int(_)) | (Some(DType::Int(_)), &U64) => U64,
            (Some(DType::Int(_)), DType::Int(_)) => DType::I64,
            (Some(DType::Int(_) | DType::Float(_)), DType::Int(_) | DType::Float(_)) => DType::F64,
            (Some(so_far), _) => {
                self.is_heterogeneous |= !is_text(so_far) || !is_text(dtype);
                DType::Object
            }
        });
    }

    pub fn merge(&mut self, other: &Self) {
        other.so_far.iter().for_each(|dtype| self.widen(dtype));
        self.has_missing |= other.has_missing;
        self.has_negative |= other.has_negative;
        self.has_long_integer |= other.has_long_integer;
        self.is_heterogeneous |= other.is_heterogeneous;
    }

    /// Whether there is nothing but `None`.
    pub fn is_blank(&self) -> bool {
        self.so_far.is_none()
    }

    /// Integers with gaps become floats, as in pandas, unless that would round one.
    pub fn dtype(&self) -> DType {
        match &self.so_far {
            Some(DType::Float(_)) if self.has_long_integer => DType::Object,
            Some(DType::Int(_)) if self.has_missing && self.has_long_integer => DType::Object,
            Some(DType::Int(_)) if self.has_missing => DType::F64,
            Some(U64) if self.has_negative => DType::Object,
            Some(dtype @ (DType::Float(_) | DType::Complex(_) | DType::DateTime(_) | DType::Duration(_))) => {
                dtype.clone()
            }
            Some(dtype) if !self.has_missing => dtype.clone(),
            _ => DType::Object,
        }
    }
}
