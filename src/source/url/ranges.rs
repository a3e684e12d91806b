//! The requests for the ranges of one file, which never mix two versions of it unnoticed.

use std::collections::BTreeSet;
use std::ops::Range;
use std::rc::Rc;

use async_trait::async_trait;
use bytes::Bytes;
use futures::{StreamExt, TryStreamExt, stream};

use super::fingerprints::Fingerprints;
use super::validator::Validator;
use crate::source::cached::BLOCK_BYTES;
use crate::source::http::{self, Ask, Contact, Reply};
use crate::source::{Access, Inputs, Source};
use crate::{Error, Result, task};

/// Long reads are split into parts, which are fetched side by side and retried alone.
const MAX_PART_BYTES: u64 = 16 << 20;
/// `ndpeek FILE` counts no requests, and holds each part in memory.
const MAX_LOCAL_PART_BYTES: u64 = 4 << 20;
const PARALLEL_PARTS: usize = 4;

pub struct RemoteFile {
    url: String,
    size: u64,
    is_local: bool,
    version: Version,
}

/// How a replaced file is told from the one that was opened.
enum Version {
    /// By a header that comes with every range.
    Stated(Validator),
    Unstated(Fingerprints),
}

impl RemoteFile {
    /// `known` holds the responses so far, by where they start. The `first` one is among them.
    pub(super) fn new(url: &str, size: u64, first: &Reply, known: &[(u64, Bytes)]) -> Result<Self> {
        let version = Validator::of(first).map_or_else(|| Version::Unstated(Fingerprints::new(size)), Version::Stated);
        if let Version::Unstated(fingerprints) = &version {
            for (start, bytes) in known {
                fingerprints.record(*start, bytes, fingerprints.tick(), true)?;
            }
        }
        Ok(Self { url: url.to_owned(), size, is_local: first.is_local(), version })
    }

    pub(super) fn fingerprints(&self) -> Option<&Fingerprints> {
        match &self.version {
            Version::Stated(_) => None,
            Version::Unstated(fingerprints) => Some(fingerprints),
        }
    }

    /// Fails unless these blocks, as they were downloaded, are all of one version of the file.
    pub async fn check_one_version(&self, blocks: &BTreeSet<u64>) -> Result<()> {
        let Some(fingerprints) = self.fingerprints() else { return Ok(()) };
        self.read_again(&fingerprints.unconfirmed(blocks)).await
    }

    async fn read_again(&self, blocks: &BTreeSet<u64>) -> Result<()> {
        let mut runs: Vec<Range<u64>> = Vec::new();
        for block in blocks.iter().map(|index| index * BLOCK_BYTES) {
            let end = self.size.min(block.saturating_add(BLOCK_BYTES));
            match runs.last_mut().filter(|run| run.end == block) {
                Some(run) => run.end = end,
                None => runs.push(block..end),
            }
        }
        let parts: Vec<_> = runs.into_iter().flat_map(|run| self.parts(run)).collect();
        let count = parts.len() as u64;
        let mut reads = stream::iter(parts).map(|part| self.read_part(part)).buffer_unordered(PARALLEL_PARTS);
        for done in 0..count {
            task::report("Checking that the file has not changed", done, count);
            reads.try_next().await?;
        }
        Ok(())
    }

    /// Of about equal length, and each of whole blocks if `range` is.
    fn parts(&self, range: Range<u64>) -> impl Iterator<Item = Range<u64>> {
        let length = range.end - range.start;
        let count = length.div_ceil(if self.is_local { MAX_LOCAL_PART_BYTES } else { MAX_PART_BYTES });
        let step = length.div_ceil(count).next_multiple_of(BLOCK_BYTES);
        range.clone().step_by(step as usize).map(move |start| start..range.end.min(start.saturating_add(step)))
    }

    /// The bytes from the start of `range`: not always all of them, since a host may cap its ranges or break off.
    async fn request(&self, range: Range<u64>) -> Result<Bytes> {
        // Where the size is hidden too, only asking for a byte past the end shows that the file has grown.
        let beyond = u64::from(range.end == self.size && self.fingerprints().is_some());
        let asked = Ask::Range(range.start..range.end.saturating_add(beyond));
        let reply = http::fetch(&self.url, asked, Contact::Established).await?;
        let is_replaced = matches!(&self.version, Version::Stated(validator) if validator.is_contradicted_by(&reply))
            || reply.file_size().is_some_and(|size| size != self.size);
        let is_usable = reply.range_start().is_none_or(|start| start == range.start) && !reply.is_encoded();
        let received = reply.body.len() as u64;
        match reply.status {
            416 => Err(Error::Changed),
            200 | 206 if is_replaced => Err(Error::Changed),
            206 if is_usable && (1..=range.end - range.start).contains(&received) => Ok(reply.body),
            206 if is_usable && beyond > 0 && received > 0 => Err(Error::Changed),
            _ => Err(reply.later_refusal()),
        }
    }

    async fn read_part(&self, range: Range<u64>) -> Result<Bytes> {
        let asked = self.fingerprints().map(Fingerprints::tick);
        let mut responses = Vec::new();
        let mut reached = range.start;
        while reached < range.end {
            let response = self.request(reached..range.end).await?;
            reached += response.len() as u64;
            responses.push(response);
        }
        let bytes = joined(&responses);
        if let Some((fingerprints, asked)) = self.fingerprints().zip(asked) {
            fingerprints.record(range.start, &bytes, asked, responses.len() == 1)?;
        }
        Ok(bytes)
    }
}

fn joined(parts: &[Bytes]) -> Bytes {
    match parts {
        [only] => only.clone(),
        _ => parts.concat().into(),
    }
}

#[async_trait(?Send)]
impl Source for RemoteFile {
    fn size(&self) -> u64 {
        self.size
    }

    fn access(&self) -> Access {
        Access { remote: !self.is_local, ..Access::default() }
    }

    fn inputs(self: Rc<Self>) -> Inputs {
        Inputs::file(self)
    }

    async fn read_within(&self, range: Range<u64>) -> Result<Bytes> {
        // Fingerprints are of whole blocks.
        let unit = if self.fingerprints().is_some() { BLOCK_BYTES } else { 1 };
        let start = range.start / unit * unit;
        let end = range.end.div_ceil(unit).saturating_mul(unit).min(self.size);
        let reads = stream::iter(self.parts(start..end)).map(|part| self.read_part(part));
        let parts: Vec<Bytes> = reads.buffered(PARALLEL_PARTS).try_collect().await?;
        Ok(joined(&parts).slice((range.start - start) as usize..(range.end - start) as usize))
    }

    async fn check_unchanged(&self) -> Result<()> {
        match self.fingerprints().map(Fingerprints::samples).filter(|samples| !samples.is_empty()) {
            Some(samples) => self.read_again(&samples).await,
            None => self.request(0..1).await.map(drop),
        }
    }
}
