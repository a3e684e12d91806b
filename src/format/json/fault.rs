//! Where JSON text goes wrong, and the likely reason.

use crate::format::text::UTF8_MARK;
use crate::{Error, limits};

#[derive(Clone, Copy, Debug)]
pub struct SyntaxFault {
    pub at: usize,
    pub cause: Cause,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    Ended,
    TooDeep,
    NoValue,
    NoKey,
    NoColon,
    NoComma,
    MoreText,
}

impl SyntaxFault {
    /// `text` begins on line `first_line` of its file.
    pub fn explain(self, text: &[u8], first_line: u64) -> Error {
        let before = &text[..self.at];
        let line = first_line + memchr::memchr_iter(b'\n', before).count() as u64;
        let this_line = &before[memchr::memrchr(b'\n', before).map_or(0, |end| end + 1)..];
        let column = 1 + this_line.iter().filter(|byte| *byte & 0xC0 != 0x80).count();
        let behind = before.trim_ascii_end();
        let ahead = &text[self.at..];
        let cause = match self.cause {
            Cause::Ended => return Error::CutShort(format!("the JSON stops in the middle of a value, on line {line}")),
            Cause::TooDeep => return limits::too_deep().within(format!("line {line}")),
            _ if ahead.starts_with(b"\0") => "there are zero bytes, as after an unfinished download,",
            _ if ahead.starts_with(UTF8_MARK) => "there is another byte order mark, as where files were joined,",
            _ if ahead.starts_with(b"'") => "there is a single quote, as from Python's print rather than json.dump,",
            _ if matches!(ahead, [b'#', ..] | [b'/', b'/' | b'*', ..]) => "there is a comment",
            _ if ahead.starts_with(b"```") => "there is a Markdown fence",
            _ if behind.ends_with(b",") && matches!(ahead, [b']' | b'}', ..]) => "there is a trailing comma",
            Cause::MoreText if before.ends_with(b"\r") => "a row ends in CR instead of LF",
            Cause::NoValue => "a value is expected",
            Cause::NoKey => "a key in double quotes is expected",
            Cause::NoColon => "a colon is expected",
            Cause::NoComma => "a comma or a closing bracket is expected",
            Cause::MoreText => "more text follows the value",
        };
        Error::malformed("JSON", format!("{cause} at line {line}, column {column}"))
    }
}
