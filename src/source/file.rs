//! A file on disk.

use std::fs::{File, Metadata};
use std::io::{Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::Path;
use std::rc::Rc;
use std::time::SystemTime;

use async_trait::async_trait;
use bytes::Bytes;

use super::{Access, Cached, Source, SourceRef};
use crate::{Error, Result};

pub struct FileSource {
    file: File,
    stamp: Stamp,
}

#[derive(PartialEq)]
struct Stamp {
    size: u64,
    modified: Option<SystemTime>,
}

impl From<Metadata> for Stamp {
    fn from(metadata: Metadata) -> Self {
        Self { size: metadata.len(), modified: metadata.modified().ok() }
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
        Ok(Cached::over(Rc::new(Self { file, stamp })))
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
        (&self.file).seek(SeekFrom::Start(range.start))?;
        (&self.file).take(count).read_to_end(&mut bytes)?;
        if bytes.len() as u64 != count || self.stamp != self.file.metadata()?.into() {
            return Err(Error::Changed);
        }
        Ok(bytes.into())
    }
}
