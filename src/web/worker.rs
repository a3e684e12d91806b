//! The inside of a web worker.

use futures::channel::mpsc;
use js_sys::{ArrayBuffer, Promise, Uint8Array};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::{JsFuture, spawn_local};
use web_sys::{DedicatedWorkerGlobalScope, MessageChannel, MessageEvent};

use super::host::WebHost;
use super::transferable;
use crate::engine::{self, Engine};
use crate::task;

pub(super) fn scope() -> DedicatedWorkerGlobalScope {
    js_sys::global().unchecked_into()
}

pub fn start() {
    // The page takes a string as this worker's last words.
    std::panic::set_hook(Box::new(|panic| _ = scope().post_message(&panic.to_string().into())));
    task::set_pause(|| Box::pin(next_turn()));
    let (sender, orders) = mpsc::unbounded();
    let receive = Closure::<dyn Fn(MessageEvent)>::new(move |event: MessageEvent| {
        if let Ok(buffer) = event.data().dyn_into::<ArrayBuffer>() {
            let _ = sender.unbounded_send(Uint8Array::new(&buffer).to_vec());
        }
    });
    scope().set_onmessage(Some(receive.into_js_value().unchecked_ref()));
    spawn_local(engine::serve(Engine::new(WebHost), orders, |message| {
        let (buffer, transfer) = transferable(&message);
        let _ = scope().post_message_with_transfer(&buffer, &transfer);
    }));
}

/// Waits behind the messages that have arrived. A timer would do, but nested timers take 4 ms each.
async fn next_turn() {
    let Ok(channel) = MessageChannel::new() else { return };
    let echo = Promise::new(&mut |resolve, _| channel.port1().set_onmessage(Some(&resolve)));
    if channel.port2().post_message(&JsValue::NULL).is_ok() {
        let _ = JsFuture::from(echo).await;
    }
    channel.port1().close();
}
