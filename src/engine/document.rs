//! How a job names its data, in a way that any worker can follow.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::Error;
use crate::analysis::expr::Expr;
use crate::analysis::table::Series;
use crate::model::{FieldPath, Slice};
use crate::schema::{ClassChoice, Unpacking};
use crate::source::Address;

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Location {
    Path(PathBuf),
    /// Or an address such as `s3://bucket/key`.
    Url(String),
    /// A file or folder that the page holds.
    Local {
        id: u32,
        name: String,
        /// How many open files before it have the same name.
        namesakes: u32,
    },
}

/// A file or folder, with whatever changes how it is read.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Document {
    pub location: Location,
    /// Raised to read the same location afresh.
    pub revision: u32,
    pub schema: Option<Schema>,
    pub unpackings: Vec<Unpacking>,
}

/// A class in a user's Python file, which describes a document.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Schema {
    pub location: Location,
    /// Raised to read the same location afresh.
    pub revision: u32,
    pub class: ClassChoice,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Place {
    pub document: Document,
    pub path: FieldPath,
}

/// An array that a job works on: the value of an expression.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Subject {
    pub place: Place,
    pub operand: Operand,
    pub expr: Expr,
    /// The part of the value that is wanted.
    pub window: Slice,
}

/// What `x` is.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Operand {
    /// The field at the place.
    Field,
    /// Some numbers of the table there.
    Series(Series),
    /// The field less another.
    Minus(Place),
    /// The tokens of the model that the field belongs to, one for each of so many rows.
    Vocabulary(u64),
    /// What the stars in the place's path stand for, in each field that it matches.
    Matches,
}

impl Location {
    /// From what a user typed on the command line.
    pub fn parse(argument: &std::ffi::OsStr) -> Self {
        match argument.to_str() {
            Some(url) if Address::is_url(url) => Self::Url(url.to_owned()),
            _ => Self::Path(argument.into()),
        }
    }

    /// Without its folders.
    pub fn name(&self) -> String {
        match self {
            Self::Path(path) => path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into_owned(),
            Self::Url(url) => Address::parse(url).map_or_else(|_| url.clone(), |address| address.name()),
            Self::Local { name, .. } => name.clone(),
        }
    }

    /// The name, numbered if another open file has it too. It is for the screen, since no file is called that.
    pub fn label(&self) -> String {
        match self {
            Self::Local { name, namesakes: earlier @ 1.., .. } => format!("{name} ({})", earlier + 1),
            _ => self.name(),
        }
    }
}

impl Schema {
    /// Parts `FILE:Class`, where the file may have colons of its own and the class may be absent.
    pub fn split(text: &str) -> (&str, Option<ClassChoice>) {
        match text.rsplit_once(':') {
            Some((file, class)) if class.chars().all(|letter| letter.is_alphanumeric() || letter == '_') => {
                (file, (!class.is_empty()).then(|| ClassChoice::Named(class.to_owned())))
            }
            _ => (text, None),
        }
    }
}

impl Document {
    pub fn new(location: Location) -> Self {
        Self { location, revision: 0, schema: None, unpackings: Vec::new() }
    }

    /// With nothing laid over it.
    pub fn as_stored(&self) -> Self {
        Self { revision: self.revision, ..Self::new(self.location.clone()) }
    }

    pub fn at(&self, path: FieldPath) -> Place {
        Place { document: self.clone(), path }
    }
}

impl Place {
    pub fn child(&self, key: impl ToString) -> Self {
        self.document.at(self.path.child(key))
    }

    pub fn parent(&self) -> Option<Self> {
        Some(self.document.at(self.path.parent()?))
    }

    /// In any revision of the file, and whatever is laid over it.
    pub fn is_same_field(&self, other: &Self) -> bool {
        self.document.location == other.document.location && self.path == other.path
    }

    pub fn through(&self, expr: Expr) -> Subject {
        Subject { expr, ..self.clone().into() }
    }

    /// Names this field in `error`, unless it names a field already.
    pub fn blame(&self, error: Error) -> Error {
        let is_placed = match &error {
            Error::Within { place, .. } => place.starts_with('/'),
            other => matches!(other, Error::NoSuchField { .. }),
        };
        if is_placed || self.path.is_root() { error } else { error.within(&self.path) }
    }
}

impl From<Place> for Subject {
    fn from(place: Place) -> Self {
        Self { place, operand: Operand::Field, expr: Expr::X, window: Slice::default() }
    }
}

impl Subject {
    pub fn within(&self, window: Slice) -> Self {
        Self { window, ..self.clone() }
    }

    pub fn takes_every_cell(&self) -> bool {
        self.window.0.is_empty() && self.expr.takes_every_cell()
    }
}
