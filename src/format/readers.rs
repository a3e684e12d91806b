//! The tables of readers. The light one has a stand-in for each heavy reader, which asks for the full worker.

use super::{FileReader, FolderReader, Opening, Readers};
use crate::Error;

/// Readers with a signature come first, then those that guess from text.
macro_rules! table {
    ($heavy:ident) => {
        Readers {
            files: &[
                super::zip::READER,
                super::numpy::npy::READER,
                $heavy!(FileReader, super::safetensors::READER.claims, super::safetensors::READER.open),
                $heavy!(FileReader, super::shards::INDEX.claims, super::shards::INDEX.open),
                $heavy!(FileReader, super::pickle::READER.claims, super::pickle::READER.open),
                $heavy!(FileReader, super::signs::tensorflow::claims_file, super::tensorflow::open_file),
                $heavy!(FileReader, super::signs::yaml::claims, super::yaml::open),
                super::json::READER,
            ],
            folders: &[
                super::zanj::READER,
                $heavy!(FolderReader, super::signs::zarr::claims, super::zarr::open),
                $heavy!(FolderReader, super::torch::READER.claims, super::torch::READER.open),
                $heavy!(FolderReader, super::shards::FOLDER.claims, super::shards::FOLDER.open),
                $heavy!(FolderReader, super::signs::tensorflow::claims_folder, super::tensorflow::open_folder),
                $heavy!(FolderReader, super::xtructure::READER.claims, super::xtructure::READER.open),
                // Last, since other formats are zips of `.npy` members too.
                super::numpy::npz::READER,
            ],
            depth: 0,
        }
    };
}

/// `heavy!(FileReader, claims, open)` is a row whose `open` only the full table links in.
macro_rules! stand_in {
    ($reader:ident, $claims:expr, $open:expr) => {
        $reader { claims: $claims, open: |_, _| needs_full_worker() }
    };
}

#[cfg(feature = "full")]
macro_rules! linked {
    ($reader:ident, $claims:expr, $open:expr) => {
        $reader { claims: $claims, open: $open }
    };
}

pub const LIGHT: Readers = table!(stand_in);
#[cfg(feature = "full")]
pub const FULL: Readers = table!(linked);

fn needs_full_worker() -> Opening {
    Box::pin(async { Err(Error::NeedsFullWorker) })
}
