//! A file on a static host. Hosts differ, so what this one can do is found out from its answers.

mod download;
mod fingerprints;
mod ranges;
mod recheck;
mod validator;

use std::ops::Range;
use std::rc::Rc;

use async_trait::async_trait;
use bytes::Bytes;

use self::download::Download;
pub(super) use self::ranges::RemoteFile;
use self::recheck::Recheck;
use super::cached::BLOCK_BYTES;
use super::http::{self, Ask, Contact, Reply};
use super::{Access, Cached, Inputs, JobScope, Source, SourceRef};
use crate::Result;

/// Read by range, through the block cache.
pub struct UrlSource {
    file: Rc<RemoteFile>,
    cached: SourceRef,
    recheck: Recheck,
}

impl UrlSource {
    /// `first` is the host's answer to [`Ask::Beginning`] for `asked` bytes.
    pub async fn open(url: &str, first: Reply, asked: u64) -> Result<SourceRef> {
        let received = first.body.len() as u64;
        match first.status {
            // Only an empty file has no byte 0.
            200 | 416 => return Ok(Download::of(url, first)),
            206 if first.is_encoded() || received > asked || first.range_start().is_some_and(|start| start > 0) => {
                return Download::fetch(url).await;
            }
            206 => {}
            _ => return Err(first.refusal()),
        }
        let mut known = vec![(0, first.body.clone())];
        let size = match first.file_size().or((received < asked).then_some(received)) {
            Some(size) if size <= received => return Ok(Download::of(url, first)),
            Some(size) => size,
            None => {
                let Some((size, tail)) = find_end(url).await else { return Download::fetch(url).await };
                known.push((size - tail.len() as u64, tail));
                size
            }
        };
        let file = Rc::new(RemoteFile::new(url, size, &first, &known)?);
        Ok(Rc::new(Self { cached: Cached::knowing(file.clone(), &known), file, recheck: Recheck::default() }))
    }
}

#[async_trait(?Send)]
impl Source for UrlSource {
    fn size(&self) -> u64 {
        self.file.size()
    }

    fn access(&self) -> Access {
        self.file.access()
    }

    fn inputs(self: Rc<Self>) -> Inputs {
        Inputs::file(self)
    }

    async fn read_within(&self, range: Range<u64>) -> Result<Bytes> {
        let bytes = self.cached.read_within(range.clone()).await?;
        if let Some(scope) = JobScope::current().filter(|_| self.file.fingerprints().is_some()) {
            scope.note_read(&self.file, range.start / BLOCK_BYTES..range.end.div_ceil(BLOCK_BYTES));
        }
        Ok(bytes)
    }

    async fn check_unchanged(&self) -> Result<()> {
        let file = self.file.clone();
        self.recheck.run(async move { file.check_unchanged().await }).await
    }

    /// Where the host states a version, each response has been checked already.
    async fn check_one_version(&self) -> Result<()> {
        let Some(fingerprints) = self.file.fingerprints() else { return Ok(()) };
        // A job may verify many parts of one file. Until it has read them all, the full check waits for its end.
        let has_more_to_read =
            |scope: Rc<JobScope>| (scope.blocks_read(&self.file) as u64) < self.size().div_ceil(BLOCK_BYTES);
        let blocks =
            if JobScope::current().is_some_and(has_more_to_read) { fingerprints.newest() } else { fingerprints.all() };
        self.file.check_one_version(&blocks).await
    }
}

/// The size and last bytes of a file whose `Content-Range` is hidden. A stated length may be that of a compressed
/// copy, so it counts only once a read across it has stopped short. That read is also what a zip needs next.
async fn find_end(url: &str) -> Option<(u64, Bytes)> {
    for ask in [Ask::Head, Ask::Extent] {
        let stated = http::fetch(url, ask, Contact::First).await.ok().filter(Reply::is_success);
        let Some(size) = stated.and_then(|reply| reply.content_length()) else { continue };
        let start = (size / BLOCK_BYTES).saturating_sub(2) * BLOCK_BYTES;
        let across = http::fetch(url, Ask::Range(start..size.saturating_add(1)), Contact::First).await;
        if let Ok(Reply { status: 206, body, .. }) = across
            && body.len() as u64 == size - start
        {
            return Some((size, body));
        }
    }
    None
}
