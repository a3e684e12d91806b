//! The LevelDB table that is a checkpoint's index, and the checksum that it shares with the data.
//! <https://github.com/google/leveldb/blob/main/doc/table_format.md>

use std::collections::BTreeMap;

use bytes::Bytes;
use prost::encoding::decode_varint;

use super::malformed;
use crate::source::Crc;
use crate::{Error, Result, limits};

const FOOTER_BYTES: usize = 48;
const MAGIC: [u8; 8] = 0xDB47_7524_8B80_FB57_u64.to_le_bytes();
/// A byte for the compression, and a checksum.
const TRAILER_BYTES: usize = 5;
const MASK: u32 = 0xA282_EAD8;

pub static CRC_32C: Crc = Crc {
    name: "CRC-32C",
    of: crc32c::crc32c,
    combine: |first, second, length| crc32c::crc32c_combine(first, second, length as usize),
};

pub type IndexTable = BTreeMap<Vec<u8>, Bytes>;

/// A stored checksum is scrambled, so that it can itself be checksummed.
pub fn unmask(masked: u32) -> u32 {
    masked.wrapping_sub(MASK).rotate_left(15)
}

pub fn read(file: &Bytes) -> Result<IndexTable> {
    let Some(footer) = file.last_chunk::<FOOTER_BYTES>().filter(|footer| footer.ends_with(&MAGIC)) else {
        return Err(Error::CutShort("the index does not end in its footer".to_owned()));
    };
    let mut handles = &footer[..];
    let [_, _] = sizes(&mut handles)?;
    // Keys share their prefixes and blocks might overlap, so a small table could stand for a vast one.
    let mut decoded_bytes = 0;
    let mut table = IndexTable::new();
    for (_, handle) in block(file, handles, &mut decoded_bytes)? {
        table.extend(block(file, &handle, &mut decoded_bytes)?);
        limits::check_members(table.len() as u64)?;
    }
    Ok(table)
}

fn sizes<const N: usize>(bytes: &mut &[u8]) -> Result<[usize; N]> {
    let mut sizes = [0; N];
    for size in &mut sizes {
        *size = usize::try_from(decode_varint(bytes).map_err(malformed)?).map_err(malformed)?;
    }
    Ok(sizes)
}

fn block(file: &Bytes, mut handle: &[u8], decoded_bytes: &mut u64) -> Result<Vec<(Vec<u8>, Bytes)>> {
    let overrun = || malformed("a block of the index runs past its end");
    let [offset, size] = sizes(&mut handle)?;
    let stored = file.get(offset..).and_then(|rest| rest.get(..size.checked_add(TRAILER_BYTES)?));
    let (summed, checksum) = stored.and_then(<[u8]>::split_last_chunk).ok_or_else(overrun)?;
    if crc32c::crc32c(summed) != unmask(u32::from_le_bytes(*checksum)) {
        return Err(Error::Checksum("a block of the index is corrupt".to_owned()));
    }
    let [content @ .., 0] = summed else {
        return Err(Error::Unsupported(
            "the index is compressed with Snappy, which TensorFlow does not use".to_owned(),
        ));
    };
    let (content, restarts) = content.split_last_chunk().ok_or_else(overrun)?;
    let end = content.len().checked_sub((u32::from_le_bytes(*restarts) as usize).saturating_mul(4));
    let mut rest = &content[..end.ok_or_else(overrun)?];

    let mut entries = Vec::new();
    let mut key = Vec::new();
    while !rest.is_empty() {
        let [shared, new, value] = sizes(&mut rest)?;
        key.truncate(shared);
        key.extend(rest.split_off(..new).ok_or_else(overrun)?);
        let value = file.slice_ref(rest.split_off(..value).ok_or_else(overrun)?);
        *decoded_bytes += (key.len() + value.len() + size_of::<(Vec<u8>, Bytes)>()) as u64;
        limits::check_whole("an index", *decoded_bytes)?;
        entries.push((key.clone(), value));
    }
    Ok(entries)
}
