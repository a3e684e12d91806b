//! What can be learned from the model, whatever the format: statistics, pictures, queries.

mod binning;
pub mod browse;
mod categories;
mod colour;
pub mod config;
mod cost;
pub mod diff;
mod distribution;
mod expression;
mod moments;
mod numbers;
pub mod overview;
mod picture;
mod reduce;
mod scan;
mod scatter;
mod slots;
mod statistics;
pub mod table;

pub use self::categories::{Categories, categories};
pub use self::colour::{ColourMap, Colouring, Mark, Painter, Rgba, Scale, Shade};
pub use self::cost::{ArrayInfo, UNASKED_DOWNLOAD_BYTES, is_costly_to_pass};
pub use self::distribution::Distribution;
pub use self::expression::{ComplexPart, Expression};
pub use self::numbers::{Converter, Numbers, to_f64};
pub use self::picture::{Patch, Picture, Pixel};
pub use self::reduce::Reduction;
pub use self::scan::{Fold, Wanted, scan, statistics};
pub use self::scatter::{Scatter, scatter};
pub use self::slots::{SlotBatch, Slots};
pub use self::statistics::{Extreme, Statistics};

/// `numbers` by rising `key`, and in their own order where keys tie.
pub fn sorted_by(numbers: impl Iterator<Item = usize>, key: &dyn Fn(usize) -> f64) -> Vec<usize> {
    let mut keyed: Vec<(f64, usize)> = numbers.map(|number| (key(number), number)).collect();
    sort_keyed(&mut keyed);
    keyed.into_iter().map(|(_, number)| number).collect()
}

/// Apart, so that the page has one copy of the sort.
fn sort_keyed(keyed: &mut [(f64, usize)]) {
    keyed.sort_unstable_by(|one, other| one.0.total_cmp(&other.0).then(one.1.cmp(&other.1)));
}
