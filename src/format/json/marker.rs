//! The keys with which muutils, and so ZANJ, says what an object stands for.

use super::Json;
use super::fallback::Fallback;
use crate::model::Role;

const KEYS: [&str; 3] = ["__muutils_format__", "__format__", "__write_format__"];

/// What an object stands for.
pub enum Meaning {
    /// A group, with the name of its class if it has one.
    Record(Option<String>),
    /// In a `.npy` member. This and the next three name the Python type.
    ExternalArray(&'static str),
    InlineArray(&'static str, Encoding),
    /// In a `.jsonl` member.
    ExternalList(&'static str),
    /// A set or a frame, whose items are under `data`.
    InlineList(&'static str),
    Fallback(Fallback),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Encoding {
    Lists,
    Hex,
    Base64,
}

pub fn is_marker_key(key: &[u8]) -> bool {
    key.starts_with(b"__") && KEYS.iter().any(|known| known.as_bytes() == key)
}

pub fn is_frame(python_type: &str) -> bool {
    matches!(Role::of_python_type(python_type), Some(Role::Frame(_)))
}

impl Meaning {
    /// `None` for anything but an object.
    pub fn of(json: &Json) -> Option<Self> {
        let mut marker = None;
        let mut may_be_fallback = false;
        for (key, value) in json.pairs() {
            if is_marker_key(key.as_written()) {
                marker = value.as_string().or(marker);
            }
            may_be_fallback |= key.as_written() == b"sourcefile";
        }
        let fallback = || may_be_fallback.then(|| Fallback::of(json)).flatten();
        let unmarked = || fallback().map_or(Self::Record(None), Self::Fallback);
        json.is_object().then(|| marker.map_or_else(unmarked, |marker| Self::of_marker(&marker)))
    }

    /// Only whole markers count, since a class can have any name.
    pub fn of_marker(marker: &str) -> Self {
        let (name, mode) = marker.split_once(':').unwrap_or((marker, ""));
        let among = |names: &[&'static str]| names.iter().copied().find(|known| *known == name);
        let array = among(&["numpy.ndarray", "torch.Tensor"]);
        let special = match mode {
            "external" => array
                .map(Self::ExternalArray)
                .or_else(|| among(&["list", "tuple", "pandas.DataFrame", "polars.DataFrame"]).map(Self::ExternalList)),
            "array_list_meta" | "zero_dim" => array.map(|name| Self::InlineArray(name, Encoding::Lists)),
            "array_hex_meta" => array.map(|name| Self::InlineArray(name, Encoding::Hex)),
            "array_b64_meta" => array.map(|name| Self::InlineArray(name, Encoding::Base64)),
            "" if name == marker => among(&["set", "frozenset", "pandas.DataFrame"]).map(Self::InlineList),
            _ => None,
        };
        let class = marker.strip_suffix("(SerializableDataclass)").unwrap_or(marker);
        special.unwrap_or_else(|| Self::Record(Some(class.to_owned())))
    }
}

/// Whether this can be a row of a table.
pub fn is_record(json: &Json) -> bool {
    matches!(Meaning::of(json), Some(Meaning::Record(_)))
}
