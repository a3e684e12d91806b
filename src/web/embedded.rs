//! Data and a view that came with the page: inside its link, or inside a page that was shared as a file.

use std::cell::RefCell;

use bytes::Bytes;
use js_sys::{Promise, Uint8Array};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{Blob, File};

use super::local_files;
use crate::engine::Location;
use crate::{Error, Result, link};

#[wasm_bindgen]
extern "C" {
    /// From `www/boot.js`, or `www/standalone.js`.
    #[wasm_bindgen(thread_local_v2, js_namespace = ndpeek, js_name = files)]
    static FILES: js_sys::Array;

    #[wasm_bindgen(js_namespace = ndpeek)]
    fn load(name: &str) -> Promise;

    #[wasm_bindgen(catch, js_namespace = ndpeek, js_name = fromBase64)]
    fn from_base64(text: &str) -> Result<Blob, JsValue>;
}

thread_local! {
    /// Each `data` that a link has brought.
    static IN_LINKS: RefCell<Vec<(String, Location)>> = const { RefCell::new(Vec::new()) };
}

pub fn hold_files_of_page() {
    for file in FILES.with(js_sys::Array::to_vec).into_iter().map(File::from) {
        local_files::hold_blob(&file.name(), file.into());
    }
}

/// A shared page or site knows its file and its view, so a link to it can leave out either.
pub fn completed(pairs: link::Pairs) -> link::Pairs {
    let meta = gloo::utils::document().query_selector("meta[name=ndpeek-view]").ok().flatten();
    let mut opening = link::parse(&meta.and_then(|meta| meta.get_attribute("content")).unwrap_or_default());
    let has_field = pairs.iter().any(|(key, _)| key == link::key::PATH);
    opening.retain(|(key, _)| !has_field || link::names_source(key));
    if pairs.iter().any(|(key, _)| link::names_source(key)) { pairs } else { [opening, pairs].concat() }
}

/// `data` is `NAME:BASE64`. A link that was cut off on its way gives a file that is cut short, which says so.
pub fn hold_data(data: &str) -> Location {
    let known = IN_LINKS.with_borrow(|links| Some(links.iter().find(|(text, _)| text == data)?.1.clone()));
    known.unwrap_or_else(|| {
        let (name, text) = data.rsplit_once(':').unwrap_or(("data", data));
        let location = local_files::hold_blob(name, from_base64(text).or_else(|_| Blob::new()).unwrap_throw());
        IN_LINKS.with_borrow_mut(|links| links.push((data.to_owned(), location.clone())));
        location
    })
}

/// The `data` that brought this file, if a link did.
pub fn data_of(location: &Location) -> Option<String> {
    IN_LINKS.with_borrow(|links| {
        Some(links.iter().find(|(_, own)| local_files::id(own) == local_files::id(location))?.0.clone())
    })
}

/// One of the viewer's own files, for a shared page.
pub async fn site_file(name: &str) -> Result<Bytes> {
    let failed = |_| Error::Io(format!("{name} could not be loaded; check the connection"));
    let buffer = JsFuture::from(load(name)).await.map_err(failed)?;
    Ok(Uint8Array::new(&buffer).to_vec().into())
}
