//! Zarr stores, version 2 and 3: <https://zarr-specs.readthedocs.io>.
//!
//! zarrs supplies the metadata and fill values, and any array codec that has no faster path
//! here. Its stores must be `Send`, which ndpeek's sources are not, so chunks are fetched here.

mod array;
mod census;
mod chunks;
mod codec;
mod data_type;
mod document;
mod files;
mod group;
mod keys;
mod layout;
mod metadata;
mod python;
mod settings;
mod shard;
mod store;

pub use self::store::open;
use crate::Error;

fn malformed(cause: impl ToString) -> Error {
    Error::malformed("Zarr", cause)
}
