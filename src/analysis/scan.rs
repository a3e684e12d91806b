//! One pass over an array, folding statistics and a picture over each block while it is in cache.

use std::ops::Range;

use futures::TryStreamExt;
use serde::{Deserialize, Serialize};

use super::numbers::{Converter, Numbers, Real, to_f64};
use super::statistics::StatisticsBuilder;
use super::{Classes, Picture, Statistics, binning};
use crate::model::{Array, Block, BlockData, Cells, DType, Region, Tiling};
use crate::{Error, Result, task};

/// Converted cells are folded this many at a time, to stay in the second-level cache.
const STEP_CELLS: u64 = 128 << 10;

/// What a pass is to make.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Wanted {
    pub statistics: bool,
    /// The most pixels along each axis.
    pub picture: Option<Vec<u64>>,
    /// Cells with this value are marked in the picture, and take no part in its colours.
    pub fill: Option<f64>,
    /// For a picture of one cell's class in each pixel.
    pub classes: Option<Classes>,
}

pub struct Fold {
    dtype: DType,
    fill: Option<f64>,
    classes: Option<Classes>,
    statistics_builder: Option<StatisticsBuilder>,
    pub picture: Option<Picture>,
}

impl Fold {
    pub fn new(array: &Array, wanted: &Wanted) -> Result<Self> {
        let dtype = array.dtype();
        if !dtype.is_real() {
            return Err(Error::Request(format!("an array of {dtype} has no statistics or picture")));
        }
        let picture = wanted.picture.as_ref().map(|limit| Picture::new(array.shape(), array.order(), limit));
        let statistics_builder = wanted.statistics.then(|| StatisticsBuilder::new(dtype));
        Ok(Self {
            dtype: dtype.clone(),
            fill: wanted.fill,
            classes: wanted.classes.clone(),
            statistics_builder,
            picture: picture.transpose()?,
        })
    }

    /// Of what has been folded so far.
    pub fn statistics(&self) -> Option<Statistics> {
        self.statistics_builder.as_ref().map(StatisticsBuilder::statistics)
    }

    pub fn add(&mut self, block: &Block, converter: &mut Converter) {
        match &block.block_data {
            BlockData::Dense(cells) => self.add_dense(block, cells.bytes(), converter),
            BlockData::Sparse { fill, positions, cells } => self.add_sparse(block, fill, positions, cells, converter),
        }
    }

    fn add_dense(&mut self, block: &Block, mut rest: &[u8], converter: &mut Converter) {
        let mut ahead = 0;
        for stored in Tiling::flat(block.region.permuted(&block.order), STEP_CELLS).into_tiles() {
            let mut region = block.region.clone();
            block.order.iter().zip(&stored.0).for_each(|(axis, range)| region.0[*axis] = range.clone());
            let cells;
            (cells, rest) = rest.split_at(stored.cell_count() as usize * self.dtype.size());
            let index_of = |at: usize| block.index_of(ahead + at as u64);
            match converter.convert(cells) {
                Numbers::Narrow(numbers) => self.add_step(&region, &block.order, numbers, cells, &index_of),
                Numbers::Wide(numbers) => self.add_step(&region, &block.order, numbers, cells, &index_of),
            }
            ahead += stored.cell_count();
        }
    }

    fn add_step<T: Real>(
        &mut self,
        region: &Region,
        order: &[usize],
        numbers: &[T],
        cells: &[u8],
        index_of: &dyn Fn(usize) -> Vec<u64>,
    ) {
        if let Some(statistics_builder) = &mut self.statistics_builder {
            statistics_builder.add(numbers, cells, index_of);
        }
        match (&mut self.picture, &self.classes) {
            (Some(picture), Some(classes)) => {
                let seeds = first_seed(region)..;
                let drawn: Vec<f64> =
                    numbers.iter().zip(seeds).map(|(own, seed)| classes.draw((*own).into(), seed)).collect();
                binning::add_dense(picture, region, order, &drawn, self.fill);
            }
            (Some(picture), None) => binning::add_dense(picture, region, order, numbers, self.fill),
            (None, _) => {}
        }
    }

    fn add_sparse(&mut self, block: &Block, fill: &Cells, positions: &[u64], cells: &Cells, converter: &mut Converter) {
        if let Some(statistics_builder) = &mut self.statistics_builder {
            let index_of = |at: usize| block.index_of(positions[at]);
            match converter.convert(cells.bytes()) {
                Numbers::Narrow(numbers) => statistics_builder.add(numbers, cells.bytes(), &index_of),
                Numbers::Wide(numbers) => statistics_builder.add(numbers, cells.bytes(), &index_of),
            }
            let count = block.region.cell_count() - positions.len() as u64;
            if count > 0 {
                let first_gap = (0..).zip(positions).take_while(|(expected, position)| expected == *position).count();
                let index = block.index_of(first_gap as u64);
                match converter.convert(fill.bytes()) {
                    Numbers::Narrow(number) => statistics_builder.add_repeated(number[0], fill.bytes(), count, index),
                    Numbers::Wide(number) => statistics_builder.add_repeated(number[0], fill.bytes(), count, index),
                }
            }
        }
        if let Some(picture) = &mut self.picture {
            let mut values = to_f64(&self.dtype, cells);
            let mut background = to_f64(&self.dtype, fill)[0];
            if let Some(classes) = &self.classes {
                values
                    .iter_mut()
                    .zip(first_seed(&block.region)..)
                    .for_each(|(own, seed)| *own = classes.draw(*own, seed));
                // The least of draws, so that a stored entry is seen.
                background = classes.draw(background, 0);
            }
            binning::add_sparse(picture, &block.region, &block.order, (positions, &values), background, self.fill);
        }
    }
}

/// Another for each region, with room to count on from.
fn first_seed(region: &Region) -> u64 {
    region.start().into_iter().fold(1_u64, |seed, at| seed.wrapping_mul(0x100_0000_01B3).wrapping_add(at << 20)) >> 1
}

/// Folds the given `tiles` of the array, calling `after_block` with the number done. It verifies no checksum.
pub async fn scan(
    array: &Array,
    tiles: Range<u64>,
    wanted: &Wanted,
    mut after_block: impl AsyncFnMut(&mut Fold, u64) -> Result<()>,
) -> Result<Fold> {
    let mut fold = Fold::new(array, wanted)?;
    let mut converter = Converter::new(array.dtype());
    let mut blocks = array.blocks(tiles);
    let mut done = 0;
    while let Some(block) = blocks.try_next().await? {
        fold.add(&block, &mut converter);
        done += 1;
        after_block(&mut fold, done).await?;
    }
    Ok(fold)
}

/// Of the whole array, on this worker alone, with its checksums verified.
pub async fn statistics(array: &Array) -> Result<Statistics> {
    let tiles = array.tiling().count();
    let wanted = Wanted { statistics: true, ..Wanted::default() };
    let report = async |_: &mut Fold, done| {
        task::report("Reading", done, tiles);
        Ok(())
    };
    let fold = scan(array, 0..tiles, &wanted, report).await?;
    array.verify().await?;
    Ok(fold.statistics().unwrap_or_default())
}
