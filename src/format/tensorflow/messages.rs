//! The protobuf messages, with only the fields that ndpeek reads.
//! <https://github.com/tensorflow/tensorflow/tree/master/tensorflow/core/protobuf>

use std::collections::BTreeMap;

use bytes::Bytes;
use prost::{Message, Oneof};

use crate::Result;

pub fn decode<M: Message + Default>(bytes: Bytes) -> Result<M> {
    M::decode(bytes).map_err(super::malformed)
}

#[derive(Message, PartialEq)]
pub struct BundleHeader {
    #[prost(int32, tag = "1")]
    pub shard_count: i32,
    #[prost(bool, tag = "2")]
    pub is_big_endian: bool,
}

#[derive(Message, PartialEq)]
pub struct BundleEntry {
    #[prost(int32, tag = "1")]
    pub dtype: i32,
    #[prost(message, required, tag = "2")]
    pub shape: Shape,
    #[prost(int32, tag = "3")]
    pub shard: i32,
    #[prost(uint64, tag = "4")]
    pub offset: u64,
    #[prost(uint64, tag = "5")]
    pub size: u64,
    #[prost(fixed32, tag = "6")]
    pub masked_crc: u32,
    #[prost(message, repeated, tag = "7")]
    pub slices: Vec<TensorSlice>,
}

#[derive(Message, PartialEq)]
pub struct Shape {
    #[prost(message, repeated, tag = "2")]
    pub axes: Vec<Dim>,
    #[prost(bool, tag = "3")]
    pub has_unknown_rank: bool,
}

#[derive(Message, PartialEq)]
pub struct Dim {
    /// -1 if unknown.
    #[prost(int64, tag = "1")]
    pub size: i64,
}

#[derive(Message, PartialEq)]
pub struct TensorSlice {
    #[prost(message, repeated, tag = "1")]
    pub extents: Vec<SliceExtent>,
}

#[derive(Message, PartialEq)]
pub struct SliceExtent {
    #[prost(int64, tag = "1")]
    pub start: i64,
    /// Absent for the whole axis.
    #[prost(int64, optional, tag = "2")]
    pub length: Option<i64>,
}

#[derive(Message, PartialEq)]
pub struct SavedModel {
    #[prost(message, repeated, tag = "2")]
    pub meta_graphs: Vec<MetaGraph>,
}

#[derive(Message, PartialEq)]
pub struct MetaGraph {
    #[prost(message, required, tag = "1")]
    pub info: MetaInfo,
    /// Absent if a TensorFlow 1 graph has no variables.
    #[prost(bytes = "bytes", optional, tag = "3")]
    pub saver: Option<Bytes>,
    #[prost(btree_map = "string, message", tag = "5")]
    pub signatures: BTreeMap<String, Signature>,
    #[prost(message, required, tag = "7")]
    pub object_graph: ObjectGraph,
}

#[derive(Message, PartialEq)]
pub struct MetaInfo {
    #[prost(string, repeated, tag = "4")]
    pub tags: Vec<String>,
    #[prost(string, tag = "5")]
    pub tensorflow_version: String,
}

#[derive(Message, PartialEq)]
pub struct Signature {
    #[prost(btree_map = "string, message", tag = "1")]
    pub inputs: BTreeMap<String, TensorInfo>,
    #[prost(btree_map = "string, message", tag = "2")]
    pub outputs: BTreeMap<String, TensorInfo>,
}

#[derive(Message, PartialEq)]
pub struct TensorInfo {
    #[prost(int32, tag = "2")]
    pub dtype: i32,
    #[prost(message, required, tag = "3")]
    pub shape: Shape,
    #[prost(bytes = "bytes", optional, tag = "4")]
    pub sparse: Option<Bytes>,
    #[prost(message, optional, tag = "5")]
    pub composite: Option<Composite>,
}

#[derive(Message, PartialEq)]
pub struct Composite {
    #[prost(message, required, tag = "1")]
    pub spec: TypeSpec,
}

#[derive(Message, PartialEq)]
pub struct ObjectGraph {
    #[prost(message, repeated, tag = "1")]
    pub objects: Vec<GraphObject>,
    #[prost(btree_map = "string, message", tag = "2")]
    pub traces: BTreeMap<String, Trace>,
}

#[derive(Message, PartialEq)]
pub struct GraphObject {
    #[prost(message, repeated, tag = "1")]
    pub children: Vec<Reference>,
    #[prost(message, optional, tag = "6")]
    pub function: Option<SavedFunction>,
}

#[derive(Message, PartialEq)]
pub struct Reference {
    #[prost(uint32, tag = "1")]
    pub object: u32,
    #[prost(string, tag = "2")]
    pub name: String,
}

#[derive(Message, PartialEq)]
pub struct SavedFunction {
    #[prost(string, repeated, tag = "1")]
    pub traces: Vec<String>,
}

/// Each is a [`Structure`], left encoded so that a bad one spoils only its own trace.
#[derive(Message, PartialEq)]
pub struct Trace {
    #[prost(bytes = "bytes", tag = "3")]
    pub inputs: Bytes,
    #[prost(bytes = "bytes", tag = "4")]
    pub outputs: Bytes,
}

#[derive(Message, PartialEq)]
pub struct Structure {
    #[prost(oneof = "StructureKind", tags = "1, 11, 12, 13, 14, 31, 32, 33, 34, 35, 51, 52, 53, 54")]
    pub kind: Option<StructureKind>,
}

#[derive(Oneof, PartialEq)]
pub enum StructureKind {
    #[prost(message, tag = "1")]
    None(()),
    #[prost(double, tag = "11")]
    Float(f64),
    #[prost(sint64, tag = "12")]
    Int(i64),
    #[prost(string, tag = "13")]
    Text(String),
    #[prost(bool, tag = "14")]
    Bool(bool),
    #[prost(message, tag = "31")]
    Shape(Shape),
    #[prost(int32, tag = "32")]
    DType(i32),
    #[prost(message, tag = "33")]
    TensorSpec(TensorSpec),
    #[prost(message, tag = "34")]
    TypeSpec(TypeSpec),
    #[prost(message, tag = "35")]
    BoundedTensorSpec(TensorSpec),
    #[prost(message, tag = "51")]
    List(ListValue),
    #[prost(message, tag = "52")]
    Tuple(ListValue),
    #[prost(message, tag = "53")]
    Dict(DictValue),
    #[prost(message, tag = "54")]
    NamedTuple(NamedTuple),
}

#[derive(Message, PartialEq)]
pub struct TensorSpec {
    #[prost(message, required, tag = "2")]
    pub shape: Shape,
    #[prost(int32, tag = "3")]
    pub dtype: i32,
}

#[derive(Message, PartialEq)]
pub struct TypeSpec {
    #[prost(int32, tag = "1")]
    pub class: i32,
    #[prost(message, optional, boxed, tag = "2")]
    pub state: Option<Box<Structure>>,
    #[prost(string, tag = "3")]
    pub class_name: String,
}

#[derive(Message, PartialEq)]
pub struct ListValue {
    #[prost(message, repeated, tag = "1")]
    pub items: Vec<Structure>,
}

#[derive(Message, PartialEq)]
pub struct DictValue {
    #[prost(message, repeated, tag = "1")]
    pub entries: Vec<DictEntry>,
}

#[derive(Message, PartialEq)]
pub struct NamedTuple {
    #[prost(string, tag = "1")]
    pub name: String,
    #[prost(message, repeated, tag = "2")]
    pub fields: Vec<DictEntry>,
}

#[derive(Message, PartialEq)]
pub struct DictEntry {
    #[prost(string, tag = "1")]
    pub key: String,
    #[prost(message, required, tag = "2")]
    pub value: Structure,
}
