//! Shuffles, which put the same byte or bit of every item together. Bytes after the last whole item stay in place.

use bytes::Bytes;

use super::Codec;
use crate::Result;

/// From shuffled bytes and the size of an item, into as many plain bytes.
pub type Unshuffle = fn(&[u8], usize, &mut [u8]);

/// The byte shuffle of numcodecs and HDF5.
pub struct Shuffle {
    pub item_bytes: usize,
}

impl Codec for Shuffle {
    fn encoded_size(&self, plain_size: u64) -> Option<u64> {
        Some(plain_size)
    }

    fn decode(&self, encoded: Bytes, _: Option<u64>) -> Result<Bytes> {
        let mut plain = vec![0; encoded.len()];
        unshuffle_bytes(&encoded, self.item_bytes, &mut plain);
        Ok(plain.into())
    }
}

pub fn unshuffle_bytes(shuffled: &[u8], item_bytes: usize, plain: &mut [u8]) {
    let items = shuffled.len() / item_bytes;
    let (whole, rest) = plain.split_at_mut(items * item_bytes);
    rest.copy_from_slice(&shuffled[whole.len()..]);
    match item_bytes {
        1 => whole.copy_from_slice(shuffled),
        2 => interleave::<2>(shuffled, whole),
        4 => interleave::<4>(shuffled, whole),
        8 => interleave::<8>(shuffled, whole),
        _ => {
            for (index, item) in whole.chunks_exact_mut(item_bytes).enumerate() {
                item.iter_mut().enumerate().for_each(|(place, byte)| *byte = shuffled[place * items + index]);
            }
        }
    }
}

/// Apart from the general case, so that it is vectorised.
fn interleave<const N: usize>(planes: &[u8], plain: &mut [u8]) {
    let items = plain.as_chunks_mut::<N>().0;
    let count = items.len();
    let planes: [&[u8]; N] = std::array::from_fn(|place| &planes[place * count..][..count]);
    for (index, item) in items.iter_mut().enumerate() {
        for (byte, plane) in item.iter_mut().zip(planes) {
            *byte = plane[index];
        }
    }
}

/// The count of items must be a multiple of 8.
pub fn unshuffle_bits(shuffled: &[u8], item_bytes: usize, plain: &mut [u8]) {
    let items = shuffled.len() / item_bytes;
    let mut byte_planes = shuffled.to_vec();
    if items > 0 {
        for (bits, bytes) in shuffled.chunks_exact(items).zip(byte_planes.chunks_exact_mut(items)).take(item_bytes) {
            interleave::<8>(bits, bytes);
            for eight in bytes.as_chunks_mut().0 {
                *eight = transpose_bits(u64::from_le_bytes(*eight)).to_le_bytes();
            }
        }
    }
    unshuffle_bytes(&byte_planes, item_bytes, plain);
}

/// Of a matrix of 8 by 8 bits, by swapping ever larger squares across its diagonal.
fn transpose_bits(mut matrix: u64) -> u64 {
    for (shift, mask) in [(7, 0x00AA_00AA_00AA_00AA), (14, 0x0000_CCCC_0000_CCCC), (28, 0x0000_0000_F0F0_F0F0)] {
        let differing = (matrix ^ (matrix >> shift)) & mask;
        matrix ^= differing ^ (differing << shift);
    }
    matrix
}
