//! Packed bits against a plain reference, and xtructure archives beyond the fixtures.

use futures::executor::block_on;
use ndpeek::analysis::SlotBatch;
use ndpeek::model::{Array, BitLayout, ByteOrder, DType, Fields, IntType, Node, Region, Value, c_strides};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use tempfile::tempdir;

use crate::support::{ndpeek, python};

const DTYPES: [&str; 8] = ["bool", "uint8", "int8", "uint16", "int16", "uint32", "int64", "float32"];

/// One bit at a time, with ones in the bits that hold no value.
fn pack(values: &[u32], layout: &BitLayout, row_bytes: usize) -> Vec<u8> {
    let mut row = vec![0xFF; row_bytes];
    let stream = values.iter().flat_map(|value| (0..layout.bits).map(move |bit| value >> bit & 1));
    for (place, bit) in (layout.first_bit as usize..).zip(stream) {
        row[place / 8] ^= (1 - bit as u8) << (place % 8);
    }
    row
}

fn cast(value: u32, dtype: &DType) -> Value {
    match dtype {
        DType::Bool => Value::Bool(value != 0),
        DType::Int(int) => Value::Int(int.decode(&u64::from(value).to_le_bytes())),
        DType::Float(float) => Value::Float(f64::from(value as f32), *float),
        _ => unreachable!(),
    }
}

/// A shape, and a region of it.
fn boxed() -> impl Strategy<Value = (Vec<u64>, Region)> {
    let axis = (1..12_u64).prop_flat_map(|length| (Just(length), 0..length, 1..=length));
    prop::collection::vec(axis, 0..4).prop_map(|axes| {
        let range = |(length, start, count): &(u64, u64, u64)| *start..(start + count).min(*length);
        (axes.iter().map(|axis| axis.0).collect(), Region(axes.iter().map(range).collect()))
    })
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 96, rng_seed: RngSeed::Fixed(6), failure_persistence: None, ..Default::default() })]

    #[test]
    fn any_region_at_every_width_reads_as_it_was_packed(
        (shape, region) in boxed(), batch_axes in 0..4_usize, first_bit in 0..20_u64, dtype in 0..DTYPES.len(), seed: u32,
    ) {
        let (batch, own) = shape.split_at(batch_axes.min(shape.len()));
        let dtype = DType::from_name(DTYPES[dtype]).unwrap();
        for bits in 1..=32 {
            let noise = |place: u64| (place as u32 ^ seed).wrapping_mul(0x9E37_79B9) >> (32 - bits);
            let values: Vec<u32> = (0..shape.iter().product()).map(noise).collect();
            let layout = BitLayout { bits, first_bit, shape: own.to_vec(), dtype: dtype.clone() };
            let row_bytes = layout.end_bit().div_ceil(8) + u64::from(seed % 3);
            let rows = values.chunks(own.iter().product::<u64>() as usize);
            let bytes: Vec<u8> = rows.flat_map(|row| pack(row, &layout, row_bytes as usize)).collect();
            let stored = Array::from_bytes(DType::U8, ByteOrder::Little, [batch, &[row_bytes]].concat(), bytes).unwrap();

            let unpacked = stored.unpack_bits(&layout).unwrap();
            for region in [&region, &unpacked.whole()] {
                let place = |cell| region.index_of(cell).iter().zip(c_strides(&shape)).map(|(at, stride)| at * stride).sum::<u64>();
                let wanted: Vec<Value> = (0..region.cell_count()).map(|cell| cast(values[place(cell) as usize], &dtype)).collect();
                prop_assert_eq!(block_on(unpacked.values(region)).unwrap(), wanted, "{} bits", bits);
            }
        }
    }
}

#[test]
fn a_layout_must_fit_its_rows() {
    let bytes = Array::from_bytes(DType::U8, ByteOrder::Little, vec![2, 3], vec![0; 6]).unwrap();
    let refusal = |bits, shape| bytes.unpack_bits(&BitLayout::new(bits, shape)).err().map(|error| error.to_string());
    assert_eq!(refusal(3, vec![8]), None);
    assert!(refusal(3, vec![9]).unwrap().contains("needs 4 bytes, but a row has 3"));
    assert!(refusal(3, vec![u64::MAX, 2]).unwrap().contains("a row has 3"));
    assert!(refusal(0, vec![1]).unwrap().contains("1 to 32 bits"));
    assert!(refusal(33, vec![0]).unwrap().contains("1 to 32 bits"));
}

#[test]
fn a_slot_is_unused_only_if_every_field_is_at_its_fill_value() {
    // Each slot of the first field takes more than one read.
    let wide = 600_000;
    let field = |own: u64, used: &[usize]| {
        let mut cells = vec![0xFF; 5 * own as usize * 2];
        used.iter().for_each(|cell| cells[cell * 2] = 7);
        let array = Array::from_bytes(DType::Int(IntType::U16), ByteOrder::Little, vec![5, own], cells).unwrap();
        Node::from(array.annotated(|notes| (notes.batch_axes, notes.fill) = (1, Some(Value::Int(0xFFFF))))).into()
    };
    let fields =
        Fields::from([("a".to_owned(), field(wide, &[2 * wide as usize - 1])), ("b".to_owned(), field(3, &[3, 14]))]);
    let slots = block_on(async { SlotBatch::under(Node::group(fields)).await.unwrap().slots(false).await }).unwrap();
    assert_eq!((slots.unused, slots.total, slots.fields), (Some(3), 5, 2));
}

#[test]
fn a_badly_packed_field_spoils_only_itself() {
    let folder = tempdir().unwrap();
    let code = "import numpy as np
def packed(name, data, shape, bits):
    parts = {'data': np.array(data, 'u1'), 'shape': np.array(shape, 'i4'), 'bits': np.array([bits], 'u1')}
    return {f'{name}.__xtructure_bitpack__.{part}': array for part, array in parts.items()}
np.savez('a.npz', __xtructure_class_name__='State', __xtructure_class_module__='game',
    **packed('good.data', [0xDD, 1, 0], [3], 3), **packed('short', [1], [9], 3), **packed('wide', [1] * 9, [1], 40),
    **packed('negative', [1], [-1], 1), **{'lone.__xtructure_bitpack__.data': np.zeros(3, 'u1')})";
    python(folder.path(), code);
    let info = |path: &str| ndpeek(&[&"info", &folder.path().join("a.npz"), &path, &"--json"]);
    assert!(info("/good/data").success().contains(r#""min":3,"max":7"#));
    for (path, cause) in
        [("/short", "cut short"), ("/wide", "not 40"), ("/negative", "counts"), ("/lone", "shape.npy is missing")]
    {
        let message = info(path).refusal();
        assert!(message.contains(cause), "{message}");
    }
}
