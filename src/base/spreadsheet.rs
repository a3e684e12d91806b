//! Text as a cell of CSV or of the clipboard, where it must stay text.

/// A spreadsheet runs text that begins like a formula, unless an apostrophe comes first.
pub fn push_csv_text(text: &mut String, string: &str) {
    let is_formula = string.starts_with(['\t', '\r', '\n'])
        || string.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']);
    if is_formula { push_csv_field(text, &format!("'{string}")) } else { push_csv_field(text, string) }
}

pub fn push_csv_field(text: &mut String, field: &str) {
    // Some spreadsheets also split at semicolons and tabs, and what followed one could be a formula.
    if field.bytes().any(|byte| matches!(byte, b',' | b'"' | b'\n' | b'\r' | b';' | b'\t')) {
        text.extend(["\"", &field.replace('"', "\"\""), "\""]);
    } else {
        text.push_str(field);
    }
}
