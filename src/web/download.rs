//! A file for the user to save. It is gathered in blobs, which a browser can move to disk.

use gloo::timers::callback::Timeout;
use js_sys::{Array, Uint8Array};
use wasm_bindgen::{JsCast, JsValue};
use web_sys::{Blob, BlobPropertyBag, HtmlAnchorElement, Url};

use crate::{Error, Result};

/// A browser may still be asking where to save the file.
const URL_LIFE_MS: u32 = 120_000;

/// Dropping it unsaved leaves nothing behind.
#[derive(Default)]
pub struct Download(Array);

impl Download {
    pub fn push(&self, bytes: &[u8]) -> Result<()> {
        let part = Blob::new_with_u8_array_sequence(&Array::of1(&Uint8Array::from(bytes))).map_err(failure)?;
        self.0.push(&part);
        Ok(())
    }

    pub fn save(self, name: &str) -> Result<()> {
        let options = BlobPropertyBag::new();
        // With any other type, a browser may add to the name.
        options.set_type("application/octet-stream");
        let blob = Blob::new_with_blob_sequence_and_options(&self.0, &options).map_err(failure)?;
        let url = Url::create_object_url_with_blob(&blob).map_err(failure)?;
        let anchor: HtmlAnchorElement = gloo::utils::document().create_element("a").map_err(failure)?.unchecked_into();
        anchor.set_href(&url);
        anchor.set_download(name);
        anchor.click();
        Timeout::new(URL_LIFE_MS, move || drop(Url::revoke_object_url(&url))).forget();
        Ok(())
    }
}

fn failure(_: JsValue) -> Error {
    Error::Io("the browser has no room for this file; use the command line".to_owned())
}
