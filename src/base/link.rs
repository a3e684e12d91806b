//! The text after `#`: `key=value` pairs, escaped no more than they must be.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

pub type Pairs = Vec<(String, String)>;

/// The keys that matter outside the page's controls. Those take their names from here.
pub mod key {
    pub const SRC: &str = "src";
    pub const FILE: &str = "file";
    pub const FINGERPRINTS: &str = "fingerprints";
    pub const DATA: &str = "data";
    pub const PATH: &str = "path";
    pub const VIEW: &str = "view";
    pub const EXPR: &str = "expr";
    pub const SCHEMA: &str = "schema";
    pub const SCHEMA_FILE: &str = "schemafile";
    pub const UNPACK: &str = "unpack";
    pub const SEARCH: &str = "search";
    pub const OPEN: &str = "open";
    pub const CLOSED: &str = "closed";
}

/// For the data that a link carries. Every browser takes a link this long.
pub const MAX_DATA_CHARACTERS: usize = 64_000;

/// What stays readable. Chat programs and Markdown end a link at brackets, quotes and spaces, so those do not.
const ESCAPED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b':').remove(b',').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

pub fn parse(hash: &str) -> Pairs {
    let decode = |text| percent_decode_str(text).decode_utf8_lossy().into_owned();
    let pairs = hash.trim_start_matches('#').split('&').filter(|pair| !pair.is_empty());
    pairs
        .map(|pair| pair.split_once('=').unwrap_or((pair, "")))
        .map(|(key, value)| (decode(key), decode(value)))
        .collect()
}

pub fn format(pairs: &[(String, String)]) -> String {
    let pair = |(key, value): &(String, String)| {
        format!("{}={}", utf8_percent_encode(key, ESCAPED), utf8_percent_encode(value, ESCAPED))
    };
    format!("#{}", pairs.iter().map(pair).collect::<Vec<_>>().join("&"))
}

/// Whether a key names an open file, as against how it is viewed.
pub fn names_source(name: &str) -> bool {
    matches!(name, key::SRC | key::FILE | key::FINGERPRINTS | key::DATA)
}

/// Whether a key's value can name fields anywhere in the file, and so give away what a shared part leaves out.
pub fn names_other_fields(name: &str) -> bool {
    matches!(unnumbered(name), key::UNPACK | key::SEARCH | key::OPEN | key::CLOSED)
}

/// `labels` for `labels0`.
pub fn unnumbered(name: &str) -> &str {
    name.trim_end_matches(|character: char| character.is_ascii_digit())
}
