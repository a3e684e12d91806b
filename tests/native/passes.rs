//! The short cuts that a pass takes change no figure, and skip no checksum.

use futures::executor::block_on;
use ndpeek::analysis;
use ndpeek::model::{Array, ByteOrder, DType, FloatType, IntType, Value};

use crate::support::{Scratch, ndpeek};
use crate::values::value_of;

/// Flips a bit this far through a member's stored bytes.
const SPOIL: &str = "import zipfile
def spoil(name, member, share):
    found, data = zipfile.ZipFile(name).getinfo(member), bytearray(open(name, 'rb').read())
    data[found.header_offset + int(found.compress_size * share)] ^= 1
    open(name, 'wb').write(data)
";

#[test]
fn a_flipped_bit_on_the_way_to_a_slice_is_refused() {
    let save = "np.savez_compressed('w', w=np.random.default_rng(0).random((40, 20_000)))";
    let folder = Scratch::with(&format!("{SPOIL}{save}\nspoil('w.npz', 'w.npy', 0.3)"));
    let file = folder.path("w.npz");
    let output = folder.path("row.npy");
    let cause = ndpeek(&[&"export", &file, &"/w", &"--slice", &"38", &"--output", &output]).refusal();
    assert!(cause.contains("corrupt") && !output.exists(), "{cause}");
}

#[test]
fn a_flipped_bit_in_any_share_of_a_sparse_matrix_is_refused() {
    let folder = Scratch::with(&format!(
        "{SPOIL}import scipy.sparse as sp
matrix = sp.csr_array(np.random.default_rng(0).random((1000, 1000)))
for share in 0.1, 0.9:
    sp.save_npz(f'{{share}}', matrix, compressed=False)
    spoil(f'{{share}}.npz', 'data.npy', share)"
    ));
    for name in ["0.1.npz", "0.9.npz"] {
        let cause = ndpeek(&[&"info", &folder.path(name), &"--json"]).refusal();
        assert!(cause.contains("data.npy is corrupt"), "{cause}");
    }
}

#[test]
fn a_mask_is_counted_exactly() {
    let cells: Vec<u8> = (0..100_000).map(|at| u8::from(at % 5 == 0) + u8::from(at == 99_999) * 7).collect();
    let mask = Array::from_bytes(DType::U8, ByteOrder::Little, vec![100_000], cells).unwrap();
    let counts = block_on(analysis::statistics(&mask)).unwrap().distribution.distinct(9);
    assert_eq!(counts, Some(vec![(0.0, 79_999), (1.0, 20_000), (7.0, 1)]));
}

#[test]
fn magnitudes_survive_the_ends_of_float64() {
    for scale in [1.0, 2_f64.powi(700), 2_f64.powi(-700), f64::INFINITY] {
        let parts = [3.0 * scale, -4.0 * scale].map(f64::to_le_bytes).concat();
        let array = Array::from_bytes(DType::Complex(FloatType::F64), ByteOrder::Little, vec![1], parts).unwrap();
        let magnitude = value_of("abs(x)", &array);
        assert_eq!(block_on(magnitude.values(&magnitude.whole())).unwrap()[0].as_f64(), Some(5.0 * scale));
    }
}

#[test]
fn extremes_along_an_axis_keep_every_digit() {
    let cells = [u64::MAX - 1, u64::MAX, 3, 1 << 63].map(u64::to_le_bytes).concat();
    let array = Array::from_bytes(DType::Int(IntType::U64), ByteOrder::Little, vec![2, 2], cells).unwrap();
    for (reduction, expected) in [("x.max(1)", [u64::MAX, 1 << 63]), ("x.min(0)", [3, 1 << 63])] {
        let reduced = value_of(reduction, &array);
        assert_eq!(block_on(reduced.values(&reduced.whole())).unwrap(), expected.map(|value| Value::Int(value.into())));
    }
}

#[test]
fn a_long_double_just_past_a_tie_rounds_up() {
    let one = 0x3FFF_u128 << 112;
    let half_step = 1 << 59;
    let nearest = [one | half_step, one | half_step | 1].map(|bits| FloatType::Binary128.decode(&bits.to_le_bytes()));
    assert_eq!(nearest, [1.0, 1.0 + f64::EPSILON]);
}
