//! A file or folder that appears whole or not at all, and never in the place of an input.

use std::fs::{File, Metadata};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};

use async_trait::async_trait;
use bytes::Bytes;
use tempfile::{NamedTempFile, TempDir};

use super::signals;
use crate::export::Sink;
use crate::source::FileSource;
use crate::{Error, Result};

/// Listings pass over such names, so a draft inside an input folder is not taken for a part of it.
const DRAFT_PREFIX: &str = "._ndpeek-";
/// As many as Linux follows.
const MAX_LINKS: usize = 40;
const REPLACES_INPUT: &str = "the output would replace an input";

pub struct OutputFile {
    draft: NamedTempFile,
    path: PathBuf,
    /// If there is a file at the path already, whether the command has read from it.
    was_read: Option<&'static AtomicBool>,
}

impl OutputFile {
    /// `input` is the file or folder that the command was given, and has yet to open.
    pub fn create(path: &Path, input: &Path) -> Result<Self> {
        refuse_to_replace(path, input)?;
        let create = || {
            let path = link_target(path)?;
            let existing = path.metadata().ok();
            let folder = folder_of(&path);
            // A missing folder is named better by this than by a failure to make the draft.
            folder.metadata()?;
            let mut builder = tempfile::Builder::new();
            // A temporary file is private to its owner. For a new file, the umask should decide instead.
            #[cfg(unix)]
            if existing.is_none() {
                builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
            }
            let draft = builder.prefix(DRAFT_PREFIX).tempfile_in(folder)?;
            if let Some(existing) = &existing {
                File::options().write(true).open(&path).map_err(|_| write_protected())?;
                take_over_access(draft.path(), existing)?;
            }
            remove_if_interrupted(draft.path().to_owned());
            Ok(Self { draft, path, was_read: existing.map(|existing| FileSource::watch_for(existing.into())) })
        };
        create().map_err(|error: Error| error.within(path.display()))
    }

    /// Without this, dropping it leaves nothing behind.
    pub fn finish(self) -> Result<()> {
        if self.was_read.is_some_and(|was_read| was_read.load(Ordering::SeqCst)) {
            return Err(taken(&self.path, REPLACES_INPUT));
        }
        self.draft.persist(&self.path).map_err(|failure| Error::from(failure.error).within(self.path.display()))?;
        Ok(())
    }
}

#[async_trait(?Send)]
impl Sink for OutputFile {
    async fn write(&mut self, bytes: Bytes) -> Result<()> {
        self.draft.as_file_mut().write_all(&bytes).map_err(|error| Error::from(error).within(self.path.display()))
    }
}

pub struct OutputFolder {
    draft: TempDir,
    path: PathBuf,
}

impl OutputFolder {
    /// Whatever a folder held already would be published along with the output, so it must be new or empty.
    pub fn create(path: &Path) -> Result<Self> {
        let create = || {
            let path = path.canonicalize().or_else(|_| std::path::absolute(link_target(path)?))?;
            if path.exists() && path.read_dir()?.next().is_some() {
                return Err(Error::Request("this folder is not empty; choose another name".to_owned()));
            }
            let parent = path.parent().unwrap_or(&path);
            std::fs::create_dir_all(parent)?;
            let draft = tempfile::Builder::new().prefix(DRAFT_PREFIX).tempdir_in(parent)?;
            if let Ok(existing) = path.metadata() {
                take_over_access(draft.path(), &existing)?;
            }
            remove_if_interrupted(draft.path().to_owned());
            Ok(Self { draft, path })
        };
        create().map_err(|error| error.within(path.display()))
    }

    pub fn draft(&self) -> &Path {
        self.draft.path()
    }

    /// Without this, dropping it leaves nothing behind.
    pub fn finish(self) -> Result<()> {
        // Windows renames nothing onto a folder, even an empty one.
        let _ = std::fs::remove_dir(&self.path);
        std::fs::rename(self.draft(), &self.path).map_err(|error| Error::from(error).within(self.path.display()))
    }
}

/// Where a write to `path` would go, even if no file is there yet.
fn link_target(path: &Path) -> io::Result<PathBuf> {
    let mut path = path.to_owned();
    for _ in 0..MAX_LINKS {
        match path.read_link() {
            Ok(target) => path = folder_of(&path).join(target),
            Err(_) => return Ok(path),
        }
    }
    Err(io::Error::other("its symbolic links form a loop"))
}

/// Lets the same people at `draft` as at what it will replace, and no others.
fn take_over_access(draft: &Path, existing: &Metadata) -> Result<()> {
    // This binds the superuser too, who could open the file regardless.
    if existing.permissions().readonly() {
        return Err(write_protected());
    }
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, PermissionsExt, chown};
        // Only the superuser can give a file away.
        let _ = chown(draft, Some(existing.uid()), None);
        if chown(draft, None, Some(existing.gid())).is_err() {
            return Ok(std::fs::set_permissions(draft, PermissionsExt::from_mode(existing.mode() & 0o707))?);
        }
    }
    Ok(std::fs::set_permissions(draft, existing.permissions())?)
}

fn write_protected() -> Error {
    Error::Request("this is write-protected; choose another name".to_owned())
}

/// A signal ends the process without dropping anything. A command has one output, so one handler is enough.
fn remove_if_interrupted(draft: PathBuf) {
    signals::exit_after(move || {
        let _ = std::fs::remove_file(&draft).or_else(|_| std::fs::remove_dir_all(&draft));
    });
}

fn refuse_to_replace(path: &Path, input: &Path) -> Result<()> {
    let Ok(existing) = path.canonicalize() else { return Ok(()) };
    // A link in an input folder is a part of that folder, wherever it leads.
    let mut places = [Ok(existing.clone()), folder_of(path).canonicalize()].into_iter().flatten();
    if input.canonicalize().is_ok_and(|input| places.any(|place| place.starts_with(&input))) {
        return Err(taken(path, REPLACES_INPUT));
    }
    if existing.is_file() { Ok(()) } else { Err(taken(path, "this exists and is not a regular file")) }
}

fn folder_of(path: &Path) -> PathBuf {
    Path::new(".").join(path.parent().unwrap_or(path))
}

fn taken(path: &Path, cause: &str) -> Error {
    Error::Request(format!("{cause}; choose another name")).within(path.display())
}
