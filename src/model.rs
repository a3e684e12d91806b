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
mod scan;
mod stacked;
mod table;
mod time;
mod value;
mod walk;

pub use self::array::{
    Annotations, Array, BitLayout, Block, Cells, ChunkDecoder, ChunkGrid, ChunkLayout, ChunkStore, Filling, GridAxis,
    Mosaic, NamedAxis, Profile, Region, Selector, Slice, Span, Storage, Strided, Tiling, c_strides, cell_count,
    inverse, permuted,
};
pub use self::attribute::{Attribute, AttributeValue, Section};
pub use self::caveat::Caveat;
pub use self::children::{Fields, Items, Lazy, Members};
pub use self::dtype::{ByteOrder, DType, Field, IntType, Record};
pub use self::float::FloatType;
pub use self::node::{Content, FrameLibrary, Node, Role, Shared};
pub use self::outline::{Declared, Kind, Outline};
pub use self::path::FieldPath;
pub use self::python::{PythonStep, is_python_name, python_string};
pub use self::scan::{Datum, Row, Scan, not_a_record};
pub use self::stacked::Stack;
pub use self::table::first_columns;
pub use self::time::{NOT_A_TIME, TimeBase, TimeUnit, days_since_1970};
pub use self::value::Value;
pub use self::walk::{Visit, Walk};
