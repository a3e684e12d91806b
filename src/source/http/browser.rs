//! HTTP through `fetch`, in the page or in a worker.

use std::cell::Cell;
use std::pin::pin;
use std::time::Duration;

use futures::FutureExt;
use futures::future::{Either, RemoteHandle, select};
pub use gloo::timers::future::sleep;
use js_sys::{Promise, Reflect, Uint8Array};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::{JsFuture, spawn_local};
use web_sys::{
    AbortController, Headers, ReadableStreamDefaultReader, ReferrerPolicy, RequestCache, RequestCredentials,
    RequestInit, RequestMode, Response,
};

use super::retry::Failure;
use super::{Reply, TICK};
use crate::{Error, Result};

const NO_REASON: &str = "the browser gives no reason";

thread_local! {
    static CHUNKS_RECEIVED: Cell<u64> = const { Cell::new(0) };
}

#[wasm_bindgen]
extern "C" {
    /// The global one, which windows and workers both have.
    fn fetch(url: &str, options: &RequestInit) -> Promise;
}

/// Dropping the handle drops the work.
pub fn spawn<F: Future<Output = ()> + 'static>(work: impl FnOnce() -> F) -> Result<RemoteHandle<()>> {
    let (work, handle) = work().remote_handle();
    spawn_local(work);
    Ok(handle)
}

pub async fn send(method: &str, url: &str, range: Option<String>, timeout: Duration) -> Result<(Reply, Body), Failure> {
    let (options, mut body) = request(method, timeout)?;
    if let Some(range) = range {
        let headers = Headers::new().map_err(unexpected)?;
        headers.set("range", &range).map_err(unexpected)?;
        options.set_headers(&headers);
    }
    let response: Response = settled(fetch(url, &options), timeout).await?.unchecked_into();
    body.reader = response.body().map(|stream| stream.get_reader().unchecked_into());
    let headers = response.headers();
    Ok((Reply::new(response.status(), response.url(), |name| headers.get(name).ok().flatten()), body))
}

/// A browser fails a request in the same way whether the network is down or the answer lacks CORS headers. One
/// that does not ask to read the answer fails only in the first case.
pub async fn is_answering(url: &str, timeout: Duration) -> bool {
    let Ok((options, _body)) = request("HEAD", timeout) else { return false };
    options.set_mode(RequestMode::NoCors);
    settled(fetch(url, &options), timeout).await.is_ok()
}

fn request(method: &str, timeout: Duration) -> Result<(RequestInit, Body), Failure> {
    let body = Body { controller: AbortController::new().map_err(unexpected)?, reader: None, timeout };
    let options = RequestInit::new();
    options.set_method(method);
    options.set_credentials(RequestCredentials::Omit);
    options.set_referrer_policy(ReferrerPolicy::NoReferrer);
    // Otherwise Chromium sends the ranges of one URL one at a time.
    options.set_cache(RequestCache::NoStore);
    options.set_signal(Some(&body.controller.signal()));
    Ok((options, body))
}

/// The timeout runs only while nothing else arrives, since a browser queues requests behind those under way. It is
/// counted in ticks, so that time in which this thread was busy or asleep does not count either.
async fn settled(promise: Promise, timeout: Duration) -> Result<JsValue, Failure> {
    let silence = async {
        let mut silent = Duration::ZERO;
        while silent < timeout {
            let received = CHUNKS_RECEIVED.get();
            sleep(TICK).await;
            silent = if received == CHUNKS_RECEIVED.get() { silent + TICK } else { Duration::ZERO };
        }
    };
    match select(JsFuture::from(promise), pin!(silence)).await {
        Either::Left((outcome, _)) => outcome.map_err(|_| Failure::Connection(NO_REASON.to_owned())),
        Either::Right(_) => Err(Failure::Timeout),
    }
}

/// Dropping it aborts the request.
pub struct Body {
    controller: AbortController,
    reader: Option<ReadableStreamDefaultReader>,
    timeout: Duration,
}

impl Body {
    pub async fn next_chunk(&mut self) -> Result<Option<Vec<u8>>, Failure> {
        let Some(reader) = &self.reader else { return Ok(None) };
        let step = settled(reader.read(), self.timeout).await?;
        CHUNKS_RECEIVED.set(CHUNKS_RECEIVED.get() + 1);
        let chunk = Reflect::get(&step, &"value".into()).map_err(unexpected)?;
        Ok(chunk.dyn_ref().map(Uint8Array::to_vec))
    }
}

impl Drop for Body {
    fn drop(&mut self) {
        self.controller.abort();
    }
}

fn unexpected(error: JsValue) -> Failure {
    Failure::Final(Error::Io(error.unchecked_into::<js_sys::Error>().message().into()))
}
