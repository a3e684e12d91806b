//! An array's metadata, with version 2 put in the terms of version 3.

use serde::de::DeserializeOwned;
use serde_json::{Value as Json, json};
use zarrs_metadata::ChunkShape;
use zarrs_metadata::v2::{ArrayMetadataV2, ArrayMetadataV2Order, MetadataV2};
use zarrs_metadata::v3::{ArrayMetadataV3, MetadataV3};

use super::document::NodeDocument;
use super::keys::ChunkKeys;
use super::{data_type, malformed};
use crate::model::{ByteOrder, Cells, DType, cell_count};
use crate::{Error, Result, limits};

pub struct Metadata {
    pub shape: Vec<u64>,
    pub dtype: DType,
    /// One cell.
    pub fill: Cells,
    /// Of what one file holds, which may be a shard.
    pub chunk_shape: Vec<u64>,
    pub keys: ChunkKeys,
    /// In the order of writing.
    pub codecs: Vec<MetadataV3>,
    pub axis_names: Vec<Option<String>>,
}

impl Metadata {
    pub fn new(document: &NodeDocument) -> Result<Self> {
        let mut metadata = if document.is_v2() { Self::from_v2(document)? } else { Self::from_v3(document)? };
        let Self { shape, chunk_shape, .. } = &metadata;
        limits::check_axes(shape.len())?;
        if shape.len() != chunk_shape.len() {
            return Err(malformed(format!("chunks of {chunk_shape:?} do not fit the shape {shape:?}")));
        }
        let names = document.fields.get("dimension_names").filter(|names| !names.is_null());
        let names =
            names.or(document.attributes.get("_ARRAY_DIMENSIONS")).and_then(|names| typed::<Vec<_>>(names).ok());
        metadata.axis_names = names.filter(|names| names.len() == shape.len()).unwrap_or_default();
        Ok(metadata)
    }

    /// Once loaded.
    pub fn bytes(&self) -> u64 {
        cell_count(&self.shape).unwrap_or(u64::MAX).saturating_mul(self.dtype.size() as u64)
    }

    fn from_v3(document: &NodeDocument) -> Result<Self> {
        let mut json = Json::from(document.fields.clone());
        as_list(&mut json["shape"]);
        let array: ArrayMetadataV3 = typed(&json)?;
        let extensions = array.additional_fields.iter().filter(|(_, field)| field.must_understand());
        let transformers = array.storage_transformers.iter().map(MetadataV3::name);
        if let Some(name) = extensions.map(|(name, _)| name.as_str()).chain(transformers).next() {
            return Err(unsupported("extension", name));
        }
        if array.chunk_grid.name() != "regular" {
            return Err(unsupported("chunk grid", array.chunk_grid.name()));
        }
        let chunk_shape = chunk_shape(&settings(&array.chunk_grid)["chunk_shape"], &json["shape"])?;
        let is_bytes = |name: &Json| name == "bytes" || name == "variable_length_bytes";
        let holds_bytes = is_bytes(&json["data_type"]) || is_bytes(&json["data_type"]["name"]);
        let dtype = data_type::from_v3(&json["data_type"], &array.codecs)?;
        Ok(Self {
            fill: fill(&dtype, holds_bytes, &json["fill_value"])?,
            dtype,
            shape: array.shape,
            chunk_shape,
            keys: ChunkKeys::new(array.chunk_key_encoding.name(), &settings(&array.chunk_key_encoding)["separator"])?,
            codecs: array.codecs,
            axis_names: Vec::new(),
        })
    }

    fn from_v2(document: &NodeDocument) -> Result<Self> {
        let mut json = Json::from(document.fields.clone());
        // zarrs knows fewer dtypes than NumPy does.
        let descr = data_type::from_v2(&std::mem::replace(&mut json["dtype"], "|u1".into()))?;
        let keys = ChunkKeys::new("v2", &std::mem::replace(&mut json["dimension_separator"], ".".into()))?;
        as_list(&mut json["shape"]);
        json["chunks"] = chunk_shape(&json["chunks"], &json["shape"])?.into();
        let holds_bytes = json["filters"][0]["id"] == "vlen-bytes";
        let fill = fill(&descr.dtype, holds_bytes, &std::mem::take(&mut json["fill_value"]))?;
        let array: ArrayMetadataV2 = typed(&json)?;

        let mut codecs = Vec::new();
        if array.order == ArrayMetadataV2Order::F {
            let order: Vec<usize> = (0..array.shape.len()).rev().collect();
            codecs.push(typed(&json!({ "name": "transpose", "configuration": { "order": order } }))?);
        }
        // Objects are turned into bytes by their first filter.
        if descr.dtype != DType::Object {
            let endian = if descr.byte_order == ByteOrder::Big { "big" } else { "little" };
            codecs.push(typed(&json!({ "name": "bytes", "configuration": { "endian": endian } }))?);
        }
        codecs.extend(array.filters.iter().flatten().chain(&array.compressor).map(codec_from_v2));
        Ok(Self {
            shape: array.shape,
            dtype: descr.dtype,
            fill,
            chunk_shape: lengths(&array.chunks),
            keys,
            codecs,
            axis_names: Vec::new(),
        })
    }
}

/// R's writers leave the brackets off a single length.
fn as_list(lengths: &mut Json) {
    if lengths.is_number() {
        *lengths = json!([lengths]);
    }
}

fn fill(dtype: &DType, holds_bytes: bool, json: &Json) -> Result<Cells> {
    if holds_bytes && *dtype == DType::Object { data_type::fill_of_bytes(json) } else { data_type::fill(dtype, json) }
}

/// zarr-python lets an axis with no cells have chunks with none.
fn chunk_shape(written: &Json, shape: &Json) -> Result<Vec<u64>> {
    let mut written = written.clone();
    as_list(&mut written);
    let lengths = typed::<Vec<u64>>(&written)?.into_iter().enumerate();
    let length = |(axis, length): (usize, u64)| (length > 0 || shape[axis] == 0).then_some(length.max(1));
    lengths.map(length).collect::<Option<_>>().ok_or_else(|| malformed("a chunk's lengths must be nonzero"))
}

fn codec_from_v2(codec: &MetadataV2) -> MetadataV3 {
    MetadataV3::new_with_configuration(format!("numcodecs.{}", codec.id()), codec.configuration().clone())
}

pub fn lengths(shape: &ChunkShape) -> Vec<u64> {
    shape.iter().map(|length| length.get()).collect()
}

fn typed<T: DeserializeOwned>(json: &Json) -> Result<T> {
    T::deserialize(json).map_err(malformed)
}

pub fn configuration<T: DeserializeOwned>(extension: &MetadataV3) -> Result<T> {
    typed(&settings(extension)).map_err(|error| error.within(extension.name()))
}

/// Always an object.
pub fn settings(extension: &MetadataV3) -> Json {
    Json::Object(extension.configuration().cloned().unwrap_or_default().into())
}

pub fn unsupported(kind: &str, name: &str) -> Error {
    Error::Unsupported(format!("the Zarr {kind} \"{name:.80}\" is not supported"))
}
