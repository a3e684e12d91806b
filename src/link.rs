//! The text after `#`: `key=value` pairs, escaped no more than they must be.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

pub type Pairs = Vec<(String, String)>;

/// For the data that a link carries. Every browser takes a link this long.
pub const MOST_DATA_CHARACTERS: usize = 64_000;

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
pub fn names_source(key: &str) -> bool {
    matches!(key, "src" | "file" | "fingerprints" | "data")
}
