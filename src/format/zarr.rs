//! Zarr stores, version 2 and 3: <https://zarr-specs.readthedocs.io>.
//!
//! The metadata is parsed by the crate of zarrs for that. The rest of zarrs needs stores that are `Send`, which
//! ndpeek's sources are not.

mod array;
mod chunk_statistics;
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
