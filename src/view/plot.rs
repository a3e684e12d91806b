//! Plots, each described once and drawn on any surface: the page's canvas, or a figure.

mod axes;
mod bars;
mod bitmap;
mod histogram;
mod legend;
mod line;
mod panels;
mod plane;
mod scatter;
mod series;
mod surface;
mod ticks;
mod viewport;

pub use self::axes::{IndexAxis, Labels};
pub use self::bars::{Bar, Bars, TOP_COUNT};
pub use self::bitmap::{BitmapCache, Paint};
pub use self::histogram::Histogram;
pub use self::legend::{Legend, Ramp, Swatch};
pub use self::line::{Curve, LinePlot};
pub use self::plane::{CellNumbers, Plane};
pub use self::scatter::{Points, ScatterPlot};
pub use self::series::{PointSeries, SeriesPlot};
pub use self::surface::{
    Anchor, CHARACTER_WIDTH, FONT_SIZE, Palette, Point, Rect, Surface, TextStyle, css_colour, text_width,
};
pub use self::ticks::{number_text, number_within};
pub use self::viewport::{Viewport, Window, extent};

pub trait Plot {
    /// Within `size`, from the surface's corner.
    fn draw(&self, surface: &dyn Surface, size: Point);

    /// Of the plot as it is drawn at `size`.
    fn legend(&self, size: Point, pixel_ratio: f64) -> Legend;

    /// How much of `room` it fills.
    fn fitted_size(&self, room: Point) -> Point {
        room
    }
}
