//! What a tree row says about a node, as plain data that can leave the worker.

use serde::{Deserialize, Serialize};

use super::{DType, Value, cell_count};
use crate::human;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Kind {
    #[default]
    Group,
    List,
    Table,
    Array,
    Value,
    /// A file in no known format.
    Opaque,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Outline {
    pub kind: Kind,
    pub label: Option<String>,
    pub dtype: Option<DType>,
    pub shape: Vec<u64>,
    /// How many children, where that is known without reading them all.
    pub len: Option<u64>,
    /// Abbreviated.
    pub value: Option<Value>,
    /// Of an array once loaded, or of a file.
    pub bytes: Option<u64>,
    pub declared: Option<Box<Declared>>,
    /// Whether it is written elsewhere, and only named here.
    pub is_alias: bool,
    /// In short.
    pub caveat: Option<Box<str>>,
}

/// What a user's declaration says about a field.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Declared {
    pub annotation: String,
    /// The file lacks the field, so its default stands in.
    pub is_default: bool,
}

impl Kind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Group => "group",
            Self::List => "list",
            Self::Table => "table",
            Self::Array => "array",
            Self::Value | Self::Opaque => "value",
        }
    }
}

impl Outline {
    pub fn of_array(dtype: &DType, shape: &[u64]) -> Self {
        Self {
            kind: Kind::Array,
            dtype: Some(dtype.clone()),
            shape: shape.to_vec(),
            len: if let DType::Record(record) = dtype { Some(record.fields.len() as u64) } else { None },
            bytes: cell_count(shape).and_then(|cells| cells.checked_mul(dtype.size() as u64)),
            ..Self::default()
        }
    }

    pub fn has_children(&self) -> bool {
        self.len.map_or(matches!(self.kind, Kind::Group | Kind::List | Kind::Table), |len| len > 0)
    }

    /// `f32 12×768×64`, `90,000 rows`, or the value itself.
    pub fn summary(&self) -> String {
        let counted = |noun: &str| self.len.map_or(self.kind.name().to_owned(), |len| human::counted(len, noun));
        match (self.kind, &self.dtype, &self.value) {
            (_, Some(dtype), _) => format!("{} {}", dtype.short_name(), human::shape(&self.shape).replace(' ', "")),
            (_, _, Some(Value::Text(text))) => human::quoted(text),
            (_, _, Some(value)) => value.to_string(),
            (Kind::Group, ..) => counted("field"),
            (Kind::List, ..) => counted("item"),
            (Kind::Table, ..) => counted("row"),
            _ => self.bytes.map(human::bytes).unwrap_or_default(),
        }
    }
}
