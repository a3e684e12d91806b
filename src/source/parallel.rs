//! How several workers share one compressed stream: each decodes a segment of it ahead of time.
//!
//! A segment cannot be placed in the output, or even fully decoded, until the one before it ends. So a worker first
//! guesses its segment. When its resume point comes it has little left to do, and gives the next one at once.

use async_trait::async_trait;
use bytes::Bytes;
use serde::{Deserialize, Serialize};

/// All that is needed to go on decoding from one place. The default is the start of the stream.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct ResumePoint {
    /// In the compressed stream.
    pub bit: u64,
    /// In the output.
    pub position: u64,
    /// The output just before.
    pub window: Bytes,
}

/// None of this can fail or change what is read. What goes wrong here is found again by an ordinary read.
#[async_trait(?Send)]
pub trait ParallelStream {
    /// The size of the output.
    fn length(&self) -> u64;

    /// Decodes as much of a segment as can be known without its resume point.
    async fn guess(&self, segment: u64);

    /// Decodes a segment, holds its output for the reads that follow, and gives the next resume point.
    /// `None` means that the rest must be read in order.
    async fn run(&self, segment: u64, resume_point: ResumePoint) -> Option<ResumePoint>;

    /// Remembers another worker's resume point, as a place from which reads can start.
    fn keep(&self, resume_point: ResumePoint);
}
