//! How formats are recognised without their readers, which the browser loads only once one is chosen.

pub mod tensorflow;
pub mod yaml;
pub mod zarr;
