//! The codecs that put four bytes of checksum at one end of a chunk.

use bytes::Bytes;

use super::Codec;
use crate::source::CRC_32;
use crate::{Error, Result};

const CHECKSUM_BYTES: u64 = 4;

#[derive(Clone, Copy)]
pub enum ChecksumKind {
    Adler32,
    Crc32,
    Crc32c,
    Fletcher32,
}

pub struct ChecksumCodec {
    pub kind: ChecksumKind,
    pub is_first: bool,
}

impl ChecksumKind {
    pub fn named(name: &str) -> Option<Self> {
        [Self::Adler32, Self::Crc32, Self::Crc32c, Self::Fletcher32].into_iter().find(|kind| kind.name() == name)
    }

    fn name(self) -> &'static str {
        match self {
            Self::Adler32 => "adler32",
            Self::Crc32 => "crc32",
            Self::Crc32c => "crc32c",
            Self::Fletcher32 => "fletcher32",
        }
    }

    fn of(self, bytes: &[u8]) -> u32 {
        match self {
            Self::Adler32 => zlib_rs::adler32::adler32(1, bytes),
            Self::Crc32 => (CRC_32.of)(bytes),
            Self::Crc32c => crc32c::crc32c(bytes),
            Self::Fletcher32 => fletcher32(bytes),
        }
    }
}

impl Codec for ChecksumCodec {
    fn encoded_size(&self, plain_size: u64) -> Option<u64> {
        Some(plain_size + CHECKSUM_BYTES)
    }

    fn decode(&self, encoded: Bytes, _: Option<u64>) -> Result<Bytes> {
        let parts = match self.is_first {
            true => encoded.split_first_chunk(),
            false => encoded.split_last_chunk().map(|(plain, sum)| (sum, plain)),
        };
        match parts {
            Some((sum, plain)) if self.kind.of(plain) == u32::from_le_bytes(*sum) => Ok(encoded.slice_ref(plain)),
            _ => Err(Error::Checksum(format!("its {} does not match", self.kind.name()))),
        }
    }
}

/// As HDF5 has it: over big-endian words, of which the last may be padded.
fn fletcher32(bytes: &[u8]) -> u32 {
    let fold = |sum: u32| (sum & 0xFFFF) + (sum >> 16);
    let mut low = 0;
    let mut high = 0;
    for word in bytes.chunks(2) {
        low = fold(low + u32::from(u16::from_be_bytes([word[0], word.get(1).copied().unwrap_or(0)])));
        high = fold(high + low);
    }
    (high << 16) | low
}
