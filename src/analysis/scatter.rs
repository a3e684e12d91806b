//! Points counted on a screen-sized grid, so that any number of them can be drawn.

use indexmap::IndexSet;
use serde::{Deserialize, Serialize};

use super::numbers::to_f64;
use super::{Colouring, Scale};
use crate::model::{Array, Cells, DType, Tiling};
use crate::{Error, Result, task};

const STEP_CELLS: u64 = 256 << 10;
/// Any other words share one more colour.
const MAX_WORDS: usize = 19;
const MAX_WORD_LENGTH: usize = 40;
const MAX_SIDE: usize = 2048;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Scatter {
    /// The ranges of x and y that the grid spans.
    pub bounds: [(f64, f64); 2],
    pub side: usize,
    /// One for each square that has points.
    pub dots: Vec<Dot>,
    pub colours: Option<PointColours>,
    /// Points with a coordinate that is not finite.
    pub undrawable: u64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Dot {
    /// Its place, by rows from the lowest y.
    pub square: u32,
    pub count: u32,
    /// Of the first point in it, as is the colour.
    pub index: u64,
    /// A number, or the place of a word.
    pub colour: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum PointColours {
    Numbers(Colouring, DType),
    Words(Vec<String>),
}

impl Scatter {
    /// The middle of its square.
    pub fn place_of(&self, dot: &Dot) -> [f64; 2] {
        let steps = [dot.square as usize % self.side, dot.square as usize / self.side];
        let share = |axis: usize| (steps[axis] as f64 + 0.5) / self.side as f64;
        [0, 1].map(|axis| self.bounds[axis].0 + share(axis) * (self.bounds[axis].1 - self.bounds[axis].0))
    }
}

/// With no `bounds`, a first pass finds ones that hold every point. On a logarithmic plot, y is its base-10
/// logarithm throughout.
pub async fn scatter(
    [x, y]: [&Array; 2],
    colours: Option<&Array>,
    bounds: Option<[(f64, f64); 2]>,
    side: usize,
    is_logarithmic: bool,
) -> Result<Scatter> {
    if x.shape() != y.shape()
        || colours.is_some_and(|own| own.shape() != x.shape())
        || !x.dtype().is_real()
        || !y.dtype().is_real()
    {
        return Err(Error::Request("a scatter plot needs two arrays of numbers with one shape".to_owned()));
    }
    let mut extent = [(f64::INFINITY, f64::NEG_INFINITY); 2];
    if bounds.is_none() {
        let mut widen = |point: [f64; 2], _, _| {
            extent = [0, 1].map(|at| (extent[at].0.min(point[at]), extent[at].1.max(point[at])))
        };
        each_point([x, y], None, is_logarithmic, &mut widen).await?;
    }
    let bounds = bounds.unwrap_or(extent.map(padded));
    let side = side.clamp(1, MAX_SIDE);
    let mut dots = vec![Dot::default(); side * side];
    let mut count = |point: [f64; 2], index: u64, colour: f64| {
        let shares = [0, 1].map(|at| (point[at] - bounds[at].0) / (bounds[at].1 - bounds[at].0));
        if shares.iter().all(|share| (0.0..=1.0).contains(share)) {
            let [column, row] = shares.map(|share| ((share * side as f64) as usize).min(side - 1));
            let square = row * side + column;
            match dots[square].count {
                0 => dots[square] = Dot { square: square as u32, count: 1, index, colour },
                count => dots[square].count = count.saturating_add(1),
            }
        }
    };
    let (undrawable, words) = each_point([x, y], colours, is_logarithmic, &mut count).await?;
    dots.retain(|dot| dot.count > 0);
    let colours = match colours {
        Some(array) if array.dtype().is_real() => {
            let colouring =
                Colouring::suited(array.dtype(), &super::statistics(array).await?, None, Scale::Linear, None);
            Some(PointColours::Numbers(colouring, array.dtype().clone()))
        }
        other => other.map(|_| PointColours::Words(words.into_iter().collect())),
    };
    for array in [x, y] {
        array.inputs().check_unchanged().await?;
    }
    Ok(Scatter { bounds, side, dots, colours, undrawable })
}

fn padded((low, high): (f64, f64)) -> (f64, f64) {
    let margin = if high > low { (high - low) * 0.04 } else { (low.abs() * 0.01).max(0.5) };
    if low <= high { (low - margin, high + margin) } else { (0.0, 1.0) }
}

/// Visits the finite points, each with its index and colour. Gives the count of the others, and the colours' words.
async fn each_point(
    [x, y]: [&Array; 2],
    colours: Option<&Array>,
    is_logarithmic: bool,
    visit: &mut dyn FnMut([f64; 2], u64, f64),
) -> Result<(u64, IndexSet<String>)> {
    let tiling = Tiling::flat(x.whole(), STEP_CELLS);
    let mut words = IndexSet::new();
    let mut undrawable = 0;
    let mut index = 0;
    for number in 0..tiling.count() {
        let tile = tiling.tile(number);
        let xs = to_f64(x.dtype(), &x.read(&tile).await?);
        let ys = to_f64(y.dtype(), &y.read(&tile).await?);
        let colours = match colours {
            Some(array) => as_numbers(array.dtype(), &array.read(&tile).await?, xs.len(), &mut words),
            None => vec![0.0; xs.len()],
        };
        for ((x, y), colour) in xs.into_iter().zip(ys).zip(colours) {
            let y = if is_logarithmic { y.log10() } else { y };
            if x.is_finite() && y.is_finite() {
                visit([x, y], index, colour)
            } else {
                undrawable += 1
            }
            index += 1;
        }
        task::report("Reading points", number, tiling.count());
        task::pace().await;
    }
    Ok((undrawable, words))
}

/// A word becomes its place among `words`.
fn as_numbers(dtype: &DType, cells: &Cells, count: usize, words: &mut IndexSet<String>) -> Vec<f64> {
    let number = |at: usize| {
        let word = cells.value(dtype, at).abbreviated(MAX_WORD_LENGTH).to_string();
        let has_room = words.len() < MAX_WORDS || words.contains(&word);
        words.insert_full(if has_room { word } else { "all others".to_owned() }).0 as f64
    };
    if dtype.is_real() { to_f64(dtype, cells) } else { (0..count).map(number).collect() }
}
