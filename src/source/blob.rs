//! A `File` or `Blob` in the browser.
//!
//! Each slice of a file costs the browser as much as streaming half a megabyte does. So reads that keep moving forwards,
//! such as a pass over an array or over the members of an archive, share one stream and one buffer.

use std::cell::RefCell;
use std::ops::Range;
use std::rc::Rc;
use std::time::Duration;

use async_trait::async_trait;
use bytes::Bytes;
use futures::channel::oneshot::{self, Receiver};
use futures::future::LocalBoxFuture;
use js_sys::{Object, Reflect, Uint8Array};
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::{JsFuture, spawn_local};
use web_sys::{Blob, DomException, ReadableStreamByobReader, WorkerGlobalScope};
use web_time::Instant;

use super::{Access, Cached, Inputs, Source, SourceRef};
use crate::{Error, Result};

/// From this size on, even a lone read is cheaper through a stream's one buffer.
const MIN_LONE_STREAM_BYTES: u64 = 4 << 20;
/// A sequence gets a stream once it has read this much, since a stream that is dropped early costs several slices.
const STREAM_WORTH_BYTES: u64 = 512 << 10;
const MAX_SKIPPED_BYTES: u64 = 512 << 10;
/// Reads of whole blocks begin a little before the last one ended.
const MAX_REPEATED_BYTES: u64 = 128 << 10;
const BUFFER_BYTES: u32 = 256 << 10;
const MAX_SEQUENCES: usize = 4;
/// A browser notices that a file has changed only as a stream starts, so an older one is not used again.
const STREAM_LIFETIME: Duration = Duration::from_millis(300);

thread_local! {
    /// WebKit loads all of a blob as soon as it is asked for a stream, and nothing cancels that.
    static HAS_LAZY_STREAMS: bool = {
        let agent = js_sys::global().unchecked_into::<WorkerGlobalScope>().navigator().user_agent().unwrap_or_default();
        !agent.contains("AppleWebKit") || agent.contains("Chrome/")
    };
}

/// Reads all of a blob on behalf of a worker that cannot.
pub type Proxy = fn(Blob) -> LocalBoxFuture<'static, Result<Uint8Array>>;

pub struct BlobSource {
    blob: Blob,
    proxy: Option<Proxy>,
    size: u64,
    /// The latest first.
    sequences: RefCell<Vec<ReadSequence>>,
}

/// Reads that have followed on from each other.
struct ReadSequence {
    /// Where the next may begin.
    reach: Range<u64>,
    bytes: u64,
    /// What the latest will leave behind.
    stream: Receiver<BlobStream>,
}

struct BlobStream {
    reader: ReadableStreamByobReader,
    buffer: Uint8Array,
    position: u64,
    /// What came just before `position`.
    recent: Bytes,
    opened: Instant,
}

impl BlobSource {
    pub fn open(blob: Blob, proxy: Option<Proxy>) -> SourceRef {
        Cached::over(Rc::new(Self { size: blob.size() as u64, blob, proxy, sequences: RefCell::default() }))
    }

    /// All of a blob at once.
    pub async fn read_all(blob: &Blob) -> Result<Uint8Array> {
        Ok(Uint8Array::new(&JsFuture::from(blob.array_buffer()).await.map_err(refusal)?))
    }

    /// Adds `range` to a sequence. If that is long enough to stream, this gives what its last read will leave.
    fn follow(&self, range: &Range<u64>, stream: Receiver<BlobStream>) -> Option<Receiver<BlobStream>> {
        let mut sequences = self.sequences.borrow_mut();
        let before =
            sequences.iter().position(|sequence| sequence.reach.contains(&range.start)).map(|at| sequences.remove(at));
        let bytes = before.as_ref().map_or(0, |sequence| sequence.bytes) + range.end - range.start;
        let reach = range.end.saturating_sub(MAX_REPEATED_BYTES).max(range.start)..range.end + MAX_SKIPPED_BYTES;
        sequences.insert(0, ReadSequence { reach, bytes, stream });
        sequences.truncate(MAX_SEQUENCES);
        before.filter(|sequence| sequence.bytes >= STREAM_WORTH_BYTES).map(|sequence| sequence.stream)
    }
}

#[async_trait(?Send)]
impl Source for BlobSource {
    fn size(&self) -> u64 {
        self.size
    }

    fn access(&self) -> Access {
        Access::default()
    }

    async fn read_within(&self, range: Range<u64>) -> Result<Bytes> {
        if self.proxy.is_some() || !HAS_LAZY_STREAMS.with(|has| *has) {
            return read_slice(&self.blob, range, self.proxy).await;
        }
        if range.end - range.start >= MIN_LONE_STREAM_BYTES
            && let Some(mut stream) = BlobStream::open(&self.blob, range.clone())
        {
            return stream.read(range).await;
        }
        let ((leave, left), (deliver, delivered)) = (oneshot::channel(), oneshot::channel());
        let Some(before) = self.follow(&range, left) else {
            drop(leave);
            return read_slice(&self.blob, range, None).await;
        };
        // A task of its own, since the next read waits for this one even if its caller has lost interest.
        let blob = self.blob.clone();
        let rest = range.start..self.size;
        spawn_local(async move {
            let stream = before.await.ok().filter(|stream| stream.can_read_from(range.start));
            let _ = deliver.send(match stream.or_else(|| BlobStream::open(&blob, rest)) {
                Some(mut stream) => stream.read(range).await.inspect(|_| _ = leave.send(stream)),
                None => {
                    drop(leave);
                    read_slice(&blob, range, None).await
                }
            });
        });
        delivered.await.unwrap_or(Err(Error::Changed))
    }

    fn inputs(self: Rc<Self>) -> Inputs {
        Inputs::file(self)
    }

    /// A fresh read fails if the file has changed under a stream.
    async fn check_unchanged(&self) -> Result<()> {
        read_slice(&self.blob, 0..self.size.min(1), self.proxy).await.map(drop)
    }
}

async fn read_slice(blob: &Blob, range: Range<u64>, proxy: Option<Proxy>) -> Result<Bytes> {
    let slice = blob.slice_with_f64_and_f64(range.start as f64, range.end as f64).map_err(refusal)?;
    let bytes = match proxy {
        Some(proxy) => proxy(slice).await?.to_vec(),
        None => BlobSource::read_all(&slice).await?.to_vec(),
    };
    if bytes.len() as u64 == range.end - range.start { Ok(bytes.into()) } else { Err(Error::Changed) }
}

impl BlobStream {
    /// `None` in a browser whose blobs cannot be read into a given buffer.
    fn open(blob: &Blob, range: Range<u64>) -> Option<Self> {
        let slice = blob.slice_with_f64_and_f64(range.start as f64, range.end as f64).ok()?;
        let reader = ReadableStreamByobReader::new(&slice.stream()).ok()?;
        let buffer = Uint8Array::new_with_length(BUFFER_BYTES);
        Some(Self { reader, buffer, position: range.start, recent: Bytes::new(), opened: Instant::now() })
    }

    fn can_read_from(&self, start: u64) -> bool {
        self.opened.elapsed() < STREAM_LIFETIME && start >= self.position - self.recent.len() as u64
    }

    async fn read(&mut self, range: Range<u64>) -> Result<Bytes> {
        while self.position < range.start {
            self.next(range.start).await?;
        }
        let repeated = self.recent.slice(self.recent.len() - (self.position - range.start) as usize..);
        if range.end <= self.position {
            return Ok(repeated.slice(..(range.end - range.start) as usize));
        }
        let mut bytes = Vec::with_capacity((range.end - range.start) as usize);
        bytes.extend_from_slice(&repeated);
        while self.position < range.end {
            // Two copies in the cache cost less than zeroing the destination first.
            bytes.extend_from_slice(&self.next(range.end).await?.to_vec());
        }
        let bytes = Bytes::from(bytes);
        self.recent = bytes.clone();
        Ok(bytes)
    }

    /// At least one byte, and none from `end` on. They last until the next call.
    async fn next(&mut self, end: u64) -> Result<Uint8Array> {
        let room = self.buffer.subarray(0, (end - self.position).min(BUFFER_BYTES.into()) as u32);
        let result =
            JsFuture::from(self.reader.read_with_array_buffer_view(&Object::from(room))).await.map_err(refusal)?;
        let read = Reflect::get(&result, &"value".into()).ok().and_then(|value| value.dyn_into::<Uint8Array>().ok());
        let read = read.filter(|read| read.length() > 0).ok_or(Error::Changed)?;
        // Each read takes the buffer away, and hands it back as a new object.
        self.buffer = Uint8Array::new(&read.buffer());
        self.position += u64::from(read.length());
        Ok(read)
    }
}

impl Drop for BlobStream {
    fn drop(&mut self) {
        // Awaited, since cancelling a stream that has failed is a rejection.
        let cancelled = JsFuture::from(self.reader.cancel());
        spawn_local(async { _ = cancelled.await });
    }
}

/// The File API fails a read with one of these names once the file on disk differs from its snapshot.
/// Chromium fails a stream with a plain `TypeError` instead.
fn refusal(error: JsValue) -> Error {
    match error.dyn_ref::<DomException>().map(DomException::name).as_deref() {
        Some("NotReadableError" | "NotFoundError" | "AbortError") => Error::Changed,
        _ if error.is_instance_of::<js_sys::TypeError>() => Error::Changed,
        _ => Error::Io(format!("the browser could not read the file: {error:?}")),
    }
}
