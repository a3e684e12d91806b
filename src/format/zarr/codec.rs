//! From the stored bytes of one chunk to its cells.

mod checksum;
mod compressor;
mod filter;

use std::borrow::Cow;

use bytes::{Buf, Bytes};
use zarrs::array::{ArrayToBytesCodecTraits, ChunkShape, Codec, CodecChain, DataType, FillValue};
use zarrs::metadata::v3::MetadataV3;
use zarrs::plugin::PluginCreateError;

use self::checksum::Checksum;
use self::compressor::Compressor;
use self::filter::Filter;
use super::metadata::{settings, unsupported};
use super::settings::Settings;
use super::{data_type, malformed};
use crate::model::{ByteOrder, Cells, DType, Value, cell_count};
use crate::{Error, Result, human, limits};

pub struct ChunkCodec {
    dtype: DType,
    cells: usize,
    serializer: Serializer,
    bytes: ByteCodecs,
}

enum Serializer {
    Plain(ByteOrder),
    /// `vlen-utf8` and `vlen-bytes`, which zarrs decodes without checking lengths.
    Strings {
        utf8: bool,
    },
    /// Any other array codecs.
    Zarrs {
        chain: CodecChain,
        shape: ChunkShape,
        data_type: DataType,
    },
}

impl ChunkCodec {
    pub fn new(shape: &[u64], dtype: &DType, codecs: &[MetadataV3]) -> Result<Self> {
        let cells = cell_count(shape).unwrap_or(u64::MAX);
        let plain = limits::check_whole("a chunk", cells.saturating_mul(dtype.size().max(1) as u64))? as u64;
        let is_serializer = |codec| matches!(short_name(codec), "bytes" | "endian" | "vlen-utf8" | "vlen-bytes");
        let is_packbits = |codec: &MetadataV3| codec.name() == "packbits";
        let Some(at) = codecs.iter().position(|codec| is_serializer(codec) || is_packbits(codec)) else {
            return Err(match codecs.iter().find(|codec| ByteCodec::new(codec, dtype).is_err()) {
                Some(codec) => unsupported("codec", short_name(codec)),
                None => malformed("no codec turns the chunk into bytes"),
            });
        };
        let (before, own, after) = (&codecs[..at], &codecs[at], &codecs[at + 1..]);
        let byte_orders = [("little", ByteOrder::Little), ("big", ByteOrder::Big)];
        let byte_order = Settings { owner: own.name(), json: &settings(own) }.choice("endian", &byte_orders)?;
        let byte_order = byte_order.unwrap_or(ByteOrder::Little);
        // The filters of numcodecs work on flat little-endian bytes, wherever in the chain they stand.
        let only_filters = before.iter().all(|codec| matches!(ByteCodec::new(codec, dtype), Ok(ByteCodec::Filter(_))));
        let (serializer, byte_codecs, size) = match (short_name(own), dtype) {
            (name @ ("vlen-utf8" | "vlen-bytes"), DType::Object) if before.is_empty() => {
                limits::check_whole("a chunk", cells * size_of::<Value>() as u64)?;
                (Serializer::Strings { utf8: name == "vlen-utf8" }, after.to_vec(), None)
            }
            (name @ ("vlen-utf8" | "vlen-bytes"), _) | (name, DType::Object) => {
                return Err(malformed(format!("the codec {name} cannot hold {dtype} here")));
            }
            ("bytes" | "endian", _) if only_filters && (before.is_empty() || byte_order == ByteOrder::Little) => {
                (Serializer::Plain(byte_order), [before, after].concat(), Some(plain))
            }
            _ => (Serializer::from_zarrs(shape, dtype, &codecs[..=at])?, after.to_vec(), None),
        };
        let bytes = ByteCodecs::new(&byte_codecs, size, dtype)?;
        Ok(Self { dtype: dtype.clone(), cells: cells as usize, serializer, bytes })
    }

    pub fn plain_bytes(&self) -> u64 {
        (self.cells * self.dtype.size()) as u64
    }

    /// If every chunk has the same.
    pub fn stored_bytes(&self) -> Option<u64> {
        self.bytes.stored_bytes
    }

    pub fn decode(&self, stored: Bytes) -> Result<Cells> {
        let bytes = self.bytes.decode(stored)?;
        let (bytes, byte_order) = match &self.serializer {
            Serializer::Strings { utf8 } => return strings(&bytes, self.cells, *utf8).map(Cells::Objects),
            Serializer::Plain(byte_order) => (bytes, *byte_order),
            Serializer::Zarrs { chain, shape, data_type } => {
                let unused_fill = FillValue::new(vec![0; self.dtype.size()]);
                let cells = chain.decode(Cow::Borrowed(&bytes), shape, data_type, &unused_fill, &Default::default());
                (cells.map_err(malformed)?.into_fixed().map_err(malformed)?.into_owned().into(), ByteOrder::Little)
            }
        };
        if bytes.len() as u64 != self.plain_bytes() {
            let (found, expected) = (human::count(bytes.len() as u64), human::count(self.plain_bytes()));
            return Err(malformed(format!("it decodes to {found} bytes, not {expected}")));
        }
        Ok(Cells::from_stored(&self.dtype, byte_order, bytes))
    }
}

impl Serializer {
    fn from_zarrs(shape: &[u64], dtype: &DType, codecs: &[MetadataV3]) -> Result<Self> {
        codecs.iter().try_for_each(|codec| zarrs_codec(codec).map(drop))?;
        Ok(Self::Zarrs {
            chain: CodecChain::from_metadata(codecs).map_err(malformed)?,
            shape: shape.iter().filter_map(|length| (*length).try_into().ok()).collect(),
            data_type: data_type::to_zarrs(dtype).ok_or_else(|| unsupported("codec", codecs[0].name()))?,
        })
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

/// Codecs from bytes to bytes.
pub struct ByteCodecs {
    /// In the order of writing, each with its name and, where that is known, the size of what it was given.
    steps: Vec<(String, ByteCodec, Option<u64>)>,
    stored_bytes: Option<u64>,
}

enum ByteCodec {
    Compressor(Compressor),
    Filter(Filter),
    Checksum(Checksum),
}

impl ByteCodec {
    fn new(codec: &MetadataV3, dtype: &DType) -> Result<Self> {
        if let Some(compressor) = Compressor::named(short_name(codec)) {
            return Ok(Self::Compressor(compressor));
        }
        let settings = Settings { owner: short_name(codec), json: &settings(codec) };
        if let Some(filter) = Filter::new(&settings, dtype)? {
            return Ok(Self::Filter(filter));
        }
        if let Some(checksum) = Checksum::new(&settings)? {
            return Ok(Self::Checksum(checksum));
        }
        zarrs_codec(codec)?;
        Err(malformed(format!("the codec {} is out of its place in the chain", codec.name())))
    }
}

impl ByteCodecs {
    /// `size` is that of the bytes that the first codec is given.
    pub fn new(codecs: &[MetadataV3], mut size: Option<u64>, dtype: &DType) -> Result<Self> {
        let mut steps = Vec::new();
        for metadata in codecs {
            let (codec, given) = (ByteCodec::new(metadata, dtype)?, size);
            size = size.and_then(|size| match &codec {
                ByteCodec::Compressor(_) => None,
                ByteCodec::Filter(filter) => Some(filter.stored_bytes(size)),
                ByteCodec::Checksum(_) => Some(size + checksum::BYTES as u64),
            });
            limits::check_whole("a chunk", size.unwrap_or(0))?;
            steps.push((short_name(metadata).to_owned(), codec, given));
        }
        Ok(Self { steps, stored_bytes: size })
    }

    pub fn is_empty(&self) -> bool {
        self.steps.is_empty()
    }

    pub fn decode(&self, stored: Bytes) -> Result<Bytes> {
        self.steps.iter().rev().try_fold(stored, |bytes, (name, codec, size)| match codec {
            ByteCodec::Compressor(compressor) => compressor.decode(&bytes, *size).map(Bytes::from),
            ByteCodec::Filter(filter) => filter.decode(&bytes).map(Bytes::from),
            ByteCodec::Checksum(checksum) => checksum.decode(&bytes, name),
        })
    }
}

fn zarrs_codec(codec: &MetadataV3) -> Result<Codec> {
    Codec::from_metadata(codec).map_err(|error| match error {
        PluginCreateError::Unsupported(_) => unsupported("codec", short_name(codec)),
        error => malformed(error).within(codec.name()),
    })
}

fn short_name(codec: &MetadataV3) -> &str {
    codec.name().strip_prefix("numcodecs.").unwrap_or(codec.name())
}

pub fn is_cell_by_cell(codec: &MetadataV3) -> bool {
    matches!(short_name(codec), "astype" | "bitround" | "fixedscaleoffset" | "quantize")
}

/// The codec's name, and its settings after the `shape` that comes out of it.
pub fn describe(codec: &MetadataV3, shape: &[u64]) -> (String, String) {
    let (name, settings, shape) = (short_name(codec), settings(codec), human::shape(shape));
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
