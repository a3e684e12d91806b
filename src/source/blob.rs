//! A `File` or `Blob` in the browser.
//!
//! Each slice of a file costs the browser milliseconds to set up, so reads that follow on from each other share one
//! stream, and one buffer.

use std::cell::RefCell;
use std::ops::Range;
use std::rc::Rc;
use std::time::Duration;

use async_trait::async_trait;
use bytes::Bytes;
use futures::channel::oneshot::{self, Receiver};
use js_sys::{Object, Reflect, Uint8Array};
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::{JsFuture, spawn_local};
use web_sys::{Blob, DomException, ReadableStreamByobReader};
use web_time::Instant;

use super::{Access, Cached, Piece, Source, SourceRef};
use crate::{Error, Result};

const LEAST_STREAMED_BYTES: u64 = 256 << 10;
/// From this size on, even a lone read is cheaper through a stream's one buffer.
const LEAST_LONE_STREAM_BYTES: u64 = 4 << 20;
const BUFFER_BYTES: u32 = 256 << 10;
const MOST_TRAILS: usize = 3;
/// A browser notices that a file has changed only as a stream starts, so an idle one is not used again.
const LONGEST_IDLE: Duration = Duration::from_millis(300);

pub struct BlobSource {
    blob: Blob,
    size: u64,
    /// Where the latest long reads end, each with the stream that it will leave there.
    trails: RefCell<Vec<(u64, Receiver<Stream>)>>,
}

struct Stream {
    reader: ReadableStreamByobReader,
    buffer: Uint8Array,
    last_used: Instant,
}

impl BlobSource {
    pub fn open(blob: Blob) -> SourceRef {
        Cached::over(Rc::new(Self { size: blob.size() as u64, blob, trails: RefCell::default() }))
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
        if range.end - range.start < LEAST_STREAMED_BYTES {
            return read_slice(&self.blob, range).await;
        }
        if range.end - range.start >= LEAST_LONE_STREAM_BYTES
            && let Some(mut stream) = Stream::open(&self.blob, range.clone())
        {
            return stream.read(range.end - range.start).await;
        }
        let ((leave, trail), (deliver, delivered)) = (oneshot::channel(), oneshot::channel());
        let before = {
            let mut trails = self.trails.borrow_mut();
            let before = trails.iter().position(|(end, _)| *end == range.start).map(|at| trails.remove(at).1);
            trails.insert(0, (range.end, trail));
            trails.truncate(MOST_TRAILS);
            before
        };
        // A task of its own, since the next read waits for this one even if its caller has lost interest.
        let blob = self.blob.clone();
        spawn_local(async move {
            let stream = match before {
                Some(before) => before
                    .await
                    .ok()
                    .filter(Stream::is_fresh)
                    .or_else(|| Stream::open(&blob, range.start..blob.size() as u64)),
                None => None,
            };
            let _ = deliver.send(match stream {
                Some(mut stream) => stream.read(range.end - range.start).await.inspect(|_| drop(leave.send(stream))),
                None => {
                    drop(leave);
                    read_slice(&blob, range).await
                }
            });
        });
        delivered.await.unwrap_or(Err(Error::Changed))
    }

    /// There is no checksum, but a fresh read fails if the file has changed under a stream.
    async fn verify(&self, _others: &[Piece]) -> Result<()> {
        read_slice(&self.blob, 0..self.size.min(1)).await.map(drop)
    }
}

async fn read_slice(blob: &Blob, range: Range<u64>) -> Result<Bytes> {
    let slice = blob.slice_with_f64_and_f64(range.start as f64, range.end as f64).map_err(refusal)?;
    let bytes = Uint8Array::new(&JsFuture::from(slice.array_buffer()).await.map_err(refusal)?).to_vec();
    if bytes.len() as u64 == range.end - range.start { Ok(bytes.into()) } else { Err(Error::Changed) }
}

impl Stream {
    /// `None` in a browser whose blobs cannot be read into a given buffer, such as Safari.
    fn open(blob: &Blob, range: Range<u64>) -> Option<Self> {
        let slice = blob.slice_with_f64_and_f64(range.start as f64, range.end as f64).ok()?;
        let reader = ReadableStreamByobReader::new(&slice.stream()).ok()?;
        Some(Self { reader, buffer: Uint8Array::new_with_length(BUFFER_BYTES), last_used: Instant::now() })
    }

    fn is_fresh(&self) -> bool {
        self.last_used.elapsed() < LONGEST_IDLE
    }

    async fn read(&mut self, count: u64) -> Result<Bytes> {
        let mut bytes = Vec::with_capacity(count as usize);
        while (bytes.len() as u64) < count {
            let room = self.buffer.subarray(0, BUFFER_BYTES.min(count as u32 - bytes.len() as u32));
            let result =
                JsFuture::from(self.reader.read_with_array_buffer_view(&Object::from(room))).await.map_err(refusal)?;
            let read =
                Reflect::get(&result, &"value".into()).ok().and_then(|value| value.dyn_into::<Uint8Array>().ok());
            let read = read.filter(|read| read.length() > 0).ok_or(Error::Changed)?;
            // Two copies in the cache cost less than zeroing the destination first.
            bytes.extend_from_slice(&read.to_vec());
            // Each read takes the buffer away, and hands it back as a new object.
            self.buffer = Uint8Array::new(&read.buffer());
        }
        self.last_used = Instant::now();
        Ok(bytes.into())
    }
}

impl Drop for Stream {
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
