//! The views of an array, and how well each suits one.

use super::AxisLayout;
use super::setting::Choice;
use crate::analysis::expr::{Expr, Operator, Step};
use crate::engine::jobs::Description;
use crate::model::{DType, Kind, cell_count};

/// A smaller array with three columns is more likely a list of points than a picture.
const MIN_IMAGE_SIDE: u64 = 8;
/// Of the filters of a convolution.
const MIN_FILTER_SIDE: u64 = 3;
/// A list shorter than this is more likely a setting, such as a shape, than a series.
const MIN_SERIES_LENGTH: u64 = 8;
const MIN_DEFAULT_POINTS: u64 = 16;

/// How well a view suits a node. The first of the best opens by default.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fit {
    None,
    Possible,
    Good,
    Best,
}

impl Fit {
    pub fn when(self, condition: bool) -> Self {
        if condition { self } else { Self::None }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ViewKind {
    Heatmap,
    Image,
    Spectrum,
    Line,
    Scatter,
    Histogram,
    Categories,
    Top,
    Values,
}

/// In the order of their tabs.
impl Choice for ViewKind {
    const OPTIONS: &[(Self, &str, &str)] = &[
        (Self::Heatmap, "heatmap", "Heatmap"),
        (Self::Image, "image", "Image"),
        (Self::Spectrum, "spectrum", "Spectrum"),
        (Self::Line, "line", "Line"),
        (Self::Scatter, "scatter", "Scatter"),
        (Self::Histogram, "histogram", "Histogram"),
        (Self::Categories, "categories", "Categories"),
        (Self::Top, "top", "Top"),
        (Self::Values, "values", "Values"),
    ];
}

impl ViewKind {
    /// The one that is `wished` if it suits, or else the best.
    pub fn choose(description: &Description, wished: Option<Self>) -> Option<Self> {
        let best = Self::OPTIONS.iter().rev().map(|(kind, ..)| *kind).max_by_key(|kind| kind.fit(description));
        wished.into_iter().chain(best).find(|kind| kind.fit(description) > Fit::None)
    }

    pub fn layout(self) -> AxisLayout {
        match self {
            Self::Heatmap => AxisLayout::Heatmap,
            Self::Image => AxisLayout::Image,
            Self::Spectrum | Self::Line => AxisLayout::Line,
            Self::Scatter => AxisLayout::Scatter,
            Self::Histogram | Self::Categories | Self::Top => AxisLayout::Pooled,
            Self::Values => AxisLayout::Grid,
        }
    }

    pub fn fit(self, description: &Description) -> Fit {
        let Some(array) = &description.array else { return Fit::None };
        let is_array = description.outline.kind == Kind::Array;
        let has_cells = array.has_numbers() && !array.shape.contains(&0);
        let long: Vec<u64> = array.shape.iter().copied().filter(|length| has_cells && *length > 1).collect();
        let dtype = &array.dtype;
        match (self, &long[..], &description.derivation.expr) {
            (Self::Values, ..) if is_array && !matches!(dtype, DType::Record(_)) => Fit::Good,
            (Self::Values, ..) => Fit::Possible,
            (Self::Categories, ..) => Fit::Possible.when(
                cell_count(&array.shape) > Some(1)
                    && matches!(
                        dtype,
                        DType::Bool | DType::Int(_) | DType::Unicode(_) | DType::Bytes(_) | DType::Object
                    ),
            ),
            (Self::Heatmap, [_, _, ..], _) => Fit::Good,
            (Self::Heatmap, ..) => Fit::Possible.when(has_cells && array.shape.len() >= 2),
            (_, [], _) => Fit::None,
            (Self::Image, [_, _, ..], _) => image_fit(dtype, &array.shape),
            (Self::Spectrum, _, Expr::Unary(Step::SingularValues, _))
            | (Self::Top, [_], Expr::Binary(Operator::Cosine, _))
            | (Self::Scatter, [_, _], Expr::Unary(Step::Pca(_), _)) => Fit::Best,
            (Self::Line, _, Expr::Binary(Operator::Cosine, _)) => Fit::Possible,
            (Self::Line, [length], _) if is_array || *length >= MIN_SERIES_LENGTH => Fit::Best,
            (Self::Scatter, [(MIN_DEFAULT_POINTS..), 2], _) if matches!(dtype, DType::Float(_)) => Fit::Best,
            (Self::Scatter, [_, 2..=4] | [_, .., _, 2], _) | (Self::Line | Self::Histogram | Self::Top, ..) => {
                Fit::Possible
            }
            (Self::Image | Self::Spectrum | Self::Scatter, ..) => Fit::None,
        }
    }
}

fn image_fit(dtype: &DType, shape: &[u64]) -> Fit {
    match *shape {
        _ if !matches!(dtype, DType::Bool | DType::Int(_) | DType::Float(_)) => Fit::None,
        [.., (MIN_IMAGE_SIDE..), (MIN_IMAGE_SIDE..), 3] | [_, 3, (MIN_FILTER_SIDE..), (MIN_FILTER_SIDE..)] => Fit::Best,
        [.., (MIN_IMAGE_SIDE..), (MIN_IMAGE_SIDE..), 4] | [_, .., (MIN_IMAGE_SIDE..), (MIN_IMAGE_SIDE..)]
            if *dtype == DType::U8 =>
        {
            Fit::Best
        }
        _ => Fit::Possible,
    }
}
