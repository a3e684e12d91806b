//! The compressors. Those of zarrs need C, or put no bound on what a chunk expands to.

use std::io::Read;

use bytes::Buf;
use flate2::bufread::{MultiGzDecoder, ZlibDecoder};
use zrip::DecompressError;

use crate::{Error, Result, human, limits};

const BLOSC_HEADER_BYTES: usize = 16;
const BLOSC_1_VERSION: u8 = 2;

#[derive(Clone, Copy)]
pub enum Compressor {
    Blosc,
    Bz2,
    Gzip,
    Lz4,
    Zlib,
    Zstd,
}

/// In the order of the enum.
const NAMES: [(Compressor, &str); 6] = [
    (Compressor::Blosc, "blosc"),
    (Compressor::Bz2, "bz2"),
    (Compressor::Gzip, "gzip"),
    (Compressor::Lz4, "lz4"),
    (Compressor::Zlib, "zlib"),
    (Compressor::Zstd, "zstd"),
];

impl Compressor {
    pub fn named(name: &str) -> Option<Self> {
        NAMES.into_iter().find(|(_, known)| *known == name).map(|(compressor, _)| compressor)
    }

    /// Stops as soon as there is more than `size`, or than the limit where the size is not known.
    pub fn decode(self, mut stored: &[u8], size: Option<u64>) -> Result<Vec<u8>> {
        let most = size.unwrap_or(limits::WHOLE_BYTES);
        let too_long = || match size {
            Some(size) => self.malformed(format!("it expands past the {} expected", human::counted(size, "byte"))),
            None => Error::Limit { what: "a chunk".to_owned(), limit: "512 MiB decoded whole".to_owned() },
        };
        let read = |reader: &mut dyn Read| {
            let mut plain = Vec::with_capacity(size.map_or(0, |size| size as usize + 1));
            reader.take(most + 1).read_to_end(&mut plain).map_err(|error| self.malformed(error))?;
            if plain.len() as u64 > most { Err(too_long()) } else { Ok(plain) }
        };
        let room = |stated: Option<u32>| match stated {
            Some(stated) if u64::from(stated) > most => Err(too_long()),
            Some(stated) => Ok(vec![0; stated as usize]),
            None => Err(Error::CutShort("the chunk ends inside its header".to_owned())),
        };
        match self {
            Self::Bz2 => read(&mut bzip2::bufread::MultiBzDecoder::new(stored)),
            Self::Gzip => read(&mut MultiGzDecoder::new(stored)),
            Self::Zlib => read(&mut ZlibDecoder::new(stored)),
            Self::Zstd => zrip::decompress_with_limit(stored, most as usize).map_err(|error| match error {
                DecompressError::OutputTooSmall => too_long(),
                error => self.malformed(error),
            }),
            Self::Lz4 => {
                let mut plain = room(stored.try_get_u32_le().ok())?;
                let filled = lz4_flex::decompress_into(stored, &mut plain).map_err(|error| self.malformed(error))?;
                plain.truncate(filled);
                Ok(plain)
            }
            Self::Blosc => {
                let mut plain = room(stored.get(4..BLOSC_HEADER_BYTES).map(|mut sizes| sizes.get_u32_le()))?;
                blusc::internal::decompress(stored, &mut plain).map_err(|error| self.malformed(error))?;
                restore_ragged_blocks(stored, &mut plain);
                Ok(plain)
            }
        }
    }

    fn malformed(self, cause: impl ToString) -> Error {
        Error::malformed(NAMES[self as usize].1, cause)
    }
}

/// Blosc 1 does not bit-shuffle a block whose items are no multiple of 8. blusc follows Blosc 2, which shuffles
/// most of such a block, so its unshuffling has to be taken back.
fn restore_ragged_blocks(frame: &[u8], plain: &mut [u8]) {
    let (version, flags, item_bytes) = (frame[0], frame[2], usize::from(frame[3]));
    let shuffling = flags & (blusc::BLOSC_DOSHUFFLE | blusc::BLOSC_MEMCPYED | blusc::BLOSC_DOBITSHUFFLE);
    if version > BLOSC_1_VERSION || shuffling != blusc::BLOSC_DOBITSHUFFLE || plain.is_empty() {
        return;
    }
    let block_bytes = (&frame[8..]).get_u32_le() as usize;
    for block in plain.chunks_mut(block_bytes).filter(|block| (block.len() / item_bytes) % 8 != 0) {
        let unshuffled = block.to_vec();
        let _always_ok = blusc::filters::bitshuffle(item_bytes, block.len(), &unshuffled, block);
    }
}
