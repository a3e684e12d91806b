//! What the user is told while a request is held up.

use std::fmt;
use std::rc::Rc;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use web_time::Instant;

use super::fetched_bytes;
use crate::source::JobScope;

/// A shorter delay is ordinary.
const MIN_SHOWN_DELAY: Duration = Duration::from_secs(2);

/// Ordered by how pressing they are.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Wait {
    pub cause: WaitCause,
    /// Those that are left of a rate limit, and otherwise those that have passed.
    pub seconds: u64,
    pub host: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum WaitCause {
    Silence,
    Failure,
    RateLimit,
}

impl fmt::Display for Wait {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { host, seconds, cause } = self;
        match cause {
            WaitCause::Silence => write!(formatter, "{host} has not answered for {seconds} s; still trying"),
            WaitCause::Failure => write!(formatter, "{host} has been failing for {seconds} s; still trying"),
            WaitCause::RateLimit => write!(formatter, "{host} is limiting requests; going on in {seconds} s"),
        }
    }
}

/// Follows one request, and keeps the running job's [`JobScope`] told of its wait.
pub(super) struct RequestWatch {
    host: String,
    cause: WaitCause,
    /// When the request last made progress, or when its rate limit ends.
    reference: Instant,
    fetched_bytes: u64,
    shown: Option<Rc<Wait>>,
}

impl RequestWatch {
    pub fn new(host: &str) -> Self {
        Self {
            host: host.to_owned(),
            cause: WaitCause::Silence,
            reference: Instant::now(),
            fetched_bytes: fetched_bytes(),
            shown: None,
        }
    }

    pub fn note_progress(&mut self) {
        self.cause = WaitCause::Silence;
        self.reference = Instant::now();
        self.shown = None;
    }

    pub fn note_pause(&mut self, cause: WaitCause, duration: Duration) {
        self.cause = cause;
        if cause == WaitCause::RateLimit {
            self.reference = Instant::now() + duration;
            self.update();
        }
    }

    pub fn update(&mut self) {
        let now = Instant::now();
        if self.cause == WaitCause::RateLimit && now >= self.reference {
            self.cause = WaitCause::Silence;
        }
        // A request may only be queued behind others.
        let others_progress = std::mem::replace(&mut self.fetched_bytes, fetched_bytes()) != fetched_bytes();
        let delay = now.saturating_duration_since(self.reference);
        let seconds = match self.cause {
            WaitCause::RateLimit => Some((self.reference - now).as_secs_f64().ceil() as u64),
            WaitCause::Silence if others_progress => None,
            _ => (delay >= MIN_SHOWN_DELAY).then_some(delay.as_secs()),
        };
        self.shown = seconds.map(|seconds| Rc::new(Wait { cause: self.cause, seconds, host: self.host.clone() }));
        if let Some((scope, wait)) = JobScope::current().zip(self.shown.as_ref()) {
            scope.note_wait(wait);
        }
    }
}
