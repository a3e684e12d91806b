//! A folder on disk.

use std::io::ErrorKind;
use std::path::{Component, Path, PathBuf};
use std::time::SystemTime;

use async_trait::async_trait;

use super::{Container, FolderEntry, Member};
use crate::source::{FileSource, FileStamp};
use crate::{Result, limits};

pub struct Directory {
    path: PathBuf,
    opened: SystemTime,
}

impl Directory {
    pub fn new(path: impl Into<PathBuf>) -> Self {
        Self { path: path.into(), opened: SystemTime::now() }
    }

    /// Names come from the data, so one that would lead out of the folder names nothing.
    pub fn locate(&self, name: &str) -> Option<PathBuf> {
        let inside = Path::new(name).components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir));
        inside.then(|| self.path.join(name))
    }
}

#[async_trait(?Send)]
impl Container for Directory {
    async fn list(&self, folder: &str) -> Result<Vec<FolderEntry>> {
        let Some(path) = self.locate(folder) else { return Ok(Vec::new()) };
        let mut entries = Vec::new();
        for entry in std::fs::read_dir(path)? {
            let entry = entry?;
            // Through the path, so that a link counts as what it leads to.
            let metadata = entry.path().metadata().ok();
            entries.push(FolderEntry {
                name: entry.file_name().to_string_lossy().into_owned(),
                is_folder: metadata.as_ref().is_some_and(|metadata| metadata.is_dir()),
                size: metadata.filter(|metadata| metadata.is_file()).map(|metadata| metadata.len()),
            });
            limits::check_members(entries.len() as u64)?;
        }
        entries.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(entries)
    }

    async fn open(&self, name: &str) -> Result<Option<Member>> {
        let Some(path) = self.locate(name) else { return Ok(None) };
        match path.metadata() {
            Ok(metadata) if metadata.is_dir() => Ok(None),
            Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => Ok(None),
            _ => Ok(Some(Member::new(name, FileSource::open(&path).map_err(|error| error.within(name))?))),
        }
    }

    /// A deletion shows in the time of the folder. A time to come is only the sign of a server's other clock.
    fn is_newly_changed(&self, name: &str) -> bool {
        let nearest = self.locate(name).and_then(|path| path.ancestors().find_map(|path| path.metadata().ok()));
        let changed = nearest.and_then(|metadata| FileStamp::from(metadata).changed());
        changed.is_some_and(|changed| self.opened < changed && changed <= SystemTime::now())
    }
}
