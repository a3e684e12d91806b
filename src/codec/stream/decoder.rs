//! The decompressors, behind one incremental interface.

use lzma_rust2::{Action, LzmaStream};

use super::gzip::Gzip;
use super::inflate::Inflate;
use crate::part::part;
use crate::source::SourceRef;
use crate::{Error, Result, limits};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Compression {
    Deflate,
    Deflate64,
    Bzip2,
    Lzma,
    Gzip,
}

pub struct DecodeStep {
    pub consumed: usize,
    pub produced: usize,
    pub ended: bool,
}

pub trait Decoder {
    /// An empty `input` means that there is no more.
    fn decode(&mut self, input: &[u8], output: &mut [u8]) -> Result<DecodeStep>;

    /// A copy that goes on from the same place, if this decoder can be copied.
    fn fork(&self) -> Option<Box<dyn Decoder>> {
        None
    }

    /// Roughly what it holds, for the cache's budget.
    fn memory_bytes(&self) -> usize;
}

pub fn corrupt(method: &str) -> Error {
    Error::malformed(&format!("{method} data"), "the compressed stream is corrupt")
}

impl Compression {
    pub fn name(self) -> &'static str {
        match self {
            Self::Deflate => "deflate",
            Self::Deflate64 => "deflate64",
            Self::Bzip2 => "bzip2",
            Self::Lzma => "LZMA",
            Self::Gzip => "gzip",
        }
    }

    /// See [`Decoder::fork`].
    pub(super) fn can_fork(self) -> bool {
        matches!(self, Self::Deflate | Self::Gzip)
    }

    /// A fresh decoder, and where in `stored` its input begins.
    pub(super) async fn start(self, stored: &SourceRef, size: u64) -> Result<(Box<dyn Decoder>, u64)> {
        Ok(match self {
            Self::Deflate => (Box::new(Inflate::new()?), 0),
            Self::Gzip => (Box::new(Gzip::default()), 0),
            Self::Deflate64 => {
                let new = part!("worker", decompress, NewDecoder, || Box::new(deflate64::InflaterManaged::new()));
                (new.await?(), 0)
            }
            Self::Bzip2 => {
                let new = part!("worker", decompress, NewDecoder, || Box::new(bzip2::Decompress::new(false)));
                (new.await?(), 0)
            }
            Self::Lzma => {
                let new = part!("worker", decompress, fn(&[u8], u64) -> Result<Box<dyn Decoder>>, Lzma::after_header);
                (new.await?(&stored.read(0..LZMA_HEADER_BYTES).await?, size)?, LZMA_HEADER_BYTES)
            }
        })
    }
}

type NewDecoder = fn() -> Box<dyn Decoder>;

impl Decoder for deflate64::InflaterManaged {
    fn decode(&mut self, input: &[u8], output: &mut [u8]) -> Result<DecodeStep> {
        let step = self.inflate(input, output);
        if step.data_error {
            return Err(corrupt("deflate64"));
        }
        Ok(DecodeStep { consumed: step.bytes_consumed, produced: step.bytes_written, ended: self.finished() })
    }

    fn memory_bytes(&self) -> usize {
        size_of::<Self>()
    }
}

impl Decoder for bzip2::Decompress {
    fn decode(&mut self, input: &[u8], output: &mut [u8]) -> Result<DecodeStep> {
        let read = self.total_in();
        let written = self.total_out();
        let status = self.decompress(input, output).map_err(|_| corrupt("bzip2"))?;
        Ok(DecodeStep {
            consumed: (self.total_in() - read) as usize,
            produced: (self.total_out() - written) as usize,
            ended: status == bzip2::Status::StreamEnd,
        })
    }

    fn memory_bytes(&self) -> usize {
        4 << 20
    }
}

/// Two bytes of version and two of length, then the properties and the dictionary's size.
const LZMA_HEADER_BYTES: u64 = 9;

struct Lzma {
    stream: LzmaStream,
    dictionary: usize,
}

impl Lzma {
    fn after_header(header: &[u8], size: u64) -> Result<Box<dyn Decoder>> {
        let declared = u32::from_le_bytes([header[5], header[6], header[7], header[8]]);
        let dictionary = limits::check_whole("an LZMA dictionary", u64::from(declared).min(size.max(4096)))?;
        let stream = LzmaStream::new_with_props(size, header[4], dictionary as u32, None);
        Ok(Box::new(Self { stream: stream.map_err(|_| corrupt("LZMA"))?, dictionary }))
    }
}

impl Decoder for Lzma {
    fn decode(&mut self, input: &[u8], output: &mut [u8]) -> Result<DecodeStep> {
        let action = if input.is_empty() { Action::Finish } else { Action::Run };
        let step = self.stream.process(input, output, action).map_err(|_| corrupt("LZMA"))?;
        let ended = step.status == lzma_rust2::Status::StreamEnd;
        Ok(DecodeStep { consumed: step.bytes_consumed, produced: step.bytes_produced, ended })
    }

    fn memory_bytes(&self) -> usize {
        self.dictionary
    }
}
