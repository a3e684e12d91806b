//! Where an export goes.

use async_trait::async_trait;
use bytes::Bytes;

use crate::{Result, task};

const BATCH_BYTES: usize = 256 << 10;

/// After a failure, whoever made the sink throws away what it holds.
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

/// Gathers small pieces of text into batches for a sink.
pub struct Batched<'a> {
    pub text: String,
    sink: &'a mut dyn Sink,
}

impl<'a> Batched<'a> {
    pub fn new(sink: &'a mut dyn Sink) -> Self {
        Self { text: String::new(), sink }
    }

    pub fn is_full(&self) -> bool {
        self.text.len() >= BATCH_BYTES
    }

    pub async fn flush_if_full(&mut self) -> Result<()> {
        if self.is_full() { self.flush().await } else { Ok(()) }
    }

    pub async fn flush(&mut self) -> Result<()> {
        task::pace().await;
        let batch = Bytes::copy_from_slice(self.text.as_bytes());
        self.text.clear();
        self.sink.write(batch).await
    }
}
