//! Pictures on canvases. Each is told what to show and which part of it is in view, and knows nothing of links.

mod axes;
mod bitmap;
mod colour_bar;
mod gestures;
mod histogram;
mod layer;
mod line;
mod panels;
mod plane;
mod readout;
mod scatter;
mod series;
mod surface;
mod ticks;

pub use self::axes::{IndexAxis, Labels};
pub use self::bitmap::Paint;
pub use self::colour_bar::colour_bar;
pub use self::gestures::Window;
pub use self::histogram::Histogram;
pub use self::layer::{Layer, Request, use_layer};
pub use self::line::{Curve, LinePlot};
pub use self::plane::Plane;
pub use self::scatter::ScatterPlot;
pub use self::series::{PointSeries, SeriesPlot};
pub use self::ticks::number_text;
