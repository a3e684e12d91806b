//! The tables of readers. ZANJ, JSON and NumPy's are in the worker's main part, and the others load on first use.

use super::{
    FileReader, FolderReader, Opening, Readers, detect, json, numpy, pickle, safetensors, shards, tensorflow, torch,
    xtructure, yaml, zanj, zarr, zip,
};
use crate::container::{Folder, Member};
use crate::part::part;

/// A row whose `open` is in a part. Its `claims` is not, so that telling a format loads nothing.
macro_rules! in_part {
    ($part:ident, $reader:ident<$input:ty>, $claims:expr, $open:expr) => {
        $reader {
            claims: $claims,
            open: |readers, input| {
                let open = part!("worker", $part, fn(Readers, $input) -> Opening, $open);
                Box::pin(async move { open.await?(readers, input).await })
            },
        }
    };
}

/// Readers with a signature come first, then those that guess from text.
pub const FILES: &[FileReader] = &[
    zip::READER,
    numpy::npy::READER,
    in_part!(read_safetensors, FileReader<Member>, safetensors::READER.claims, safetensors::READER.open),
    in_part!(read_safetensors, FileReader<Member>, shards::INDEX.claims, shards::INDEX.open),
    in_part!(read_pickle, FileReader<Member>, pickle::READER.claims, pickle::READER.open),
    in_part!(read_tensorflow, FileReader<Member>, detect::tensorflow::claims_file, tensorflow::open_file),
    in_part!(read_yaml, FileReader<Member>, detect::yaml::claims, yaml::open),
    json::READER,
];

pub const FOLDERS: &[FolderReader] = &[
    zanj::READER,
    in_part!(read_zarr, FolderReader<Folder>, detect::zarr::claims, zarr::open),
    in_part!(read_pickle, FolderReader<Folder>, torch::READER.claims, torch::READER.open),
    in_part!(read_safetensors, FolderReader<Folder>, shards::FOLDER.claims, shards::FOLDER.open),
    in_part!(read_tensorflow, FolderReader<Folder>, detect::tensorflow::claims_folder, tensorflow::open_folder),
    in_part!(read_npz_kinds, FolderReader<Folder>, xtructure::READER.claims, xtructure::READER.open),
    // Last, since other formats are zips of `.npy` members too.
    numpy::npz::READER,
];
