//! One writer an output format. Each streams into a [`Sink`], so no output need fit in memory.

pub mod npy;
mod runs;

use async_trait::async_trait;
use bytes::Bytes;

use crate::Result;

/// Where an export goes. After a failure, whoever made the sink throws away what it holds.
#[async_trait(?Send)]
pub trait Sink {
    async fn write(&mut self, bytes: Bytes) -> Result<()>;
}

#[async_trait(?Send)]
impl Sink for Vec<u8> {
    async fn write(&mut self, bytes: Bytes) -> Result<()> {
        self.extend_from_slice(&bytes);
        Ok(())
    }
}
