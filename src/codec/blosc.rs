//! Blosc 1: blocks, each shuffled and then compressed in one stream or in one for each byte of an item.
//! <https://github.com/Blosc/c-blosc/blob/main/README_CHUNK_FORMAT.rst>

use std::io::Read;

use bytes::Buf;
use flate2::bufread::ZlibDecoder;

use super::compressor::header_is_cut_short;
use super::{Compressor, blosclz, shuffle};
use crate::{Error, Result};

const HEADER_BYTES: usize = 16;
const LATEST_VERSION: u8 = 2;
const BYTE_SHUFFLED: u8 = 1;
const STORED: u8 = 2;
const BIT_SHUFFLED: u8 = 4;
const NOT_SPLIT: u8 = 16;
const MAX_SPLIT_ITEM_BYTES: usize = 16;
const MIN_SPLIT_ITEMS: usize = 128;

pub struct BloscFrame<'a> {
    bytes: &'a [u8],
    flags: u8,
    item_bytes: usize,
    pub plain_size: usize,
    block_bytes: usize,
}

/// Decodes one stream, and says whether it filled its place exactly.
type Decompress = Box<dyn FnMut(&[u8], &mut [u8]) -> bool>;

impl<'a> BloscFrame<'a> {
    pub fn new(bytes: &'a [u8]) -> Result<Self> {
        let [version, _, flags, item_bytes, sizes @ ..] =
            bytes.first_chunk::<HEADER_BYTES>().ok_or_else(header_is_cut_short)?;
        if *version > LATEST_VERSION {
            return Err(Error::Unsupported(
                "this chunk is in the format of Blosc 2, which is not supported".to_owned(),
            ));
        }
        let size = |at: usize| (&sizes[at..]).get_u32_le() as usize;
        Ok(Self { bytes, flags: *flags, item_bytes: (*item_bytes).into(), plain_size: size(0), block_bytes: size(4) })
    }

    pub fn decode(&self) -> Result<Vec<u8>> {
        let body = &self.bytes[HEADER_BYTES..];
        if self.has(STORED) || self.plain_size == 0 {
            return Ok(body.get(..self.plain_size).ok_or_else(corrupt)?.to_vec());
        }
        let has_sizes = self.block_bytes > 0 && self.item_bytes > 0;
        let starts = has_sizes.then(|| body.as_chunks().0.get(..self.plain_size.div_ceil(self.block_bytes)));
        let starts = starts.flatten().ok_or_else(corrupt)?;
        let mut decompress = self.decompressor()?;
        let mut plain = vec![0; self.plain_size];
        let mut shuffled = Vec::new();
        for (block, start) in plain.chunks_mut(self.block_bytes).zip(starts) {
            let streams = self.bytes.get(u32::from_le_bytes(*start) as usize..).ok_or_else(corrupt)?;
            let Some(unshuffle) = self.unshuffler(block.len()) else {
                self.decode_streams(streams, block, &mut decompress).ok_or_else(corrupt)?;
                continue;
            };
            shuffled.resize(block.len(), 0);
            self.decode_streams(streams, &mut shuffled, &mut decompress).ok_or_else(corrupt)?;
            unshuffle(&shuffled, self.item_bytes, block);
        }
        Ok(plain)
    }

    fn has(&self, flag: u8) -> bool {
        self.flags & flag != 0
    }

    fn decompressor(&self) -> Result<Decompress> {
        Ok(match self.flags >> 5 {
            0 => Box::new(|stream, plain| blosclz::decode(stream, plain) == Some(plain.len())),
            1 => Box::new(|stream, plain| lz4_flex::decompress_into(stream, plain).ok() == Some(plain.len())),
            2 => Box::new(|stream, plain| snap::raw::Decoder::new().decompress(stream, plain) == Ok(plain.len())),
            3 => Box::new(|stream, plain| {
                let mut decoder = ZlibDecoder::new(stream);
                // Only reading past the end checks the stream's checksum.
                decoder.read_exact(plain).is_ok() && decoder.read(&mut [0]).ok() == Some(0)
            }),
            4 => {
                let mut decoder = zstd::bulk::Decompressor::new()?;
                Box::new(move |stream, plain| decoder.decompress_to_buffer(stream, plain).ok() == Some(plain.len()))
            }
            other => return Err(Compressor::Blosc.malformed(format!("{other} is not the number of a compressor"))),
        })
    }

    fn unshuffler(&self, block_bytes: usize) -> Option<shuffle::Unshuffle> {
        if self.has(BYTE_SHUFFLED) && self.item_bytes > 1 {
            return Some(shuffle::unshuffle_bytes);
        }
        // Blosc 1 leaves a block as it is unless its items come in eights.
        let is_bit_shuffled = self.has(BIT_SHUFFLED) && (block_bytes / self.item_bytes).is_multiple_of(8);
        is_bit_shuffled.then_some(shuffle::unshuffle_bits)
    }

    fn decode_streams(&self, mut streams: &[u8], block: &mut [u8], decompress: &mut Decompress) -> Option<()> {
        let is_split = !self.has(NOT_SPLIT)
            && block.len() == self.block_bytes
            && self.item_bytes <= MAX_SPLIT_ITEM_BYTES
            && block.len() / self.item_bytes >= MIN_SPLIT_ITEMS;
        let stream_bytes = block.len() / if is_split { self.item_bytes } else { 1 };
        for plain in block.chunks_mut(stream_bytes) {
            let length = streams.try_get_u32_le().ok()?;
            match streams.split_off(..length as usize)? {
                stored if stored.len() == plain.len() => plain.copy_from_slice(stored),
                stream => decompress(stream, plain).then_some(())?,
            }
        }
        Some(())
    }
}

fn corrupt() -> Error {
    Compressor::Blosc.malformed("the compressed data is corrupt")
}
