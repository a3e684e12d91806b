//! YAML has no signature, and Myia gives its files no fixed extension.

use crate::format::Probe;

pub fn claims(probe: &Probe) -> bool {
    let is_markdown = has_extension(probe.name, &["md"]);
    is_surely_yaml(probe.name, &probe.head) || (!is_markdown && first_line(&probe.head).is_some_and(opens_a_node))
}

/// If so, a failure to parse is reported. Other text that merely began like YAML is a file of no known kind.
pub fn is_surely_yaml(name: &str, head: &[u8]) -> bool {
    let is_json = has_extension(name, &["json", "jsonl"]);
    let has_myia_marks = |line: &str| {
        let text = String::from_utf8_lossy(head);
        let has_tags = ["!<tuple>", "!<arraydata>"].iter().any(|tag| text.contains(tag));
        let ends_a_document = text.lines().nth(1).is_some() && text.lines().any(|line| line == "...");
        line.starts_with("%YAML") || (has_tags && opens_a_node(line)) || (ends_a_document && is_flow(line, &text))
    };
    has_extension(name, &["yaml", "yml"]) || (!is_json && first_line(head).is_some_and(has_myia_marks))
}

/// Whether the first document is a flow collection or a lone scalar, neither of which shows by its first line.
fn is_flow(first_line: &str, text: &str) -> bool {
    first_line.starts_with(['{', '[', '"', '\'']) || text.lines().nth(1) == Some("...")
}

fn has_extension(name: &str, extensions: &[&str]) -> bool {
    name.rsplit_once('.').is_some_and(|(_, own)| extensions.iter().any(|extension| own.eq_ignore_ascii_case(extension)))
}

/// The first that is neither blank nor a comment, if the file begins as text.
fn first_line(head: &[u8]) -> Option<&str> {
    let text = head.utf8_chunks().next()?.valid();
    let line = text
        .trim_start_matches('\u{feff}')
        .lines()
        .map(str::trim)
        .find(|line| !line.is_empty() && !line.starts_with('#'));
    line.filter(|_| !head.contains(&0))
}

fn opens_a_node(line: &str) -> bool {
    let first_word = line.split(' ').next().unwrap_or_default();
    let is_key = first_word.ends_with(':') && !first_word.starts_with(['{', '[', '"']);
    is_key || ["---", "-", "?"].contains(&first_word) || first_word.starts_with("!<") || first_word.starts_with("&id")
}
