//! The `sharding_indexed` codec, read by range: the index first, then only the parts that are wanted.

use std::rc::Rc;
use std::sync::Arc;

use serde::Deserialize;
use zarrs_metadata::ChunkShape;
use zarrs_metadata::v3::MetadataV3;

use super::codec::{ChunkCodec, byte_codecs};
use super::layout::{ShardLayout, Unit};
use super::malformed;
use crate::codec::Chain;
use crate::model::{Cells, ChunkDecoder, DType, IntType, c_strides, inverse, permuted};
use crate::source::{self, SourceRef, SourceWindow};
use crate::{Result, limits};

const INDEX_TYPE: DType = DType::Int(IntType::U64);
const ABSENT: (u64, u64) = (u64::MAX, u64::MAX);

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ShardingSettings {
    pub chunk_shape: ChunkShape,
    pub codecs: Vec<MetadataV3>,
    index_codecs: Vec<MetadataV3>,
    #[serde(default)]
    index_location: IndexLocation,
}

#[derive(Default, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum IndexLocation {
    Start,
    #[default]
    End,
}

pub struct Sharding {
    pub shard: Unit,
    /// Along the array's own axes.
    part_shape: Vec<u64>,
    index_codec: Arc<ChunkCodec>,
    /// For each stored axis of the shard, and then from an offset to its length.
    index_strides: Vec<u64>,
    index_bytes: u64,
    index_is_first: bool,
    /// Codecs over the whole shard, which must then be decoded whole.
    wrapping: Chain,
}

pub struct Shard {
    source: SourceRef,
    index: Cells,
}

impl Sharding {
    pub fn new(shard: Unit, part_shape: Vec<u64>, config: &ShardingSettings, wrapping: &[MetadataV3]) -> Result<Self> {
        let counts = shard.order.iter().map(|axis| shard.shape[*axis] / part_shape[*axis]).chain([2]).collect();
        let index = ShardLayout::of(Unit::new(counts), &INDEX_TYPE, &config.index_codecs)?;
        let index_bytes = index.codec.stored_bytes().filter(|_| index.shardings.is_empty());
        let index_bytes = index_bytes.ok_or_else(|| malformed("a shard's index must have a fixed size"))?;
        limits::check_header(index_bytes)?;
        Ok(Self {
            index_strides: permuted(&c_strides(&index.chunk.stored_shape()), &inverse(&index.chunk.order)),
            index_codec: index.codec,
            index_bytes,
            index_is_first: config.index_location == IndexLocation::Start,
            wrapping: Chain::new(byte_codecs(wrapping, &DType::U8)?, None)?,
            shard,
            part_shape,
        })
    }

    pub async fn open(&self, mut source: SourceRef) -> Result<Rc<Shard>> {
        if !self.wrapping.is_empty() {
            source = source::memory(self.wrapping.decode(source.read_whole("a shard").await?)?);
        }
        source.require(self.index_bytes)?;
        let start = if self.index_is_first { 0 } else { source.size() - self.index_bytes };
        let index = self.index_codec.decode(source.read(start..start + self.index_bytes).await?);
        Ok(Rc::new(Shard { source, index: index.map_err(|error| error.within("the shard's index"))? }))
    }

    /// The stored bytes of the part of `shard` in which the array's `cell` lies, unless that part is absent.
    pub fn part(&self, shard: &Shard, cell: &[u64]) -> Result<Option<SourceRef>> {
        let places = self.shard.order.iter().map(|axis| cell[*axis] % self.shard.shape[*axis] / self.part_shape[*axis]);
        let entry: u64 = places.zip(&self.index_strides).map(|(place, stride)| place * stride).sum();
        let number = |at: u64| IntType::U64.decode(&shard.index.bytes()[at as usize * 8..]) as u64;
        match (number(entry), number(entry + self.index_strides[cell.len()])) {
            ABSENT => Ok(None),
            (offset, length) => SourceWindow::over(shard.source.clone(), offset, length).map(Some),
        }
    }

    /// The memory that an open shard holds.
    pub fn bytes_held(&self, shard: &Shard) -> u64 {
        self.index_bytes + if self.wrapping.is_empty() { 0 } else { shard.source.size() }
    }
}
