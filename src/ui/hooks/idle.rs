//! Work that gives way to whatever the selected node's pane is doing.

use std::cell::{Cell, RefCell};
use std::pin::pin;

use futures::channel::oneshot::{self, Sender};
use futures::future::{Either, select};
use gloo::timers::future::TimeoutFuture;

/// The pane's tasks follow one another, and the gaps between them are not idleness.
const QUIET_MS: u32 = 60;

thread_local! {
    static TASKS: Cell<usize> = const { Cell::new(0) };
    /// Each is dropped at the next change to `TASKS`.
    static WAITING: RefCell<Vec<Sender<()>>> = const { RefCell::new(Vec::new()) };
}

/// The page is not idle while one of these exists.
pub struct Foreground(());

impl Foreground {
    pub fn begin() -> Self {
        TASKS.set(TASKS.get() + 1);
        WAITING.take();
        Self(())
    }
}

impl Drop for Foreground {
    fn drop(&mut self) {
        TASKS.set(TASKS.get() - 1);
        WAITING.take();
    }
}

fn next_change() -> oneshot::Receiver<()> {
    let (sender, receiver) = oneshot::channel();
    WAITING.with_borrow_mut(|waiting| waiting.push(sender));
    receiver
}

/// Runs `work` once the page is idle. Whenever it stops being so, the work is cancelled, to be started afresh.
pub async fn when_idle<T>(work: impl AsyncFn() -> T) -> T {
    loop {
        let change = next_change();
        if TASKS.get() > 0 {
            let _ = change.await;
            continue;
        }
        let after_quiet = async {
            TimeoutFuture::new(QUIET_MS).await;
            work().await
        };
        if let Either::Right((done, _)) = select(change, pin!(after_quiet)).await {
            return done;
        }
    }
}
