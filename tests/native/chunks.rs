//! How often a chunk or a stream is decoded, with a cache too small to hide a bad plan.

use std::cell::Cell;
use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use async_trait::async_trait;
use bytes::Bytes;
use futures::executor::block_on;
use ndpeek::Result;
use ndpeek::analysis::diff::{Tolerance, compare_cells, difference};
use ndpeek::analysis::statistics;
use ndpeek::container::Member;
use ndpeek::export::{self, Colours, Format};
use ndpeek::format::{Input, Readers};
use ndpeek::model::{Array, ByteOrder, Cells, ChunkDecoder, ChunkLayout, ChunkStore, DType, Region, Value};
use ndpeek::source::{self, Access, Inputs, Source, SourceRef, cache};
use proptest::prelude::*;

use crate::support::Scratch;
use crate::values::value_of;

/// Bytes in which a cell's value follows from its index. A chunk is stored as its place in the grid.
#[derive(Clone)]
struct Pattern {
    chunk_shape: Vec<u64>,
    decodes: Arc<AtomicU64>,
}

fn cell_at(row: u64, column: u64) -> u8 {
    (row * 7 + column) as u8
}

#[async_trait(?Send)]
impl ChunkStore for Pattern {
    async fn open(&self, index: &[u64]) -> Result<Option<SourceRef>> {
        Ok(Some(source::memory(serde_json::to_vec(index).unwrap())))
    }

    fn name(&self, index: &[u64]) -> String {
        format!("{index:?}")
    }

    fn download_bytes(&self) -> Option<u64> {
        None
    }

    fn inputs(&self) -> Inputs {
        Inputs::none()
    }
}

impl ChunkDecoder for Pattern {
    fn decode(&self, stored: Bytes) -> Result<Cells> {
        self.decodes.fetch_add(1, Ordering::SeqCst);
        let index: [u64; 2] = serde_json::from_slice(&stored).unwrap();
        let range = |axis: usize| index[axis] * self.chunk_shape[axis]..(index[axis] + 1) * self.chunk_shape[axis];
        Ok(Cells::Packed(range(0).flat_map(|row| range(1).map(move |column| cell_at(row, column))).collect()))
    }
}

/// The array, and a way to take the count of decodes since the last time.
fn chunked(shape: [u64; 2], chunk_shape: [u64; 2]) -> (Array, impl Fn() -> u64) {
    cache::set_budget(0);
    let pattern = Pattern { chunk_shape: chunk_shape.to_vec(), decodes: Arc::default() };
    let decodes = pattern.decodes.clone();
    let layout = ChunkLayout {
        dtype: DType::U8,
        shape: shape.to_vec(),
        chunk_shape: chunk_shape.to_vec(),
        fill: Cells::Packed(vec![0].into()),
        decoder: Arc::new(pattern.clone()),
    };
    (Array::chunked(layout, pattern).unwrap(), move || decodes.swap(0, Ordering::SeqCst))
}

fn plain([rows, columns]: [u64; 2]) -> Array {
    let cells: Vec<u8> = (0..rows).flat_map(|row| (0..columns).map(move |column| cell_at(row, column))).collect();
    Array::from_bytes(DType::U8, ByteOrder::Little, vec![rows, columns], cells).unwrap()
}

fn exported(array: &Array) -> Vec<u8> {
    let mut file = Vec::new();
    block_on(export::write(Format::Npy, array.clone().into(), "x", &Colours::default(), &mut file)).unwrap();
    file
}

fn values(array: &Array) -> Vec<Value> {
    block_on(array.values(&array.whole())).unwrap()
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: proptest::test_runner::RngSeed::Fixed(1), ..ProptestConfig::with_cases(200) })]

    #[test]
    fn a_slice_decodes_each_chunk_that_it_needs_once(
        chunk_shape in [1..12_u64, 1..12_u64],
        starts in [0..30_u64, 0..30_u64],
        steps in [-13..13_i64, -13..13_i64].prop_filter("a step is not zero", |steps| !steps.contains(&0)),
    ) {
        let (array, decodes) = chunked([30, 30], chunk_shape);
        let slice = format!("{}::{}, {}::{}", starts[0], steps[0], starts[1], steps[1]).parse().unwrap();
        let sliced = array.slice(&slice).unwrap();
        let wanted = plain([30, 30]).slice(&slice).unwrap();
        let spans = slice.resolve(&[30, 30]).unwrap();
        let chunks_along = |axis: usize| {
            let chunks = (0..spans[axis].count).map(|at| spans[axis].place(at) / chunk_shape[axis]);
            chunks.collect::<std::collections::HashSet<_>>().len() as u64
        };
        let needed = chunks_along(0) * chunks_along(1);

        prop_assert_eq!(exported(&sliced), exported(&wanted));
        prop_assert_eq!(decodes(), needed);
        let figures = |array| block_on(statistics(array)).unwrap();
        prop_assert_eq!(figures(&sliced).distribution, figures(&wanted).distribution);
        prop_assert_eq!(decodes(), needed);
        for axis in 0..2 {
            let mean = format!("x.mean({axis})");
            prop_assert_eq!(values(&value_of(&mean, &sliced)), values(&value_of(&mean, &wanted)));
            prop_assert_eq!(decodes(), needed);
        }
        // A slice of a slice has a grid too.
        let again = "::-2, 1::3".parse().unwrap();
        prop_assert_eq!(exported(&sliced.slice(&again).unwrap()), exported(&wanted.slice(&again).unwrap()));
    }
}

#[test]
fn an_export_of_columns_decodes_each_once() {
    let (array, decodes) = chunked([3000, 3000], [3000, 30]);
    for slice in [":", "::2", "::-1, 1::2"] {
        exported(&array.slice(&slice.parse().unwrap()).unwrap());
        assert_eq!(decodes(), 100, "{slice}");
    }
}

#[test]
fn a_pair_of_grids_decodes_each_chunk_once() {
    let shape = [600, 2400];
    for (chunks_of_a, chunks_of_b) in [([20, 2400], [600, 20]), ([100, 300], [150, 200]), ([7, 11], [7, 11])] {
        let (a, decodes_of_a) = chunked(shape, chunks_of_a);
        let (b, decodes_of_b) = chunked(shape, chunks_of_b);
        let once = [&a, &b].map(|side| side.tiling().count());
        let gaps = block_on(compare_cells([&a, &b], Tolerance::default(), |tiles| 0..tiles)).unwrap();
        assert_eq!((gaps.cells, gaps.differing), (600 * 2400, 0));
        assert_eq!([decodes_of_a(), decodes_of_b()], once);
        assert_eq!(block_on(statistics(&difference(&a, &b).unwrap())).unwrap().zeros, 600 * 2400);
        assert_eq!([decodes_of_a(), decodes_of_b()], once);
        let gaps = block_on(compare_cells([&plain(shape), &b], Tolerance::default(), |tiles| 0..tiles)).unwrap();
        assert_eq!((gaps.differing, decodes_of_b()), (0, once[1]));
    }
}

#[test]
fn grids_that_cross_beyond_memory_share_the_repeats() {
    let sides = [[16, 1 << 15], [1 << 15, 16]].map(|chunk_shape| chunked([1 << 15, 1 << 15], chunk_shape).0);
    let tiling = Array::joint_tiling(&sides);
    assert_eq!(tiling.tile(0), Region(vec![0..1 << 13, 0..1 << 13]));
}

struct Counted {
    bytes: Bytes,
    read: Cell<u64>,
}

#[async_trait(?Send)]
impl Source for Counted {
    fn size(&self) -> u64 {
        self.bytes.size()
    }

    fn access(&self) -> Access {
        Access::default()
    }

    fn inputs(self: Rc<Self>) -> Inputs {
        Inputs::none()
    }

    async fn read_within(&self, range: Range<u64>) -> Result<Bytes> {
        self.read.set(self.read.get() + range.end - range.start);
        self.bytes.read_within(range).await
    }
}

#[test]
fn a_stream_that_cannot_seek_is_read_backwards_in_two_passes() {
    let scratch = Scratch::with(
        "import zipfile
cells = np.random.default_rng(0).integers(0, 256, 16 << 12, 'u1').repeat(256)
with zipfile.ZipFile('a.npz', 'w', zipfile.ZIP_BZIP2) as archive, archive.open('x.npy', 'w') as member:
    np.save(member, cells)
np.save('reversed.npy', cells[::-1])",
    );
    let file = Rc::new(Counted { bytes: std::fs::read(scratch.path("a.npz")).unwrap().into(), read: Cell::new(0) });
    let open =
        async { Readers::default().open(Input::File(Member::new("a.npz", file.clone()))).await?.child("x").await };
    let array = block_on(block_on(open).unwrap().unwrap().as_array()).unwrap().unwrap();
    file.read.set(0);
    let reversed = exported(&array.slice(&"::-1".parse().unwrap()).unwrap());
    assert!(reversed.ends_with(&std::fs::read(scratch.path("reversed.npy")).unwrap()[128..]));
    assert!(file.read.get() <= 2 * file.size(), "{} of {}", file.read.get(), file.size());
}
