//! From a link's keys to what is shown: the value in view, its colours and labels, and its plot.
//!
//! Nothing here knows the browser, so the page and `ndpeek figure` show the same.

mod colours;
mod excerpt;
pub mod figure;
mod framing;
#[cfg(not(target_arch = "wasm32"))]
pub mod headless;
pub mod keys;
mod kinds;
pub mod labels;
mod layer;
pub mod plot;
pub mod presets;
mod roles;
pub mod setting;
mod snapshot;
pub mod table;

pub use self::colours::{Basis, PRESETS, RangeChoice, colouring, with_contrast};
pub use self::excerpt::SharedView;
pub use self::framing::{ComplexPart, Framing, showing_cell};
pub use self::kinds::{Fit, ViewKind};
pub use self::layer::{Layer, Request};
pub use self::roles::{AxisLayout, AxisReduction, AxisRole};
pub use self::snapshot::{Snapshot, spectrum_note};
