//! What one job has to do with hosts, however deep in a reader that happened.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap};
use std::rc::{Rc, Weak};

use futures::{StreamExt, TryStreamExt, stream};

use super::http::Wait;
use super::url::RemoteFile;
use crate::{Error, Result, task};

const PARALLEL_CHECKS: usize = 8;

thread_local! {
    static CURRENT: RefCell<Option<Rc<JobScope>>> = const { RefCell::new(None) };
}

#[derive(Default)]
pub struct JobScope {
    /// Of the files whose hosts state no version.
    reads: RefCell<HashMap<*const RemoteFile, Read>>,
    /// Each lasts as long as its request is held up.
    waits: RefCell<Vec<Weak<Wait>>>,
}

struct Read {
    file: Rc<RemoteFile>,
    blocks: BTreeSet<u64>,
}

impl JobScope {
    /// That of the running job.
    pub fn current() -> Option<Rc<Self>> {
        CURRENT.with_borrow(Clone::clone)
    }

    /// Runs a job, and fails it if it has read from two versions of a file.
    pub async fn run<T>(self: &Rc<Self>, job: impl Future<Output = Result<T>>) -> Result<T> {
        let checked = async {
            let outcome = job.await;
            // A mix of two files often looks like one corrupt file.
            let looks_corrupt = |error: &Error| {
                matches!(error.cause(), Error::Checksum(_) | Error::Malformed { .. } | Error::CutShort(_))
            };
            if outcome.as_ref().err().is_none_or(looks_corrupt) {
                self.check_reads().await?;
            }
            outcome
        };
        task::with_local(&CURRENT, self.clone(), checked).await
    }

    /// The most pressing of the job's waits for a host.
    pub fn wait(&self) -> Option<Rc<Wait>> {
        self.waits.borrow().iter().filter_map(Weak::upgrade).max()
    }

    pub(super) fn note_wait(&self, wait: &Rc<Wait>) {
        let mut waits = self.waits.borrow_mut();
        waits.retain(|wait| wait.strong_count() > 0);
        waits.push(Rc::downgrade(wait));
    }

    pub(super) fn note_read(&self, file: &Rc<RemoteFile>, blocks: impl Iterator<Item = u64>) {
        let mut reads = self.reads.borrow_mut();
        let unread = || Read { file: file.clone(), blocks: BTreeSet::new() };
        reads.entry(Rc::as_ptr(file)).or_insert_with(unread).blocks.extend(blocks);
    }

    pub(super) fn blocks_read(&self, file: &Rc<RemoteFile>) -> usize {
        self.reads.borrow().get(&Rc::as_ptr(file)).map_or(0, |read| read.blocks.len())
    }

    async fn check_reads(&self) -> Result<()> {
        let checks = self.reads.take().into_values().map(async |read| read.file.check_one_version(&read.blocks).await);
        stream::iter(checks).buffer_unordered(PARALLEL_CHECKS).try_collect().await
    }
}
