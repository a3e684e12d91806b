//! The colours and the range of a view: what suits the data, unless the link says otherwise.

use std::f64::consts::PI;
use std::rc::Rc;

use super::setting::{Choice, Setting, Settings};
use super::{AxisLayout, ComplexPart, Framing, Layer, keys};
use crate::analysis::{ColourMap, Colouring, Scale, Shade, Statistics, TopOrder};
use crate::model::DType;

/// A slice whose range is a smaller share of the whole array's would look blank in that.
const FAINT_SHARE: f64 = 0.125;
/// The share of the values that the robust range leaves out at each end.
const ROBUST_TAIL: f64 = 0.01;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum RangeChoice {
    /// That of the whole array, less its outliers, unless the slice would look blank in that.
    #[default]
    Auto,
    Full,
    Robust,
    Slice,
    /// Each panel has its own.
    Tile,
    Custom(f64, f64),
}

pub const PRESETS: [(RangeChoice, &str, &str); 5] = [
    (RangeChoice::Auto, "auto", "Auto range"),
    (RangeChoice::Full, "full", "Min to max"),
    (RangeChoice::Robust, "robust", "Robust, 1% to 99%"),
    (RangeChoice::Slice, "slice", "Fit the slice"),
    (RangeChoice::Tile, "tile", "Fit each tile"),
];

impl Setting for RangeChoice {
    fn from_text(text: &str) -> Option<Self> {
        let custom =
            <(f64, f64)>::from_text(text).filter(|(low, high)| low < high).map(|(low, high)| Self::Custom(low, high));
        custom.or_else(|| PRESETS.iter().find(|(_, word, _)| *word == text).map(|(preset, ..)| *preset))
    }

    fn to_text(&self) -> String {
        match self {
            Self::Custom(low, high) => (*low, *high).to_text(),
            preset => PRESETS.iter().find(|(own, ..)| own == preset).map_or("", |(_, word, _)| word).to_owned(),
        }
    }
}

impl Choice for ColourMap {
    const OPTIONS: &[(Self, &str, &str)] = &[
        (Self::Viridis, "viridis", "Viridis"),
        (Self::Magma, "magma", "Magma"),
        (Self::Cividis, "cividis", "Cividis"),
        (Self::Turbo, "turbo", "Turbo"),
        (Self::Grey, "grey", "Grey"),
        (Self::Diverging, "diverging", "Diverging"),
        (Self::Cyclic, "cyclic", "Cyclic"),
        (Self::Categories, "categories", "Categories"),
    ];
}

impl Choice for Scale {
    const OPTIONS: &[(Self, &str, &str)] =
        &[(Self::Linear, "linear", "Linear"), (Self::Log, "log", "Log"), (Self::Symlog, "symlog", "Symmetric log")];
}

impl Choice for Shade {
    const OPTIONS: &[(Self, &str, &str)] = &[
        (Self::Auto, "auto", "Mean or outlier"),
        (Self::Mean, "mean", "Pixel mean"),
        (Self::Min, "min", "Pixel minimum"),
        (Self::Max, "max", "Pixel maximum"),
    ];
}

impl Choice for TopOrder {
    const OPTIONS: &[(Self, &str, &str)] = &[
        (Self::Largest, "largest", "Largest"),
        (Self::Smallest, "smallest", "Smallest"),
        (Self::Magnitude, "magnitude", "Largest magnitude"),
    ];
}

/// What colours and histograms go by: the whole array where it can, so that slices compare.
#[derive(Clone, PartialEq)]
pub struct Basis {
    pub statistics: Rc<Statistics>,
    /// Whether it is a slice's, although the whole array's was asked for.
    pub is_narrowed: bool,
}

impl Basis {
    pub fn of(
        settings: &Settings,
        framing: &Framing,
        whole: Option<Rc<Statistics>>,
        slice: Option<Rc<Statistics>>,
    ) -> Option<Self> {
        let range = settings.get(&keys::RANGE).unwrap_or_default();
        let fits_slice = framing.is_reduced() || framing.layout == AxisLayout::Pooled || range == RangeChoice::Slice;
        let is_faint = |whole: &Statistics, slice: &Statistics| {
            let has_scale = framing.layout == AxisLayout::Heatmap && matches!(framing.dtype(), DType::Float(_));
            let [whole, slice] = [whole, slice].map(Colouring::usual_range).map(|(low, high)| high - low);
            has_scale && 0.0 < slice && slice < FAINT_SHARE * whole
        };
        let (statistics, is_narrowed) = match (whole.filter(|_| !fits_slice), slice) {
            (Some(whole), Some(slice)) if range == RangeChoice::Auto && is_faint(&whole, &slice) => (slice, true),
            (whole, slice) => (whole.or(slice)?, false),
        };
        Some(Self { statistics, is_narrowed })
    }
}

pub fn colouring(settings: &Settings, framing: &Framing, statistics: &Statistics) -> Colouring {
    let is_image = framing.layout == AxisLayout::Image;
    let is_phase = framing.part == Some(ComplexPart::Phase) && !framing.is_reduced();
    let map =
        settings.get(&keys::COLOURS).or(is_image.then_some(ColourMap::Grey)).or(is_phase.then_some(ColourMap::Cyclic));
    let scale = settings.get(&keys::SCALE).unwrap_or_default();
    let mut suited = Colouring::suited(&framing.dtype(), statistics, map, scale, framing.marked_fill(settings));
    let values = &statistics.distribution;
    let fills = |top: f64| statistics.range().is_some_and(|(min, max)| min >= 0.0 && max <= top && max > top / 8.0);
    let chosen = match settings.get(&keys::RANGE).unwrap_or_default() {
        RangeChoice::Auto if is_image => [1.0, 255.0].into_iter().find(|top| fills(*top)).map(|top| (0.0, top)),
        RangeChoice::Auto if is_phase => Some((-PI, PI)),
        RangeChoice::Auto | RangeChoice::Slice | RangeChoice::Tile => None,
        RangeChoice::Full => statistics.range().map(|range| suited.centred(range)),
        RangeChoice::Robust => {
            values.quantile(ROBUST_TAIL).zip(values.quantile(1.0 - ROBUST_TAIL)).map(|range| suited.centred(range))
        }
        RangeChoice::Custom(low, high) => Some((low, high)),
    };
    let has_all = |classes: &Vec<f64>| classes.is_sorted() && suited.categories.iter().all(|own| classes.contains(own));
    if let Some(classes) =
        settings.get(&keys::CLASSES).filter(has_all).filter(|all| all.len() <= Colouring::MAX_CATEGORIES)
    {
        suited.categories = classes;
    }
    let range = chosen.map_or(suited.range, |range| scale.fit(range, values.min_positive()));
    Colouring { range, shade: settings.get(&keys::SHADE).unwrap_or_default(), ..suited }
}

/// `colouring` with its automatic range fitted to a heatmap whose pixels are faint averages, if they are.
pub fn with_contrast(
    settings: &Settings,
    framing: &Framing,
    colouring: &Colouring,
    layer: &Layer,
) -> Option<Colouring> {
    let shows_means = framing.layout == AxisLayout::Heatmap
        && settings.get(&keys::RANGE).unwrap_or_default() == RangeChoice::Auto
        && layer.is_shrunk()
        && colouring.scale == Scale::Linear
        && matches!(colouring.shade, Shade::Auto | Shade::Mean)
        && colouring.map != ColourMap::Categories;
    let range = colouring.range_of_means(&layer.scan.picture.as_ref().filter(|_| shows_means)?.borrow())?;
    Some(Colouring { range, ..colouring.clone() })
}
