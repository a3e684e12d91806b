//! The command line's workers: threads that read from disk.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::task::Poll;

use futures::channel::mpsc::{self, UnboundedSender};
use futures::executor::block_on;

use super::{Inbox, Pool, Port, Spawner};
use crate::engine::{Disk, Engine, serve};
use crate::{Error, task};

/// Enough for the deepest nesting allowed, in a build without optimisation.
const STACK_BYTES: usize = 64 << 20;
const MAX_THREADS: usize = 16;
const LARGE_BLOCK_BYTES: usize = 16 << 20;

struct Threads;

impl Pool {
    /// With a thread for each core.
    pub fn of_threads() -> Self {
        // glibc keeps freed memory for reuse only up to the size of the largest block freed so far (see mallopt(3)).
        // Without this, each block of a pass would be paged in afresh, which can take most of the time.
        drop(std::hint::black_box(Vec::<u8>::with_capacity(LARGE_BLOCK_BYTES)));
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        Self::new(Threads, cores.min(MAX_THREADS))
    }
}

impl Spawner for Threads {
    fn spawn(&self, inbox: Inbox) -> Box<dyn Port> {
        let (port, orders) = mpsc::unbounded();
        let replies = inbox.clone();
        let failures = inbox.clone();
        let work = move || {
            task::set_pause(|| Box::pin(yield_once()));
            let work = serve(Engine::new(Disk), orders, move |message| replies.deliver(message));
            if catch_unwind(AssertUnwindSafe(|| block_on(work))).is_err() {
                failures.fail(Error::WorkerDied("it panicked".to_owned()));
            }
        };
        if let Err(error) = std::thread::Builder::new().stack_size(STACK_BYTES).spawn(work) {
            inbox.fail(error.into());
        }
        Box::new(port)
    }
}

impl Port for UnboundedSender<Vec<u8>> {
    fn send(&self, message: Vec<u8>) {
        // If the thread is gone, its inbox already says why.
        let _ = self.unbounded_send(message);
    }
}

async fn yield_once() {
    let mut yielded = false;
    std::future::poll_fn(|context| {
        context.waker().wake_by_ref();
        if std::mem::replace(&mut yielded, true) { Poll::Ready(()) } else { Poll::Pending }
    })
    .await;
}
