//! HTTP requests, with timeouts and retries, over the browser's `fetch` or a native client. No credentials are ever
//! sent.

mod exchange;
mod reply;
mod retry;
#[cfg_attr(target_arch = "wasm32", path = "http/browser.rs")]
#[cfg_attr(not(target_arch = "wasm32"), path = "http/native.rs")]
mod transport;
mod wait;

use std::cell::Cell;
use std::ops::Range;
use std::pin::pin;
use std::time::Duration;

use futures::StreamExt;
use futures::channel::mpsc::unbounded;
use futures::future::{Either, select};

use self::exchange::{Event, Exchange};
pub use self::reply::Reply;
use self::wait::RequestWatch;
pub use self::wait::{Wait, WaitCause};
use super::Address;
use crate::{Error, Result, task};

/// `ndpeek FILE` marks its responses with this header.
pub const LOCAL_HEADER: &str = "x-ndpeek-local";
const ERROR_BODY_BYTES: u64 = 4 << 10;
const TICK: Duration = Duration::from_secs(1);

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

/// What is known of the host, which decides what a failure is taken to mean.
#[derive(Clone, Copy, PartialEq)]
pub enum Contact {
    /// Nothing, so it is not waited for long.
    First,
    /// It has answered for another URL. This one may not exist.
    Neighbour,
    /// It has served this URL.
    Established,
}

/// Any status is a reply. The exchange runs by itself, so that a read ahead never holds a connection while nobody
/// polls it, and ends when this future is dropped.
pub async fn fetch(url: &str, ask: Ask, contact: Contact) -> Result<Reply> {
    let address = Address::parse(url)?;
    let mut watch = RequestWatch::new(address.authority());
    let (sender, mut events) = unbounded();
    let exchange = Exchange::new(address, ask, contact, sender);
    let _running = transport::spawn(move || exchange.run())?;
    let mut tick = pin!(transport::sleep(TICK));
    loop {
        let event = match select(events.next(), tick.as_mut()).await {
            Either::Left((event, _)) => event,
            Either::Right(_) => {
                tick.set(transport::sleep(TICK));
                watch.update();
                continue;
            }
        };
        match event {
            Some(Event::Received { counted_bytes, is_content, download }) => {
                FETCHED_BYTES.set(FETCHED_BYTES.get() + counted_bytes);
                if is_content {
                    watch.note_progress();
                }
                if let Some((done, total)) = download {
                    task::report("Downloading the whole file", done, total.max(done));
                }
            }
            Some(Event::Paused(cause, duration)) => watch.note_pause(cause, duration),
            Some(Event::Finished(outcome)) => return outcome,
            None => return Err(Error::Io("the request stopped unexpectedly".to_owned())),
        }
    }
}
