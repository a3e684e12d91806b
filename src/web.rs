//! The glue between the engine and the browser: web workers, and the files that the page holds for them.

#[cfg(feature = "page")]
pub mod carried;
#[cfg(feature = "page")]
pub mod clipboard;
#[cfg(feature = "page")]
mod crew;
#[cfg(feature = "page")]
pub mod download;
#[cfg(feature = "page")]
pub mod held;
#[cfg(feature = "worker")]
mod held_host;
mod question;
#[cfg(feature = "worker")]
pub mod worker;

use js_sys::{Array, Uint8Array};
use wasm_bindgen::JsValue;

#[cfg(feature = "page")]
pub use self::crew::{pool, prefetch_part};

/// A message's bytes as a buffer, and the list that transfers that buffer without a second copy.
fn parcel(message: &[u8]) -> (JsValue, Array) {
    let buffer = Uint8Array::from(message).buffer();
    let transfer = Array::of1(&buffer);
    (buffer.into(), transfer)
}
