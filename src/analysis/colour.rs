//! From a pixel's numbers to its colour, for the page and for exported pictures.

use serde::{Deserialize, Serialize};

use super::{Classes, Distribution, Picture, Pixel, Statistics};
use crate::model::DType;

pub type Rgba = [u8; 4];

/// Where a larger share of the cells is NaN, it is a mask and no alarm.
const MASK_SHARE: f64 = 0.05;
const MIN_MASKED_CELLS: u64 = 16;
const MASK_COLOUR: Rgba = [190, 193, 199, 255];
/// A class that would be in a smaller share of the pixels is shown in all that it is in.
const RARE_SHARE: f64 = 0.02;
const STEPS: usize = 256;
const SAMPLED_PIXELS: usize = 4096;
/// A picture that uses less of its range than this looks washed out.
const FAINTEST_SHARE: f64 = 0.3;
/// This share of the values at each end may be outliers.
const TAIL: f64 = 0.001;
/// A log scale spans at most this ratio unless told otherwise.
const LOG_SPAN: f64 = 1e12;
/// A symmetric log scale is linear within this share of its range from zero.
const LINEAR_SHARE: f64 = 1e-3;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ColourMap {
    #[default]
    Viridis,
    Magma,
    Cividis,
    Turbo,
    Grey,
    /// Blue below the middle of the range, and red above.
    Diverging,
    /// For angles.
    Cyclic,
    /// A colour for each of a few values.
    Categories,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Scale {
    #[default]
    Linear,
    Log,
    Symlog,
}

/// Which of its cells' values a pixel shows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Shade {
    /// The mean, unless one of them is an outlier.
    #[default]
    Auto,
    Mean,
    Min,
    Max,
}

/// A cell that has no place on the colour scale. The gravest comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mark {
    NaN,
    PositiveInfinity,
    NegativeInfinity,
    Fill,
    /// Zero or less, on a log scale.
    NotPositive,
}

impl Mark {
    pub const ALL: [Self; 5] =
        [Self::NaN, Self::PositiveInfinity, Self::NegativeInfinity, Self::Fill, Self::NotPositive];

    pub fn name(self) -> &'static str {
        ["NaN", "+inf", "−inf", "fill", "≤ 0"][self as usize]
    }

    pub fn colour(self) -> Rgba {
        [[255, 0, 255, 255], [255, 128, 0, 255], [0, 255, 255, 255], [176, 168, 152, 255], [112, 112, 112, 255]]
            [self as usize]
    }
}

impl ColourMap {
    /// `share` runs from 0 to 1.
    pub fn colour(self, share: f64) -> Rgba {
        let colour = match self {
            Self::Viridis | Self::Categories => colorous::VIRIDIS.eval_continuous(share),
            Self::Magma => colorous::MAGMA.eval_continuous(share),
            Self::Cividis => colorous::CIVIDIS.eval_continuous(share),
            Self::Turbo => colorous::TURBO.eval_continuous(share),
            Self::Grey => {
                let level = (share * 255.0).round() as u8;
                colorous::Color { r: level, g: level, b: level }
            }
            Self::Diverging => colorous::RED_BLUE.eval_continuous(1.0 - share),
            Self::Cyclic => colorous::SINEBOW.eval_continuous(share),
        };
        [colour.r, colour.g, colour.b, 255]
    }

    /// For the nth category, or the nth line of a plot.
    pub fn nth(number: usize) -> Rgba {
        let colour = colorous::TABLEAU10.get(number).unwrap_or(&colorous::SET3[number % colorous::SET3.len()]);
        [colour.r, colour.g, colour.b, 255]
    }
}

impl Scale {
    /// Onto a line where equal steps look equal. A symmetric log scale depends on the `range` in view.
    #[inline(always)]
    pub fn forward(self, value: f64, range: (f64, f64)) -> f64 {
        match self {
            // Halved, so that the widest range still has a finite length.
            Self::Linear => value / 2.0,
            Self::Log => value.ln(),
            Self::Symlog => (value.abs() / linear_width(range)).ln_1p().copysign(value),
        }
    }

    /// Where `value` lies, with 0 and 1 at the ends of `range`.
    pub fn share(self, value: f64, range: (f64, f64)) -> f64 {
        let low = self.forward(range.0, range);
        let high = self.forward(range.1, range);
        (self.forward(value, range) - low) / (high - low)
    }

    pub fn value_at(self, share: f64, range: (f64, f64)) -> f64 {
        let place = self.forward(range.0, range) * (1.0 - share) + self.forward(range.1, range) * share;
        match self {
            Self::Linear => place * 2.0,
            Self::Log => place.exp(),
            Self::Symlog => (place.abs().exp_m1() * linear_width(range)).copysign(place),
        }
    }

    /// `range`, made one that this scale can show. `min_positive` is the data's.
    pub fn fit(self, (low, high): (f64, f64), min_positive: Option<f64>) -> (f64, f64) {
        match self {
            Self::Log if high <= 0.0 => (0.1, 1.0),
            Self::Log if low <= 0.0 => self.fit((min_positive.unwrap_or(0.0).max(high / LOG_SPAN), high), None),
            Self::Log if low >= high => (high / 2.0, high * 2.0),
            _ if low >= high => (high - (high.abs() * 0.01).max(0.5), high + (high.abs() * 0.01).max(0.5)),
            _ => (low, high),
        }
    }
}

fn linear_width((low, high): (f64, f64)) -> f64 {
    (low.abs().max(high.abs()) * LINEAR_SHARE).max(f64::MIN_POSITIVE)
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Colouring {
    pub map: ColourMap,
    pub scale: Scale,
    pub range: (f64, f64),
    pub shade: Shade,
    /// Values outside these are outliers.
    pub fences: (f64, f64),
    /// In rising order, for [`ColourMap::Categories`].
    pub categories: Vec<f64>,
    /// Of the cells, for each category that the array has.
    pub shares: Vec<f64>,
    /// Whether NaN covers much of the array.
    pub is_masked: bool,
    /// The alpha of an image that stands for opaque.
    pub opaque: f64,
}

impl Colouring {
    pub const MAX_CATEGORIES: usize = 12;

    /// What suits the data, for each choice that is not made.
    pub fn suited(
        dtype: &DType,
        statistics: &Statistics,
        map: Option<ColourMap>,
        scale: Scale,
        fill: Option<f64>,
    ) -> Self {
        let values = fill.map_or_else(|| statistics.distribution.clone(), |fill| statistics.distribution.without(fill));
        let extremes = if fill.is_some() { values.quantile(0.0).zip(values.quantile(1.0)) } else { statistics.range() };
        let (min, max) = extremes.unwrap_or((0.0, 1.0));
        let fences = fences(&values);
        let usual = (min.max(fences.0), max.min(fences.1));
        let (low, high) = if usual.0 < usual.1 && scale == Scale::Linear { usual } else { (min, max) };

        let few = values.distinct(Self::MAX_CATEGORIES).unwrap_or_default();
        // A few integers are categories only if they repeat.
        let repeats = *dtype == DType::Bool || statistics.finite() >= 4 * few.len() as u64;
        let is_categorical = matches!(dtype, DType::Bool | DType::Int(_)) && !few.is_empty() && repeats;
        let is_signed = low < 0.0 && high > 0.0 && low.abs().min(high) > low.abs().max(high) / 20.0;
        let map = match map {
            Some(ColourMap::Categories) if few.is_empty() => ColourMap::Viridis,
            Some(chosen) => chosen,
            None if is_categorical && scale == Scale::Linear => ColourMap::Categories,
            None if is_signed && scale != Scale::Log => ColourMap::Diverging,
            None => ColourMap::Viridis,
        };
        let share = |count: u64| count as f64 / statistics.cells() as f64;
        let colouring = Self {
            map,
            scale,
            range: (low, high),
            shade: Shade::Auto,
            fences,
            categories: few.iter().map(|(value, _)| *value).collect(),
            shares: few.iter().map(|(_, count)| share(*count)).collect(),
            is_masked: statistics.nan >= MIN_MASKED_CELLS
                && share(statistics.nan) > MASK_SHARE
                && statistics.finite() > 0,
            opaque: [1.0, 255.0, 65535.0].into_iter().find(|top| max <= *top).unwrap_or(max),
        };
        Self { range: scale.fit(colouring.centred((low, high)), values.min_positive()), ..colouring }
    }

    /// That of the values, less their outliers.
    pub fn usual_range(statistics: &Statistics) -> (f64, f64) {
        let (min, max) = statistics.range().unwrap_or_default();
        let (low, high) = fences(&statistics.distribution);
        (min.max(low), max.min(high))
    }

    /// For a picture with so many cells in each pixel, if it is one of categories.
    pub fn classes(&self, cells_per_pixel: u64) -> Option<Classes> {
        let is_rare =
            |at: usize| self.shares.get(at).is_some_and(|share| share * (cells_per_pixel as f64) < RARE_SHARE);
        let values = self.categories.iter().enumerate().map(|(at, value)| (*value, is_rare(at))).collect();
        (self.map == ColourMap::Categories && self.shade == Shade::Auto).then_some(Classes { values })
    }

    pub fn mark_colour(&self, mark: Mark) -> Rgba {
        if mark == Mark::NaN && self.is_masked { MASK_COLOUR } else { mark.colour() }
    }

    /// The gravest. A mask gives way to any other cell in the pixel.
    #[inline(always)]
    pub fn mark_of(&self, pixel: &Pixel) -> Option<Mark> {
        match pixel.mark() {
            Some(Mark::NaN) if self.is_masked => {
                let infinite =
                    [Mark::PositiveInfinity, Mark::NegativeInfinity].into_iter().find(|mark| pixel.has(*mark));
                infinite.or((pixel.count() == 0).then_some(Mark::NaN))
            }
            other => other,
        }
    }

    /// A plane of a picture that was made with [`Self::classes`].
    pub fn paint_samples(&self, picture: &Picture, panel: &[u64], merged: [u64; 2]) -> Vec<Rgba> {
        let mut colours = Vec::new();
        picture.for_each_in_plane(panel, merged, |pixel| {
            colours.push(match self.mark_of(pixel) {
                None | Some(Mark::Fill) if pixel.count() > 0 => ColourMap::nth(Classes::of_pixel(pixel)),
                mark => mark.map_or([0; 4], |mark| self.mark_colour(mark)),
            });
        });
        colours
    }

    /// The mean of many noisy cells is nearly constant, so in the cells' own range their picture would look blank.
    /// This is the range of the means, if they fill only a small part of the cells'.
    pub fn range_of_means(&self, picture: &Picture) -> Option<(f64, f64)> {
        let pixels = picture.pixels();
        // An odd step does not keep to a few columns.
        let sample = pixels.iter().step_by((pixels.len() / SAMPLED_PIXELS) | 1).filter(|pixel| !self.is_outlier(pixel));
        let widen = |(low, high): (f64, f64), mean: f64| (low.min(mean), high.max(mean));
        let (low, high) = self.centred(sample.filter_map(Pixel::mean).fold((f64::MAX, f64::MIN), widen));
        let is_narrow = low < high && high - low < (self.range.1 - self.range.0) * FAINTEST_SHARE;
        // A diverging map must keep zero in its middle.
        (is_narrow && (self.map != ColourMap::Diverging || low == -high)).then_some((low, high))
    }

    /// `range`, widened if need be so that a diverging map has zero in its middle.
    pub fn centred(&self, (low, high): (f64, f64)) -> (f64, f64) {
        let reach = low.abs().max(high.abs());
        if self.map == ColourMap::Diverging && low < 0.0 && high > 0.0 { (-reach, reach) } else { (low, high) }
    }

    #[inline(always)]
    pub fn is_outlier(&self, pixel: &Pixel) -> bool {
        pixel.min < self.fences.0 || pixel.max > self.fences.1
    }

    /// The value that stands for the cells of a pixel that has any.
    #[inline(always)]
    fn shown(&self, pixel: &Pixel, mean: f64) -> f64 {
        let takes_max = match self.shade {
            Shade::Auto if self.is_outlier(pixel) => pixel.max - self.fences.1 >= self.fences.0 - pixel.min,
            // An average of categories would be a category that the pixel may not hold.
            Shade::Auto if matches!(self.map, ColourMap::Categories) => mean - pixel.min >= pixel.max - mean,
            Shade::Auto | Shade::Mean => return mean,
            Shade::Min => false,
            Shade::Max => true,
        };
        if takes_max { pixel.max } else { pixel.min }
    }

    pub fn painter(&self) -> Painter<'_> {
        let colour = |step: usize| match self.map {
            ColourMap::Categories => ColourMap::nth(step),
            map => map.colour(step as f64 / (STEPS - 1) as f64),
        };
        let [low, high] = [self.range.0, self.range.1].map(|end| self.scale.forward(end, self.range));
        Painter {
            colouring: self,
            colours: std::array::from_fn(colour),
            low,
            steps_per_unit: STEPS as f64 / (high - low),
        }
    }

    /// The last two axes of `picture` as rows of colours, at `panel` along the axes before them.
    pub fn paint(&self, picture: &Picture, panel: &[u64]) -> Vec<Rgba> {
        let painter = self.painter();
        let mut colours = Vec::new();
        picture.for_each_in_plane(panel, [1, 1], |pixel| colours.push(painter.colour(pixel)));
        colours
    }
}

/// A colouring with its table of colours. The page is built for size, so what runs once a pixel is inlined by force.
pub struct Painter<'a> {
    colouring: &'a Colouring,
    colours: [Rgba; STEPS],
    low: f64,
    steps_per_unit: f64,
}

impl Painter<'_> {
    /// Clear where nothing has been read.
    #[inline(always)]
    pub fn colour(&self, pixel: &Pixel) -> Rgba {
        let Colouring { map, scale, range, categories, .. } = self.colouring;
        let value = match (self.colouring.mark_of(pixel), pixel.mean()) {
            (None | Some(Mark::Fill), Some(mean)) => self.colouring.shown(pixel, mean),
            (Some(mark), _) => return self.colouring.mark_colour(mark),
            (None, None) => return [0; 4],
        };
        let step = match (map, scale) {
            (ColourMap::Categories, _) => categories.partition_point(|own| *own < value),
            (_, Scale::Log) if value <= 0.0 => return Mark::NotPositive.colour(),
            _ => ((scale.forward(value, *range) - self.low) * self.steps_per_unit) as usize,
        };
        self.colours[if step < STEPS { step } else { STEPS - 1 }]
    }
}

/// Far enough beyond the bulk of the values that noise stays inside.
fn fences(values: &Distribution) -> (f64, f64) {
    let (low, high) = values.quantile(TAIL).zip(values.quantile(1.0 - TAIL)).unwrap_or_default();
    let margin = high / 2.0 - low / 2.0;
    (low - margin, high + margin)
}
