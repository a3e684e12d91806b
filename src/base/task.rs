//! What long work owes its caller: reports of progress, and pauses in which it can be cancelled.
//! Work is cancelled by dropping its future.

use std::cell::{Cell, RefCell};
use std::future::poll_fn;
use std::ops::Range;
use std::pin::pin;
use std::rc::Rc;
use std::thread::LocalKey;
use std::time::Duration;

use futures::future::{LocalBoxFuture, MaybeDone, maybe_done};
use serde::{Deserialize, Serialize};
use web_time::Instant;

const MAX_TURN_TIME: Duration = Duration::from_millis(12);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Progress {
    /// Reads like "Counting rows".
    pub stage: String,
    pub done: u64,
    pub total: u64,
}

pub type ProgressListener = Rc<dyn Fn(Progress)>;
pub type Pause = fn() -> LocalBoxFuture<'static, ()>;

thread_local! {
    static LISTENER: RefCell<Option<ProgressListener>> = const { RefCell::new(None) };
    static PAUSE: Cell<Option<Pause>> = const { Cell::new(None) };
    static TURN_BEGAN: Cell<Instant> = Cell::new(Instant::now());
}

/// Tells whoever is [`watching`] the running future how far it has come.
pub fn report(stage: &str, done: u64, total: u64) {
    if let Some(listener) = LISTENER.with_borrow(Clone::clone) {
        listener(Progress { stage: stage.to_owned(), done, total });
    }
}

/// Runs `work`, passing on every [`report`] made from inside it.
pub async fn watching<T>(listener: ProgressListener, work: impl Future<Output = T>) -> T {
    with_local(&LISTENER, listener, work).await
}

/// Runs `work` with `value` in `local`, where other futures of this thread do not see it.
pub async fn with_local<V: Clone, T>(
    local: &'static LocalKey<RefCell<Option<V>>>,
    value: V,
    work: impl Future<Output = T>,
) -> T {
    let mut work = pin!(work);
    poll_fn(|context| {
        let outer = local.replace(Some(value.clone()));
        let poll = work.as_mut().poll(context);
        local.set(outer);
        poll
    })
    .await
}

/// Runs `work`, passing on each of its reports as `recast` turns it.
pub async fn with_recast_progress<T>(
    recast: impl Fn(Progress) -> Progress + 'static,
    work: impl Future<Output = T>,
) -> T {
    match LISTENER.with_borrow(Clone::clone) {
        Some(outer) => watching(Rc::new(move |progress| outer(recast(progress))), work).await,
        None => work.await,
    }
}

/// Says how this thread hands control back to its event loop.
pub fn set_pause(pause: Pause) {
    PAUSE.set(Some(pause));
}

/// Lets other requests and cancellations in, if this thread has been busy for a while.
/// It reads the clock, so call it once a block rather than once a cell.
pub async fn pace() {
    if let Some(pause) = PAUSE.get()
        && TURN_BEGAN.get().elapsed() > MAX_TURN_TIME
    {
        pause().await;
        TURN_BEGAN.set(Instant::now());
    }
}

/// Work that has been set going, so that its reading overlaps with whatever the caller does next.
pub struct Started<'a, T>(MaybeDone<LocalBoxFuture<'a, T>>);

impl<'a, T> Started<'a, T> {
    pub async fn new(work: impl Future<Output = T> + 'a) -> Self {
        let mut work = maybe_done(Box::pin(work) as LocalBoxFuture<'a, T>);
        let _ = futures::poll!(&mut work);
        Self(work)
    }

    pub async fn finish(self) -> T {
        match self.0 {
            MaybeDone::Future(work) => work.await,
            MaybeDone::Done(output) => output,
            MaybeDone::Gone => unreachable!("only `finish` takes the output"),
        }
    }
}

/// One of the equal parts of a pass.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct WorkShare {
    pub index: u64,
    pub of: u64,
}

impl WorkShare {
    pub const WHOLE: Self = Self { index: 0, of: 1 };

    pub fn is_whole(self) -> bool {
        self.of == 1
    }

    pub fn tiles(self, count: u64) -> Range<u64> {
        let edge = |index: u64| (u128::from(count) * u128::from(index) / u128::from(self.of)) as u64;
        edge(self.index)..edge(self.index + 1)
    }
}

/// Says yes at most once an interval.
pub struct Throttle {
    interval: Duration,
    next: Cell<Instant>,
}

impl Throttle {
    pub fn new(first: Duration, interval: Duration) -> Self {
        Self { interval, next: Cell::new(Instant::now() + first) }
    }

    pub fn is_due(&self) -> bool {
        let now = Instant::now();
        let due = now >= self.next.get();
        if due {
            self.next.set(now + self.interval);
        }
        due
    }
}
