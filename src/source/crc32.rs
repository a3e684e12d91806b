//! CRC-32 as zip and gzip use it.
//!
//! WebAssembly has no carry-less multiply, and tables cost more than the statistics do. But the CRC's polynomial
//! divides x^300 + x^155 + x^117 + x^89 + 1, and so also that polynomial in x^128. Dividing by it first leaves the
//! CRC as it is and takes four XORs for 16 bytes (Russell, "Chorba: A novel CRC32 implementation"). The library
//! then sums only the remainder.

use wide::u8x16;
use zlib_rs::crc32::{crc32, crc32_combine};

use super::Crc;

pub static CRC_32: Crc = Crc { name: "CRC-32", of: checksum, combine: crc32_combine };

const DEGREE: usize = 300;
/// How many words ahead each word of the quotient is added in.
const TAPS: [usize; 4] = [DEGREE - 155, DEGREE - 117, DEGREE - 89, DEGREE];
/// Small enough to stay in the first-level cache.
const BATCH_WORDS: usize = 1024;

fn checksum(bytes: &[u8]) -> u32 {
    let (words, tail) = bytes.as_chunks::<16>();
    if words.len() < 4 * DEGREE {
        return crc32(0, bytes);
    }
    let (dividend, remainder) = words.split_at(words.len() - DEGREE);
    // The last `DEGREE` words of the quotient, then room for the next batch.
    let mut quotient = [u8x16::ZERO; DEGREE + BATCH_WORDS];
    // A CRC starts from all ones. This word reaches only the first word of the data.
    quotient[0] = u8x16::from_array([255, 255, 255, 255, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0]);
    let added_at = |quotient: &[u8x16; DEGREE + BATCH_WORDS], at: usize| {
        quotient[at - TAPS[0]] ^ quotient[at - TAPS[1]] ^ quotient[at - TAPS[2]] ^ quotient[at - TAPS[3]]
    };
    for batch in dividend.chunks(BATCH_WORDS) {
        for (at, word) in (DEGREE..DEGREE + BATCH_WORDS).zip(batch) {
            quotient[at] = u8x16::from_array(*word) ^ added_at(&quotient, at);
        }
        quotient.copy_within(batch.len()..batch.len() + DEGREE, 0);
    }
    quotient[DEGREE..].fill(u8x16::ZERO);
    let reduce = |(at, word): (usize, &[u8; 16])| (u8x16::from_array(*word) ^ added_at(&quotient, at)).to_array();
    let remainder: Vec<[u8; 16]> = (DEGREE..).zip(remainder).map(reduce).collect();
    crc32(crc32(u32::MAX, remainder.as_flattened()), tail)
}

#[cfg(test)]
mod tests {
    #[test]
    fn agrees_with_the_library_at_every_kind_of_length() {
        let bytes: Vec<u8> = (0..200_000_u64).map(|i| (i.wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 37) as u8).collect();
        for length in [0, 1, 19_199, 19_200, 19_217, 21_184, 37_568, 65_536, 199_999] {
            assert_eq!(super::checksum(&bytes[..length]), zlib_rs::crc32::crc32(0, &bytes[..length]), "{length}");
        }
    }
}
