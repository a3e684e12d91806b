//! Tells when a file that the user gave has changed on disk.
//!
//! The File API has reads fail from then on, but a page hears of it only by reading, and it may have all that it shows
//! in its caches. Firefox does not even fail: it gives the new bytes under the old size and date.

use futures::FutureExt;
use futures::future::{LocalBoxFuture, Shared};
use js_sys::{Array, Uint8Array};
use wasm_bindgen::JsValue;
use wasm_bindgen_futures::{JsFuture, spawn_local};
use web_sys::Blob;

/// A file up to this size is compared whole, and a larger one by stretches from its first byte to its last.
const WHOLE_BYTES: f64 = 262_144.0;
const STRETCHES: u32 = 16;
const STRETCH_BYTES: f64 = 4096.0;

#[derive(Clone)]
pub struct ChangeDetector {
    file: Blob,
    first: Shared<LocalBoxFuture<'static, Option<u32>>>,
}

impl ChangeDetector {
    pub fn of(file: &Blob) -> Self {
        let first = sample(file).shared();
        // A detector outlives the closing of its file, and would keep the bytes until they are hashed.
        spawn_local(first.clone().map(drop));
        Self { file: file.clone(), first }
    }

    pub async fn sees_change(self) -> bool {
        let now = sample(&self.file).await;
        now.is_none() || now != self.first.await
    }
}

/// A checksum of the size and of the bytes that are compared. The reading starts at once. `None` if it fails.
pub fn sample(file: &Blob) -> LocalBoxFuture<'static, Option<u32>> {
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
    let size = file.size() as u64;
    Box::pin(async move {
        let mut bytes = Uint8Array::new(&reading.ok()?.await.ok()?).to_vec();
        bytes.extend(size.to_le_bytes());
        Some(fnv_1a(&bytes))
    })
}

/// A CRC would add its tables to the page's download.
fn fnv_1a(bytes: &[u8]) -> u32 {
    bytes.iter().fold(0x811c_9dc5, |hash, byte| (hash ^ u32::from(*byte)).wrapping_mul(0x0100_0193))
}
