//! Copying text. Safari allows it only in the very turn of a click or a key.

use gloo::utils::{body, document, window};
use js_sys::{Array, Object, Promise, Reflect};
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::{JsFuture, future_to_promise, spawn_local};
use web_sys::{ClipboardItem, HtmlDocument, HtmlTextAreaElement};

/// Pages served without TLS have no clipboard object, but can still copy a selection.
pub fn copy(text: &str) {
    if window().is_secure_context() {
        return leave(window().navigator().clipboard().write_text(text));
    }
    let Ok(area) = document().create_element("textarea") else { return };
    area.set_text_content(Some(text));
    // Nothing behind an open dialog can be selected.
    let parent = document().query_selector("dialog[open]").ok().flatten().unwrap_or_else(|| body().into());
    if parent.append_child(&area).is_ok() {
        area.unchecked_ref::<HtmlTextAreaElement>().select();
        let _ = document().unchecked_into::<HtmlDocument>().exec_command("copy");
        area.remove();
    }
}

/// For text that has yet to be read. If none comes, the clipboard stays as it is.
pub fn copy_when_read(text: impl Future<Output = Option<String>> + 'static) {
    if !window().is_secure_context() {
        return spawn_local(async { text.await.iter().for_each(|text| copy(text)) });
    }
    copy_promised("text/plain", &future_to_promise(async { text.await.map(Into::into).ok_or(JsValue::NULL) }));
}

/// `content` is a promise of text or of a `Blob`.
pub fn copy_promised(media_type: &str, content: &Promise) {
    let forms = Object::new();
    let item = Reflect::set(&forms, &media_type.into(), content)
        .and_then(|_| ClipboardItem::new_with_record_from_str_to_str_promise(forms.unchecked_ref()));
    item.into_iter().for_each(|item| leave(window().navigator().clipboard().write(&Array::of1(&item))));
}

/// Awaited, or a refusal would be an unhandled rejection.
fn leave(writing: Promise) {
    spawn_local(async { _ = JsFuture::from(writing).await });
}
