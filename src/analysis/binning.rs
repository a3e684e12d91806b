//! Folds blocks of cells into the pixels of a picture.
//!
//! The rows that share a row of pixels are first combined lane by lane, which vectorises. Only that one combined
//! row is then cut into pixels.

use super::numbers::Real;
use super::{Picture, Pixel};
use crate::model::Region;

/// Sums are kept in the cells' own width, so only this many rows go into one.
const MAX_BAND_ROWS: u64 = 256;
/// A run of cells this long is worth combining by lanes too.
const LONG_RUN: usize = 16;

/// One axis of a block.
struct BlockAxis {
    length: u64,
    /// How many cells of its first pixel come before the block.
    lead: u64,
    factor: u64,
    stride: u64,
}

const ONE_CELL: BlockAxis = BlockAxis { length: 1, lead: 0, factor: 1, stride: 0 };

/// Neighbouring cells of a block that fall in one pixel.
#[derive(Clone, Copy)]
struct Run {
    length: usize,
    /// From the block's first pixel.
    pixel: usize,
}

impl BlockAxis {
    /// Both count from the block's first.
    #[inline(always)]
    fn pixel_of(&self, cell: u64) -> usize {
        ((self.lead + cell) / self.factor * self.stride) as usize
    }

    /// Each stretch of at most `limit` cells that lies within one pixel, with that pixel.
    fn stretches(&self, limit: u64) -> impl Iterator<Item = (u64, usize)> {
        let mut at = 0;
        let mut pixel = 0;
        let mut room = self.factor - self.lead;
        std::iter::from_fn(move || {
            if room == 0 {
                (pixel, room) = (pixel + self.stride as usize, self.factor);
            }
            let length = room.min(self.length - at).min(limit);
            (at, room) = (at + length, room - length);
            (length > 0).then_some((length, pixel))
        })
    }
}

/// Every combination of one stretch from each axis, in C order: its count of cells and its pixel.
fn combinations(axes: &[BlockAxis], limit: impl Fn(usize) -> u64) -> Vec<(u64, usize)> {
    let mut all = vec![(1, 0)];
    for (place, axis) in axes.iter().enumerate() {
        let extend = |(cells, pixel): &(u64, usize)| {
            let cells = *cells;
            let pixel = *pixel;
            axis.stretches(limit(place)).map(move |(length, ahead)| (cells * length, pixel + ahead))
        };
        all = all.iter().flat_map(extend).collect();
    }
    all
}

/// The block's axes that are longer than one cell, in storage order, and its pixels.
fn lay_out<'a>(picture: &'a mut Picture, region: &Region, order: &[usize]) -> (Vec<BlockAxis>, &'a mut [Pixel]) {
    let mut axes = Vec::new();
    let mut first = 0;
    for axis in order {
        let cells = &region.0[*axis];
        let factor = picture.factors[*axis];
        let stride = picture.strides[*axis];
        first += (cells.start / factor * stride) as usize;
        axes.push(BlockAxis { length: cells.end - cells.start, lead: cells.start % factor, factor, stride });
    }
    let last = first + axes.iter().map(|axis| axis.pixel_of(axis.length - 1)).sum::<usize>();
    axes.retain(|axis| axis.length > 1);
    (axes, picture.stretch(first..last + 1))
}

/// `numbers` fill `region` with its axes in `order`. Cells equal to `fill` are marked and not counted.
pub fn add_dense<T: Real>(picture: &mut Picture, region: &Region, order: &[usize], numbers: &[T], fill: Option<f64>) {
    let (mut axes, pixels) = lay_out(picture, region, order);
    while axes.len() < 2 {
        axes.insert(0, ONE_CELL);
    }
    let banded = axes[..axes.len() - 1].iter().position(|axis| axis.factor > 1).unwrap_or(axes.len() - 2);
    let outer = &axes[..banded];
    let bands = &axes[banded];
    let inner = &axes[banded + 1..];
    let width: usize = inner.iter().map(|axis| axis.length as usize).product();
    let runs = combinations(inner, |place| if place + 1 == inner.len() { 4 * MAX_BAND_ROWS } else { 1 });
    let runs: Vec<Run> = runs.into_iter().map(|(length, pixel)| Run { length: length as usize, pixel }).collect();

    let mut combined = Combined { min: Vec::new(), max: Vec::new(), sum: Vec::new() };
    let mut rest = numbers;
    for (_, corner) in combinations(outer, |_| 1) {
        for (rows, ahead) in bands.stretches(MAX_BAND_ROWS) {
            let band;
            (band, rest) = rest.split_at(rows as usize * width);
            let [min, max, sum] = combined.of(band, width);
            let mut start = 0;
            for run in &runs {
                let pixel = &mut pixels[corner + ahead + run.pixel];
                let cells = start..start + run.length;
                start = cells.end;
                let (low, high, total) = combine_run(&min[cells.clone()], &max[cells.clone()], &sum[cells.clone()]);
                if total.is_finite() && fill.is_none_or(|fill| !(low..=high).contains(&fill)) {
                    pixel.merge(&Pixel::of(low, high, total, rows * run.length as u64));
                    continue;
                }
                for value in band.chunks_exact(width).flat_map(|row| &row[cells.clone()]) {
                    pixel.merge(&Pixel::repeated((*value).into(), 1, fill));
                }
            }
        }
    }
}

/// `region`, with its axes in `order`, holds `values` at `positions`, which rise, and `background` everywhere else.
pub fn add_sparse(
    picture: &mut Picture,
    region: &Region,
    order: &[usize],
    (positions, values): (&[u64], &[f64]),
    background: f64,
    fill: Option<f64>,
) {
    let (axes, pixels) = lay_out(picture, region, order);
    let mut taken = vec![0; if positions.is_empty() { 0 } else { pixels.len() }];
    let (along, outer) = axes.split_last().unwrap_or((&ONE_CELL, &[]));
    // The row of the latest position, and its first pixel.
    let mut row = 0..0;
    let mut corner = 0;
    for (position, value) in positions.iter().zip(values) {
        if !row.contains(position) {
            let mut rest = position / along.length;
            (row, corner) = (rest * along.length..(rest + 1) * along.length, 0);
            for axis in outer.iter().rev() {
                corner += axis.pixel_of(rest % axis.length);
                rest /= axis.length;
            }
        }
        let pixel = corner + along.pixel_of(position - row.start);
        pixels[pixel].merge(&Pixel::repeated(*value, 1, fill));
        taken[pixel] += 1;
    }
    for (cells, pixel) in combinations(&axes, |_| u64::MAX) {
        let left = cells - taken.get(pixel).unwrap_or(&0);
        if left > 0 {
            pixels[pixel].merge(&Pixel::repeated(background, left, fill));
        }
    }
}

struct Combined<T> {
    min: Vec<T>,
    max: Vec<T>,
    sum: Vec<T>,
}

impl<T: Real> Combined<T> {
    /// The minimum, maximum and sum of each column of `band`. A column with NaN in it shows that by its sum.
    fn of<'a>(&'a mut self, band: &'a [T], width: usize) -> [&'a [T]; 3] {
        let (first, rest) = band.split_at(width);
        if rest.is_empty() {
            return [first; 3];
        }
        for line in [&mut self.min, &mut self.max, &mut self.sum] {
            line.clear();
            line.extend_from_slice(first);
        }
        for row in rest.chunks_exact(width) {
            add_row(row, &mut self.min, &mut self.max, &mut self.sum);
        }
        [&self.min, &self.max, &self.sum]
    }
}

fn add_row<T: Real>(row: &[T], min: &mut [T], max: &mut [T], sum: &mut [T]) {
    for (((value, min), max), sum) in row.iter().zip(min).zip(max).zip(sum) {
        *min = if *value < *min { *value } else { *min };
        *max = if *value > *max { *value } else { *max };
        *sum = *sum + *value;
    }
}

#[inline]
fn combine_run<T: Real>(min: &[T], max: &[T], sum: &[T]) -> (f64, f64, f64) {
    let mut low = min[0];
    let mut high = max[0];
    let mut total = T::ZERO;
    let mut add = |min: &[T], max: &[T], sum: &[T]| {
        for ((min, max), sum) in min.iter().zip(max).zip(sum) {
            low = if *min < low { *min } else { low };
            high = if *max > high { *max } else { high };
            total = total + *sum;
        }
    };
    let by_lanes = if sum.len() < LONG_RUN { 0 } else { sum.len() / 4 * 4 };
    if by_lanes > 0 {
        let mut lanes = (T::load([min[0]; 4]), T::load([max[0]; 4]), T::load([T::ZERO; 4]));
        for ((min, max), sum) in min.as_chunks().0.iter().zip(max.as_chunks().0).zip(sum.as_chunks().0) {
            lanes = (T::lower(lanes.0, T::load(*min)), T::higher(lanes.1, T::load(*max)), lanes.2 + T::load(*sum));
        }
        add(&T::unload(lanes.0), &T::unload(lanes.1), &T::unload(lanes.2));
    }
    add(&min[by_lanes..], &max[by_lanes..], &sum[by_lanes..]);
    (low.into(), high.into(), total.into())
}
