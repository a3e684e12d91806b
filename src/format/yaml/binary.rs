//! `!!binary` as a source. The text stays as the file has it, and only what is read is decoded.

use std::ops::Range;
use std::rc::Rc;

use async_trait::async_trait;
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use bytes::Bytes;

use crate::source::{Access, Inputs, Source};
use crate::{Error, Result};

/// Base64 in lines of one length, of which the last may be shorter.
#[derive(Clone)]
pub struct Base64 {
    /// From the first character to the last.
    text: Bytes,
    line: usize,
    /// From the start of one line to the start of the next.
    stride: usize,
}

impl Base64 {
    /// From text with white space anywhere.
    pub fn new(text: &str) -> Self {
        let text: Bytes = text.bytes().filter(|byte| !byte.is_ascii_whitespace()).collect();
        Self { line: text.len().max(1), stride: text.len() + 1, text }
    }

    pub fn in_lines(text: Bytes, line: usize, stride: usize) -> Self {
        Self { text, line, stride }
    }

    pub fn first_line(&self) -> &[u8] {
        &self.text[..self.line.min(self.text.len())]
    }

    pub fn decode_all(&self) -> Result<Vec<u8>> {
        self.decode(0..self.characters())
    }

    fn characters(&self) -> usize {
        self.text.len() / self.stride * self.line + self.text.len() % self.stride
    }

    fn decode(&self, characters: Range<usize>) -> Result<Vec<u8>> {
        let mut joined = Vec::with_capacity(characters.len());
        while joined.len() < characters.len() {
            let at = characters.start + joined.len();
            let line = at / self.line;
            let column = at % self.line;
            let count = (self.line - column).min(characters.end - at);
            joined.extend_from_slice(&self.text[line * self.stride + column..][..count]);
        }
        BASE64_STANDARD.decode(joined).map_err(|error| Error::malformed("base64", error))
    }
}

#[async_trait(?Send)]
impl Source for Base64 {
    fn size(&self) -> u64 {
        let padding = self.text.iter().rev().take(2).take_while(|byte| **byte == b'=').count();
        (self.characters() / 4 * 3).saturating_sub(padding) as u64
    }

    fn access(&self) -> Access {
        Access { in_memory: true, ..Access::default() }
    }

    fn inputs(self: Rc<Self>) -> Inputs {
        Inputs::none()
    }

    async fn read_within(&self, range: Range<u64>) -> Result<Bytes> {
        let start = range.start as usize;
        let end = range.end as usize;
        let decoded = Bytes::from(self.decode(start / 3 * 4..end.div_ceil(3) * 4)?);
        let wanted = start % 3..start % 3 + (end - start);
        if wanted.end > decoded.len() {
            return Err(Error::malformed("base64", "it has padding before its end"));
        }
        Ok(decoded.slice(wanted))
    }
}
