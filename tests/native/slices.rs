//! However an array is laid out, a slice of it is that slice of its values, and a pass over it agrees with a plain loop.

use async_trait::async_trait;
use futures::executor::block_on;
use ndpeek::analysis::{self, Mark, Wanted};
use ndpeek::model::{
    Array, BlockData, ByteOrder, Cells, ChunkGrid, DType, Field, IntType, Profile, Record, Region, Selector, Slice,
    Span, Storage, Strided, Value, c_strides,
};
use ndpeek::source::Inputs;
use ndpeek::{Result, source};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use crate::values::value_of;

const I32: DType = DType::Int(IntType::I32);

fn seeded() -> Config {
    Config { cases: 200, rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() }
}

fn indices(shape: &[u64]) -> impl Iterator<Item = Vec<u64>> {
    let whole = Region::whole(shape);
    (0..whole.cell_count()).map(move |position| whole.index_of(position))
}

/// Differs from cell to cell, in no order, with many zeros.
fn value_at(index: &[u64]) -> i32 {
    let mixed = index.iter().fold(17_u64, |mixed, at| (mixed * 31 + at * 7919) % 10_007) as i32;
    if mixed % 3 == 0 { 0 } else { mixed - 5000 }
}

/// The cells placed at `strides`, with junk between them.
fn stored(shape: &[u64], strides: &[u64], size: usize, cell: impl Fn(i32) -> Vec<u8>) -> Vec<u8> {
    let offset = |index: &[u64]| index.iter().zip(strides).map(|(at, stride)| at * stride).sum::<u64>() as usize * size;
    let mut bytes = vec![0xAB; offset(shape) + size];
    indices(shape).for_each(|index| bytes[offset(&index)..][..size].copy_from_slice(&cell(value_at(&index))));
    bytes
}

/// Chunks of two cells a side, each given as the cells that are not zero.
struct SparseChunks(Array);

#[async_trait(?Send)]
impl Storage for SparseChunks {
    async fn read(&self, region: &Region) -> Result<Cells> {
        self.0.read(region).await
    }

    async fn read_block(&self, region: &Region) -> Result<BlockData> {
        let values = self.0.values(region).await?;
        let (positions, values) = (0..).zip(values).filter(|(_, value)| *value != Value::Int(0)).unzip();
        let fill = Cells::from_values(&I32, vec![Value::Int(0)])?;
        Ok(BlockData::Sparse { fill, positions, cells: Cells::from_values(&I32, values)? })
    }

    fn inputs(&self) -> Inputs {
        Inputs::none()
    }

    fn profile(&self) -> Profile {
        Profile { chunks: Some(ChunkGrid::new(vec![2; self.0.shape().len()])), ..Profile::default() }
    }
}

fn every_layout(shape: &[u64], order: &[usize]) -> Vec<(&'static str, Array)> {
    let little = |value: i32| value.to_le_bytes().to_vec();
    let strided = |strides: &[u64], byte_order, cell: fn(i32) -> Vec<u8>| {
        let bytes = source::memory(stored(shape, strides, 4, cell));
        Strided::new(bytes, 0, I32, byte_order).with_strides(shape.to_vec(), strides).unwrap()
    };
    let strides_in = |order: &[usize], padding: u64| {
        let padded: Vec<u64> = order.iter().map(|axis| shape[*axis] + padding).collect();
        let mut strides = vec![0; shape.len()];
        order.iter().zip(c_strides(&padded)).for_each(|(axis, stride)| strides[*axis] = stride * (1 + padding));
        strides
    };
    let reversed: Vec<usize> = (0..shape.len()).rev().collect();
    let fortran = |size, cell: fn(i32) -> Vec<u8>, dtype| {
        let bytes = source::memory(stored(shape, &strides_in(&reversed, 0), size, cell));
        Strided::new(bytes, 0, dtype, ByteOrder::Little).fortran_order(shape.to_vec()).unwrap()
    };
    let field = Field { name: "x".to_owned(), dtype: I32, byte_order: ByteOrder::Big, offset: 2, shape: Vec::new() };
    let record = DType::Record(Record { fields: vec![field.clone()].into(), size: 7 });
    let plain = strided(&c_strides(shape), ByteOrder::Little, little);
    vec![
        ("C order", plain.clone()),
        ("Fortran order", fortran(4, little, I32)),
        ("big-endian with gaps", strided(&strides_in(order, 1), ByteOrder::Big, |value| value.to_be_bytes().to_vec())),
        (
            "a record's field",
            fortran(7, |value| [&[9, 9][..], &value.to_be_bytes(), &[9]].concat(), record).field(&field).unwrap(),
        ),
        ("sparse chunks", Array::new(I32, shape.to_vec(), SparseChunks(plain)).unwrap()),
    ]
}

/// What Python's `range(length)[selector]` holds, found by walking it.
fn picked(selector: Selector, length: u64) -> Vec<u64> {
    let length = length as i64;
    let from_end = |at: i64| if at < 0 { at + length } else { at };
    let Selector::Range { start, stop, step } = selector else {
        return if let Selector::Index(at) = selector {
            vec![from_end(at) as u64]
        } else {
            (0..length as u64).collect()
        };
    };
    let step = step.unwrap_or(1);
    let mut all: Vec<i64> = (0..length).collect();
    if step < 0 {
        all.reverse();
    }
    all.retain(|at| start.is_none_or(|start| (at - from_end(start)) * step >= 0));
    all.retain(|at| stop.is_none_or(|stop| (from_end(stop) - at) * step > 0));
    all.into_iter().step_by(step.unsigned_abs() as usize).map(|at| at as u64).collect()
}

fn selector(length: u64) -> impl Strategy<Value = Selector> {
    let length = length as i64;
    let steps = prop::sample::select(vec![-3, -1, 1, 1, 2, 5]);
    let bound = move || prop::option::of(-length - 2..length + 2);
    let range = (bound(), bound(), prop::option::of(steps)).prop_map(|(start, stop, step)| Selector::Range {
        start,
        stop,
        step,
    });
    prop_oneof![1 => (-length..length).prop_map(Selector::Index), 2 => range, 2 => Just(Selector::ALL)]
}

/// A shape, an order of its axes, and a slice of it.
fn cases() -> impl Strategy<Value = (Vec<u64>, Vec<usize>, Vec<Selector>)> {
    let shapes = prop_oneof![prop::collection::vec(1..6_u64, 0..5), prop::collection::vec(1..45_u64, 1..3)];
    shapes.prop_flat_map(|shape| {
        let selectors: Vec<_> = shape.iter().map(|length| selector(*length)).collect();
        (Just(shape.clone()), Just((0..shape.len()).collect::<Vec<_>>()).prop_shuffle(), selectors)
    })
}

fn read_all(array: &Array) -> Vec<f64> {
    block_on(array.values(&array.whole())).unwrap().iter().map(|value| value.as_f64().unwrap()).collect()
}

fn check_pass(array: &Array, values: &[f64], limit: u64) {
    let wanted = Wanted { statistics: true, picture: Some(vec![limit; array.shape().len()]), ..Wanted::default() };
    let fold = block_on(analysis::scan(array, 0..array.tiling().count(), &wanted, async |_, _| Ok(()))).unwrap();
    let statistics = fold.statistics().unwrap();
    let picture = fold.picture.unwrap();
    let extremes = |values: &[f64]| {
        (values.iter().copied().fold(f64::MAX, f64::min), values.iter().copied().fold(f64::MIN, f64::max))
    };
    let mean = |values: &[f64]| values.iter().sum::<f64>() / values.len() as f64;
    let squares: Vec<f64> = values.iter().map(|value| (value - mean(values)).powi(2)).collect();
    assert_eq!((statistics.cells(), statistics.range()), (values.len() as u64, Some(extremes(values))));
    assert_eq!(statistics.zeros as usize, values.iter().filter(|value| **value == 0.0).count());
    assert!((statistics.mean().unwrap() - mean(values)).abs() < 1e-8);
    assert!((statistics.std().unwrap() - mean(&squares).sqrt()).abs() < 1e-8);
    for extreme in [statistics.min.unwrap(), statistics.max.unwrap()] {
        assert_eq!(block_on(array.values(&Region::cell(&extreme.index))).unwrap(), [extreme.value]);
    }
    let mut cells_by_pixel = std::collections::BTreeMap::<Vec<u64>, Vec<f64>>::new();
    for (index, value) in indices(array.shape()).zip(values) {
        cells_by_pixel
            .entry(index.iter().zip(&picture.factors).map(|(at, factor)| at / factor).collect())
            .or_default()
            .push(*value);
    }
    for (place, cells) in cells_by_pixel {
        let pixel = picture.pixel(&place);
        assert_eq!(((pixel.min, pixel.max), pixel.count()), (extremes(&cells), cells.len() as u64));
        assert!((pixel.mean().unwrap() - mean(&cells)).abs() < 1e-8);
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn a_slice_and_a_pass_over_it_match_the_values((shape, order, selectors) in cases(), limit in 1..5_u64) {
        let picks: Vec<Vec<u64>> = selectors.iter().zip(&shape).map(|(selector, length)| picked(*selector, *length)).collect();
        let counts: Vec<u64> = picks.iter().map(|picks| picks.len() as u64).collect();
        let place = |index: Vec<u64>| index.iter().zip(&picks).map(|(at, picks)| picks[*at as usize]).collect::<Vec<_>>();
        let expected: Vec<f64> = indices(&counts).map(|index| value_at(&place(index)).into()).collect();
        let slice: Slice = Slice(selectors).to_string().parse().unwrap();
        for (layout, array) in every_layout(&shape, &order) {
            let sliced = array.slice(&slice).unwrap();
            prop_assert_eq!(&read_all(&sliced), &expected, "{}", layout);
            if !expected.is_empty() {
                check_pass(&sliced, &expected, limit);
            }
        }
    }

    #[test]
    fn a_reduction_matches_the_values((shape, order, _) in cases()) {
        prop_assume!(!shape.is_empty());
        let axis = order[0];
        let mut rest = shape.clone();
        let depth = rest.remove(axis);
        for reduction in ["mean", "min", "max"] {
            let reduce = |index: Vec<u64>| {
                let line = (0..depth).map(|at| f64::from(value_at(&[&index[..axis], &[at], &index[axis..]].concat())));
                match reduction {
                    "mean" => line.sum::<f64>() / depth as f64,
                    "min" => line.fold(f64::MAX, f64::min),
                    _ => line.fold(f64::MIN, f64::max),
                }
            };
            let expected: Vec<f64> = indices(&rest).map(reduce).collect();
            for (layout, array) in every_layout(&shape, &order) {
                let reduced = value_of(&format!("x.{reduction}({axis})"), &array);
                prop_assert_eq!(&read_all(&reduced), &expected, "{}", layout);
                check_pass(&reduced, &expected, 3);
            }
        }
    }
}

fn floats(shape: Vec<u64>, values: impl Iterator<Item = f64>) -> Array {
    Array::from_bytes(DType::F64, ByteOrder::Little, shape, values.flat_map(f64::to_le_bytes).collect::<Vec<_>>())
        .unwrap()
}

#[test]
fn one_bad_cell_marks_only_its_own_pixel() {
    let planted = |at| match at {
        123_456 => f64::NAN,
        200_001 => f64::NEG_INFINITY,
        299_999 => 1e9,
        _ => f64::from(at % 7),
    };
    let array = floats(vec![500, 600], (0..300_000).map(planted));
    let wanted = Wanted { statistics: true, picture: Some(vec![10, 10]), ..Wanted::default() };
    let fold = block_on(analysis::scan(&array, 0..array.tiling().count(), &wanted, async |_, _| Ok(()))).unwrap();
    let statistics = fold.statistics().unwrap();
    let picture = fold.picture.unwrap();
    assert_eq!((statistics.first_nan, statistics.first_inf), (Some(vec![205, 456]), Some(vec![333, 201])));
    let marked: Vec<_> = indices(&[10, 10]).filter_map(|place| Some((picture.pixel(&place).mark()?, place))).collect();
    assert_eq!(marked, [(Mark::NaN, vec![4, 7]), (Mark::NegativeInfinity, vec![6, 3])]);
    assert_eq!((picture.pixel(&[9, 9]).max, picture.pixel(&[9, 8]).max), (1e9, 6.0));
}

#[test]
fn quantiles_are_exact_for_few_values_and_close_for_many() {
    let quantiles = |count: u32, origin: f64| {
        let array = floats(
            vec![count.into()],
            (0..count).map(|at| origin + f64::from(at * 7919 % count) / f64::from(count - 1)),
        );
        let values = block_on(analysis::statistics(&array)).unwrap().distribution;
        (values.is_exact(), [0.1, 0.5, 0.99].map(|share| (values.quantile(share).unwrap() - origin - share).abs()))
    };
    let (is_exact, errors) = quantiles(1000, 0.0);
    assert!(is_exact && errors.iter().all(|error| *error < 1e-12), "{errors:?}");
    for origin in [0.0, -0.5, 1e9] {
        let (is_exact, errors) = quantiles(200_000, origin);
        assert!(!is_exact && errors.iter().all(|error| *error < 0.005), "{origin}: {errors:?}");
    }
}

#[test]
fn deviations_survive_the_ends_of_float64() {
    for size in [1e-200, 1e300, f64::MAX] {
        let array = floats(vec![10_000], (0..10_000).map(|at| if at < 5000 { size } else { -size }));
        let statistics = block_on(analysis::statistics(&array)).unwrap();
        assert!(
            (statistics.std().unwrap() / size - 1.0).abs() < 1e-12 && (statistics.mean().unwrap() / size).abs() < 1e-12
        );
    }
}

#[test]
fn a_long_stepped_slice_is_read_in_parts() {
    let array = floats(vec![1_200_000], (0..1_200_000).map(f64::from));
    let backwards = Span { start: 1_199_999, count: 4, step: -300_001, keeps_axis: true };
    assert_eq!(
        read_all(&array.slice(&Slice(vec![backwards.into()])).unwrap()),
        [1_199_999.0, 899_998.0, 599_997.0, 299_996.0]
    );
}
