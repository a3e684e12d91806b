//! How an array's cells lie in its files: shards within shards, and the chunks at the bottom.
//!
//! A transpose moves no bytes here. It only changes the order of the axes for whatever follows it, and the array
//! is given to the model in the order of its innermost chunks.

use std::rc::Rc;
use std::sync::Arc;

use serde::Deserialize;
use zarrs_metadata::v3::MetadataV3;

use super::codec::{self, ChunkCodec};
use super::malformed;
use super::metadata::{Metadata, configuration, lengths, settings};
use super::shard::{Sharding, ShardingSettings};
use crate::model::{DType, inverse, permuted};
use crate::{Result, human};

pub struct ShardLayout {
    /// From the outermost.
    pub shardings: Vec<Rc<Sharding>>,
    pub chunk: Unit,
    pub codec: Arc<ChunkCodec>,
    /// Each codec's name and what it makes, in the order of writing.
    pub steps: Vec<(String, String)>,
}

/// A chunk or a shard.
#[derive(Clone)]
pub struct Unit {
    /// Along the array's own axes.
    pub shape: Vec<u64>,
    /// Stored axis n is the array's axis `order[n]`.
    pub order: Vec<usize>,
}

impl Unit {
    pub fn new(shape: Vec<u64>) -> Self {
        Self { order: (0..shape.len()).collect(), shape }
    }

    pub fn stored_shape(&self) -> Vec<u64> {
        permuted(&self.shape, &self.order)
    }

    fn transpose(&mut self, codec: &MetadataV3) -> Result<()> {
        let written = &settings(codec)["order"];
        let axes = 0..self.shape.len();
        let order = match written.as_str() {
            // As in the specification's drafts.
            Some("C") => Some(axes.clone().collect()),
            Some("F") => Some(axes.clone().rev().collect()),
            _ => Vec::<usize>::deserialize(written).ok(),
        };
        let order = order.filter(|order| order.len() == axes.len() && axes.clone().all(|axis| order.contains(&axis)));
        let written = written.to_string();
        let axes = axes.len();
        let refusal = || malformed(format!("the transpose order {written:.200} is not a permutation of {axes} axes"));
        self.order = permuted(&self.order, &order.ok_or_else(refusal)?);
        Ok(())
    }
}

impl ShardLayout {
    pub fn new(metadata: &Metadata) -> Result<Self> {
        Self::of(Unit::new(metadata.chunk_shape.clone()), &metadata.dtype, &metadata.codecs)
    }

    pub fn of(mut unit: Unit, dtype: &DType, codecs: &[MetadataV3]) -> Result<Self> {
        let mut steps = Vec::new();
        let mut rest = Vec::new();
        for codec in codecs {
            // A transpose can be taken out of turn as long as what comes before it works cell by cell.
            if codec.name() == "transpose" && rest.iter().all(codec::is_cell_by_cell) {
                unit.transpose(codec)?;
            } else {
                rest.push(codec.clone());
            }
            steps.push(codec::describe(codec, &unit.stored_shape()));
        }
        match rest.split_first() {
            Some((first, wrapping)) if first.name() == "sharding_indexed" => {
                let after = steps.split_off(steps.len() - wrapping.len());
                let mut layout = Self::sharded(unit, dtype, configuration(first)?, wrapping)?;
                let inner = layout.steps.into_iter().map(|(name, text)| (format!("↳ {name}"), text));
                layout.steps = steps.into_iter().chain(inner).chain(after).collect();
                Ok(layout)
            }
            _ => {
                let codec = ChunkCodec::new(&unit.stored_shape(), dtype, &rest)?.into();
                Ok(Self { shardings: Vec::new(), chunk: unit, codec, steps })
            }
        }
    }

    fn sharded(shard: Unit, dtype: &DType, config: ShardingSettings, after: &[MetadataV3]) -> Result<Self> {
        let outer = shard.stored_shape();
        let inner = lengths(&config.chunk_shape);
        if outer.len() != inner.len() || outer.iter().zip(&inner).any(|(outer, inner)| outer % inner != 0) {
            let outer = human::shape(&outer);
            let inner = human::shape(&inner);
            return Err(malformed(format!("chunks of {inner} do not divide a shard of {outer}")));
        }
        let part = Unit { shape: permuted(&inner, &inverse(&shard.order)), order: shard.order.clone() };
        let mut layout = Self::of(part.clone(), dtype, &config.codecs)?;
        layout.shardings.insert(0, Sharding::new(shard, part.shape, &config, after)?.into());
        Ok(layout)
    }
}
