//! Any region of any nest of transposes and shards, against a writer that follows the specification cell by cell.

use std::fs;

use futures::StreamExt;
use futures::executor::block_on;
use ndpeek::model::{BlockData, DType, IntType, Region, Value};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Value as Json, json};

use super::{array, open, regular, store_with};

const FILL: i32 = -1;

/// What is done to a chunk, and then to each part of it if it is a shard.
#[derive(Clone, Debug)]
struct Level {
    transposes: Vec<Vec<usize>>,
    /// How many of the next level's units, or of cells, it has along each of the array's axes.
    parts: Vec<u64>,
    /// For a shard, whether its index comes first; for a chunk, whether it is big-endian.
    flag: bool,
}

/// Cells in C order.
struct Tensor {
    shape: Vec<u64>,
    cells: Vec<i32>,
}

fn indices(shape: &[u64]) -> Vec<Vec<u64>> {
    let extend = |so_far: Vec<Vec<u64>>, length: &u64| {
        so_far.iter().flat_map(|index| (0..*length).map(move |at| [&index[..], &[at]].concat())).collect()
    };
    shape.iter().fold(vec![Vec::new()], extend)
}

fn reordered(items: &[u64], order: &[usize]) -> Vec<u64> {
    order.iter().map(|axis| items[*axis]).collect()
}

impl Tensor {
    fn of(shape: Vec<u64>, cell: impl Fn(&[u64]) -> i32) -> Self {
        Self { cells: indices(&shape).iter().map(|index| cell(index)).collect(), shape }
    }

    fn get(&self, index: &[u64]) -> i32 {
        let inside = index.iter().zip(&self.shape).all(|(at, length)| at < length);
        let position = index.iter().zip(&self.shape).fold(0, |position, (at, length)| position * length + at);
        if inside { self.cells[position as usize] } else { FILL }
    }

    fn transposed(&self, order: &[usize]) -> Self {
        Self::of(reordered(&self.shape, order), |stored| {
            let mut index = vec![0; order.len()];
            order.iter().zip(stored).for_each(|(axis, at)| index[*axis] = *at);
            self.get(&index)
        })
    }

    /// `None` if it holds only the fill value, and so is left out.
    fn part(&self, place: &[u64], shape: &[u64]) -> Option<Self> {
        let cell = |at: &[u64]| self.get(&Vec::from_iter((0..at.len()).map(|n| place[n] * shape[n] + at[n])));
        Some(Self::of(shape.to_vec(), cell)).filter(|part| part.cells.iter().any(|cell| *cell != FILL))
    }
}

/// The shape of a unit of the first level, with the array's axes in the order of `axes`.
fn unit_shape(levels: &[Level], axes: &[u64]) -> Vec<u64> {
    axes.iter().map(|axis| levels.iter().map(|level| level.parts[*axis as usize]).product()).collect()
}

fn axes_after(level: &Level, axes: &[u64]) -> Vec<u64> {
    level.transposes.iter().fold(axes.to_vec(), |axes, order| reordered(&axes, order))
}

fn codecs(levels: &[Level], axes: &[u64]) -> Vec<Json> {
    let level = &levels[0];
    let inner = &levels[1..];
    let axes = axes_after(&levels[0], axes);
    let bytes = |endian| json!({ "name": "bytes", "configuration": { "endian": endian } });
    let last = match inner {
        [] => bytes(if level.flag { "big" } else { "little" }),
        _ => json!({ "name": "sharding_indexed", "configuration": {
            "chunk_shape": unit_shape(inner, &axes), "codecs": codecs(inner, &axes),
            "index_codecs": [bytes("little")], "index_location": if level.flag { "start" } else { "end" },
        } }),
    };
    let transpose = |order| json!({ "name": "transpose", "configuration": { "order": order } });
    level.transposes.iter().map(transpose).chain([last]).collect()
}

fn encode(unit: Tensor, levels: &[Level], axes: &[u64]) -> Vec<u8> {
    let level = &levels[0];
    let inner = &levels[1..];
    let axes = axes_after(&levels[0], axes);
    let unit = level.transposes.iter().fold(unit, |unit, order| unit.transposed(order));
    if inner.is_empty() {
        let bytes = if level.flag { i32::to_be_bytes } else { i32::to_le_bytes };
        return unit.cells.into_iter().flat_map(bytes).collect();
    }
    let places = indices(&unit_shape(&levels[..1], &axes));
    let start = if level.flag { 16 * places.len() } else { 0 };
    let mut index = Vec::new();
    let mut data = Vec::new();
    for place in places {
        let part = unit.part(&place, &unit_shape(inner, &axes)).map(|part| encode(part, inner, &axes));
        let entry = part.as_ref().map_or([u64::MAX; 2], |part| [(start + data.len()) as u64, part.len() as u64]);
        index.extend(entry.into_iter().flat_map(u64::to_le_bytes));
        data.extend(part.unwrap_or_default());
    }
    if level.flag { [index, data].concat() } else { [data, index].concat() }
}

/// A shape, the levels, and a region.
fn cases() -> impl Strategy<Value = (Vec<u64>, Vec<Level>, Region)> {
    prop::collection::vec(1..8_u64, 0..=4).prop_flat_map(|shape| {
        let orders = prop::collection::vec(Just(Vec::from_iter(0..shape.len())).prop_shuffle(), 0..=2);
        let level = (orders, prop::collection::vec(1..=3_u64, shape.len()), any::<bool>());
        let level = level.prop_map(|(transposes, parts, flag)| Level { transposes, parts, flag });
        let range = |length: &u64| (0..*length, 0..*length).prop_map(|(a, b)| a.min(b)..a.max(b) + 1);
        let region = Vec::from_iter(shape.iter().map(range)).prop_map(Region);
        (Just(shape), prop::collection::vec(level, 1..=3), region)
    })
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..Default::default() })]

    #[test]
    fn any_region_of_any_layout_reads_as_it_was_written((shape, levels, region) in cases()) {
        let in_hole = |index: &[u64]| index.first().is_some_and(|at| (2..4).contains(at));
        let number = |index: &[u64]| index.iter().fold(1, |number, at| number * 10 + *at as i32);
        let whole = Tensor::of(shape.clone(), |index| if in_hole(index) { FILL } else { number(index) });
        let axes = Vec::from_iter(0..shape.len() as u64);
        let chunk_shape = unit_shape(&levels, &axes);
        let store = store_with(json!({
            "shape": shape, "data_type": "int32", "fill_value": FILL, "chunk_grid": regular(&chunk_shape),
            "chunk_key_encoding": { "name": "default", "configuration": { "separator": "." } },
            "codecs": codecs(&levels, &axes),
        }), None);
        for place in indices(&Vec::from_iter(shape.iter().zip(&chunk_shape).map(|(all, one)| all.div_ceil(*one)))) {
            if let Some(chunk) = whole.part(&place, &chunk_shape) {
                let key = place.iter().fold("c".to_owned(), |key, at| format!("{key}.{at}"));
                fs::write(store.path().join(key), encode(chunk, &levels, &axes)).unwrap();
            }
        }

        let array = array(&open(store.path()).unwrap());
        let written = |index: Vec<u64>| Value::Int(whole.get(&index).into());
        let expected = Vec::from_iter((0..region.cell_count()).map(|position| written(region.index_of(position))));
        prop_assert_eq!(block_on(array.values(&region)).unwrap(), expected);

        let mut passed = 0;
        for block in block_on(array.blocks(0..array.tiling().count()).map(Result::unwrap).collect::<Vec<_>>()) {
            for position in 0..block.region.cell_count() {
                let found = match &block.block_data {
                    BlockData::Dense(cells) => cells.value(&DType::Int(IntType::I32), position as usize),
                    BlockData::Sparse { fill, .. } => fill.value(&DType::Int(IntType::I32), 0),
                };
                prop_assert_eq!(found, written(block.index_of(position)));
                passed += 1;
            }
        }
        prop_assert_eq!(passed, whole.cells.len());
    }
}
