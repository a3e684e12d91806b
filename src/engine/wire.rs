//! The messages between a pool and its workers: a header, then the job's own data.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::source::http::Wait;
use crate::task::Progress;
use crate::{Error, Result};

pub type JobId = u32;

#[derive(Serialize, Deserialize)]
pub enum Order {
    /// The job with this name follows.
    Run(JobId, String),
    Cancel(JobId),
    /// An update has been dealt with, so there is room for another.
    Consumed(JobId),
    CacheBudget(usize),
}

#[derive(Serialize, Deserialize)]
pub enum Report {
    Progress(Progress),
    /// All the bytes that this worker has downloaded, for any job.
    Fetched(u64),
    /// For which host the job is held up, if it is.
    Waiting(Option<Wait>),
    /// The update follows.
    Update,
    /// The output follows.
    Done,
    Failed(Error),
}

pub fn encode(message: &impl Serialize) -> Result<Vec<u8>> {
    postcard::to_stdvec(message).map_err(garbled)
}

/// The value at the front of `bytes`, and what follows it.
pub fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<(T, &[u8])> {
    postcard::take_from_bytes(bytes).map_err(garbled)
}

fn garbled(error: postcard::Error) -> Error {
    Error::Io(format!("a message to or from a worker was garbled: {error}"))
}
