//! How heavy formats are recognised. This much of them is in the light worker, so that it knows when to ask for help.

pub mod tensorflow;
pub mod yaml;
pub mod zarr;
