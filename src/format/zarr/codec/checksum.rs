//! The codecs that put four bytes of checksum at one end of a chunk.

use bytes::Bytes;

use crate::format::zarr::settings::Settings;
use crate::{Error, Result};

pub const BYTES: usize = 4;

pub struct Checksum {
    of: fn(&[u8]) -> u32,
    is_first: bool,
}

impl Checksum {
    /// `None` if these are not a checksum's.
    pub fn new(settings: &Settings) -> Result<Option<Self>> {
        let (of, is_usually_first): (fn(&[u8]) -> u32, _) = match settings.owner {
            "adler32" => (|bytes| zlib_rs::adler32::adler32(1, bytes), true),
            "crc32" => (crate::source::CRC_32.of, true),
            "crc32c" => (crc32c::crc32c, false),
            "fletcher32" => (fletcher32, false),
            _ => return Ok(None),
        };
        let is_first = settings.choice("location", &[("start", true), ("end", false)])?;
        Ok(Some(Self { of, is_first: is_first.unwrap_or(is_usually_first) }))
    }

    pub fn decode(&self, stored: &Bytes, name: &str) -> Result<Bytes> {
        let parts = match self.is_first {
            true => stored.split_first_chunk(),
            false => stored.split_last_chunk().map(|(plain, sum)| (sum, plain)),
        };
        let sound = parts.filter(|(sum, plain)| (self.of)(plain) == u32::from_le_bytes(**sum));
        sound
            .map(|(_, plain)| stored.slice_ref(plain))
            .ok_or_else(|| Error::Checksum(format!("its {name} does not match")))
    }
}

/// As HDF5 has it: over big-endian words, of which the last may be padded. zarrs leaves out such a last byte.
fn fletcher32(bytes: &[u8]) -> u32 {
    let fold = |sum: u32| (sum & 0xFFFF) + (sum >> 16);
    let (mut low, mut high) = (0, 0);
    for word in bytes.chunks(2) {
        low = fold(low + u32::from(u16::from_be_bytes([word[0], word.get(1).copied().unwrap_or(0)])));
        high = fold(high + low);
    }
    (high << 16) | low
}
