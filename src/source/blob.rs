//! A `File` or `Blob` in the browser.

use std::ops::Range;
use std::rc::Rc;

use async_trait::async_trait;
use bytes::Bytes;
use js_sys::Uint8Array;
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::JsFuture;
use web_sys::{Blob, DomException};

use super::{Access, Cached, Source, SourceRef};
use crate::{Error, Result};

pub struct BlobSource {
    blob: Blob,
    size: u64,
}

impl BlobSource {
    pub fn open(blob: Blob) -> SourceRef {
        Cached::over(Rc::new(Self { size: blob.size() as u64, blob }))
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
        let slice = self.blob.slice_with_f64_and_f64(range.start as f64, range.end as f64).map_err(refusal)?;
        let buffer = JsFuture::from(slice.array_buffer()).await.map_err(refusal)?;
        let bytes = Uint8Array::new(&buffer).to_vec();
        if bytes.len() as u64 != range.end - range.start {
            return Err(Error::Changed);
        }
        Ok(bytes.into())
    }
}

/// The File API fails a read with one of these names once the file on disk differs from its snapshot.
fn refusal(error: JsValue) -> Error {
    match error.dyn_ref::<DomException>().map(DomException::name).as_deref() {
        Some("NotReadableError" | "NotFoundError" | "AbortError") => Error::Changed,
        _ => Error::Io(format!("the browser could not read the file: {error:?}")),
    }
}
