//! Every real dtype as float32 or float64, so that each kernel is written once.

use std::ops::{Add, Sub};

use wide::{f32x4, f64x4};

use crate::model::{Cells, DType, FloatType, IntType, NOT_A_TIME};

/// Float32 where that holds the dtype exactly.
#[derive(Clone, Copy)]
pub enum Numbers<'a> {
    Narrow(&'a [f32]),
    Wide(&'a [f64]),
}

/// Converts cells, reusing its buffers.
pub struct Converter {
    dtype: DType,
    narrow: Vec<f32>,
    wide: Vec<f64>,
    /// For 8-bit floats.
    table: Vec<f32>,
}

impl Converter {
    /// `dtype` must be real.
    pub fn new(dtype: &DType) -> Self {
        let table = match dtype {
            DType::Float(float) if float.size() == 1 => {
                (0..=u8::MAX).map(|byte| float.decode(&[byte]) as f32).collect()
            }
            _ => Vec::new(),
        };
        Self { dtype: dtype.clone(), narrow: Vec::new(), wide: Vec::new(), table }
    }

    pub fn convert<'a>(&'a mut self, cells: &'a [u8]) -> Numbers<'a> {
        use Numbers::{Narrow, Wide};
        let Self { dtype, narrow, wide, table } = self;
        match dtype {
            DType::Bool => Narrow(each(cells, narrow, |[byte]| f32::from(byte.min(1)))),
            DType::Int(IntType::U8) => Narrow(each(cells, narrow, |[byte]| f32::from(byte))),
            DType::Int(IntType::I8) => Narrow(each(cells, narrow, |[byte]| f32::from(byte as i8))),
            DType::Int(IntType::U16) => Narrow(each(cells, narrow, |cell| u16::from_le_bytes(cell).into())),
            DType::Int(IntType::I16) => Narrow(each(cells, narrow, |cell| i16::from_le_bytes(cell).into())),
            DType::Int(IntType::U32) => Wide(each(cells, wide, |cell| u32::from_le_bytes(cell).into())),
            DType::Int(IntType::I32) => Wide(each(cells, wide, |cell| i32::from_le_bytes(cell).into())),
            DType::Int(IntType::U64) => Wide(each(cells, wide, |cell| u64::from_le_bytes(cell) as f64)),
            DType::Int(IntType::I64) => Wide(each(cells, wide, |cell| i64::from_le_bytes(cell) as f64)),
            DType::Float(FloatType::BF16) => {
                Narrow(each(cells, narrow, |cell| f32::from_bits(u32::from(u16::from_le_bytes(cell)) << 16)))
            }
            DType::Float(FloatType::F16) => Narrow(each(cells, narrow, |cell| widen_half(u16::from_le_bytes(cell)))),
            DType::Float(FloatType::F32) => {
                Narrow(bytemuck::try_cast_slice(cells).unwrap_or_else(|_| each(cells, narrow, f32::from_le_bytes)))
            }
            DType::Float(FloatType::F64) => {
                Wide(bytemuck::try_cast_slice(cells).unwrap_or_else(|_| each(cells, wide, f64::from_le_bytes)))
            }
            DType::Float(float) if float.size() == 1 => Narrow(each(cells, narrow, |[byte]| table[usize::from(byte)])),
            DType::Float(float) => {
                *wide = cells.chunks_exact(float.size()).map(|cell| float.decode(cell)).collect();
                Wide(wide)
            }
            _ => Wide(each(cells, wide, |cell| match i64::from_le_bytes(cell) {
                NOT_A_TIME => f64::NAN,
                count => count as f64,
            })),
        }
    }
}

/// For work that is not worth doing in both widths. `dtype` must be real.
pub fn to_f64(dtype: &DType, cells: &Cells) -> Vec<f64> {
    match Converter::new(dtype).convert(cells.bytes()) {
        Numbers::Narrow(values) => values.iter().copied().map(f64::from).collect(),
        Numbers::Wide(values) => values.to_vec(),
    }
}

fn each<'a, const N: usize, T>(cells: &[u8], into: &'a mut Vec<T>, convert: impl Fn([u8; N]) -> T) -> &'a [T] {
    into.clear();
    into.extend(cells.as_chunks().0.iter().map(|cell| convert(*cell)));
    into
}

/// Without branches, so that it vectorises; the library's conversion does so only with x86's or ARM's own instruction.
fn widen_half(bits: u16) -> f32 {
    let sign = u32::from(bits & 0x8000) << 16;
    let magnitude = u32::from(bits & 0x7FFF);
    let normal = (magnitude << 13) + if magnitude >= 0x7C00 { 224 << 23 } else { 112 << 23 };
    let subnormal = (magnitude as i32 as f32 / (1 << 24) as f32).to_bits();
    f32::from_bits(sign | if magnitude < 0x400 { subnormal } else { normal })
}

/// A width that the kernels work in, with its vector of four.
pub trait Real: Copy + PartialOrd + Add<Output = Self> + Sub<Output = Self> + Into<f64> {
    type Lanes: Copy + Add<Output = Self::Lanes>;
    const ZERO: Self;
    /// How many of its leading bits hold the sign, the exponent and seven bits of fraction.
    const KEY_BITS: u32;

    fn load(values: [Self; 4]) -> Self::Lanes;
    fn unload(lanes: Self::Lanes) -> [Self; 4];
    /// Either operand, if one is NaN.
    fn lower(a: Self::Lanes, b: Self::Lanes) -> Self::Lanes;
    fn higher(a: Self::Lanes, b: Self::Lanes) -> Self::Lanes;
    /// One in each lane that is zero.
    fn zeros(lanes: Self::Lanes) -> Self::Lanes;
    fn nearest(value: f64) -> Self;
    fn key(self) -> usize;
    /// The value nearest to zero that has this key.
    fn from_key(key: usize) -> f64;
}

macro_rules! real {
    ($float:ty, $bits:ty, $lanes:ty, $key_bits:expr) => {
        impl Real for $float {
            type Lanes = $lanes;
            const ZERO: Self = 0.0;
            const KEY_BITS: u32 = $key_bits;

            #[inline]
            fn load(values: [Self; 4]) -> $lanes {
                <$lanes>::from_array(values)
            }

            #[inline]
            fn unload(lanes: $lanes) -> [Self; 4] {
                lanes.to_array()
            }

            #[inline]
            fn lower(a: $lanes, b: $lanes) -> $lanes {
                a.fast_min(b)
            }

            #[inline]
            fn higher(a: $lanes, b: $lanes) -> $lanes {
                a.fast_max(b)
            }

            #[inline]
            fn zeros(lanes: $lanes) -> $lanes {
                lanes.simd_eq(<$lanes>::ZERO) & <$lanes>::ONE
            }

            #[inline]
            fn nearest(value: f64) -> Self {
                value as Self
            }

            #[inline]
            fn key(self) -> usize {
                (self.to_bits() >> (<$bits>::BITS - $key_bits)) as usize
            }

            fn from_key(key: usize) -> f64 {
                Self::from_bits((key as $bits) << (<$bits>::BITS - $key_bits)).into()
            }
        }
    };
}

real!(f32, u32, f32x4, 16);
real!(f64, u64, f64x4, 19);
