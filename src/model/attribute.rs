//! What a file says about a node, and what its reader found out about how it is stored.

use std::fmt;
use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::Value;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Attribute {
    pub section: Section,
    pub name: String,
    pub value: AttributeValue,
}

/// Where an attribute is listed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Section {
    /// The user's own, in a format that calls them so.
    Attributes,
    /// The same, where the format calls them metadata.
    Metadata,
    Storage,
    Codecs,
    Batch,
    Column,
    Written,
    ZanjSettings,
}

/// Shared, since nodes are cloned freely and an attribute can be large.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum AttributeValue {
    Scalar(Rc<Value>),
    List(Rc<[AttributeValue]>),
    Object(Rc<[(String, AttributeValue)]>),
}

impl Section {
    pub fn heading(self) -> &'static str {
        match self {
            Self::Attributes => "Attributes",
            Self::Metadata => "Metadata",
            Self::Storage => "Storage",
            Self::Codecs => "Codecs",
            Self::Batch => "Batch",
            Self::Column => "Column",
            Self::Written => "Written",
            Self::ZanjSettings => "ZANJ settings",
        }
    }

    /// Whether its attributes are the user's data, and not a description of the file.
    pub fn is_users_own(self) -> bool {
        matches!(self, Self::Attributes | Self::Metadata)
    }
}

impl Attribute {
    /// Each section with its attributes, in the order in which they first appear.
    pub fn by_section(attributes: &[Self]) -> Vec<(Section, Vec<&Self>)> {
        let mut sections: Vec<(Section, Vec<&Self>)> = Vec::new();
        for attribute in attributes {
            match sections.iter_mut().find(|(section, _)| *section == attribute.section) {
                Some((_, members)) => members.push(attribute),
                None => sections.push((attribute.section, vec![attribute])),
            }
        }
        sections
    }
}

impl AttributeValue {
    pub fn as_scalar(&self) -> Option<&Value> {
        if let Self::Scalar(value) = self { Some(value) } else { None }
    }

    pub fn as_str(&self) -> Option<&str> {
        self.as_scalar()?.as_str()
    }

    /// As Python's JSON.
    pub fn to_json(&self) -> String {
        match self {
            Self::Scalar(value) => value.to_json(),
            Self::List(items) => format!("[{}]", items.iter().map(Self::to_json).collect::<Vec<_>>().join(",")),
            Self::Object(entries) => {
                let entry = |(key, value): &(String, Self)| format!("{}:{}", serde_json::json!(key), value.to_json());
                format!("{{{}}}", entries.iter().map(entry).collect::<Vec<_>>().join(","))
            }
        }
    }
}

impl From<Value> for AttributeValue {
    fn from(value: Value) -> Self {
        Self::Scalar(value.into())
    }
}

impl From<String> for AttributeValue {
    fn from(text: String) -> Self {
        Value::Text(text).into()
    }
}

impl From<&str> for AttributeValue {
    fn from(text: &str) -> Self {
        text.to_owned().into()
    }
}

/// Text as it is, and anything else as JSON.
impl fmt::Display for AttributeValue {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.as_str() {
            Some(text) => f.write_str(text),
            None => f.write_str(&self.to_json()),
        }
    }
}
