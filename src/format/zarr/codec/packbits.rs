//! The two codecs named `packbits`, which differ in the order of their bits.

use bytes::Bytes;

use crate::codec::Codec;
use crate::format::zarr::malformed;
use crate::format::zarr::settings::CodecSettings;
use crate::model::DType;
use crate::{Result, limits};

/// The filter of numcodecs: a count of padding bits, then booleans from the highest bit down.
pub struct PackedBooleans;

impl Codec for PackedBooleans {
    fn encoded_size(&self, plain_size: u64) -> Option<u64> {
        Some(1 + plain_size.div_ceil(8))
    }

    fn decode(&self, encoded: Bytes, _: Option<u64>) -> Result<Bytes> {
        let (padding, packed) = encoded.split_first().unwrap_or((&0, &[]));
        let count = limits::check_whole("a chunk", (packed.len() as u64 * 8).saturating_sub((*padding).into()))?;
        let bits = packed.iter().map(|byte| std::array::from_fn(|bit| byte >> (7 - bit) & 1));
        let mut plain = bits.collect::<Vec<[u8; 8]>>().into_flattened();
        plain.truncate(count);
        Ok(plain.into())
    }
}

/// The extension of version 3: a range of the bits of each number, from the lowest up.
/// <https://github.com/zarr-developers/zarr-extensions/tree/main/codecs/packbits>
pub struct PackedBits {
    number_bytes: usize,
    is_signed: bool,
    first_bit: u32,
    bits: u32,
    /// A byte that counts the padding bits may come before the rest, or after.
    count_bytes: [usize; 2],
}

impl PackedBits {
    pub fn new(settings: &CodecSettings, dtype: &DType) -> Result<Self> {
        let number_bytes = match dtype {
            DType::Bool | DType::Int(_) | DType::DateTime(_) | DType::Duration(_) => dtype.size(),
            DType::Float(float) | DType::Complex(float) if float.size() <= 8 => float.size(),
            _ => return Err(malformed(format!("the codec packbits cannot hold {dtype}"))),
        };
        let width = if *dtype == DType::Bool { 1 } else { 8 * number_bytes as u32 };
        let first_bit = settings.number("first_bit")?.unwrap_or(0);
        let last_bit = settings.number("last_bit")?.unwrap_or(width - 1);
        if !(first_bit..width).contains(&last_bit) {
            return Err(malformed(format!("{dtype} has no bits {first_bit} to {last_bit} to pack")));
        }
        let places = [("none", [0, 0]), ("first_byte", [1, 0]), ("last_byte", [0, 1])];
        Ok(Self {
            number_bytes,
            is_signed: matches!(dtype, DType::Int(int) if int.is_signed()),
            first_bit,
            bits: last_bit + 1 - first_bit,
            count_bytes: settings.choice("padding_encoding", &places)?.unwrap_or_default(),
        })
    }

    fn number(&self, packed: &[u8], index: u64) -> u64 {
        let start = index * u64::from(self.bits);
        let bytes = packed[(start / 8) as usize..].iter().take(9);
        let window = bytes.rev().fold(0_u128, |window, byte| window << 8 | u128::from(*byte));
        let unused = u64::BITS - self.bits;
        let at_top = ((window >> (start % 8)) as u64) << unused;
        let number = if self.is_signed { (at_top.cast_signed() >> unused).cast_unsigned() } else { at_top >> unused };
        number << self.first_bit
    }
}

impl Codec for PackedBits {
    fn encoded_size(&self, plain_size: u64) -> Option<u64> {
        let bits = plain_size / self.number_bytes as u64 * u64::from(self.bits);
        Some(bits.div_ceil(8) + self.count_bytes.iter().sum::<usize>() as u64)
    }

    fn decode(&self, encoded: Bytes, plain_size: Option<u64>) -> Result<Bytes> {
        let plain_size = plain_size.filter(|size| self.encoded_size(*size) == Some(encoded.len() as u64));
        let count =
            plain_size.ok_or_else(|| malformed("it has the wrong number of packed bits"))? / self.number_bytes as u64;
        let number = |index| self.number(&encoded[self.count_bytes[0]..], index).to_le_bytes();
        Ok((0..count).flat_map(|index| number(index).into_iter().take(self.number_bytes)).collect())
    }
}
