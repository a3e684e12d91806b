//! The names of the files that hold an array's chunks.

use super::malformed;
use super::metadata::unsupported;
use crate::Result;

#[derive(Clone, Copy, PartialEq)]
pub struct ChunkKeys {
    /// Version 3's `default` encoding begins each with a `c`.
    has_prefix: bool,
    pub separator: char,
}

impl ChunkKeys {
    pub fn new(encoding: &str, separator: &serde_json::Value) -> Result<Self> {
        let (has_prefix, usual) = match encoding {
            "default" => (true, '/'),
            "v2" => (false, '.'),
            other => return Err(unsupported("chunk key encoding", other)),
        };
        let separator = match separator.as_str() {
            None if separator.is_null() => usual,
            Some(".") => '.',
            Some("/") => '/',
            _ => return Err(malformed(format!("the separator {:.80} is neither . nor /", separator.to_string()))),
        };
        Ok(Self { has_prefix, separator })
    }

    pub fn with_other_separator(self) -> Self {
        Self { separator: if self.separator == '.' { '/' } else { '.' }, ..self }
    }

    pub fn encoding(self) -> &'static str {
        if self.has_prefix { "default" } else { "v2" }
    }

    pub fn name(self, index: &[u64]) -> String {
        let prefix = self.has_prefix.then(|| "c".to_owned());
        let parts: Vec<String> = prefix.into_iter().chain(index.iter().map(u64::to_string)).collect();
        if parts.is_empty() { "0".to_owned() } else { parts.join(&self.separator.to_string()) }
    }
}
