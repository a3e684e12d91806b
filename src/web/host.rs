//! A web worker's way to its files: URLs directly, and local files by asking the page.

use async_trait::async_trait;
use futures::FutureExt;
use futures::future::{LocalBoxFuture, Shared};
use js_sys::{Array, Promise, Uint8Array};
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::JsFuture;
use web_sys::{Blob, MessageChannel, MessageEvent};

use super::question::{About, Answer, Question};
use super::worker::scope;
use crate::container::{Container, Folder, FolderEntry, Member};
use crate::engine::{Host, Location, wire};
use crate::format::Input;
use crate::source::{BlobSource, SourceRef};
use crate::{Error, Result};

pub struct WebHost;

#[async_trait(?Send)]
impl Host for WebHost {
    async fn open(&self, location: &Location) -> Result<Input> {
        match location {
            Location::Url(url) => Input::from_url(url).await,
            Location::Path(_) => Err(Error::Request("a page cannot open a file by its path".to_owned())),
            Location::Local { id, name, .. } => {
                let folder = Folder::new(LocalFolder(*id));
                let Some(blob) = ask(*id, About::Itself).await?.1 else { return Ok(Input::Folder(folder)) };
                Ok(Input::File(Member { folder: Some(folder), ..Member::new(name, source(blob).await) }))
            }
        }
    }
}

struct LocalFolder(u32);

#[async_trait(?Send)]
impl Container for LocalFolder {
    async fn list(&self, folder: &str) -> Result<Vec<FolderEntry>> {
        Ok(ask(self.0, About::Listing(folder.to_owned())).await?.0)
    }

    async fn open(&self, name: &str) -> Result<Option<Member>> {
        let Some(blob) = ask(self.0, About::Member(name.to_owned())).await?.1 else { return Ok(None) };
        Ok(Some(Member::new(name, source(blob).await)))
    }
}

async fn source(blob: Blob) -> SourceRef {
    thread_local! {
        /// In WebKit, no worker of a page that was opened from disk can read any blob.
        static CAN_READ: Shared<LocalBoxFuture<'static, bool>> = async {
            let Ok(trial) = Blob::new_with_str_sequence(&Array::of1(&"a".into())) else { return false };
            BlobSource::read_all(&trial).await.is_ok()
        }
        .boxed_local()
        .shared();
    }
    let through_page = |blob: Blob| async move { Ok(exchange(&blob).await?.1.unchecked_into()) }.boxed_local();
    BlobSource::open(blob, if CAN_READ.with(Shared::clone).await { None } else { Some(through_page) })
}

async fn ask(id: u32, about: About) -> Result<(Vec<FolderEntry>, Option<Blob>)> {
    let (entries, file) = exchange(&Uint8Array::from(&wire::encode(&Question { id, about })?[..])).await?;
    Ok((entries, file.dyn_into().ok()))
}

async fn exchange(question: &JsValue) -> Result<(Vec<FolderEntry>, JsValue)> {
    let unreachable = |_: JsValue| Error::Io("the page did not answer for the file".to_owned());
    let channel = MessageChannel::new().map_err(unreachable)?;
    let reply = Promise::new(&mut |resolve, _| channel.port1().set_onmessage(Some(&resolve)));
    let message = Array::of2(question, &channel.port2());
    let transfer = Array::of1(&channel.port2());
    scope().post_message_with_transfer(&message, &transfer).map_err(unreachable)?;
    let reply: Array = JsFuture::from(reply).await.map_err(unreachable)?.unchecked_into::<MessageEvent>().data().into();
    channel.port1().close();
    let entries = wire::decode::<Answer>(&Uint8Array::from(reply.get(0)).to_vec())?.0?;
    Ok((entries, reply.get(1)))
}
