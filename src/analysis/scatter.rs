//! Points counted on a screen-sized grid, so that any number of them can be drawn.

use serde::{Deserialize, Serialize};

use super::numbers::to_f64;
use crate::model::{Array, Tiling};
use crate::{Error, Result, task};

const STEP_CELLS: u64 = 256 << 10;
const MAX_SIDE: usize = 2048;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Scatter {
    /// The ranges of x and y that the grid spans.
    pub bounds: [(f64, f64); 2],
    pub side: usize,
    /// Each square that has points: its place, by rows from the lowest y, and how many.
    pub squares: Vec<(u32, u32)>,
    /// Points with a coordinate that is not finite.
    pub undrawable: u64,
}

/// With no `bounds`, a first pass finds ones that hold every point. On a logarithmic plot, y is its base-10
/// logarithm throughout.
pub async fn scatter(
    x: &Array,
    y: &Array,
    bounds: Option<[(f64, f64); 2]>,
    side: usize,
    is_logarithmic: bool,
) -> Result<Scatter> {
    if x.shape() != y.shape() || !x.dtype().is_real() || !y.dtype().is_real() {
        return Err(Error::Request("a scatter plot needs two arrays of numbers with one shape".to_owned()));
    }
    let mut extent = [(f64::INFINITY, f64::NEG_INFINITY); 2];
    if bounds.is_none() {
        let widen =
            |point: [f64; 2]| extent = [0, 1].map(|at| (extent[at].0.min(point[at]), extent[at].1.max(point[at])));
        each_point(x, y, is_logarithmic, widen).await?;
    }
    let bounds = bounds.unwrap_or(extent.map(padded));
    let side = side.clamp(1, MAX_SIDE);
    let mut counts = vec![0_u32; side * side];
    let count = |point: [f64; 2]| {
        let shares = [0, 1].map(|at| (point[at] - bounds[at].0) / (bounds[at].1 - bounds[at].0));
        if shares.iter().all(|share| (0.0..=1.0).contains(share)) {
            let [column, row] = shares.map(|share| ((share * side as f64) as usize).min(side - 1));
            counts[row * side + column] = counts[row * side + column].saturating_add(1);
        }
    };
    let undrawable = each_point(x, y, is_logarithmic, count).await?;
    let squares = (0..).zip(counts).filter(|(_, count)| *count > 0).collect();
    Ok(Scatter { bounds, side, squares, undrawable })
}

fn padded((low, high): (f64, f64)) -> (f64, f64) {
    let margin = if high > low { (high - low) * 0.04 } else { (low.abs() * 0.01).max(0.5) };
    if low <= high { (low - margin, high + margin) } else { (0.0, 1.0) }
}

/// Visits the finite points, and counts the others.
async fn each_point(x: &Array, y: &Array, is_logarithmic: bool, mut visit: impl FnMut([f64; 2])) -> Result<u64> {
    let tiling = Tiling::flat(x.whole(), STEP_CELLS);
    let mut undrawable = 0;
    for number in 0..tiling.count() {
        let tile = tiling.tile(number);
        let xs = to_f64(x.dtype(), &x.read(&tile).await?);
        let ys = to_f64(y.dtype(), &y.read(&tile).await?);
        for (x, y) in xs.into_iter().zip(ys) {
            let y = if is_logarithmic { y.log10() } else { y };
            if x.is_finite() && y.is_finite() { visit([x, y]) } else { undrawable += 1 }
        }
        task::report("Reading points", number, tiling.count());
        task::pace().await;
    }
    Ok(undrawable)
}
