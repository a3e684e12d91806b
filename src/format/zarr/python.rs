//! How Python gets from a `zarr.Array` to its cells.

use serde_json::{Map, Value as Json, json};

use super::chunks::Chunks;
use super::codec::shuffled_item_bytes;
use super::document::NodeDocument;
use super::settings::CodecSettings;
use crate::model::{PythonStep, python_string};

/// A larger array is left as a `zarr.Array`, which reads only what is indexed.
const LOADED_WHOLE_BYTES: u64 = 1 << 30;
const CORRECTED: &str = "def corrected(array, changes):
    \"\"\"With its metadata as stored, zarr would misread this array.\"\"\"
    return zarr.Array.from_dict(array.store_path, array.metadata.to_dict() | json.loads(changes))";

pub fn steps(chunks: &Chunks, document: &NodeDocument) -> Vec<PythonStep> {
    let changes = corrections(chunks, document);
    let correct = (!changes.is_empty()).then(|| {
        let after = format!(", {})", python_string(&Json::from(changes).to_string()));
        PythonStep::new(&["import json", CORRECTED], "corrected(", &after)
    });
    let load = match chunks.metadata.bytes() <= LOADED_WHOLE_BYTES {
        true => PythonStep::new(&[], "", "[...]"),
        false => PythonStep { steps_forward_only: true, ..PythonStep::default() },
    };
    correct.into_iter().chain([load]).collect()
}

/// Where ndpeek reads what the writer meant, and zarr-python would give other values without a word.
fn corrections(Chunks { files, metadata, .. }: &Chunks, document: &NodeDocument) -> Map<String, Json> {
    let mut changes = Map::new();
    let keys = files.keys();
    if keys != metadata.keys {
        let (name, stated) = match document.is_v2() {
            true => ("dimension_separator", json!(keys.separator)),
            false => (
                "chunk_key_encoding",
                json!({ "name": keys.encoding(), "configuration": { "separator": keys.separator } }),
            ),
        };
        changes.insert(name.to_owned(), stated);
    }
    let stated = document.fields.get("filters").and_then(Json::as_array).cloned().unwrap_or_default();
    let mut filters = stated.clone();
    for shuffle in filters.iter_mut().filter(|filter| filter["id"] == "shuffle") {
        if let Ok(size) = shuffled_item_bytes(&CodecSettings { owner: "shuffle", json: shuffle }, &metadata.dtype) {
            shuffle["elementsize"] = json!(size);
        }
    }
    changes.extend((filters != stated).then(|| ("filters".to_owned(), filters.into())));
    changes
}
