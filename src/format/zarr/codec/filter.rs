//! The filters of numcodecs, decoded as NumPy computes them: <https://numcodecs.readthedocs.io/en/stable/filter>.

use serde_json::Value as Json;

use crate::format::numpy::Descr;
use crate::format::zarr::data_type;
use crate::format::zarr::metadata::unsupported;
use crate::format::zarr::settings::Settings;
use crate::model::{ByteOrder, DType, FloatType, IntType};
use crate::{Result, limits};

/// Numbers are converted this many at a time, so that the wide copy stays in cache.
const BATCH: usize = 4096;
/// What a shuffle that names none takes.
const NUMCODECS_ITEM_BYTES: usize = 4;

pub enum Filter {
    /// Numbers of the type `stored` become numbers of the type `plain`.
    Convert {
        stored: Number,
        plain: Number,
        step: Step,
    },
    Shuffle {
        item_bytes: usize,
    },
    PackBits,
}

pub enum Step {
    Cast,
    RunningSum,
    ScaleAndOffset { scale: f64, offset: f64 },
}

impl Filter {
    /// `None` if these are not a filter's. `dtype` is the array's.
    pub fn new(settings: &Settings, dtype: &DType) -> Result<Option<Self>> {
        let name = settings.owner;
        let number = |key: &str| settings.required_number::<f64>(key);
        let (step, plain, stored) = match name {
            "packbits" => return Ok(Some(Self::PackBits)),
            "shuffle" => {
                let item_bytes = match settings.number("elementsize")? {
                    None => NUMCODECS_ITEM_BYTES,
                    // netCDF leaves it to the dtype, as HDF5's filter does.
                    Some(0) => dtype.size().max(1),
                    Some(size) => limits::check_whole("a shuffle's elementsize", size)?,
                };
                return Ok(Some(Self::Shuffle { item_bytes }));
            }
            "astype" => (Step::Cast, "decode_dtype", "encode_dtype"),
            "bitround" | "quantize" => (Step::Cast, "dtype", "astype"),
            "delta" => (Step::RunningSum, "dtype", "astype"),
            "fixedscaleoffset" => {
                (Step::ScaleAndOffset { scale: number("scale")?, offset: number("offset")? }, "dtype", "astype")
            }
            _ => return Ok(None),
        };
        let typed = |key: &str, default: Descr| match &settings.json[key] {
            Json::Null if (name, key) == ("astype", stored) || (name, key) == ("delta", plain) => {
                Err(settings.refusal(key))
            }
            Json::Null => Ok(default),
            descr => data_type::from_v2(descr),
        };
        let plain = typed(plain, dtype.clone().into())?;
        let stored = typed(stored, plain.clone())?;
        let number = |descr: &Descr| {
            Number::new(descr).ok_or_else(|| unsupported("filter", &format!("{name} over {}", descr.dtype)))
        };
        Ok(Some(Self::Convert { stored: number(&stored)?, plain: number(&plain)?, step }))
    }

    pub fn stored_bytes(&self, plain_bytes: u64) -> u64 {
        match self {
            Self::Convert { stored, plain, .. } => plain_bytes / plain.size() as u64 * stored.size() as u64,
            Self::Shuffle { .. } => plain_bytes,
            Self::PackBits => 1 + plain_bytes.div_ceil(8),
        }
    }

    pub fn decode(&self, bytes: &[u8]) -> Result<Vec<u8>> {
        match self {
            Self::Convert { stored, plain, step } => convert(bytes, *stored, *plain, step),
            Self::Shuffle { item_bytes } => {
                let mut plain = vec![0; bytes.len()];
                blusc::filters::unshuffle(*item_bytes, bytes.len(), bytes, &mut plain);
                Ok(plain)
            }
            Self::PackBits => {
                let (padding, packed) = bytes.split_first().unwrap_or((&0, &[]));
                let count =
                    limits::check_whole("a chunk", (packed.len() as u64 * 8).saturating_sub((*padding).into()))?;
                let bits = packed.iter().map(|byte| std::array::from_fn(|bit| byte >> (7 - bit) & 1));
                let mut plain = bits.collect::<Vec<[u8; 8]>>().into_flattened();
                plain.truncate(count);
                Ok(plain)
            }
        }
    }
}

fn convert(bytes: &[u8], stored: Number, plain: Number, step: &Step) -> Result<Vec<u8>> {
    let size = (bytes.len() / stored.size()) as u64 * plain.size() as u64;
    let mut cells = Vec::with_capacity(limits::check_whole("a chunk", size)?);
    let (mut words, mut sum) = (Vec::with_capacity(BATCH), None);
    for batch in bytes.chunks(BATCH * stored.size()) {
        stored.read(batch, &mut words);
        match *step {
            Step::ScaleAndOffset { scale, offset } => {
                // A Python number takes the type of a float array, and makes an integer array float64.
                let float = if let Kind::Float(float) = stored.kind { float } else { FloatType::F64 };
                let (scale, offset) = (round(float, scale), round(float, offset));
                for word in &mut words {
                    *word = plain.word_of(round(float, round(float, stored.to_float(*word) / scale) + offset));
                }
            }
            Step::Cast => stored.cast(&mut words, plain),
            Step::RunningSum => {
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
pub struct Number {
    kind: Kind,
    byte_order: ByteOrder,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Int(IntType),
    Float(FloatType),
}

impl Number {
    fn new(descr: &Descr) -> Option<Self> {
        let kind = match descr.dtype {
            DType::Bool => Kind::Int(IntType::U8),
            DType::Int(int) => Kind::Int(int),
            DType::DateTime(_) | DType::Duration(_) => Kind::Int(IntType::I64),
            DType::Float(float @ (FloatType::F16 | FloatType::F32 | FloatType::F64)) => Kind::Float(float),
            _ => return None,
        };
        Some(Self { kind, byte_order: descr.byte_order })
    }

    fn size(self) -> usize {
        match self.kind {
            Kind::Int(int) => int.size(),
            Kind::Float(float) => float.size(),
        }
    }

    fn read(self, bytes: &[u8], words: &mut Vec<u64>) {
        fn read_sized<const N: usize>(number: Number, bytes: &[u8], words: &mut Vec<u64>) {
            let (signed, unused) = (matches!(number.kind, Kind::Int(int) if int.is_signed()), 64 - 8 * N);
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
        let float_bytes = |number: Self| if let Kind::Int(int) = number.kind { 2 * int.size() } else { number.size() };
        let float = match float_bytes(self).max(float_bytes(other)) {
            _ if matches!((self.kind, other.kind), (Kind::Int(_), Kind::Int(_))) => return other,
            2 => FloatType::F16,
            4 => FloatType::F32,
            _ => FloatType::F64,
        };
        Self { kind: Kind::Float(float), ..other }
    }

    fn cast(self, words: &mut [u64], to: Self) {
        if self.kind != to.kind && !matches!((self.kind, to.kind), (Kind::Int(_), Kind::Int(_))) {
            words.iter_mut().for_each(|word| *word = to.word_of(self.to_float(*word)));
        }
    }

    fn to_float(self, word: u64) -> f64 {
        match self.kind {
            Kind::Int(IntType::U64) => word as f64,
            Kind::Int(_) => word.cast_signed() as f64,
            Kind::Float(FloatType::F16) => half::f16::from_bits(word as u16).to_f64(),
            Kind::Float(FloatType::F32) => f64::from(f32::from_bits(word as u32)),
            Kind::Float(_) => f64::from_bits(word),
        }
    }

    fn word_of(self, value: f64) -> u64 {
        match self.kind {
            Kind::Int(IntType::U64) if value > 0.0 => value as u64,
            Kind::Int(_) => (value as i64).cast_unsigned(),
            Kind::Float(FloatType::F16) => half::f16::from_f64(FloatType::F16.round(value)).to_bits().into(),
            Kind::Float(FloatType::F32) => (value as f32).to_bits().into(),
            Kind::Float(_) => value.to_bits(),
        }
    }

    fn add(self, first: u64, second: u64) -> u64 {
        match self.kind {
            Kind::Int(_) => first.wrapping_add(second),
            Kind::Float(_) => self.word_of(self.to_float(first) + self.to_float(second)),
        }
    }
}
