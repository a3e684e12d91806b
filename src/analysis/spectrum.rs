//! What a matrix's singular values say about it.

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Spectrum {
    /// The exponential of the entropy of the values' shares of their sum (Roy and Vetterli, 2007).
    pub effective_rank: f64,
    /// The largest over the smallest.
    pub condition_number: f64,
    /// How many of the largest hold nine tenths of the sum of squares.
    pub nine_tenths: usize,
}

impl Spectrum {
    /// `values` descend. `None` unless the first is above zero.
    pub fn of(values: &[f64]) -> Option<Self> {
        let largest = values.first().filter(|largest| **largest > 0.0)?;
        let scaled: Vec<f64> = values.iter().map(|value| value / largest).collect();
        let sum: f64 = scaled.iter().sum();
        let entropy: f64 = scaled.iter().filter(|own| **own > 0.0).map(|own| -own / sum * (own / sum).ln()).sum();
        let mut missing = 0.9 * scaled.iter().map(|own| own * own).sum::<f64>();
        let is_enough = |own: &f64| {
            missing -= own * own;
            missing <= 0.0
        };
        Some(Self {
            effective_rank: entropy.exp(),
            condition_number: 1.0 / scaled.last()?,
            nine_tenths: scaled.iter().position(is_enough)? + 1,
        })
    }
}
