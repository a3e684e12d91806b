//! The jobs, and the tables of them. A job that the light worker lacks is run on the full one.

mod arrays;
pub mod compare;
pub(super) mod declared;
mod export;
mod glance;
mod nodes;
pub mod overview;
mod rows;
pub mod scan;
mod share;
mod sketch;
mod slots;
mod table;
mod warm_up;
mod watch;

pub use self::arrays::{CountCategories, FindLabels, LabelSource, PlotPoints, ReadCells};
pub use self::compare::{Comparison, News};
pub use self::declared::{CheckFields, ListClasses, WriteDataclass};
pub use self::export::{Export, Recipe};
pub use self::glance::GlanceAt;
pub use self::nodes::{Child, Close, CountChildren, Describe, Description, FindLanding, ListCaveats, ListChildren};
pub use self::rows::{ListRows, Listing, Opening, Row, Rows, leads_through};
pub use self::share::{NameParcel, PackFile, PackLink, PackPage};
pub use self::sketch::{Line, ListNames, Names, Says, Sketch};
pub use self::slots::CountUnusedSlots;
pub use self::table::{PreviewTable, ReadRows, SelectRows, SummariseTable};
pub use self::warm_up::WarmUp;
pub use self::watch::{Stamp, Supersede};
use super::JobTable;
use super::job::{JobRow, row};

const COMMON: &[JobRow] = &[
    row::<Close>(),
    row::<CountCategories>(),
    row::<CountChildren>(),
    row::<Describe>(),
    row::<FindLabels>(),
    row::<FindLanding>(),
    row::<GlanceAt>(),
    row::<PreviewTable>(),
    row::<ListChildren>(),
    row::<ListRows>(),
    row::<PlotPoints>(),
    row::<ReadCells>(),
    row::<ReadRows>(),
    row::<Recipe>(),
    row::<SelectRows>(),
    row::<SummariseTable>(),
    row::<overview::FindCopies>(),
    row::<overview::ListArrays>(),
    row::<overview::Summarise>(),
    row::<Stamp>(),
    row::<Supersede>(),
    row::<WarmUp>(),
    row::<scan::PlanScan>(),
    row::<scan::ScanPart>(),
    row::<scan::Verify>(),
];

#[cfg(feature = "full")]
const HEAVY: &[JobRow] = &[
    row::<CheckFields>(),
    row::<CountUnusedSlots>(),
    row::<Export>(),
    row::<ListCaveats>(),
    row::<ListClasses>(),
    row::<ListNames>(),
    row::<NameParcel>(),
    row::<PackFile>(),
    row::<PackLink>(),
    row::<PackPage>(),
    row::<Sketch>(),
    row::<WriteDataclass>(),
    row::<compare::CompareArrays>(),
    row::<compare::CompareTrees>(),
];

pub const LIGHT: JobTable = JobTable { rows: &[COMMON], overlay: declared::NO_OVERLAY };
#[cfg(feature = "full")]
pub const FULL: JobTable = JobTable { rows: &[COMMON, HEAVY], overlay: super::declarations::OVERLAY };
