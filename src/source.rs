//! Bytes with a length and a ranged read, wherever they are kept.

pub mod address;
#[cfg(target_arch = "wasm32")]
mod blob;
pub mod cache;
mod cached;
mod checked;
mod crc32;
#[cfg(not(target_arch = "wasm32"))]
mod file;
pub mod http;
mod inputs;
mod parallel;
mod scope;
mod url;
mod window;

use std::ops::Range;
use std::rc::Rc;

use async_trait::async_trait;
use bytes::Bytes;
use serde::{Deserialize, Serialize};

pub use self::address::Address;
#[cfg(target_arch = "wasm32")]
pub use self::blob::BlobSource;
pub use self::cached::Cached;
pub use self::checked::{Checked, Crc, PartialCrc};
pub use self::crc32::CRC_32;
#[cfg(not(target_arch = "wasm32"))]
pub use self::file::{FileSource, FileStamp};
pub use self::inputs::{Checksum, Inputs, PartialCrcs};
pub use self::parallel::{ParallelStream, ResumePoint};
pub use self::scope::JobScope;
pub use self::url::UrlSource;
pub use self::window::SourceWindow;
use crate::{Error, Result, human, limits};

pub type SourceRef = Rc<dyn Source>;

/// What it costs to reach a byte.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Access {
    /// Bytes are downloaded, so large reads wait to be asked for.
    pub remote: bool,
    /// Bytes come out of a decompressor, so they are cheap only in order.
    pub sequential: bool,
    /// Bytes were decoded into this worker's memory, where no other worker can reach them.
    pub in_memory: bool,
}

impl Access {
    /// For what is read from two sources together.
    pub fn and(self, other: Self) -> Self {
        Self {
            remote: self.remote || other.remote,
            sequential: self.sequential || other.sequential,
            in_memory: self.in_memory || other.in_memory,
        }
    }
}

#[async_trait(?Send)]
pub trait Source {
    fn size(&self) -> u64;

    fn access(&self) -> Access;

    /// Exactly the bytes of `range`, which is not empty and lies within the source. Callers use `read`.
    async fn read_within(&self, range: Range<u64>) -> Result<Bytes>;

    /// Where a read from `position` would have to begin decoding.
    fn approach(&self, position: u64) -> u64 {
        position
    }

    /// What it reads from: itself, if it is a file.
    fn inputs(self: Rc<Self>) -> Inputs;

    /// Of a file: fails unless it is still there, as it was when it was opened. Callers go through [`Inputs`].
    async fn check_unchanged(&self) -> Result<()> {
        Ok(())
    }

    /// Of a file: fails unless all that was read is of one version, which some can tell without a fresh look.
    async fn check_one_version(&self) -> Result<()> {
        self.check_unchanged().await
    }
}

impl dyn Source {
    pub async fn read(&self, range: Range<u64>) -> Result<Bytes> {
        self.require(range.end)?;
        if range.is_empty() {
            return Ok(Bytes::new());
        }
        limits::check_whole("a single read", range.end - range.start)?;
        self.read_within(range).await
    }

    /// Up to `count` bytes from `start`: fewer if the source ends first.
    pub async fn read_up_to(&self, start: u64, count: u64) -> Result<Bytes> {
        self.read(start.min(self.size())..start.saturating_add(count).min(self.size())).await
    }

    /// All of it, verified. `what` reads like "a JSON document".
    pub async fn read_whole(self: &Rc<Self>, what: &str) -> Result<Bytes> {
        limits::check_whole(what, self.size())?;
        let bytes = self.read(0..self.size()).await?;
        self.verify().await?;
        Ok(bytes)
    }

    /// See [`Inputs::verify`].
    pub async fn verify(self: &Rc<Self>) -> Result<()> {
        self.clone().inputs().verify(&PartialCrcs::default()).await
    }

    /// Refuses a source that ends before byte `end`.
    pub fn require(&self, end: u64) -> Result<()> {
        if end <= self.size() {
            return Ok(());
        }
        let needed = human::count(end);
        let found = human::count(self.size());
        Err(Error::CutShort(format!("{needed} bytes are needed, but there are only {found}")))
    }
}

#[async_trait(?Send)]
impl Source for Bytes {
    fn size(&self) -> u64 {
        self.len() as u64
    }

    fn access(&self) -> Access {
        Access { in_memory: true, ..Access::default() }
    }

    fn inputs(self: Rc<Self>) -> Inputs {
        Inputs::none()
    }

    async fn read_within(&self, range: Range<u64>) -> Result<Bytes> {
        Ok(self.slice(range.start as usize..range.end as usize))
    }
}

pub fn memory(bytes: impl Into<Bytes>) -> SourceRef {
    Rc::new(bytes.into())
}
