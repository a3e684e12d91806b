//! The glue between the engine and the browser: web workers, and the files that the page holds for them.

#[cfg(feature = "page")]
pub mod clipboard;
#[cfg(feature = "page")]
pub mod download;
#[cfg(feature = "page")]
pub mod embedded;
#[cfg(feature = "worker")]
mod host;
#[cfg(feature = "page")]
pub mod local_files;
mod question;
#[cfg(feature = "worker")]
pub mod worker;
#[cfg(feature = "page")]
mod worker_pool;

use js_sys::{Array, Uint8Array};
use wasm_bindgen::JsValue;

#[cfg(feature = "page")]
pub use self::worker_pool::{pool, prefetch_part};

/// A message's bytes as a buffer, and the list that transfers that buffer without a second copy.
fn transferable(message: &[u8]) -> (JsValue, Array) {
    let buffer = Uint8Array::from(message).buffer();
    let transfer = Array::of1(&buffer);
    (buffer.into(), transfer)
}
