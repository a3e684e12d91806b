//! The one picture of every format: a lazy tree of groups, lists, tables, arrays and values.

mod array;
mod attribute;
mod caveat;
mod children;
mod dtype;
mod float;
mod memo;
mod node;
mod outline;
mod path;
mod python;
mod stacked;
mod table;
mod time;
mod value;
mod walk;

pub use self::array::{
    Annotations, Array, BitLayout, Block, BlockData, Cells, ChunkDecoder, ChunkGrid, ChunkLayout, ChunkStore, GridAxis,
    NamedAxis, Profile, Region, RegionBuilder, Selector, Slice, Span, Storage, Strided, Tiling, broadcast_shape,
    c_strides, cell_count, inverse, permuted,
};
pub use self::attribute::{Attribute, AttributeValue, Section};
pub use self::caveat::Caveat;
pub use self::children::{Fields, Items, Lazy, Members};
pub use self::dtype::{ByteOrder, DType, Field, IntType, Record, RecordFields};
pub use self::float::FloatType;
pub use self::node::{Content, FrameLibrary, Node, Role, Shared};
pub use self::outline::{Declared, Kind, Outline};
pub use self::path::FieldPath;
pub use self::python::{PythonStep, is_python_name, python_string};
pub use self::stacked::Stack;
pub use self::table::{
    BatchBuilder, BatchColumn, BatchReader, CellType, ColumnGroup, ColumnType, ColumnValues, Datum, NestedDecoder,
    Projection, RecordBatch, RowCursor, Strings, TableSchema, batch_from_nodes, begins_with_group, not_a_record,
    preview_schema, whole_schema,
};
pub use self::time::{NOT_A_TIME, TimeBase, TimeUnit, days_since_1970};
pub use self::value::{Value, ValueType};
pub use self::walk::{Visit, Walk};
