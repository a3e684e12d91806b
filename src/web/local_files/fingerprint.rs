//! What tells apart local files of one name, in the page and in a link.

use std::fmt;

use wasm_bindgen::JsCast;
use web_sys::{Blob, File};

use super::change_detector::sample;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fingerprint {
    /// Of the size and of a sample of the bytes, which a copy keeps. Links hold it, so it must never change.
    checksum: u32,
    /// In milliseconds since 1970. It tells apart files that differ only outside the sample.
    modified: u64,
}

impl Fingerprint {
    /// `None` unless it is a file that can still be read.
    pub(super) async fn of(blob: &Blob) -> Option<Self> {
        let modified = blob.dyn_ref::<File>()?.last_modified() as u64;
        Some(Self { checksum: sample(blob).await?, modified })
    }

    pub fn parse(text: &str) -> Option<Self> {
        let (checksum, modified) = text.split_once('-')?;
        Some(Self { checksum: u32::from_str_radix(checksum, 16).ok()?, modified: modified.parse().ok()? })
    }

    /// 0 if nothing agrees. The bytes count for more than the time.
    pub fn likeness(self, other: Self) -> u8 {
        2 * u8::from(self.checksum == other.checksum) + u8::from(self.modified == other.modified)
    }
}

impl fmt::Display for Fingerprint {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{:08x}-{}", self.checksum, self.modified)
    }
}
