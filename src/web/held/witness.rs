//! Tells when a file that the user gave has changed on disk.
//!
//! The File API has reads fail from then on, but a page hears of it only by reading, and it may have all that it shows
//! in its caches. Firefox does not even fail: it gives the new bytes under the old size and date.

use futures::FutureExt;
use futures::future::{LocalBoxFuture, Shared};
use js_sys::{Array, Uint8Array};
use wasm_bindgen::JsValue;
use wasm_bindgen_futures::JsFuture;
use web_sys::Blob;

/// A file up to this size is compared whole, and a larger one by stretches from its first byte to its last.
const WHOLE_BYTES: f64 = 262_144.0;
const STRETCHES: u32 = 16;
const STRETCH_BYTES: f64 = 4096.0;

#[derive(Clone)]
pub struct Witness {
    file: Blob,
    first: Shared<LocalBoxFuture<'static, Option<Vec<u8>>>>,
}

impl Witness {
    pub fn of(file: &Blob) -> Self {
        Self { file: file.clone(), first: sample(file).shared() }
    }

    pub async fn sees_change(self) -> bool {
        let now = sample(&self.file).await;
        now.is_none() || now != self.first.await
    }
}

/// The reading starts at once. `None` if it fails.
pub fn sample(file: &Blob) -> LocalBoxFuture<'static, Option<Vec<u8>>> {
    let stretch = |number: u32| {
        let start = ((file.size() - STRETCH_BYTES) * f64::from(number) / f64::from(STRETCHES - 1)).floor();
        file.slice_with_f64_and_f64(start, start + STRETCH_BYTES).map(JsValue::from)
    };
    let part = match file.size() <= WHOLE_BYTES {
        true => Ok(file.clone()),
        false => {
            (0..STRETCHES).map(stretch).collect::<Result<Array, _>>().and_then(|all| Blob::new_with_blob_sequence(&all))
        }
    };
    let reading = part.map(|part| JsFuture::from(part.array_buffer()));
    Box::pin(async { Some(Uint8Array::new(&reading.ok()?.await.ok()?).to_vec()) })
}
