//! The attempts at one request, until a reply stands or the host is given up on.

use std::time::Duration;

use futures::channel::mpsc::UnboundedSender;

use super::retry::{self, Failure, Retries};
use super::{Ask, Contact, Reply, WaitCause, transport};
use crate::source::Address;
use crate::{Error, Result, human, limits};

/// So much of a broken range is kept, and the caller asks for the rest.
const MIN_PARTIAL_BYTES: usize = 64 << 10;
/// gzip adds this much, with a file name, and under a thousandth to data that does not compress.
const MAX_ENCODING_HEADER_BYTES: u64 = 300;

pub enum Event {
    Received {
        counted_bytes: u64,
        /// Rather than an error page.
        is_content: bool,
        /// The bytes so far and in all, if the body is wanted whole.
        download: Option<(u64, u64)>,
    },
    Paused(WaitCause, Duration),
    Finished(Result<Reply>),
}

pub struct Exchange {
    origin: String,
    url: String,
    ask: Ask,
    contact: Contact,
    events: UnboundedSender<Event>,
    /// Of the last body that ended before its stated length.
    short_length: Option<u64>,
}

impl Exchange {
    pub fn new(address: Address, ask: Ask, contact: Contact, events: UnboundedSender<Event>) -> Self {
        Self { url: address.to_string(), origin: address.origin, ask, contact, events, short_length: None }
    }

    pub async fn run(mut self) {
        let outcome = self.outcome().await;
        self.tell(Event::Finished(outcome));
    }

    async fn outcome(&mut self) -> Result<Reply> {
        let mut retries = Retries::new()?;
        while !self.events.is_closed() {
            if let Some(left) = retry::held_back_for(&self.origin) {
                self.pause(WaitCause::RateLimit, left).await;
                continue;
            }
            let (cause, pause) = match self.attempt(self.ask.clone(), retries.timeout()).await {
                Ok(reply) => match retries.after_reply(&reply) {
                    Some(pause) => pause,
                    None => return Ok(reply),
                },
                Err(failure) => {
                    #[cfg(target_arch = "wasm32")]
                    if matches!(failure, Failure::Connection(_))
                        && retries.failures == 1
                        && let Some(reply) = self.diagnose(retries.timeout()).await
                    {
                        return Ok(reply);
                    }
                    retries.after_failure(failure, self.contact)?
                }
            };
            match cause {
                WaitCause::RateLimit => retry::hold_back(&self.origin, pause),
                _ => self.pause(cause, pause).await,
            }
        }
        Err(Error::Io("the request was cancelled".to_owned()))
    }

    /// A browser does not say why a request failed. This finds the two causes that waiting would not cure.
    #[cfg(target_arch = "wasm32")]
    async fn diagnose(&mut self, timeout: Duration) -> Option<Reply> {
        // It fails a range of a file that is stored with a `Content-Encoding`.
        if matches!(self.ask, Ask::Beginning(_)) {
            self.short_length = None;
            let mut whole = self.attempt(Ask::All, timeout).await;
            if whole.is_err() && self.short_length.is_some() {
                whole = self.attempt(Ask::All, timeout).await;
            }
            if let Some(reply) = whole.ok().filter(|reply| !reply.is_passing_failure()) {
                return Some(reply);
            }
        }
        let lacks_cors = self.contact != Contact::Established
            && transport::is_answering(&self.url, timeout).await
            && self.attempt(Ask::Head, timeout).await.is_err();
        lacks_cors.then(|| Reply::opaque(&self.url))
    }

    async fn attempt(&mut self, ask: Ask, timeout: Duration) -> Result<Reply, Failure> {
        let method = if matches!(ask, Ask::Head) { "HEAD" } else { "GET" };
        let (mut reply, mut stream) = transport::send(method, &self.url, ask.range_header(), timeout).await?;
        self.contact = Contact::Established;
        reply.was_asked_by_range = ask.range_header().is_some();
        let enough = ask.enough_bytes(&reply);
        let stated = reply.content_length().unwrap_or(0);
        let is_resumable = matches!(ask, Ask::Range(_)) && reply.status == 206;

        let mut body = Vec::with_capacity(check_download(stated.min(enough.unwrap_or(stated)))?);
        while enough.is_none_or(|enough| (body.len() as u64) < enough) && !self.events.is_closed() {
            let next = match stream.next_chunk().await {
                Ok(None) if self.ended_early(&reply, body.len() as u64) => {
                    Err(Failure::Connection("the body ended early".to_owned()))
                }
                next => next,
            };
            let chunk = match next {
                Ok(Some(chunk)) => chunk,
                Ok(None) => break,
                Err(_) if is_resumable && body.len() >= MIN_PARTIAL_BYTES => {
                    reply.is_partial = true;
                    break;
                }
                Err(failure) => return Err(failure),
            };
            let done = check_download((body.len() + chunk.len()) as u64)? as u64;
            body.extend_from_slice(&chunk);
            self.tell(Event::Received {
                counted_bytes: if reply.is_local() { 0 } else { chunk.len() as u64 },
                is_content: reply.is_success(),
                download: enough.is_none().then_some((done, stated)),
            });
        }
        reply.body = body.into();
        Ok(reply)
    }

    /// WebKit ends a broken body as if it were whole. But a whole one is also shorter than stated if the browser has
    /// undone a hidden encoding that saved nothing. Then it is short by little, and by the same each time.
    fn ended_early(&mut self, reply: &Reply, length: u64) -> bool {
        let stated = reply.content_length().filter(|_| reply.is_success() && reply.encoding().is_none()).unwrap_or(0);
        if length >= stated {
            return false;
        }
        let is_repeated = self.short_length.replace(length) == Some(length);
        !is_repeated || stated - length > MAX_ENCODING_HEADER_BYTES + stated / 1000
    }

    async fn pause(&self, cause: WaitCause, duration: Duration) {
        self.tell(Event::Paused(cause, duration));
        transport::sleep(duration).await;
    }

    fn tell(&self, event: Event) {
        // Nobody listens to a request that has been cancelled.
        let _ = self.events.unbounded_send(event);
    }
}

fn check_download(bytes: u64) -> Result<usize, Failure> {
    if bytes <= limits::WHOLE_BYTES {
        return Ok(bytes as usize);
    }
    Err(Failure::Final(Error::Limit {
        what: format!("this host does not serve ranges, and a download of {}", human::bytes(bytes)),
        limit: "512 MiB held whole; download the file and open the copy".to_owned(),
    }))
}
