//! HTTP through `fetch`, in the page or in a worker.

use futures::FutureExt;
use futures::future::RemoteHandle;
pub use gloo::timers::future::sleep;
use js_sys::{Promise, Reflect, Uint8Array};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::{JsFuture, spawn_local};
use web_sys::{
    AbortController, Headers, ReadableStreamDefaultReader, ReferrerPolicy, RequestCache, RequestCredentials,
    RequestInit, Response,
};

use super::Reply;
use crate::{Error, Result};

const CORS_ADVICE: &str = "The likely cause is CORS: the host does not let other sites read its files. Download the \
    file and drop it here, or have its owner send Access-Control-Allow-Origin";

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

pub async fn send(method: &str, url: &str, range: Option<String>) -> Result<(Reply, Body)> {
    let mut body = Body { controller: AbortController::new().map_err(failure)?, reader: None };
    let headers = Headers::new().map_err(failure)?;
    if let Some(range) = range {
        headers.set("range", &range).map_err(failure)?;
    }
    let options = RequestInit::new();
    options.set_method(method);
    options.set_headers(&headers);
    options.set_credentials(RequestCredentials::Omit);
    options.set_referrer_policy(ReferrerPolicy::NoReferrer);
    // Otherwise Chromium sends the ranges of one URL one at a time.
    options.set_cache(RequestCache::NoStore);
    options.set_signal(Some(&body.controller.signal()));

    let refused = |_| Error::Unreachable(format!("the browser gave no reason. {CORS_ADVICE}"));
    let response: Response = JsFuture::from(fetch(url, &options)).await.map_err(refused)?.unchecked_into();
    body.reader = response.body().map(|stream| stream.get_reader().unchecked_into());
    let headers = response.headers();
    Ok((Reply::new(response.status(), response.url(), |name| headers.get(name).ok().flatten()), body))
}

/// Dropping it aborts the request.
pub struct Body {
    controller: AbortController,
    reader: Option<ReadableStreamDefaultReader>,
}

impl Body {
    pub async fn next_chunk(&mut self) -> Result<Option<Vec<u8>>> {
        let Some(reader) = &self.reader else { return Ok(None) };
        let step = JsFuture::from(reader.read()).await.map_err(failure)?;
        let chunk = Reflect::get(&step, &"value".into()).map_err(failure)?;
        Ok(chunk.dyn_ref().map(Uint8Array::to_vec))
    }
}

impl Drop for Body {
    fn drop(&mut self) {
        self.controller.abort();
    }
}

fn failure(error: JsValue) -> Error {
    Error::Io(error.unchecked_into::<js_sys::Error>().message().into())
}
