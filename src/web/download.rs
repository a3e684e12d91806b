//! A file for the user to save. It is gathered in blobs, which a browser can move to disk.

use bytes::Bytes;
use gloo::timers::callback::Timeout;
use js_sys::{Array, Uint8Array};
use wasm_bindgen::{JsCast, JsValue};
use web_sys::{Blob, BlobPropertyBag, HtmlAnchorElement, Url};

use super::pool;
use crate::engine::Job;
use crate::{Error, Result};

/// A browser may still be asking where to save the file.
const URL_LIFE_MS: u32 = 120_000;

/// Saves what `job` sends, and gives its size, as `on_growth` does on the way. Nothing is saved unless all of it is.
pub async fn save(job: &impl Job<Update = Bytes, Output = ()>, name: &str, on_growth: &dyn Fn(u64)) -> Result<u64> {
    let parts = Array::new();
    let mut size = 0;
    let gather = async |bytes: Bytes| {
        let part = Blob::new_with_u8_array_sequence(&Array::of1(&Uint8Array::from(&bytes[..]))).map_err(failure)?;
        parts.push(&part);
        size += bytes.len() as u64;
        on_growth(size);
        Ok(())
    };
    pool().run_on(0, job, gather).await?;
    hand_over(&parts, name).map(|()| size).map_err(failure)
}

/// `content` is text or a `Blob`.
pub fn save_part(content: &JsValue, name: &str) -> Result<()> {
    hand_over(&Array::of1(content), name).map_err(failure)
}

fn hand_over(parts: &Array, name: &str) -> Result<(), JsValue> {
    let options = BlobPropertyBag::new();
    // With any other type, a browser may add to the name.
    options.set_type("application/octet-stream");
    let url = Url::create_object_url_with_blob(&Blob::new_with_blob_sequence_and_options(parts, &options)?)?;
    let anchor: HtmlAnchorElement = gloo::utils::document().create_element("a")?.unchecked_into();
    anchor.set_href(&url);
    anchor.set_download(name);
    anchor.click();
    Timeout::new(URL_LIFE_MS, move || _ = Url::revoke_object_url(&url)).forget();
    Ok(())
}

fn failure(_: JsValue) -> Error {
    Error::Io("the browser has no room for this file; use the command line".to_owned())
}
