//! What a user knows and a file does not say, laid over the file's tree: declared fields, and how bytes are packed.
//!
//! A `.py` is parsed into terms (`python`), its classes are read by their library's rules (`declare`), and all
//! libraries meet in one model of fields (`fields`). Data is then checked against that model, or overlaid with it.

mod batch;
mod changed;
mod check;
mod declare;
mod fields;
mod infer;
mod overlay;
mod python;
mod tensors;
mod unpacking;

use serde::{Deserialize, Serialize};

pub use self::check::check;
pub use self::declare::{classes_for, declare};
pub use self::fields::Declaration;
pub use self::infer::dataclass_for;
pub use self::overlay::overlay;
pub use self::unpacking::Unpacking;
use crate::model::FieldPath;

/// Which of a Python file's classes describes the data.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum ClassChoice {
    Named(String),
    /// The file must declare just one.
    Only,
    /// The one whose name and fields are most like the data's.
    Likeliest,
}

/// One way in which data departs from its declaration.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fault {
    pub path: FieldPath,
    /// What was expected and what was found.
    pub message: String,
    /// Whether the fault is that there is nothing at the path.
    pub is_missing: bool,
}

impl Fault {
    pub fn new(path: FieldPath, message: String) -> Self {
        Self { path, message, is_missing: false }
    }

    /// The nearest node that exists: the parent, if the fault is that a field does not.
    pub fn node(&self) -> FieldPath {
        self.path.parent().filter(|_| self.is_missing).unwrap_or_else(|| self.path.clone())
    }
}
