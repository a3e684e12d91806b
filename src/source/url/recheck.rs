//! Lets concurrent callers share a request that asks whether a file has changed. A request that has been sent
//! says nothing about what happened since, so those who come meanwhile share the next one.

use std::cell::RefCell;
use std::rc::Rc;

use futures::FutureExt;
use futures::future::{LocalBoxFuture, WeakShared};

use crate::Result;

type Check = WeakShared<LocalBoxFuture<'static, Result<()>>>;

#[derive(Default)]
pub struct Recheck(Rc<Checks>);

#[derive(Default)]
struct Checks {
    sent: RefCell<Option<Check>>,
    next: RefCell<Option<Check>>,
}

impl Recheck {
    pub async fn run(&self, ask: impl Future<Output = Result<()>> + 'static) -> Result<()> {
        let waiting = self.0.next.borrow().as_ref().and_then(WeakShared::upgrade);
        if let Some(next) = waiting {
            return next.await;
        }
        let checks = self.0.clone();
        let check = async move {
            let sent = checks.sent.borrow().as_ref().and_then(WeakShared::upgrade);
            let earlier = if let Some(sent) = sent { sent.await } else { Ok(()) };
            checks.sent.replace(checks.next.take());
            let outcome = if earlier.is_ok() { ask.await } else { earlier };
            checks.sent.take();
            outcome
        };
        let check = check.boxed_local().shared();
        self.0.next.replace(check.downgrade());
        check.await
    }
}
