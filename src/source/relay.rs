//! How several workers share one compressed stream: as a relay race, in which each runs its leg ahead of time.
//!
//! A leg cannot be placed in the output, or even fully decoded, until the one before it ends. So a worker first
//! guesses its leg. When the baton comes it has little left to do, and passes the baton on at once.

use async_trait::async_trait;
use bytes::Bytes;
use serde::{Deserialize, Serialize};

/// All that is needed to go on decoding from one place. The default is the start of the stream.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Baton {
    /// In the compressed stream.
    pub bit: u64,
    /// In the output.
    pub position: u64,
    /// The output just before.
    pub window: Bytes,
}

/// None of this can fail or change what is read. What goes wrong here is found again by an ordinary read.
#[async_trait(?Send)]
pub trait Relay {
    /// The size of the output.
    fn length(&self) -> u64;

    /// Decodes as much of a leg as can be known without its baton.
    async fn guess(&self, leg: u64);

    /// Decodes a leg, holds its output for the reads that follow, and gives the next baton.
    /// `None` means that the rest must be read in order.
    async fn run(&self, leg: u64, baton: Baton) -> Option<Baton>;

    /// Remembers another worker's baton, as a place from which reads can start.
    fn keep(&self, baton: Baton);
}
