//! One HTTP exchange, with retries, over the browser's `fetch` or a native client. No credentials are ever sent.

#[cfg_attr(target_arch = "wasm32", path = "http/browser.rs")]
#[cfg_attr(not(target_arch = "wasm32"), path = "http/native.rs")]
mod transport;

use std::cell::Cell;
use std::collections::HashMap;
use std::ops::Range;
use std::time::Duration;

use bytes::Bytes;
use futures::StreamExt;
use futures::channel::mpsc::{UnboundedSender, unbounded};

use super::Address;
use crate::{Error, Result, human, limits, task};

/// `ndpeek FILE` marks its responses with this header.
pub const LOCAL_HEADER: &str = "x-ndpeek-local";
const HEADERS_READ: [&str; 8] = [
    "content-encoding",
    "content-length",
    "content-range",
    "content-type",
    "etag",
    "last-modified",
    "retry-after",
    LOCAL_HEADER,
];
const FIRST_BACKOFF: Duration = Duration::from_millis(200);
const LONGEST_BACKOFF: Duration = Duration::from_secs(60);
const RETRIES: u32 = 5;
const ERROR_BODY_BYTES: u64 = 4 << 10;

thread_local! {
    static FETCHED_BYTES: Cell<u64> = const { Cell::new(0) };
}

/// The bytes that this thread has downloaded. Files served by `ndpeek FILE` do not count.
pub fn fetched_bytes() -> u64 {
    FETCHED_BYTES.get()
}

#[derive(Clone, Debug)]
pub enum Ask {
    Head,
    /// The whole body.
    All,
    /// A range, and nothing more if the host ignores ranges.
    Range(Range<u64>),
    /// The first bytes, or the whole body if the host ignores ranges.
    Beginning(u64),
    /// Only the headers of the range that holds everything.
    Extent,
}

impl Ask {
    /// Always one range with a start, since any other form needs a preflight, which some hosts fail.
    fn range_header(&self) -> Option<String> {
        match self {
            Self::Head | Self::All => None,
            Self::Range(range) => Some(format!("bytes={}-{}", range.start, range.end - 1)),
            Self::Beginning(count) => Some(format!("bytes=0-{}", count - 1)),
            Self::Extent => Some("bytes=0-".to_owned()),
        }
    }

    /// After how many bytes to stop reading, if the body is not wanted whole. One more than a range holds
    /// shows whether the host sent too much.
    fn enough_bytes(&self, reply: &Reply) -> Option<u64> {
        match (self, reply.status) {
            (_, 206) if reply.encoding().is_some() => Some(0),
            (Self::Head | Self::Extent, _) | (Self::Range(_), 200) => Some(0),
            (Self::Range(range), 206) => Some(range.end - range.start + 1),
            (Self::Beginning(count), 206) => Some(count + 1),
            (_, 200) => None,
            _ => Some(ERROR_BODY_BYTES),
        }
    }
}

/// In a browser a refusal under CORS looks like a broken network, so only a host that has answered is waited for.
#[derive(Clone, Copy, PartialEq)]
pub enum Contact {
    First,
    Established,
}

pub struct Reply {
    pub status: u16,
    /// After redirects.
    pub url: String,
    headers: HashMap<&'static str, String>,
    pub body: Bytes,
    pub was_asked_by_range: bool,
}

impl Reply {
    fn new(status: u16, url: String, header: impl Fn(&str) -> Option<String>) -> Self {
        let headers = HEADERS_READ.into_iter().filter_map(|name| Some((name, header(name)?))).collect();
        Self { status, url, headers, body: Bytes::new(), was_asked_by_range: false }
    }

    /// Across origins, a browser hides most headers unless the host exposes them.
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name).map(String::as_str)
    }

    pub fn is_success(&self) -> bool {
        (200..300).contains(&self.status)
    }

    pub fn content_length(&self) -> Option<u64> {
        self.header("content-length")?.parse().ok()
    }

    fn encoding(&self) -> Option<&str> {
        self.header("content-encoding").filter(|encoding| !encoding.eq_ignore_ascii_case("identity"))
    }

    /// Whether this is a range of a compressed body, which is no range of the file. Where a browser hides the
    /// encoding, that shows in the length of what it has decoded.
    pub fn is_encoded(&self) -> bool {
        self.encoding().is_some() || self.content_length().is_some_and(|stated| stated != self.body.len() as u64)
    }

    /// From `Content-Range: bytes START-END/SIZE`.
    pub fn range_start(&self) -> Option<u64> {
        self.header("content-range")?.split_once(' ')?.1.split('-').next()?.parse().ok()
    }

    pub fn file_size(&self) -> Option<u64> {
        self.header("content-range")?.rsplit('/').next()?.parse().ok()
    }

    /// Whether this came from `ndpeek FILE`. Any host could send the header, so it must also be on loopback.
    pub fn is_local(&self) -> bool {
        self.header(LOCAL_HEADER).is_some() && Address::parse(&self.url).is_ok_and(|address| address.is_loopback())
    }

    /// S3 says "Request has expired", Google "ExpiredToken", and Azure names the signature's expiry.
    pub fn says_expired(&self) -> bool {
        let says = |word| String::from_utf8_lossy(&self.body).to_ascii_lowercase().contains(word);
        matches!(self.status, 400 | 401 | 403) && !self.is_local() && (says("expired") || says("expiry"))
    }

    /// As [`Self::refusal`], for a file that the host has served before.
    pub fn later_refusal(&self) -> Error {
        match (self.status, self.refusal()) {
            (404 | 410, _) => Error::Deleted,
            (status @ (401 | 403), Error::Io(_)) if !self.is_local() => Error::Io(format!(
                "the host now answers {status}: the link has expired, or the file was deleted or made private"
            )),
            (_, refusal) => refusal,
        }
    }

    /// What to tell the user about a status that is no success.
    pub fn refusal(&self) -> Error {
        if self.says_expired() {
            return Error::Expired;
        }
        if self.is_local() && self.status >= 400 {
            return Error::Io(String::from_utf8_lossy(&self.body).into_owned());
        }
        let meaning = match self.status {
            401 | 403 => {
                "it is private, or its link has expired; ndpeek never logs in, so download it and open the copy"
            }
            404 | 410 => "nothing was found at this URL; a folder's URL must end in /",
            200 => "it has stopped serving ranges; open the URL again",
            429 => "it wants fewer requests; try again in a few minutes",
            500.. => "it has a fault of its own; try again later",
            _ => "it did not send what was asked for",
        };
        Error::Io(format!("the host answered {}: {meaning}", self.status))
    }
}

enum Event {
    Received { bytes: u64, done: u64, whole: Option<u64> },
    Finished(Result<Reply>),
}

/// Any status is a reply. The exchange runs by itself, so that a read ahead never holds a connection while nobody
/// polls it, and ends when this future is dropped.
pub async fn fetch(url: &str, ask: Ask, contact: Contact) -> Result<Reply> {
    let (sender, mut events) = unbounded();
    let exchange = Exchange { url: url.to_owned(), ask, contact, events: sender };
    let _running = transport::spawn(move || exchange.run())?;
    while let Some(event) = events.next().await {
        match event {
            Event::Received { bytes, done, whole } => {
                FETCHED_BYTES.set(FETCHED_BYTES.get() + bytes);
                if let Some(total) = whole {
                    task::report("Downloading the whole file", done, total.max(done));
                }
            }
            Event::Finished(outcome) => return outcome,
        }
    }
    Err(Error::Io("the request stopped unexpectedly".to_owned()))
}

struct Exchange {
    url: String,
    ask: Ask,
    contact: Contact,
    events: UnboundedSender<Event>,
}

impl Exchange {
    async fn run(mut self) {
        let mut retries = 0;
        while !self.events.is_closed() {
            let outcome = self.attempt().await;
            if let Some(wait) = self.wait_before_retry(&outcome, retries) {
                transport::sleep(wait).await;
                retries += 1;
            } else if self.may_have_met_an_encoding(&outcome) {
                self.ask = Ask::All;
            } else {
                let _ = self.events.unbounded_send(Event::Finished(outcome));
                return;
            }
        }
    }

    /// A browser fails a range of a file that is stored with a `Content-Encoding`, and does not say why.
    fn may_have_met_an_encoding(&self, outcome: &Result<Reply>) -> bool {
        cfg!(target_arch = "wasm32")
            && matches!((&self.ask, outcome), (Ask::Beginning(_), Err(Error::Unreachable(_) | Error::Io(_))))
    }

    fn wait_before_retry(&self, outcome: &Result<Reply>, retries: u32) -> Option<Duration> {
        let (allowed, asked_seconds) = match outcome {
            Ok(reply) if matches!(reply.status, 408 | 429 | 500 | 502..=504) => {
                (RETRIES, reply.header("retry-after").and_then(|seconds| seconds.parse().ok()))
            }
            Err(Error::Unreachable(_)) if self.contact == Contact::First => (1, None),
            Err(Error::Unreachable(_) | Error::Io(_)) => (RETRIES, None),
            _ => return None,
        };
        let wait = asked_seconds.map_or(FIRST_BACKOFF * (1 << retries), Duration::from_secs);
        (retries < allowed && wait <= LONGEST_BACKOFF).then_some(wait)
    }

    async fn attempt(&self) -> Result<Reply> {
        let method = if matches!(self.ask, Ask::Head) { "HEAD" } else { "GET" };
        let (reply, mut stream) = transport::send(method, &self.url, self.ask.range_header()).await?;
        let enough = self.ask.enough_bytes(&reply);
        let stated = reply.content_length().unwrap_or(0);
        let whole = enough.is_none().then_some(stated);
        let is_counted = !reply.is_local();

        let mut body = Vec::with_capacity(check_download(stated.min(enough.unwrap_or(stated)))?);
        while enough.is_none_or(|enough| (body.len() as u64) < enough) && !self.events.is_closed() {
            let dropped = |cause| Error::Io(format!("the connection was dropped ({cause})"));
            let Some(chunk) = stream.next_chunk().await.map_err(dropped)? else { break };
            let done = check_download((body.len() + chunk.len()) as u64)? as u64;
            body.extend_from_slice(&chunk);
            let bytes = if is_counted { chunk.len() as u64 } else { 0 };
            let _ = self.events.unbounded_send(Event::Received { bytes, done, whole });
        }
        Ok(Reply { body: body.into(), was_asked_by_range: self.ask.range_header().is_some(), ..reply })
    }
}

fn check_download(bytes: u64) -> Result<usize> {
    if bytes <= limits::WHOLE_BYTES {
        return Ok(bytes as usize);
    }
    Err(Error::Limit {
        what: format!("this host does not serve ranges, and a download of {}", human::bytes(bytes)),
        limit: "512 MiB held whole; download the file and open the copy".to_owned(),
    })
}
