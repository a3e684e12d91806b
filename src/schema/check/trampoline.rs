//! Deep recursion on a shallow stack. Nested futures are polled through one another, and a browser's stack holds
//! only so many, so a future can hand its inner work over to be polled from the top.

use std::cell::Cell;
use std::future::poll_fn;
use std::pin::pin;
use std::rc::Rc;
use std::task::Poll;

use futures::future::{FutureExt, LocalBoxFuture};

#[derive(Clone, Default)]
pub struct Trampoline<'a>(Rc<Cell<Option<LocalBoxFuture<'a, ()>>>>);

impl<'a> Trampoline<'a> {
    /// Runs `work`, and whatever it hands over.
    pub async fn drive<T>(&self, work: impl Future<Output = T>) -> T {
        let mut work = pin!(work);
        let mut handed = Vec::<LocalBoxFuture<()>>::new();
        poll_fn(|context| {
            loop {
                match handed.last_mut().map(|innermost| innermost.poll_unpin(context)) {
                    Some(Poll::Ready(())) => {
                        handed.pop();
                        continue;
                    }
                    Some(Poll::Pending) => {}
                    None => {
                        if let Poll::Ready(output) = work.as_mut().poll(context) {
                            return Poll::Ready(output);
                        }
                    }
                }
                let Some(next) = self.0.take() else { return Poll::Pending };
                handed.push(next);
            }
        })
        .await
    }

    /// Awaits `work`, from inside [`Self::drive`].
    pub async fn hand_over<T: 'a>(&self, work: impl Future<Output = T> + 'a) -> T {
        let output = Rc::new(Cell::new(None));
        let slot = output.clone();
        self.0.set(Some(work.map(move |done| slot.set(Some(done))).boxed_local()));
        // No waker is needed, since the driver comes back here as soon as the work is done.
        poll_fn(|_| output.take().map_or(Poll::Pending, Poll::Ready)).await
    }
}
