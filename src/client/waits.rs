//! Which jobs are held up by a host, for the front end to say so.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use crate::engine::wire::JobId;
use crate::source::http::Wait;

type WaitListener = Rc<dyn Fn(Option<Wait>)>;

#[derive(Default)]
pub struct Waits {
    by_job: RefCell<BTreeMap<JobId, Wait>>,
    listener: RefCell<Option<WaitListener>>,
}

impl Waits {
    pub fn listen(&self, listener: WaitListener) {
        self.listener.replace(Some(listener));
    }

    pub fn set(&self, job: JobId, wait: Option<Wait>) {
        let before = self.most_pressing();
        match wait {
            Some(wait) => self.by_job.borrow_mut().insert(job, wait),
            None => self.by_job.borrow_mut().remove(&job),
        };
        let now = self.most_pressing();
        let listener = self.listener.borrow().clone();
        if let Some(listener) = listener.filter(|_| now != before) {
            listener(now);
        }
    }

    fn most_pressing(&self) -> Option<Wait> {
        self.by_job.borrow().values().max().cloned()
    }
}
