//! The FILE and PATH that commands take.

use std::convert::Infallible;
use std::ffi::OsString;

use clap::ValueHint;

use super::terminal;
use crate::client::Pool;
use crate::engine::jobs::{DescribeValue, Description};
use crate::engine::{Document, Location, Place, Schema};
use crate::model::FieldPath;
use crate::schema::ClassChoice;
use crate::view::setting::Settings;
use crate::{Error, Result, link};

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
    /// Take the value of a NumPy expression, in which x is the field: 'x.mean(0)'
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    pub expr: Option<String>,
}

pub fn schema(argument: &str) -> Result<Schema, Infallible> {
    let (file, class) = Schema::split(argument);
    Ok(Schema { location: Location::parse(file.as_ref()), revision: 0, class: class.unwrap_or(ClassChoice::Only) })
}

impl FieldArgs {
    pub fn place(&self) -> Place {
        Document { schema: self.schema.clone(), ..Document::new(Location::parse(&self.file)) }.at(self.path.clone())
    }

    /// The keys of `view`, which is the end of a link, with the expression among them.
    pub fn settings(&self, view: &str) -> Settings {
        let expr = self.expr.clone().map(|text| (link::key::EXPR.to_owned(), text));
        link::parse(view).into_iter().filter(|(key, _)| !link::names_source(key)).chain(expr).collect()
    }

    /// Of the expression's value, if there is one. A high cost is told before it is paid.
    pub async fn describe_value(&self, pool: &Pool) -> Result<Option<Description>> {
        let Some(text) = self.expr.clone() else { return Ok(None) };
        let description = pool.run(&DescribeValue { place: self.place(), text }).await?;
        let cost = description.derivation.cost;
        if cost.is_high() {
            terminal::mention(&self.file, &[format!("this takes {cost}")]);
        }
        Ok(Some(description))
    }

    /// Names the file in an error from the engine, which has named the field.
    pub fn blame(&self, error: Error) -> Error {
        error.within(self.file.display())
    }
}
