//! A list of Zarr's codecs as a way from the stored bytes of one chunk to its cells.

mod convert;
mod packbits;

use bytes::{Buf, Bytes};
use zarrs_metadata::v3::MetadataV3;

use self::convert::Convert;
use self::packbits::{PackedBits, PackedBooleans};
use super::malformed;
use super::metadata::{settings, unsupported};
use super::settings::CodecSettings;
use crate::codec::{Chain, ChecksumCodec, ChecksumKind, Codec, Compressor, Shuffle};
use crate::model::{ByteOrder, Cells, ChunkDecoder, DType, Value, cell_count};
use crate::{Error, Result, human, limits};

/// What a shuffle that names none takes.
const NUMCODECS_ITEM_BYTES: usize = 4;

pub struct ChunkCodec {
    dtype: DType,
    cells: usize,
    serializer: Serializer,
    chain: Chain,
}

enum Serializer {
    Plain(ByteOrder),
    /// `vlen-utf8` and `vlen-bytes`.
    Strings {
        utf8: bool,
    },
}

impl ChunkCodec {
    pub fn new(shape: &[u64], dtype: &DType, codecs: &[MetadataV3]) -> Result<Self> {
        let cells = cell_count(shape).unwrap_or(u64::MAX);
        let plain_size = limits::check_whole("a chunk", cells.saturating_mul(dtype.size().max(1) as u64))? as u64;
        let codecs: Vec<MetadataV3> = codecs.iter().filter(|codec| !leaves_bytes_alone(codec)).cloned().collect();
        let Some(at) = codecs.iter().position(is_serializer) else {
            byte_codecs(&codecs, dtype)?;
            return Err(malformed("no codec turns the chunk into bytes"));
        };
        let own = CodecSettings { owner: short_name(&codecs[at]), json: &settings(&codecs[at]) };
        let byte_order = own.choice("endian", &[("little", ByteOrder::Little), ("big", ByteOrder::Big)])?;
        // The filters of numcodecs work on flat little-endian bytes, wherever in the chain they stand.
        let mut steps = byte_codecs(&codecs[..at], dtype)?;
        let (serializer, size) = match (own.owner, dtype) {
            (name @ ("vlen-utf8" | "vlen-bytes"), DType::Object) if at == 0 => {
                limits::check_whole("a chunk", cells * size_of::<Value>() as u64)?;
                (Serializer::Strings { utf8: name == "vlen-utf8" }, None)
            }
            (name @ ("vlen-utf8" | "vlen-bytes"), _) | (name, DType::Object) => {
                return Err(malformed(format!("the codec {name} cannot hold {dtype} here")));
            }
            (name, _) if at > 0 && (name == "packbits" || byte_order == Some(ByteOrder::Big)) => {
                let after = if name == "packbits" { name } else { "big-endian bytes" };
                return Err(unsupported("codec", &format!("{} before {after}", short_name(&codecs[0]))));
            }
            (name, _) => {
                if name == "packbits" {
                    steps.push(Box::new(PackedBits::new(&own, dtype)?));
                }
                (Serializer::Plain(byte_order.unwrap_or(ByteOrder::Little)), Some(plain_size))
            }
        };
        steps.extend(byte_codecs(&codecs[at + 1..], dtype)?);
        Ok(Self { dtype: dtype.clone(), cells: cells as usize, serializer, chain: Chain::new(steps, size)? })
    }

    pub fn plain_bytes(&self) -> u64 {
        (self.cells * self.dtype.size()) as u64
    }

    /// If every chunk has the same.
    pub fn stored_bytes(&self) -> Option<u64> {
        self.chain.encoded_size()
    }
}

impl ChunkDecoder for ChunkCodec {
    fn decode(&self, stored: Bytes) -> Result<Cells> {
        let bytes = self.chain.decode(stored)?;
        match self.serializer {
            Serializer::Strings { utf8 } => strings(&bytes, self.cells, utf8).map(Cells::Objects),
            Serializer::Plain(_) if bytes.len() as u64 != self.plain_bytes() => {
                let found = human::count(bytes.len() as u64);
                Err(malformed(format!("it decodes to {found} bytes, not {}", human::count(self.plain_bytes()))))
            }
            Serializer::Plain(byte_order) => Ok(Cells::from_stored(&self.dtype, byte_order, bytes)),
        }
    }
}

/// A count, then a length and the bytes of each.
fn strings(mut bytes: &[u8], cells: usize, utf8: bool) -> Result<Vec<Value>> {
    let cut_short = || Error::CutShort("the chunk ends inside its strings".to_owned());
    let count = bytes.try_get_u32_le().map_err(|_| cut_short())?;
    if count as usize != cells {
        return Err(malformed(format!("it holds {count} strings, not {cells}")));
    }
    let next = |_| {
        let length = bytes.try_get_u32_le().map_err(|_| cut_short())?;
        let string = bytes.split_off(..length as usize).ok_or_else(cut_short)?.to_vec();
        if utf8 { String::from_utf8(string).map(Value::Text).map_err(malformed) } else { Ok(Value::Bytes(string)) }
    };
    (0..cells).map(next).collect()
}

/// `dtype` is the array's.
pub fn byte_codecs(codecs: &[MetadataV3], dtype: &DType) -> Result<Vec<Box<dyn Codec>>> {
    codecs.iter().map(|codec| byte_codec(codec, dtype)).collect()
}

fn byte_codec(codec: &MetadataV3, dtype: &DType) -> Result<Box<dyn Codec>> {
    let name = short_name(codec);
    let settings = CodecSettings { owner: name, json: &settings(codec) };
    Ok(match name {
        _ if is_serializer(codec) || matches!(name, "transpose" | "sharding_indexed") => {
            return Err(malformed(format!("the codec {name} is out of its place in the chain")));
        }
        "packbits" => Box::new(PackedBooleans),
        "shuffle" => Box::new(Shuffle { item_bytes: shuffled_item_bytes(&settings, dtype)? }),
        _ if let Some(compressor) = Compressor::named(name) => Box::new(compressor),
        _ if let Some(kind) = ChecksumKind::named(name) => {
            let is_usually_first = matches!(kind, ChecksumKind::Adler32 | ChecksumKind::Crc32);
            let is_first = settings.choice("location", &[("start", true), ("end", false)])?;
            Box::new(ChecksumCodec { kind, is_first: is_first.unwrap_or(is_usually_first) })
        }
        _ => Box::new(Convert::new(&settings, dtype)?.ok_or_else(|| unsupported("codec", name))?),
    })
}

pub fn shuffled_item_bytes(settings: &CodecSettings, dtype: &DType) -> Result<usize> {
    match settings.number("elementsize")? {
        None => Ok(NUMCODECS_ITEM_BYTES),
        // netCDF leaves it to the dtype, as HDF5's filter does.
        Some(0) => Ok(dtype.size().max(1)),
        Some(size) => limits::check_whole("a shuffle's elementsize", size),
    }
}

fn is_serializer(codec: &MetadataV3) -> bool {
    codec.name() == "packbits" || matches!(short_name(codec), "bytes" | "endian" | "vlen-utf8" | "vlen-bytes")
}

/// Rounding cannot be undone, and a new shape keeps the cells in their order.
fn leaves_bytes_alone(codec: &MetadataV3) -> bool {
    matches!(short_name(codec), "bitround" | "reshape" | "squeeze" | "zarrs.squeeze")
}

fn short_name(codec: &MetadataV3) -> &str {
    codec.name().strip_prefix("numcodecs.").unwrap_or(codec.name())
}

pub fn is_cell_by_cell(codec: &MetadataV3) -> bool {
    matches!(short_name(codec), "astype" | "bitround" | "fixedscaleoffset" | "quantize")
}

/// The codec's name, and its settings after the `shape` that comes out of it.
pub fn describe(codec: &MetadataV3, shape: &[u64]) -> (String, String) {
    let name = short_name(codec);
    let settings = settings(codec);
    let shape = human::shape(shape);
    let setting = |(key, value): (&String, &serde_json::Value)| match value.as_str() {
        Some(text) => format!("{key} {text:.80}"),
        None => format!("{key} {:.200}", value.to_string().replace(',', ", ")),
    };
    let listed: Vec<String> = settings.as_object().into_iter().flatten().map(setting).collect();
    let text = match name {
        "transpose" => format!("{} gives {shape}", listed.join(", ")),
        "sharding_indexed" => {
            let lengths = settings["chunk_shape"].as_array().into_iter().flatten().filter_map(|length| length.as_u64());
            let end = settings["index_location"].as_str().unwrap_or("end");
            format!("{shape} cut into {}, index at the {end}", human::shape(&Vec::from_iter(lengths)))
        }
        "bytes" | "vlen-utf8" | "vlen-bytes" => [vec![format!("{shape} laid flat")], listed].concat().join(", "),
        _ if listed.is_empty() => "no settings".to_owned(),
        _ => listed.join(", "),
    };
    (name.to_owned(), text)
}
