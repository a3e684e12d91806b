//! Changes to the text before the parser sees it. Each is a guess made without parsing, which the parser's own
//! events then bear out or refute.

use std::ops::Range;

use bytes::Bytes;
use memchr::{memchr, memmem};

use super::binary::Base64;

const BLOCK_HEADER: &[u8] = b"!!binary |";
/// A block of fewer bytes is not worth a guess.
const MIN_CUT_BYTES: usize = 256;

#[derive(Clone)]
pub struct Edit {
    /// What the parser does not get to see.
    skipped: Range<usize>,
    pub kind: EditKind,
}

#[derive(Clone)]
pub enum EditKind {
    /// Nearly all of a large file is base64, which the parser would take a character at a time.
    /// It is given only the first line of this block.
    Cut(Base64),
    /// The parser panics if a comma follows a tag directly, as in `[!a, b]`, so a space goes between.
    Space,
}

/// In the order of the text.
pub fn find(text: &Bytes, with_cuts: bool) -> Vec<Edit> {
    let mut edits = Vec::new();
    let mut at = 0;
    while let Some(ahead) = memchr(b'!', &text[at..]) {
        at += ahead;
        if let Some(edit) = with_cuts.then(|| cut(text, at)).flatten() {
            at = edit.skipped.end;
            edits.push(edit);
            continue;
        }
        let word = text[at..].split(u8::is_ascii_whitespace).next().unwrap_or_default();
        edits.extend(
            commas_after_tags(word).map(|comma| Edit { skipped: at + comma..at + comma, kind: EditKind::Space }),
        );
        at += word.len();
    }
    edits
}

/// The text for the parser, and where in it each edit lies. It ends in a line break, without which the parser
/// panics on a last block scalar.
pub fn apply(text: &[u8], edits: &[Edit]) -> (Vec<u8>, Vec<u64>) {
    let mut edited = Vec::new();
    let mut places = Vec::new();
    let mut from = 0;
    for edit in edits {
        edited.extend_from_slice(&text[from..edit.skipped.start]);
        places.push(edited.len() as u64);
        edited.extend(matches!(edit.kind, EditKind::Space).then_some(b' '));
        from = edit.skipped.end;
    }
    edited.extend_from_slice(&text[from..]);
    edited.extend((!last_line(text).is_empty()).then_some(b'\n'));
    (edited, places)
}

/// What follows the last line break.
pub fn last_line(text: &[u8]) -> &[u8] {
    &text[memchr::memrchr2(b'\n', b'\r', text).map_or(0, |line_break| line_break + 1)..]
}

fn commas_after_tags(word: &[u8]) -> impl Iterator<Item = usize> {
    let mut in_shorthand = false;
    (0..word.len()).filter(move |at| {
        in_shorthand |= word[*at] == b'!' && word.get(at + 1) != Some(&b'<');
        word[*at] == b',' && (std::mem::take(&mut in_shorthand) || word[..*at].ends_with(b">"))
    })
}

/// The block of even lines whose header may be at `header`.
fn cut(text: &Bytes, header: usize) -> Option<Edit> {
    let after_header = text[header..].strip_prefix(BLOCK_HEADER)?;
    let line_break = [&b"\n"[..], b"\r\n"].into_iter().find(|line_break| after_header.starts_with(line_break))?;
    let block = &after_header[line_break.len()..];
    let indent = block.iter().take_while(|byte| **byte == b' ').count();
    let line = memmem::find(&block[indent..], line_break).filter(|line| indent > 0 && *line > 0)?;
    let between = &block[indent + line..];
    let stride = indent + line + line_break.len();
    let between = between.get(..stride - line).filter(|between| between[line_break.len()..] == block[..indent])?;

    let start = text.len() - block.len() + indent;
    let mut end = start + line;
    while let Some(next) = text[end..].strip_prefix(between) {
        let length = memchr::memchr3(b'\n', b'\r', b' ', next)?;
        if length == 0 || length > line || !next[length..].starts_with(line_break) {
            return None;
        }
        end += between.len() + length;
        if length < line {
            break;
        }
    }
    let kind = EditKind::Cut(Base64::in_lines(text.slice(start..end), line, stride));
    (end - start >= MIN_CUT_BYTES).then_some(Edit { skipped: start + line..end, kind })
}
