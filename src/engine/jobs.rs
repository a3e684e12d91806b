//! The jobs, and the table that says in which part of the worker each one is.

mod arrays;
pub mod compare;
mod declared;
mod export;
mod labels;
mod nodes;
pub mod overview;
mod preview;
mod rows;
pub mod scan;
mod share;
mod slots;
mod table;
mod text_tree;
pub mod values;
mod watch;

pub use self::arrays::{CountCategories, FindTop, PlotPoints, ReadCells};
pub use self::compare::{Comparison, TreeEvent};
pub use self::declared::{CheckFields, ListClasses, WriteDataclass};
pub use self::export::{Export, WritePython};
pub use self::labels::{FindLabels, LabelSource};
pub use self::nodes::{Child, Close, CountChildren, Describe, Description, FindDefaultPath, ListCaveats, ListChildren};
pub use self::preview::PreviewNode;
pub use self::rows::{ListRows, Listing, OpenBranches, Row, Rows, leads_through};
pub use self::share::{Excerpt, FindReaders, NameSharedFile, PackFile, PackLink, PackPage, SharedArray, SharedLabels};
pub use self::slots::CountUnusedSlots;
pub use self::table::{PreviewTable, ReadRows, SelectRows, SummariseTable};
pub use self::text_tree::{ChildNames, LineContent, ListNames, TextTree, TreeLine};
pub use self::values::{Derivation, DescribeValue};
pub use self::watch::{Stamp, Supersede};
use super::Job;
use super::job::{Runner, runner};
use crate::part::{Loading, part};
use crate::{Error, Result};

/// Jobs that load together.
struct JobGroup {
    names: &'static [&'static str],
    runners: fn() -> Loading<&'static [Runner]>,
}

macro_rules! group {
    (main: $($job:ty),+) => {
        JobGroup { names: &[$(<$job>::NAME),+], runners: || Box::pin(async { Ok(&[$(runner::<$job> as Runner),+][..]) }) }
    };
    ($part:ident: $($job:ty),+) => {
        JobGroup {
            names: &[$(<$job>::NAME),+],
            runners: || part!("worker", $part, &'static [Runner], &[$(runner::<$job>),+]),
        }
    };
}

const GROUPS: &[JobGroup] = &[
    // What a tree and a first picture take.
    group!(main: Close, Describe, FindLabels, FindDefaultPath, ListRows, ReadCells, Stamp, Supersede),
    group!(main: scan::PlanScan, scan::ScanPart, scan::Verify),
    group!(browse: PreviewNode),
    group!(table: PreviewTable, ReadRows, SelectRows, SummariseTable),
    group!(views: CountCategories, CountChildren, CountUnusedSlots, FindTop, ListChildren, PlotPoints),
    group!(views: overview::FindCopies, overview::ListArrays, overview::Summarise),
    group!(derive: DescribeValue, values::PlanHeld, values::ComputeShare, values::FinishHeld, values::KeepHeld),
    group!(compare: compare::CompareArrays, compare::CompareTrees),
    group!(export: Export, FindReaders, NameSharedFile, PackFile, PackLink, PackPage, WriteDataclass, WritePython),
    group!(read_python: CheckFields, ListClasses),
    // Only the command line sends these.
    #[cfg(not(target_arch = "wasm32"))]
    group!(main: ListCaveats, ListNames, TextTree),
];

/// Loads the job's part, if need be.
pub(super) async fn find(name: &str) -> Result<Runner> {
    for group in GROUPS {
        if let Some(index) = group.names.iter().position(|own| *own == name) {
            return Ok((group.runners)().await?[index]);
        }
    }
    Err(Error::Request(format!("there is no job named \"{name}\"")))
}
