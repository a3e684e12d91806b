//! How xtructure lays bits out: a field by itself in whole blocks, or all of a class's fields in words and a tail.

use async_trait::async_trait;

use crate::model::{Array, BitLayout, Cells, Content, DType, Node, Profile, PythonStep, Region, Storage, cell_count};
use crate::source::Inputs;
use crate::{Error, Result, human};

const UNPACK: &str = "def unpack_bits(rows, bits, shape, dtype, first_bit=0):
    count = int(np.prod(shape))
    stream = np.unpackbits(rows.view(np.uint8), axis=-1, bitorder=\"little\")[..., first_bit:][..., : count * bits]
    values = stream.reshape(*rows.shape[:-1], count, bits) @ (1 << np.arange(bits, dtype=np.uint32))
    return values.reshape([*rows.shape[:-1], *shape]).astype(dtype)";
const JOIN: &str = "def packed_rows(members):
    return np.concatenate([np.ascontiguousarray(members[\"words\"], \"<u4\").view(np.uint8), members[\"tail\"]], axis=-1)";

/// The values packed in `stored`, an array of bytes, with what the packing saves.
pub fn unpack(stored: Node, layout: &BitLayout) -> Result<Node> {
    let Content::Array(rows) = &stored.content else {
        return Err(Error::Request("only an array of bytes can be unpacked".to_owned()));
    };
    let array = rows.unpack_bits(layout)?;
    let packed_bytes = (u128::from(array.cell_count()) * u128::from(layout.bits)).div_ceil(8) as u64;
    let packed = human::bytes(packed_bytes);
    let unpacked = human::bytes(array.bytes());
    let sizes = format!("{} a value: {packed} stored, {unpacked} unpacked", human::counted(layout.bits.into(), "bit"));

    let BitLayout { bits, shape, dtype, first_bit } = layout;
    let mut node = Node { content: Content::Array(array), ..stored }.with_storage_detail("Packed", sizes);
    let arguments = format!(", {bits}, {shape:?}, \"{dtype}\", {first_bit})");
    node.python.push(PythonStep::new(&["import numpy as np", UNPACK], "unpack_bits(", &arguments));
    Ok(node)
}

/// The bytes that a field packed by itself takes in each row: whole blocks of `lcm(bits, 8)` bits.
pub fn padded_bytes(layout: &BitLayout) -> u64 {
    let block_bytes = u64::from(layout.bits >> layout.bits.trailing_zeros().min(3));
    layout.end_bit().div_ceil(8 * block_bytes) * block_bytes
}

/// How many words and how many bytes of tail hold a row of `bits` bits.
pub fn aggregate_shape(bits: u64) -> (u64, u64) {
    match bits % 32 {
        rest @ 1..=16 => (bits / 32, rest.div_ceil(8)),
        _ => (bits.div_ceil(32), 0),
    }
}

/// Each row's `uint32` words and then its `uint8` tail, as bytes. The two must have the same batch shape.
pub fn aggregate_rows(words: Array, tail: Array) -> Result<Node> {
    let mut shape = words.shape().to_vec();
    let word_bytes = 4 * shape.pop().unwrap_or(0);
    shape.push(word_bytes + tail.shape().last().unwrap_or(&0));
    let rows = Array::new(DType::U8, shape, Aggregate { words, word_bytes, tail })?;
    Ok(Node::from(rows).reached_by(PythonStep::new(&["import numpy as np", JOIN], "packed_rows(", ")")))
}

struct Aggregate {
    words: Array,
    word_bytes: u64,
    tail: Array,
}

#[async_trait(?Send)]
impl Storage for Aggregate {
    async fn read(&self, region: &Region) -> Result<Cells> {
        let Some((bytes, batch)) = region.0.split_last() else { return Ok(Cells::concat(Vec::new())) };
        let in_words = bytes.start.min(self.word_bytes)..bytes.end.min(self.word_bytes);
        let whole_words = in_words.start / 4..in_words.end.div_ceil(4);
        let in_tail = bytes.start.saturating_sub(self.word_bytes)..bytes.end.saturating_sub(self.word_bytes);
        let words = self.words.read(&Region([batch, &[whole_words]].concat())).await?;
        let tail = self.tail.read(&Region([batch, &[in_tail]].concat())).await?;

        let rows = cell_count(&Region(batch.to_vec()).shape()).unwrap_or(1) as usize;
        let word_stride = words.bytes().len() / rows;
        let tail_stride = tail.bytes().len() / rows;
        let ahead = in_words.start as usize % 4;
        let taken = (in_words.end - in_words.start) as usize;
        let mut joined = Vec::with_capacity(region.cell_count() as usize);
        for row in 0..rows {
            joined.extend_from_slice(&words.bytes()[row * word_stride + ahead..][..taken]);
            joined.extend_from_slice(&tail.bytes()[row * tail_stride..][..tail_stride]);
        }
        Ok(Cells::Packed(joined.into()))
    }

    fn profile(&self) -> Profile {
        Profile { chunks: None, ..self.words.profile() }
    }

    fn inputs(&self) -> Inputs {
        [&self.words, &self.tail].into_iter().map(Array::inputs).collect()
    }
}
