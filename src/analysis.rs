//! What can be learned from the model, whatever the format: statistics, pictures, queries.

mod binning;
pub mod browse;
mod categories;
mod classes;
mod colour;
pub mod config;
mod cost;
pub mod diff;
mod distribution;
pub mod expr;
mod moments;
mod numbers;
pub mod overview;
mod picture;
mod scan;
mod scatter;
mod slots;
mod spectrum;
mod statistics;
pub mod table;
mod top;

pub use self::categories::{Categories, categories};
pub use self::classes::Classes;
pub use self::colour::{ColourMap, Colouring, Mark, Painter, Rgba, Scale, Shade};
pub use self::cost::{ArrayInfo, UNASKED_DOWNLOAD_BYTES, is_costly_to_pass};
pub use self::distribution::Distribution;
pub use self::numbers::{Converter, Numbers, to_f64};
pub use self::picture::{Patch, Picture, Pixel};
pub use self::scan::{Fold, Wanted, scan, statistics};
pub use self::scatter::{Dot, PointColours, Scatter, scatter};
pub use self::slots::{SlotBatch, Slots};
pub use self::spectrum::Spectrum;
pub use self::statistics::{Extreme, Statistics};
pub use self::top::{Ranked, TopOrder, top};
use crate::sort;

/// `numbers` by rising `key`, and in their own order where keys tie.
pub fn sorted_by(numbers: impl Iterator<Item = usize>, key: &dyn Fn(usize) -> f64) -> Vec<usize> {
    let mut keyed: Vec<(u64, usize)> = numbers.map(|number| (sort::float_key(key(number)), number)).collect();
    sort::pairs(&mut keyed);
    keyed.into_iter().map(|(_, number)| number).collect()
}
