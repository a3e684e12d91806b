//! The filters of numcodecs that turn numbers into numbers, decoded as NumPy computes them:
//! <https://numcodecs.readthedocs.io/en/stable/filter>.

use bytes::Bytes;
use serde_json::Value as Json;

use crate::codec::Codec;
use crate::format::numpy::Descr;
use crate::format::zarr::data_type;
use crate::format::zarr::metadata::unsupported;
use crate::format::zarr::settings::CodecSettings;
use crate::model::{ByteOrder, DType, FloatType, IntType};
use crate::{Result, limits};

/// Numbers are converted this many at a time, so that the wide copy stays in cache.
const BATCH: usize = 4096;

/// Numbers of the type `stored` become numbers of the type `plain`.
pub struct Convert {
    stored: NumberType,
    plain: NumberType,
    operation: Operation,
}

enum Operation {
    Cast,
    RunningSum,
    ScaleAndOffset { scale: f64, offset: f64 },
}

impl Convert {
    /// `None` if these are not the settings of such a filter. `dtype` is the array's.
    pub fn new(settings: &CodecSettings, dtype: &DType) -> Result<Option<Self>> {
        let name = settings.owner;
        let (operation, plain_key, stored_key) = match name {
            "astype" => (Operation::Cast, "decode_dtype", "encode_dtype"),
            "quantize" => (Operation::Cast, "dtype", "astype"),
            "delta" => (Operation::RunningSum, "dtype", "astype"),
            "fixedscaleoffset" => {
                let scale = settings.required_number("scale")?;
                (Operation::ScaleAndOffset { scale, offset: settings.required_number("offset")? }, "dtype", "astype")
            }
            _ => return Ok(None),
        };
        let typed = |key: &str, default: Descr| match &settings.json[key] {
            Json::Null if matches!((name, key), ("astype", "encode_dtype") | ("delta", "dtype")) => {
                Err(settings.refusal(key))
            }
            Json::Null => Ok(default),
            descr => data_type::from_v2(descr),
        };
        let plain = typed(plain_key, dtype.clone().into())?;
        let stored = typed(stored_key, plain.clone())?;
        let number = |descr: &Descr| {
            NumberType::new(descr).ok_or_else(|| unsupported("filter", &format!("{name} over {}", descr.dtype)))
        };
        Ok(Some(Self { stored: number(&stored)?, plain: number(&plain)?, operation }))
    }
}

impl Codec for Convert {
    fn encoded_size(&self, plain_size: u64) -> Option<u64> {
        Some(plain_size / self.plain.size() as u64 * self.stored.size() as u64)
    }

    fn decode(&self, encoded: Bytes, _: Option<u64>) -> Result<Bytes> {
        convert(&encoded, self.stored, self.plain, &self.operation).map(Bytes::from)
    }
}

fn convert(bytes: &[u8], stored: NumberType, plain: NumberType, operation: &Operation) -> Result<Vec<u8>> {
    let size = (bytes.len() / stored.size()) as u64 * plain.size() as u64;
    let mut cells = Vec::with_capacity(limits::check_whole("a chunk", size)?);
    let mut words = Vec::with_capacity(BATCH);
    let mut sum = None;
    for batch in bytes.chunks(BATCH * stored.size()) {
        stored.read(batch, &mut words);
        match *operation {
            Operation::ScaleAndOffset { scale, offset } => {
                // A Python number takes the type of a float array, and makes an integer array float64.
                let float = if let NumberKind::Float(float) = stored.kind { float } else { FloatType::F64 };
                let scale = round(float, scale);
                let offset = round(float, offset);
                for word in &mut words {
                    *word = plain.word_of(round(float, round(float, stored.to_float(*word) / scale) + offset));
                }
            }
            Operation::Cast => stored.cast(&mut words, plain),
            Operation::RunningSum => {
                let common = stored.promoted_with(plain);
                stored.cast(&mut words, common);
                for word in &mut words {
                    *word = sum.map_or(*word, |sum| common.add(sum, *word));
                    sum = Some(*word);
                }
                common.cast(&mut words, plain);
            }
        }
        plain.write(&words, &mut cells);
    }
    Ok(cells)
}

fn round(float: FloatType, value: f64) -> f64 {
    match float {
        FloatType::F64 => value,
        FloatType::F32 => f64::from(value as f32),
        _ => float.round(value),
    }
}

/// A type of number. Each is handled as a 64-bit word: a float's own bits, or an integer extended by its sign.
#[derive(Clone, Copy)]
struct NumberType {
    kind: NumberKind,
    byte_order: ByteOrder,
}

#[derive(Clone, Copy, PartialEq)]
enum NumberKind {
    Int(IntType),
    Float(FloatType),
}

impl NumberType {
    fn new(descr: &Descr) -> Option<Self> {
        let kind = match descr.dtype {
            DType::Bool => NumberKind::Int(IntType::U8),
            DType::Int(int) => NumberKind::Int(int),
            DType::DateTime(_) | DType::Duration(_) => NumberKind::Int(IntType::I64),
            DType::Float(float @ (FloatType::F16 | FloatType::F32 | FloatType::F64)) => NumberKind::Float(float),
            _ => return None,
        };
        Some(Self { kind, byte_order: descr.byte_order })
    }

    fn size(self) -> usize {
        match self.kind {
            NumberKind::Int(int) => int.size(),
            NumberKind::Float(float) => float.size(),
        }
    }

    fn read(self, bytes: &[u8], words: &mut Vec<u64>) {
        fn read_sized<const N: usize>(number: NumberType, bytes: &[u8], words: &mut Vec<u64>) {
            let signed = matches!(number.kind, NumberKind::Int(int) if int.is_signed());
            let unused = 64 - 8 * N;
            words.extend(bytes.as_chunks::<N>().0.iter().map(|cell| {
                let mut word = [0; 8];
                word[..N].copy_from_slice(cell);
                let at_top = match number.byte_order {
                    ByteOrder::Little => u64::from_le_bytes(word) << unused,
                    ByteOrder::Big => u64::from_be_bytes(word),
                };
                if signed { (at_top.cast_signed() >> unused).cast_unsigned() } else { at_top >> unused }
            }));
        }
        words.clear();
        [read_sized::<1>, read_sized::<2>, read_sized::<4>, read_sized::<8>][self.size().ilog2() as usize](
            self, bytes, words,
        );
    }

    fn write(self, words: &[u64], bytes: &mut Vec<u8>) {
        fn write_sized<const N: usize>(byte_order: ByteOrder, words: &[u64], bytes: &mut [u8]) {
            for (cell, word) in bytes.as_chunks_mut::<N>().0.iter_mut().zip(words) {
                match byte_order {
                    ByteOrder::Little => cell.copy_from_slice(&word.to_le_bytes()[..N]),
                    ByteOrder::Big => cell.copy_from_slice(&word.to_be_bytes()[8 - N..]),
                }
            }
        }
        let filled = bytes.len();
        bytes.resize(filled + words.len() * self.size(), 0);
        let write = [write_sized::<1>, write_sized::<2>, write_sized::<4>, write_sized::<8>];
        write[self.size().ilog2() as usize](self.byte_order, words, &mut bytes[filled..]);
    }

    /// The type in which NumPy adds the two. Integers wrap alike at any width.
    fn promoted_with(self, other: Self) -> Self {
        let float_bytes =
            |number: Self| if let NumberKind::Int(int) = number.kind { 2 * int.size() } else { number.size() };
        let float = match float_bytes(self).max(float_bytes(other)) {
            _ if matches!((self.kind, other.kind), (NumberKind::Int(_), NumberKind::Int(_))) => return other,
            2 => FloatType::F16,
            4 => FloatType::F32,
            _ => FloatType::F64,
        };
        Self { kind: NumberKind::Float(float), ..other }
    }

    fn cast(self, words: &mut [u64], to: Self) {
        if self.kind != to.kind && !matches!((self.kind, to.kind), (NumberKind::Int(_), NumberKind::Int(_))) {
            words.iter_mut().for_each(|word| *word = to.word_of(self.to_float(*word)));
        }
    }

    fn to_float(self, word: u64) -> f64 {
        match self.kind {
            NumberKind::Int(IntType::U64) => word as f64,
            NumberKind::Int(_) => word.cast_signed() as f64,
            NumberKind::Float(FloatType::F16) => half::f16::from_bits(word as u16).to_f64(),
            NumberKind::Float(FloatType::F32) => f64::from(f32::from_bits(word as u32)),
            NumberKind::Float(_) => f64::from_bits(word),
        }
    }

    fn word_of(self, value: f64) -> u64 {
        match self.kind {
            NumberKind::Int(IntType::U64) if value > 0.0 => value as u64,
            NumberKind::Int(_) => (value as i64).cast_unsigned(),
            NumberKind::Float(FloatType::F16) => half::f16::from_f64(FloatType::F16.round(value)).to_bits().into(),
            NumberKind::Float(FloatType::F32) => (value as f32).to_bits().into(),
            NumberKind::Float(_) => value.to_bits(),
        }
    }

    fn add(self, first: u64, second: u64) -> u64 {
        match self.kind {
            NumberKind::Int(_) => first.wrapping_add(second),
            NumberKind::Float(_) => self.word_of(self.to_float(first) + self.to_float(second)),
        }
    }
}
