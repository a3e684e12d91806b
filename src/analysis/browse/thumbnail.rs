//! An array at the size of a line of text, in forms that a page can show as they are.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::{Deserialize, Serialize};

use crate::analysis::{ColourMap, Colouring, Mark, Picture, Pixel, Rgba, Scale, Statistics};
use crate::model::DType;

const WIDTH: u64 = 48;
const HEIGHT: u64 = 20;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Thumbnail {
    /// A `data:` URL.
    Image(String),
    /// SVG paths in a box of 100 × 100: the means, the envelope around them, and a stroke at each NaN or infinity.
    Sparkline { line: String, envelope: String, marks: String },
}

/// Which axes a thumbnail shows. It averages over the others, so that a NaN anywhere is seen.
#[derive(Clone, Copy)]
pub(super) enum ThumbnailPlan {
    Line(usize),
    Heatmap([usize; 2]),
    /// Rows, columns and channels.
    Colours([usize; 3]),
}

impl ThumbnailPlan {
    pub fn new(dtype: &DType, shape: &[u64]) -> Option<Self> {
        let axes: Vec<usize> = (0..shape.len()).filter(|axis| shape[*axis] > 1).collect();
        let is_image = |[rows, columns, channels]: [usize; 3]| {
            let has_channels = shape[channels] == 3 || (shape[channels] == 4 && *dtype == DType::U8);
            has_channels && shape[rows].min(shape[columns]) >= 8
        };
        Some(match axes[..] {
            [] => return None,
            [along] => Self::Line(along),
            [rows, columns, last] if is_image([rows, columns, last]) => Self::Colours([rows, columns, last]),
            [first, rows, columns] if *dtype == DType::U8 && is_image([rows, columns, first]) => {
                Self::Colours([rows, columns, first])
            }
            [.., rows, columns, last] if is_image([rows, columns, last]) => Self::Heatmap([rows, columns]),
            [.., rows, columns] => Self::Heatmap([rows, columns]),
        })
    }

    pub fn max_pixels(self, rank: usize) -> Vec<u64> {
        let (axes, lengths): (&[usize], &[u64]) = match &self {
            Self::Line(along) => (std::slice::from_ref(along), &[WIDTH]),
            Self::Heatmap(axes) => (axes, &[HEIGHT, WIDTH]),
            Self::Colours(axes) => (axes, &[HEIGHT, WIDTH, 4]),
        };
        let mut limit = vec![1; rank];
        axes.iter().zip(lengths).for_each(|(axis, length)| limit[*axis] = *length);
        limit
    }

    pub fn draw(self, dtype: &DType, picture: &Picture, statistics: &Statistics) -> Thumbnail {
        match self {
            Self::Line(_) => sparkline(picture.pixels()),
            Self::Heatmap(axes) => {
                let colouring = colouring(dtype, picture, statistics);
                let painter = colouring.painter();
                bitmap(picture, axes, &|offset| painter.colour(picture.at(offset)))
            }
            Self::Colours([rows, columns, channels]) => {
                let range = statistics.range().filter(|_| *dtype != DType::U8).unwrap_or((0.0, 255.0));
                bitmap(picture, [rows, columns], &|offset| {
                    let pixels =
                        [0, 1, 2].map(|channel| picture.at(offset + channel * picture.strides[channels] as usize));
                    let level = |pixel: &Pixel| (255.0 * Scale::Linear.share(pixel.mean().unwrap_or(0.0), range)) as u8;
                    let [red, green, blue] = pixels.map(level);
                    pixels.iter().find_map(|pixel| pixel.mark()).map_or([red, green, blue, 255], Mark::colour)
                })
            }
        }
    }
}

/// As the heatmap's, but over the range of the pixels, since means of many cells lie close together.
fn colouring(dtype: &DType, picture: &Picture, statistics: &Statistics) -> Colouring {
    let mut colouring = Colouring::suited(dtype, statistics, None, Scale::Linear, None);
    let means = picture.pixels().iter().filter(|pixel| !colouring.is_outlier(pixel)).filter_map(Pixel::mean);
    let (low, high) =
        means.fold((f64::INFINITY, f64::NEG_INFINITY), |(low, high), mean| (mean.min(low), mean.max(high)));
    let reach = low.abs().max(high.abs());
    if low < high {
        colouring.range = if colouring.map == ColourMap::Diverging { (-reach, reach) } else { (low, high) };
    }
    colouring
}

fn sparkline(pixels: &[Pixel]) -> Thumbnail {
    let mut overall = Pixel::UNREAD;
    pixels.iter().for_each(|pixel| overall.merge(pixel));
    let height = |value: f64| match overall.min < overall.max {
        true => (100.0 - 100.0 * Scale::Linear.share(value, (overall.min, overall.max))) as u32,
        false => 50,
    };
    let placed = || pixels.iter().enumerate().map(|(place, pixel)| (100 * place / (pixels.len() - 1).max(1), pixel));
    let points = |value: fn(&Pixel) -> Option<f64>| -> Vec<String> {
        placed()
            .filter_map(|(across, pixel)| Some(format!("{across} {}", height(pixel.mean().and(value(pixel))?))))
            .collect()
    };
    let path = |points: Vec<String>| if points.is_empty() { String::new() } else { format!("M{}", points.join(" ")) };
    let around = points(|pixel| Some(pixel.max)).into_iter().chain(points(|pixel| Some(pixel.min)).into_iter().rev());
    let marks = placed().filter(|(_, pixel)| pixel.mark().is_some()).map(|(across, _)| format!("M{across} 0v100"));
    Thumbnail::Sparkline { line: path(points(Pixel::mean)), envelope: path(around.collect()), marks: marks.collect() }
}

/// A BMP, which every browser shows and which needs no compressor.
fn bitmap(picture: &Picture, axes: [usize; 2], colour_at: &dyn Fn(usize) -> Rgba) -> Thumbnail {
    const HEADER_BYTES: u32 = 54;
    let [height, width] = axes.map(|axis| picture.shape[axis] as u32);
    let [down, across] = axes.map(|axis| picture.strides[axis] as u32);
    let one_plane_of_32_bits = 1 | 32 << 16;
    let header = [HEADER_BYTES + 4 * width * height, 0, HEADER_BYTES, 40, width, height, one_plane_of_32_bits];
    let mut bytes = [b"BM", &header.map(u32::to_le_bytes).concat()[..]].concat();
    bytes.resize(HEADER_BYTES as usize, 0);
    for row in (0..height).rev() {
        for column in 0..width {
            let [red, green, blue, _] = colour_at((row * down + column * across) as usize);
            bytes.extend([blue, green, red, 255]);
        }
    }
    Thumbnail::Image(format!("data:image/bmp;base64,{}", BASE64_STANDARD.encode(bytes)))
}
