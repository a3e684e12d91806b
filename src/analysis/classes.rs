//! A picture of classes in which each keeps its share of the pixels, which no mean of their numbers would do.
//!
//! Each cell becomes a random number that ends in its class. A pixel's maximum is then one of its cells, picked evenly.

use serde::{Deserialize, Serialize};

use super::Pixel;

/// More than there can be classes.
const CLASS_STEP: u64 = 16;
/// Added for a rare class, which thus wins every pixel that it is in.
const RARE: u64 = 1 << 40;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Classes {
    /// In rising order, each with whether it is rare.
    pub values: Vec<(f64, bool)>,
}

impl Classes {
    /// `seed` differs from cell to cell. A value that is no class stays as it is, to be marked.
    pub fn draw(&self, value: f64, seed: u64) -> f64 {
        let Some(class) = self.values.iter().position(|(own, _)| *own == value) else { return value };
        // Two rounds of a multiplicative hash leave no pattern along rows or columns.
        let mixed = seed.wrapping_mul(0x9E37_79B9_7F4A_7C15);
        let random = (mixed ^ (mixed >> 29)).wrapping_mul(0xBF58_476D_1CE4_E5B9) >> 32;
        // Far from any value that marks a fill.
        (RARE * (2 + u64::from(self.values[class].1)) + random * CLASS_STEP + class as u64) as f64
    }

    /// Of a pixel whose cells have been through [`Self::draw`].
    pub fn of_pixel(pixel: &Pixel) -> usize {
        (pixel.max as u64 % CLASS_STEP) as usize
    }
}
