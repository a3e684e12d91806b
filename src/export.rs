//! One writer an output format. Each streams into a [`Sink`], so no output need fit in memory.

mod archive;
mod cell;
mod csv;
mod json;
mod npy;
mod npz;
mod part;
mod png;
pub mod python;
mod repeats;
mod rows;
mod runs;
mod selection;
pub mod share;
mod sink;
mod zanj;

use std::hash::Hasher;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

pub use self::part::part;
pub use self::png::Colours;
pub use self::selection::selection;
pub use self::sink::Sink;
use crate::analysis::expr::Expr;
use crate::model::{Array, Content, DType, FieldPath, IntType, Node, Slice, Value};
use crate::{Error, Result};

/// At four bytes each, they and an expression still fit the 255 that file systems allow.
const NAME_CHARACTERS: usize = 52;
const EXPRESSION_CHARACTERS: usize = 32;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Format {
    Npy,
    Npz,
    Zanj,
    Csv,
    Json,
    JsonLines,
    Png,
}

impl Format {
    pub const ALL: [Self; 7] = [Self::Npy, Self::Npz, Self::Zanj, Self::Csv, Self::Json, Self::JsonLines, Self::Png];

    pub fn extension(self) -> &'static str {
        match self {
            Self::Npy => "npy",
            Self::Npz => "npz",
            Self::Zanj => "zanj",
            Self::Csv => "csv",
            Self::Json => "json",
            Self::JsonLines => "jsonl",
            Self::Png => "png",
        }
    }
}

/// From an extension, in any letter case.
impl FromStr for Format {
    type Err = Error;

    fn from_str(extension: &str) -> Result<Self> {
        Self::ALL.into_iter().find(|format| format.extension().eq_ignore_ascii_case(extension)).ok_or_else(|| {
            let known = Self::ALL.map(Self::extension).join(", .");
            Error::Request(format!("the extension picks the format, and must be one of .{known}"))
        })
    }
}

/// `name` is the node's key in a format that cannot hold it bare.
pub async fn write(format: Format, node: Node, name: &str, colours: &Colours, sink: &mut dyn Sink) -> Result<()> {
    match format {
        Format::Npy => npy::Npy::of(require_array(&node).await?).await?.write(sink).await,
        Format::Npz => npz::write(node, name, sink).await,
        Format::Zanj => zanj::write(node, name, sink).await,
        Format::Csv => csv::write(&node, sink).await,
        Format::Json => json::write_document(&node, sink).await,
        Format::JsonLines => json::write_lines(&node, sink).await,
        Format::Png => png::write(&require_array(&node).await?, colours, sink).await,
    }
}

/// The node as an array. A lone value has no axes.
async fn require_array(node: &Node) -> Result<Array> {
    if let Content::Value(value) = &node.content {
        return scalar_array(value);
    }
    let refusal = || Error::Request(format!("this {} is not an array; a .zanj can hold it", node.kind().name()));
    as_array(node).await?.ok_or_else(refusal)
}

/// As [`Node::as_array`]. A plot can leave a gap for a broken row, but a file would pass it off as a missing value.
async fn as_array(node: &Node) -> Result<Option<Array>> {
    let array = node.as_array().await?;
    match array.as_ref().and_then(|array| array.annotations.unreadable.clone()) {
        Some(error) => Err(error),
        None => Ok(array),
    }
}

pub fn scalar_array(value: &Value) -> Result<Array> {
    let dtype = match value {
        Value::Bool(_) => DType::Bool,
        Value::Int(number) if i64::try_from(*number).is_ok() => DType::I64,
        Value::Int(number) if u64::try_from(*number).is_ok() => DType::Int(IntType::U64),
        Value::Float(_, float) => DType::Float(*float),
        Value::Complex(.., float) => DType::Complex(*float),
        Value::DateTime(_, unit) => DType::DateTime(*unit),
        Value::Duration(_, unit) => DType::Duration(*unit),
        // As a string of bytes, it would lose the NUL.
        Value::Bytes(bytes) if bytes.ends_with(&[0]) => DType::Void(bytes.len()),
        _ => DType::Object,
    };
    Array::from_values(dtype, Vec::new(), vec![value.clone()])
}

fn opaque() -> Error {
    Error::Unsupported("this is not a kind of file that ndpeek reads, so it cannot be exported".to_owned())
}

/// The writers name fields from the top of what they write. This names them from the top of the file.
pub fn placed_under(top: &FieldPath, error: Error) -> Error {
    match error {
        Error::Within { place, cause } if place.starts_with('/') => cause.within(format!("{top}{place}")),
        _ if top.is_root() => error,
        _ => error.within(top),
    }
}

/// `run.attention.0_3.npy`, with nothing in it that a file system or a shell would act on.
pub fn file_name(input_name: &str, path: &FieldPath, expr: &Expr, extension: &str) -> String {
    let stem = input_name.rsplit_once('.').map_or(input_name, |(stem, _)| stem);
    let name = [stem].into_iter().chain(path.keys().iter().map(String::as_str)).collect::<Vec<_>>().join(".");
    let harmless =
        |character: char| if character.is_alphanumeric() || ".-".contains(character) { character } else { '_' };
    let name: String = name.chars().take(NAME_CHARACTERS).map(harmless).collect();
    let name = Some(name.trim_matches(['.', '-'])).filter(|name| !name.is_empty()).unwrap_or("data");
    if *expr == Expr::X { format!("{name}.{extension}") } else { format!("{name}.{}.{extension}", short_name(expr)) }
}

/// Another for each expression.
fn short_name(expr: &Expr) -> String {
    let spelled = |slice: Slice| slice.to_string().replace(", ", "_").replace(':', "to").replace("...", "etc");
    if let Some(name) = expr.as_slice().map(spelled).filter(|name| name.len() <= EXPRESSION_CHARACTERS) {
        return name;
    }
    let text = expr.to_string();
    let words =
        text.split(|letter: char| !letter.is_ascii_alphanumeric()).filter(|word| !["", "x", "axis"].contains(word));
    let words: String = words.collect::<Vec<_>>().join("_").chars().take(EXPRESSION_CHARACTERS).collect();
    let mut hasher = std::hash::DefaultHasher::new();
    hasher.write(text.as_bytes());
    format!("{words}-{:04x}", hasher.finish() as u16)
}
