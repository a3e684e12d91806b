//! Every native test, as one binary: linking costs more than running.
#![allow(clippy::unwrap_used)]

mod bits;
mod caveats;
mod chunks;
mod declared;
mod diff;
mod everyday;
mod export;
mod expressions;
mod fixtures;
mod info;
mod inputs;
mod json;
mod layers;
mod limits;
mod lists;
mod mutations;
mod numpy;
mod output;
mod overview;
mod parallel_inflate;
mod passes;
mod python;
mod remote;
mod round_trips;
mod serve;
mod share;
mod slices;
mod spellings;
#[path = "../support/mod.rs"]
mod support;
mod tables;
mod tensorflow;
mod terminal;
mod values;
mod yaml;
mod zarr;
