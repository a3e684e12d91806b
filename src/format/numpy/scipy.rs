//! The npz that `scipy.sparse.save_npz` writes.

use super::npz::Npz;
use crate::format::sparse::{self, Indices};
use crate::model::{Node, PythonStep, Value};
use crate::part::call_in;
use crate::{Error, Result, limits};

const KEYS: [&str; 10] =
    ["format", "shape", "data", "_is_array", "indices", "indptr", "row", "col", "coords", "offsets"];

fn has(npz: &Npz, key: &str) -> bool {
    npz.keys().any(|own| own == key)
}

/// `None` if it is some other npz.
pub async fn open(npz: &Npz) -> Result<Option<Node>> {
    if !npz.keys().all(|key| KEYS.contains(&key)) || !KEYS[..3].iter().all(|key| has(npz, key)) {
        return Ok(None);
    }
    call_in!(read_npz_kinds, read(npz: &'a Npz) -> Option<Node>).await
}

async fn read(npz: &Npz) -> Result<Option<Node>> {
    let Ok(format) = npz.array("format").await else { return Ok(None) };
    if format.cell_count() != 1 {
        return Ok(None);
    }
    let format = match format.values(&format.whole()).await?.pop() {
        Some(Value::Bytes(bytes)) => String::from_utf8_lossy(&bytes).into_owned(),
        Some(Value::Text(text)) => text,
        _ => return Ok(None),
    };
    let indices = match format.as_str() {
        "csr" | "bsr" => Indices::ByRow { pointers: npz.array("indptr").await?, columns: npz.array("indices").await? },
        "csc" => Indices::ByColumn { pointers: npz.array("indptr").await?, rows: npz.array("indices").await? },
        "coo" if has(npz, "coords") => Indices::Coordinates(vec![npz.array("coords").await?]),
        "coo" => Indices::Coordinates(vec![npz.array("row").await?, npz.array("col").await?]),
        "dia" => Indices::Diagonals(npz.array("offsets").await?),
        _ => return Ok(None),
    };
    let label = format!("{format}_{}", if has(npz, "_is_array") { "array" } else { "matrix" });
    let node = sparse::open(indices, npz.array("data").await?, shape(npz).await?)?.labelled(label);
    let load = PythonStep::new(&["import scipy.sparse"], "scipy.sparse.load_npz(", ".open(\"rb\")).toarray()");
    Ok(Some(node.in_format(format!("SciPy sparse, {}", format.to_uppercase())).reached_by(load)))
}

async fn shape(npz: &Npz) -> Result<Vec<u64>> {
    let lengths = npz.array("shape").await?;
    limits::check_axes(usize::try_from(lengths.cell_count()).unwrap_or(usize::MAX))?;
    let length = |value: Value| if let Value::Int(length) = value { u64::try_from(length).ok() } else { None };
    let shape: Option<_> = lengths.values(&lengths.whole()).await?.into_iter().map(length).collect();
    shape.ok_or_else(|| Error::malformed("as a sparse array", "its shape is not a list of lengths"))
}
