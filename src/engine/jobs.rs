//! The jobs, and the tables of them. A job that the light worker lacks is run on the full one.

mod arrays;
mod export;
mod nodes;
pub(super) mod scan;
mod sketch;

pub use self::arrays::{CountCategories, PlotPoints, ReadCells};
pub use self::export::{Export, Recipe};
pub use self::nodes::{
    Child, Close, CountChildren, Describe, Description, FindChild, FindLanding, ListChildren, Outlined,
};
pub use self::sketch::{Line, ListNames, Names, Says, Sketch};
use super::JobTable;
use super::job::{JobRow, row};

const COMMON: &[JobRow] = &[
    row::<Close>(),
    row::<CountCategories>(),
    row::<CountChildren>(),
    row::<Describe>(),
    row::<FindChild>(),
    row::<FindLanding>(),
    row::<ListChildren>(),
    row::<Outlined>(),
    row::<PlotPoints>(),
    row::<ReadCells>(),
    row::<Recipe>(),
    row::<scan::PlanScan>(),
    row::<scan::ScanPart>(),
    row::<scan::Verify>(),
];

#[cfg(feature = "full")]
const HEAVY: &[JobRow] = &[row::<Export>(), row::<ListNames>(), row::<Sketch>()];

pub const LIGHT: JobTable = &[COMMON];
#[cfg(feature = "full")]
pub const FULL: JobTable = &[COMMON, HEAVY];
