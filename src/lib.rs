//! ndpeek shows what is in an archive of arrays. Each layer imports only from those declared before it.

mod base;

pub mod source;

pub mod codec;

pub mod container;

pub mod model;

pub mod format;

pub mod schema;

pub mod analysis;

pub mod export;

pub mod engine;

pub mod client;

pub mod view;

#[cfg(not(target_arch = "wasm32"))]
pub mod cli;

#[cfg(all(any(feature = "page", feature = "worker"), target_arch = "wasm32"))]
pub mod web;

#[cfg(all(feature = "page", target_arch = "wasm32"))]
pub mod ui;

pub use base::error::{Error, Result};
pub use base::{human, limits, link, part, sort, spreadsheet, task};
