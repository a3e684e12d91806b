//! A tensor of strings: each one's length, a checksum of the lengths, and then all the bytes.

use crc32c::crc32c_append;
use prost::encoding::decode_varint;

use super::malformed;
use crate::model::{Array, ByteOrder, DType, Value, cell_count};
use crate::{Error, Result, limits};

pub fn read(mut stored: &[u8], shape: Vec<u64>, byte_order: ByteOrder, checksum: u32) -> Result<Array> {
    let count = cell_count(&shape).unwrap_or(u64::MAX);
    limits::check_whole("a tensor of strings", count.saturating_mul(size_of::<Value>() as u64))?;
    let length = |_| u32::try_from(decode_varint(&mut stored).map_err(malformed)?).map_err(malformed);
    let lengths = (0..count).map(length).collect::<Result<Vec<u32>>>()?;

    // The checksum takes each length as the writer held it in memory, and all that follows as it is stored.
    let in_memory = if byte_order == ByteOrder::Big { u32::to_be_bytes } else { u32::to_le_bytes };
    let of_lengths = lengths.iter().fold(0, |sum, length| crc32c_append(sum, &in_memory(*length)));
    if crc32c_append(of_lengths, stored) != checksum {
        return Err(Error::Checksum("this tensor of strings is corrupt".to_owned()));
    }
    let mut rest = stored.get(size_of::<u32>()..).unwrap_or_default();
    let string = |length: u32| Some(Value::Bytes(rest.split_off(..length as usize)?.to_vec()));
    let strings = lengths.into_iter().map(string).collect::<Option<_>>();
    Array::from_values(DType::Object, shape, strings.ok_or_else(|| malformed("a string runs past its tensor"))?)
}
