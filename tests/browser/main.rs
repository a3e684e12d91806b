//! Every test of the page, in real browsers over WebDriver. They need the built site: `dist/`, or `NDPEEK_SITE`.
#![allow(clippy::unwrap_used)]

mod harness;
#[path = "../support/mod.rs"]
mod support;

mod arrays;
mod caveats;
mod changes;
mod compare;
mod declared;
mod dropped;
mod embed;
mod export;
mod expressions;
mod extremes;
mod figures;
mod first_picture;
mod fixtures;
mod following;
mod frame;
mod giving;
mod hostile;
mod limits;
mod links;
mod memory;
mod names;
mod overview;
mod parts;
mod released;
mod remote;
mod screens;
mod sharing;
mod tables;
mod tree;
mod zarr;
