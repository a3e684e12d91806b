//! Every native test, as one binary: linking costs more than running.
#![allow(clippy::unwrap_used)]

mod fixtures;
mod numpy;
mod remote;
mod serve;
#[path = "../support/mod.rs"]
mod support;
mod zarr;
