//! Every native test, as one binary: linking costs more than running.
#![allow(clippy::unwrap_used)]

mod diff;
mod fixtures;
mod numpy;
mod overview;
mod remote;
mod serve;
#[path = "../support/mod.rs"]
mod support;
mod zarr;
