//! The FILE and PATH that commands take.

use std::convert::Infallible;
use std::ffi::OsString;

use clap::ValueHint;

use crate::Error;
use crate::engine::{Document, Location, Place, Schema};
use crate::model::FieldPath;
use crate::schema::ClassChoice;

#[derive(clap::Args)]
pub struct FieldArgs {
    /// A file, a folder, a URL, or an s3://, gs:// or hf:// address
    #[arg(value_hint = ValueHint::AnyPath)]
    pub file: OsString,
    /// A field in it, as a JSON Pointer such as /state_dict/ln.bias [default: the root]
    #[arg(default_value = "", hide_default_value = true)]
    pub path: FieldPath,
    /// Read it as this class of a Python file declares it, with defaults filled in and bits unpacked
    #[arg(long, value_name = "DECL.py:Class", value_parser = schema, value_hint = ValueHint::FilePath)]
    pub schema: Option<Schema>,
}

pub fn schema(argument: &str) -> Result<Schema, Infallible> {
    let (file, class) = Schema::split(argument);
    Ok(Schema { location: Location::parse(file.as_ref()), revision: 0, class: class.unwrap_or(ClassChoice::Only) })
}

impl FieldArgs {
    pub fn place(&self) -> Place {
        Document { schema: self.schema.clone(), ..Document::new(Location::parse(&self.file)) }.at(self.path.clone())
    }

    /// Names the file in an error from the engine, which has named the field.
    pub fn blame(&self, error: Error) -> Error {
        error.within(self.file.display())
    }
}
