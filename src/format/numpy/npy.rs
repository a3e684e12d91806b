//! One array: a header that is a Python literal, then the cells or a pickle of them.

use bytes::Buf;

use super::header::HeaderFields;
use super::{Descr, long_double};
use crate::format::FileReader;
use crate::format::pickle::Pickle;
use crate::model::{ByteOrder, Caveat, Content, DType, FloatType, Node, PythonStep, Strided};
use crate::part::call_in;
use crate::source::SourceRef;
use crate::{Error, Result, limits};

const MAGIC: &[u8] = b"\x93NUMPY";
/// The name of the attribute that gives the order of the axes.
pub const LAYOUT: &str = "Layout";

pub const READER: FileReader = FileReader {
    claims: |probe| probe.head.starts_with(MAGIC),
    open: |_, member| {
        Box::pin(async move {
            let header = Header::read(&member.source).await?;
            let step = load_step(header.descr.holds_objects());
            Ok(header.open_for_python(member.source).await?.reached_by(step))
        })
    },
};

/// The array in `source`, with its storage details and no Python steps. `named` is the dtype that the file around it
/// gives, which counts only where the header says void, as it does for the types of ml_dtypes.
pub async fn open(source: SourceRef, named: Option<&DType>) -> Result<Node> {
    let mut header = Header::read(&source).await?;
    let own = &mut header.descr.dtype;
    if let Some(named) = named
        && matches!(own, DType::Void(1) | DType::Float(FloatType::BF16))
        && named.size() == own.size()
    {
        *own = named.clone();
    }
    Ok(Node { python: Vec::new(), ..header.open(source).await? })
}

/// From a path to what `np.load` returns.
pub(super) fn load_step(allow_pickle: bool) -> PythonStep {
    let after = if allow_pickle { ".open(\"rb\"), allow_pickle=True)" } else { ".open(\"rb\"))" };
    PythonStep { unpickles: allow_pickle, ..PythonStep::new(&["import numpy as np"], "np.load(", after) }
}

pub(super) struct Header {
    version: u8,
    pub descr: Descr,
    fortran_order: bool,
    shape: Vec<u64>,
    data_start: u64,
}

impl Header {
    pub async fn read(source: &SourceRef) -> Result<Self> {
        let malformed = |cause: &str| Error::malformed("npy", cause);
        let preamble = source.read(0..12).await?;
        let (version, mut length) = match preamble.strip_prefix(MAGIC) {
            Some([1, _, length @ .., _, _]) => (1, length),
            Some([version @ (2 | 3), _, length @ ..]) => (*version, length),
            Some([version, ..]) => return Err(Error::Unsupported(format!("npy version {version} is not supported"))),
            _ => return Err(malformed("it does not begin with NumPy's signature")),
        };
        let start = 8 + length.len() as u64;
        let length = length.get_uint_le(length.len());
        limits::check_header(length)?;
        let bytes = source.read(0..start + length).await?;
        let HeaderFields { descr, fortran_order, shape } = HeaderFields::of(version, &bytes, start as usize)?;
        Ok(Self { version, descr, fortran_order, shape, data_start: start + length })
    }

    /// With the steps, if any, from what `np.load` returns to what is shown.
    pub async fn open_for_python(self, source: SourceRef) -> Result<Node> {
        let node = self.open(source).await?;
        Ok(match &node.content {
            Content::Array(array) if *array.dtype() == DType::Float(FloatType::BF16) => {
                node.reached_by(PythonStep::new(&["import ml_dtypes"], "", ".view(ml_dtypes.bfloat16)"))
            }
            _ => node,
        })
    }

    async fn open(self, source: SourceRef) -> Result<Node> {
        limits::check_axes(self.shape.len())?;
        let (node, end) = match self.descr.holds_objects() {
            true => {
                let source = &source;
                let start = self.data_start;
                call_in!(read_pickle, read_objects(source: &'a SourceRef, start: u64) -> (Node, u64)).await?
            }
            false => {
                let node = self.descr.array_in(source.clone(), self.data_start, self.shape, self.fortran_order).await?;
                let end = self.data_start.saturating_add(node.outline().bytes.unwrap_or(0));
                (node, end)
            }
        };
        let node = node.with_caveat(Caveat::unread(&source, end, Some((MAGIC, "a second array"))).await?);
        Ok(node.in_format(format!("npy {}.0", self.version)))
    }
}

impl Descr {
    /// The array whose cells lie end to end from `start`, with the details of its layout.
    pub async fn array_in(self, source: SourceRef, start: u64, shape: Vec<u64>, fortran_order: bool) -> Result<Node> {
        let Self { dtype, byte_order } = self;
        let build = |dtype| {
            let cells = Strided::new(source.clone(), start, dtype, byte_order);
            if fortran_order { cells.fortran_order(shape.clone()) } else { cells.c_order(shape.clone()) }
        };
        let array = long_double::settled(dtype, build).await?;
        let long_double = match array.dtype() {
            DType::Float(float) | DType::Complex(float) if *float == FloatType::Binary128 => Some("IEEE binary128"),
            DType::Float(float) | DType::Complex(float) if float.size() > 8 => Some("x87 80-bit"),
            _ => None,
        };
        let mut node = Node::from(array);
        if shape.len() > 1 {
            node = node.with_storage_detail(LAYOUT, if fortran_order { "Fortran order" } else { "C order" });
        }
        if byte_order == ByteOrder::Big {
            node = node.with_storage_detail("Byte order", "big-endian");
        }
        if let Some(kind) = long_double {
            node = node.with_storage_detail("Long double", format!("{kind}, shown as the nearest float64"));
        }
        Ok(node)
    }
}

/// The pickle at `start`, and where it ends.
async fn read_objects(source: &SourceRef, start: u64) -> Result<(Node, u64)> {
    let pickle = Pickle::read(source.clone(), start).await?;
    let end = pickle.end;
    Ok((pickle.into_node().await?, end))
}
