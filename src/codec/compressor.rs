//! The compressors of whole chunks, each with a bound on what a chunk expands to.

use std::io::Read;

use bytes::{Buf, Bytes};
use flate2::bufread::{MultiGzDecoder, ZlibDecoder};

use super::{Codec, blosc};
use crate::{Error, Result, human, limits};

#[derive(Clone, Copy)]
pub enum Compressor {
    Blosc,
    Bz2,
    Gzip,
    /// As numcodecs has it: the plain size, then one block.
    Lz4,
    Zlib,
    Zstd,
}

impl Compressor {
    pub fn named(name: &str) -> Option<Self> {
        let all = [Self::Blosc, Self::Bz2, Self::Gzip, Self::Lz4, Self::Zlib, Self::Zstd];
        all.into_iter().find(|compressor| compressor.name() == name)
    }

    fn name(self) -> &'static str {
        match self {
            Self::Blosc => "blosc",
            Self::Bz2 => "bz2",
            Self::Gzip => "gzip",
            Self::Lz4 => "lz4",
            Self::Zlib => "zlib",
            Self::Zstd => "zstd",
        }
    }

    pub(super) fn malformed(self, cause: impl ToString) -> Error {
        Error::malformed(self.name(), cause)
    }

    fn check_size(self, found: u64, expected: Option<u64>) -> Result<usize> {
        match expected {
            Some(size) if found > size => {
                Err(self.malformed(format!("it expands past the {} expected", human::counted(size, "byte"))))
            }
            _ => limits::check_whole("a chunk", found),
        }
    }

    fn read_stream(self, stream: impl Read, size: Option<u64>) -> Result<Vec<u8>> {
        let mut plain = Vec::with_capacity(size.map_or(0, |size| size as usize + 1));
        let mut bounded = stream.take(size.unwrap_or(limits::WHOLE_BYTES) + 1);
        bounded.read_to_end(&mut plain).map_err(|error| self.malformed(error))?;
        self.check_size(plain.len() as u64, size)?;
        Ok(plain)
    }
}

impl Codec for Compressor {
    fn encoded_size(&self, _: u64) -> Option<u64> {
        None
    }

    fn decode(&self, encoded: Bytes, size: Option<u64>) -> Result<Bytes> {
        let mut encoded = &encoded[..];
        let plain = match self {
            Self::Bz2 => self.read_stream(bzip2::bufread::MultiBzDecoder::new(encoded), size)?,
            Self::Gzip => self.read_stream(MultiGzDecoder::new(encoded), size)?,
            Self::Zlib => self.read_stream(ZlibDecoder::new(encoded), size)?,
            // In one call, which spares a copy. Where that fails, the stream tells why.
            Self::Zstd if let Some(Ok(plain)) = size.map(|size| zstd::bulk::decompress(encoded, size as usize)) => {
                plain
            }
            Self::Zstd => self.read_stream(zstd::Decoder::with_buffer(encoded)?, size)?,
            Self::Lz4 => {
                let stated = encoded.try_get_u32_le().map_err(|_| header_is_cut_short())?;
                let room = self.check_size(stated.into(), size)?;
                lz4_flex::decompress(encoded, room).map_err(|error| self.malformed(error))?
            }
            Self::Blosc => {
                let frame = blosc::BloscFrame::new(encoded)?;
                self.check_size(frame.plain_size as u64, size)?;
                frame.decode()?
            }
        };
        Ok(plain.into())
    }
}

pub(super) fn header_is_cut_short() -> Error {
    Error::CutShort("the chunk ends inside its header".to_owned())
}
