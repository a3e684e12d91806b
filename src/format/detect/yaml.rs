//! YAML has no signature, and Myia gives its files no fixed extension.

use crate::format::Probe;
use crate::format::text::as_utf8;

pub fn claims(probe: &Probe) -> bool {
    let extension = probe.name.rsplit_once('.').map(|(_, extension)| extension.to_ascii_lowercase());
    if matches!(extension.as_deref(), Some("yaml" | "yml")) {
        return true;
    }
    let head = as_utf8(probe.head.clone()).unwrap_or_default();
    let text = head.utf8_chunks().next().map_or("", |chunk| chunk.valid());
    let mut lines = text.lines().filter(|line| !line.trim().is_empty() && !line.starts_with('#'));
    let Some(first) = lines.next().filter(|_| !head.contains(&0)) else { return false };
    let first_word = first.split_whitespace().next().unwrap_or_default();
    // Myia ends each document with the line `...`, which JSON cannot hold. A list of words can, though.
    let ends_a_document =
        |can_be_inside: fn(&str) -> bool| lines.clone().find(|line| !can_be_inside(line)) == Some("...");
    let has_myia_tags = ["!<tuple>", "!<arraydata>"].iter().any(|tag| text.contains(tag));
    match first_word {
        "%YAML" => true,
        _ if first_word.starts_with(['{', '[', '"', '\'']) => ends_a_document(|line| line.starts_with([' ', '}', ']'])),
        _ if opens_a_block(first_word) => probe.is_alone || has_myia_tags || ends_a_document(can_be_in_a_block),
        _ => probe.is_alone && lines.next() == Some("..."),
    }
}

fn opens_a_block(word: &str) -> bool {
    word.ends_with(':') || ["---", "-", "?"].contains(&word) || word.starts_with("!<") || word.starts_with("&id")
}

fn can_be_in_a_block(line: &str) -> bool {
    line.starts_with(' ') || line.split_whitespace().any(opens_a_block)
}
