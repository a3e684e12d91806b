//! What a job is, and how a worker runs one that came as a message.

use std::marker::PhantomData;
use std::rc::Rc;

use futures::StreamExt;
use futures::channel::mpsc::UnboundedReceiver;
use futures::future::LocalBoxFuture;
use futures::lock::Mutex;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::Engine;
use super::wire::{self, JobId, Report};
use crate::Result;

/// A request, which runs on a worker. Its types travel in a format that is not self-describing, so they cannot use
/// serde's `flatten`, `untagged` or `skip_serializing_if`.
pub trait Job: Serialize + DeserializeOwned + 'static {
    const NAME: &str;
    type Output: Serialize + DeserializeOwned;
    /// What it sends on the way, such as a part of its result.
    type Update: Serialize + DeserializeOwned;

    fn run(self, engine: &Engine, updates: &Updates<Self::Update>) -> impl Future<Output = Result<Self::Output>>;
}

/// The way back to whoever sent one job.
pub struct ReplyChannel {
    pub(super) id: JobId,
    pub(super) post: Rc<dyn Fn(Vec<u8>)>,
    /// One for each update that may be sent before an earlier one has been consumed.
    pub(super) permits: Mutex<UnboundedReceiver<()>>,
}

pub struct Updates<T>(ReplyChannel, PhantomData<T>);

impl<T: Serialize> Updates<T> {
    /// Waits while the receiver is behind, so that updates cannot pile up in memory.
    pub async fn send(&self, update: &T) -> Result<()> {
        let ReplyChannel { id, post, permits } = &self.0;
        permits.lock().await.next().await;
        post(wire::encode(&(id, Report::Update, update))?);
        Ok(())
    }
}

/// Runs an encoded job, and gives the message that ends it.
pub type Runner = for<'a> fn(&'a Engine, &'a [u8], ReplyChannel) -> LocalBoxFuture<'a, Result<Vec<u8>>>;

pub fn runner<'a, J: Job>(
    engine: &'a Engine,
    encoded: &'a [u8],
    line: ReplyChannel,
) -> LocalBoxFuture<'a, Result<Vec<u8>>> {
    Box::pin(async move {
        let id = line.id;
        let job = wire::decode::<J>(encoded)?.0;
        let output = job.run(engine, &Updates(line, PhantomData)).await?;
        wire::encode(&(id, Report::Done, output))
    })
}
