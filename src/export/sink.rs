//! Where an export goes.

use std::cell::RefCell;
use std::io::{self, Write};
use std::rc::Rc;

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

/// Libraries write without waiting, so their output rests here on the way to the sink.
#[derive(Clone, Default)]
pub struct Outbox(Rc<RefCell<Vec<u8>>>);

impl Outbox {
    pub fn take(&self) -> Bytes {
        self.0.take().into()
    }
}

impl Write for Outbox {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.borrow_mut().extend_from_slice(bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
