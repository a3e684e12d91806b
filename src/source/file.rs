//! A file on disk.

use std::cell::Cell;
use std::fs::{File, Metadata};
use std::io::{Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::SystemTime;

use async_trait::async_trait;
use bytes::Bytes;

use super::{Access, Cached, Inputs, Source, SourceRef};
use crate::{Error, Result};

/// The file that this process is going to replace, and whether it has been opened for reading.
static REPLACED: OnceLock<(FileStamp, AtomicBool)> = OnceLock::new();

pub struct FileSource {
    /// Closed once it has been read whole, since descriptors are few and such a file is kept only to be checked.
    file: Cell<Option<File>>,
    path: PathBuf,
    stamp: FileStamp,
}

/// Tells one file, and one version of it, from any other.
#[derive(PartialEq, Hash)]
pub struct FileStamp {
    size: u64,
    times: [Option<SystemTime>; 2],
    /// With the time of its last change, which unlike the others no copying tool can set back.
    #[cfg(unix)]
    inode: (u64, i64, i64),
}

impl From<Metadata> for FileStamp {
    fn from(metadata: Metadata) -> Self {
        #[cfg(unix)]
        use std::os::unix::fs::MetadataExt;
        Self {
            size: metadata.len(),
            times: [metadata.modified().ok(), metadata.created().ok()],
            #[cfg(unix)]
            inode: (metadata.ino(), metadata.ctime(), metadata.ctime_nsec()),
        }
    }
}

impl FileStamp {
    /// When it was last written, or put in its place.
    pub fn changed(&self) -> Option<SystemTime> {
        #[cfg(unix)]
        if let (_, seconds @ 0.., nanoseconds) = self.inode {
            return SystemTime::UNIX_EPOCH.checked_add(std::time::Duration::new(seconds as u64, nanoseconds as u32));
        }
        self.times[0]
    }
}

impl FileSource {
    pub fn open(path: &Path) -> Result<SourceRef> {
        // Opening a pipe would block, and it has no ranges to read.
        if !path.metadata()?.is_file() {
            return Err(Error::Unsupported("this is not a regular file; save it to disk first".to_owned()));
        }
        let file = File::open(path)?;
        let stamp = file.metadata()?.into();
        if let Some((_, was_opened)) = REPLACED.get().filter(|(replaced, _)| *replaced == stamp) {
            was_opened.store(true, Ordering::SeqCst);
        }
        Ok(Cached::over(Rc::new(Self { file: Some(file).into(), path: path.to_owned(), stamp })))
    }

    /// Gives a flag that is set when any thread opens the file `replaced`, by whatever name. One file can lead to
    /// others, so a command cannot know its inputs beforehand. A process can watch for only one file.
    pub fn watch_for(replaced: FileStamp) -> &'static AtomicBool {
        &REPLACED.get_or_init(|| (replaced, AtomicBool::new(false))).1
    }
}

#[async_trait(?Send)]
impl Source for FileSource {
    fn size(&self) -> u64 {
        self.stamp.size
    }

    fn access(&self) -> Access {
        Access::default()
    }

    async fn read_within(&self, range: Range<u64>) -> Result<Bytes> {
        let count = range.end - range.start;
        let mut bytes = Vec::with_capacity(count as usize);
        let mut file = match self.file.take() {
            Some(file) => file,
            None => File::open(&self.path).map_err(|_| Error::Changed)?,
        };
        file.seek(SeekFrom::Start(range.start))?;
        (&file).take(count).read_to_end(&mut bytes)?;
        if bytes.len() as u64 != count || self.stamp != file.metadata()?.into() {
            return Err(Error::Changed);
        }
        self.file.set((count < self.size()).then_some(file));
        Ok(bytes.into())
    }

    fn inputs(self: Rc<Self>) -> Inputs {
        Inputs::file(self)
    }

    /// Each worker opens the path for itself, so they have all read one file only if it still leads to this one.
    async fn check_unchanged(&self) -> Result<()> {
        if self.path.metadata().is_ok_and(|now| self.stamp == now.into()) { Ok(()) } else { Err(Error::Changed) }
    }
}
