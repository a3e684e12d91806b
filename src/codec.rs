//! Compressors, shuffles and checksums, and the chain in which a format applies them to a chunk.
//! What is too long to decode whole, such as a zip's member, is a [`Decoded`] stream.

mod blosc;
mod blosclz;
mod checksum;
mod compressor;
mod shuffle;
mod stream;

use bytes::Bytes;

pub use self::checksum::{ChecksumCodec, ChecksumKind};
pub use self::compressor::Compressor;
pub use self::shuffle::Shuffle;
pub use self::stream::{Compression, Decoded};
use crate::{Result, limits};

/// One step from bytes to bytes.
pub trait Codec: Send + Sync {
    /// What it makes of `plain_size` bytes, unless that depends on what they are.
    fn encoded_size(&self, plain_size: u64) -> Option<u64>;

    /// Never makes more than `plain_size` bytes, or than the limit on a chunk where that is not known.
    fn decode(&self, encoded: Bytes, plain_size: Option<u64>) -> Result<Bytes>;
}

pub struct Chain {
    /// In the order of writing, each with the size of what it was given, where that is known.
    steps: Vec<(Box<dyn Codec>, Option<u64>)>,
    encoded_size: Option<u64>,
}

impl Chain {
    /// `codecs` are in the order of writing, and the first was given `plain_size` bytes.
    pub fn new(codecs: Vec<Box<dyn Codec>>, plain_size: Option<u64>) -> Result<Self> {
        let mut chain = Self { steps: Vec::new(), encoded_size: plain_size };
        for codec in codecs {
            let given = chain.encoded_size;
            chain.encoded_size = given.and_then(|size| codec.encoded_size(size));
            limits::check_whole("a chunk", chain.encoded_size.unwrap_or(0))?;
            chain.steps.push((codec, given));
        }
        Ok(chain)
    }

    pub fn is_empty(&self) -> bool {
        self.steps.is_empty()
    }

    /// If every chunk has the same.
    pub fn encoded_size(&self) -> Option<u64> {
        self.encoded_size
    }

    pub fn decode(&self, encoded: Bytes) -> Result<Bytes> {
        self.steps.iter().rev().try_fold(encoded, |bytes, (codec, size)| codec.decode(bytes, *size))
    }
}
