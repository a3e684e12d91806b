//! The key to a plot's colours and marks.

use super::ticks::{Tick, value_ticks};
use crate::analysis::{ColourMap, Colouring, Mark, Pixel, Rgba, Scale};
use crate::human::significant;
use crate::model::DType;

const RAMP_STOPS: u32 = 64;

#[derive(Clone, Default, PartialEq)]
pub struct Legend {
    pub ramp: Option<Ramp>,
    pub swatches: Vec<Swatch>,
    /// Lines under the plot.
    pub notes: Vec<String>,
}

#[derive(Clone, PartialEq)]
pub struct Ramp {
    /// From the low end.
    pub colours: Vec<Rgba>,
    pub ticks: Vec<Tick>,
    /// Whether values lie below it, and above.
    pub is_exceeded: [bool; 2],
    pub title: String,
}

#[derive(Clone, PartialEq)]
pub struct Swatch {
    pub colour: Rgba,
    pub name: String,
    pub is_ring: bool,
}

impl Swatch {
    pub fn new(colour: Rgba, name: &str) -> Self {
        Self { colour, name: name.to_owned(), is_ring: false }
    }
}

impl Legend {
    /// `seen` is everything in the picture as one pixel, which says which marks to list and if the range cuts values off.
    pub fn of_colours(colouring: &Colouring, dtype: &DType, seen: &Pixel, title: &str) -> Self {
        let Colouring { map, scale, range, categories, .. } = colouring;
        let category = |(number, value): (usize, &f64)| match dtype {
            DType::Bool => Swatch::new(ColourMap::nth(number), if *value == 0.0 { "False" } else { "True" }),
            _ => Swatch::new(ColourMap::nth(number), &significant(*value, 16)),
        };
        let is_categorical = *map == ColourMap::Categories;
        let ramp = (!is_categorical).then(|| Ramp {
            colours: (0..=RAMP_STOPS).map(|stop| map.colour(f64::from(stop) / f64::from(RAMP_STOPS))).collect(),
            ticks: value_ticks(dtype, *scale, *range, 8.0),
            is_exceeded: [seen.min < range.0, seen.max > range.1],
            title: title.to_owned(),
        });
        let categories = categories.iter().enumerate().filter(|_| is_categorical).map(category);
        Self { ramp, swatches: categories.chain(marks(colouring, seen)).collect(), notes: Vec::new() }
    }
}

pub fn marks(colouring: &Colouring, seen: &Pixel) -> impl Iterator<Item = Swatch> {
    let is_present = |mark: &Mark| {
        seen.has(*mark) || (*mark == Mark::NotPositive && colouring.scale == Scale::Log && seen.min <= 0.0)
    };
    Mark::ALL.into_iter().filter(is_present).map(|mark| Swatch::new(colouring.mark_colour(mark), mark.name()))
}
