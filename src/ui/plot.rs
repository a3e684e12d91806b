//! The plots of `view` on canvases, with their gestures and readouts. None knows of links.

mod canvas;
mod frame;
mod gestures;
mod histogram;
mod legend;
mod line;
mod plane;
mod scatter;
mod series;

pub use self::canvas::Canvas;
pub use self::histogram::HistogramView;
pub use self::line::LineView;
pub use self::plane::PlaneView;
pub use self::scatter::ScatterView;
pub use self::series::SeriesView;
