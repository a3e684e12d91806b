//! The page's pool of web workers.

use std::rc::Rc;

use gloo::events::EventListener;
use js_sys::{Array, ArrayBuffer, Uint8Array};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::spawn_local;
use web_sys::{Blob, MessageEvent, MessagePort, Worker};

use super::question::{Answer, Question};
use super::{local_files, transferable};
use crate::client::{Inbox, Pool, Port, Spawner};
use crate::container::FolderEntry;
use crate::engine::wire;
use crate::source::BlobSource;
use crate::{Error, Result};

/// Each has memory of its own, and more would mostly wait for the disk.
const MAX_WORKERS: usize = 6;

#[wasm_bindgen]
extern "C" {
    /// From `www/boot.js`.
    #[wasm_bindgen(js_namespace = ndpeek, js_name = startWorker)]
    fn start_worker() -> Worker;

    /// Starts the download of a part of the worker, for work that the user is about to ask for.
    #[wasm_bindgen(js_namespace = ndpeek, js_name = prefetch)]
    pub fn prefetch_part(name: &str);
}

thread_local! {
    static POOL: Rc<Pool> = {
        let cores = gloo::utils::window().navigator().hardware_concurrency() as usize;
        // One more than the cores, since a worker often waits for the browser to read, or for the page to answer.
        Rc::new(Pool::new(WebWorkers, (cores + 1).min(MAX_WORKERS)))
    };
}

pub fn pool() -> Rc<Pool> {
    POOL.with(Rc::clone)
}

struct WebWorkers;

struct WebWorker {
    worker: Worker,
    _listeners: [EventListener; 2],
}

impl Spawner for WebWorkers {
    fn spawn(&self, inbox: Inbox) -> Box<dyn Port> {
        let worker = start_worker();
        let failures = inbox.clone();
        let on_message = EventListener::new(&worker, "message", move |event| {
            let data = event.unchecked_ref::<MessageEvent>().data();
            if data.is_instance_of::<ArrayBuffer>() {
                inbox.deliver(Uint8Array::new(&data).to_vec());
            } else if let Some(last_words) = data.as_string() {
                inbox.fail(Error::WorkerDied(last_words));
            } else {
                spawn_local(answer(data.into()));
            }
        });
        let on_error = EventListener::new(&worker, "error", move |_| {
            failures.fail(Error::PartUnavailable("check the connection and try again".to_owned()));
        });
        Box::new(WebWorker { worker, _listeners: [on_message, on_error] })
    }
}

impl Port for WebWorker {
    fn send(&self, message: Vec<u8>) {
        let (buffer, transfer) = transferable(&message);
        let _ = self.worker.post_message_with_transfer(&buffer, &transfer);
    }
}

impl Drop for WebWorker {
    fn drop(&mut self) {
        self.worker.terminate();
    }
}

async fn answer(message: Array) {
    let (answer, object): (Answer, _) = match reply_to(message.get(0)).await {
        Ok((entries, object)) => (Ok(entries), object),
        Err(error) => (Err(error), JsValue::NULL),
    };
    let bytes = Uint8Array::from(&wire::encode(&answer).unwrap_or_default()[..]);
    let transfer: Array = object.dyn_ref::<Uint8Array>().map(Uint8Array::buffer).into_iter().collect();
    let port: MessagePort = message.get(1).unchecked_into();
    let _ = port.post_message_with_transferable(&Array::of2(&bytes, &object), &transfer);
}

async fn reply_to(question: JsValue) -> Result<(Vec<FolderEntry>, JsValue)> {
    if let Some(blob) = question.dyn_ref::<Blob>() {
        return Ok((Vec::new(), BlobSource::read_all(blob).await?.into()));
    }
    let (entries, file) =
        local_files::look_up(wire::decode::<Question>(&Uint8Array::from(question).to_vec())?.0).await?;
    Ok((entries, file.into()))
}
