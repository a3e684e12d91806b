//! A file or folder that the user has named for serving or sharing, and the bounds of what that gives away.

use std::fs::Metadata;
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use crate::container::Directory;
use crate::{Error, Result, limits};

pub struct Published {
    /// As it was named, so that a link such as `latest.npz` is followed anew each time.
    pub path: PathBuf,
    pub name: String,
    pub is_folder: bool,
}

impl Published {
    pub fn new(path: &Path) -> Result<Self> {
        let metadata = path.metadata()?;
        if !metadata.is_dir() && !metadata.is_file() {
            return Err(Error::Unsupported("this is not a regular file; save it to disk first".to_owned()));
        }
        let real = path.canonicalize()?;
        let name = path.file_name().or(real.file_name()).map_or("root".into(), |name| name.to_string_lossy());
        Ok(Self { path: std::path::absolute(path)?, name: name.into_owned(), is_folder: metadata.is_dir() })
    }

    /// Where a member of the folder really is, if it exists. The empty name is the file or folder itself.
    pub fn locate(&self, member: &str) -> Result<Option<PathBuf>> {
        let Ok(top) = self.path.canonicalize() else { return Ok(None) };
        if member.is_empty() {
            return Ok(Some(top));
        }
        let Some(real) = Directory::new(top.clone()).locate(member).and_then(|path| path.canonicalize().ok()) else {
            return Ok(None);
        };
        if real.starts_with(&top) || hub_cache_blobs(&top).is_some_and(|blobs| real.starts_with(blobs)) {
            return Ok(Some(real));
        }
        Err(Error::Request("this is a link that leads out of the folder; name its target instead".to_owned()))
    }

    /// Every regular file at any depth, by its name inside the folder. Broken and circular links are passed over.
    pub fn files(&self) -> Result<Vec<(String, Metadata)>> {
        let mut files = Vec::new();
        for entry in WalkDir::new(&self.path).follow_links(true).sort_by_file_name() {
            let entry = match entry {
                Err(error) if error.io_error().is_none_or(|error| error.kind() == std::io::ErrorKind::NotFound) => {
                    continue;
                }
                entry => entry.map_err(std::io::Error::from)?,
            };
            let parts = entry.path().strip_prefix(&self.path).unwrap_or(entry.path()).iter();
            let name = parts.map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("/");
            if entry.path_is_symlink() {
                self.locate(&name).map_err(|error| error.within(&name))?;
            }
            if let Some(metadata) = entry.path().metadata().ok().filter(Metadata::is_file) {
                files.push((name, metadata));
                limits::check_members(files.len() as u64)?;
            }
        }
        Ok(files)
    }
}

/// In Hugging Face's cache, each file under `REPOSITORY/snapshots/` is a link into `REPOSITORY/blobs/`.
fn hub_cache_blobs(folder: &Path) -> Option<PathBuf> {
    Some(folder.ancestors().find(|ancestor| ancestor.ends_with("snapshots"))?.with_file_name("blobs"))
}
