//! A 16-byte float is x87's 80 bits plus junk from x86-64, and IEEE binary128 from ARM. The header is the same for
//! both, so the data must tell: read the wrong way, ordinary numbers come out invalid or absurdly large or small.

use crate::model::{Array, DType, FloatType, Tiling};
use crate::{Result, task};

const SAMPLE_CELLS: u64 = 4096;
/// Both kinds have a 15-bit exponent with a bias of 16383. These are the exponents within float64's range.
const ORDINARY_EXPONENTS: std::ops::RangeInclusive<u128> = 16383 - 1074..=16383 + 1023;
const NOT_FINITE: u128 = 0x7FFF;

/// Makes an array with `build`, and again if its long doubles turn out to be binary128.
pub async fn settled(mut dtype: DType, build: impl Fn(DType) -> Result<Array>) -> Result<Array> {
    let as_x87 = build(dtype.clone())?;
    let mut pending = vec![as_x87.clone()];
    while let Some(array) = pending.pop() {
        match array.dtype() {
            DType::Record(record) => pending.extend(record.fields.iter().filter_map(|field| array.field(field).ok())),
            DType::Float(FloatType::X87In16) | DType::Complex(FloatType::X87In16) => {
                match is_binary128(&array).await? {
                    Some(true) => {
                        make_binary128(&mut dtype);
                        return build(dtype);
                    }
                    Some(false) => break,
                    None => {}
                }
            }
            _ => {}
        }
    }
    Ok(as_x87)
}

fn make_binary128(dtype: &mut DType) {
    match dtype {
        DType::Float(float @ FloatType::X87In16) | DType::Complex(float @ FloatType::X87In16) => {
            *float = FloatType::Binary128;
        }
        DType::Record(record) => record.fields.change_each(|field| make_binary128(&mut field.dtype)),
        _ => {}
    }
}

/// `None` if every bit is zero, when it makes no difference.
async fn is_binary128(array: &Array) -> Result<Option<bool>> {
    let as_stored = array.transposed(array.order());
    for tile in Tiling::flat(as_stored.whole(), SAMPLE_CELLS).into_tiles() {
        let cells = as_stored.read(&tile).await?;
        let words = cells.bytes().as_chunks().0.iter().map(|word| u128::from_le_bytes(*word));
        let sample: Vec<u128> = words.filter(|bits| *bits != 0).collect();
        if !sample.is_empty() {
            return Ok(Some(looks_like_binary128(&sample)));
        }
        task::pace().await;
    }
    Ok(None)
}

fn looks_like_binary128(sample: &[u128]) -> bool {
    let is_ordinary = |exponent: u128| ORDINARY_EXPONENTS.contains(&exponent) || exponent == NOT_FINITE;
    let count = |test: &dyn Fn(u128) -> bool| sample.iter().filter(|bits| test(**bits)).count();
    let x87_zeros = count(&|bits| bits << 49 == 0);
    let x87_numbers = count(&|bits| (bits >> 63) & 1 == 1 && is_ordinary((bits >> 64) & NOT_FINITE));
    let binary128s = count(&|bits| bits << 1 == 0 || is_ordinary((bits >> 112) & NOT_FINITE));
    // A round binary128, such as 1.0, is also an x87 zero with junk.
    binary128s > x87_zeros + x87_numbers || (binary128s == sample.len() && x87_numbers == 0)
}
