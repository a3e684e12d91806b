//! A web worker's way to its files: URLs directly, and held files by asking the page.

use async_trait::async_trait;
use js_sys::{Array, Promise, Uint8Array};
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::JsFuture;
use web_sys::{Blob, File, MessageChannel, MessageEvent};

use super::question::{About, Answer, Question};
use super::worker::scope;
use crate::container::{Container, Entry, Folder, Member};
use crate::engine::{Host, Location, wire};
use crate::format::Input;
use crate::source::BlobSource;
use crate::{Error, Result};

pub struct WebHost;

#[async_trait(?Send)]
impl Host for WebHost {
    async fn open(&self, location: &Location) -> Result<Input> {
        match location {
            Location::Url(url) => Input::from_url(url).await,
            Location::Path(_) => Err(Error::Request("a page cannot open a file by its path".to_owned())),
            Location::Held { id, name } => {
                let folder = Folder::new(HeldFolder(*id));
                let Some(blob) = ask(*id, About::Itself).await?.1 else { return Ok(Input::Folder(folder)) };
                let name = blob.dyn_ref::<File>().map_or_else(|| name.clone(), File::name);
                Ok(Input::File(Member { folder: Some(folder), ..Member::new(&name, BlobSource::open(blob)) }))
            }
        }
    }
}

struct HeldFolder(u32);

#[async_trait(?Send)]
impl Container for HeldFolder {
    async fn list(&self, folder: &str) -> Result<Vec<Entry>> {
        Ok(ask(self.0, About::Listing(folder.to_owned())).await?.0)
    }

    async fn open(&self, name: &str) -> Result<Option<Member>> {
        let blob = ask(self.0, About::Member(name.to_owned())).await?.1;
        Ok(blob.map(|blob| Member::new(name, BlobSource::open(blob))))
    }
}

async fn ask(id: u32, about: About) -> Result<(Vec<Entry>, Option<Blob>)> {
    let unreachable = |_: JsValue| Error::Io("the page did not answer for the file".to_owned());
    let channel = MessageChannel::new().map_err(unreachable)?;
    let reply = Promise::new(&mut |resolve, _| channel.port1().set_onmessage(Some(&resolve)));
    let question = Uint8Array::from(&wire::encode(&Question { id, about })?[..]);
    let (message, transfer) = (Array::of2(&question, &channel.port2()), Array::of1(&channel.port2()));
    scope().post_message_with_transfer(&message, &transfer).map_err(unreachable)?;
    let reply: Array = JsFuture::from(reply).await.map_err(unreachable)?.unchecked_into::<MessageEvent>().data().into();
    channel.port1().close();
    let entries = wire::decode::<Answer>(&Uint8Array::from(reply.get(0)).to_vec())?.0?;
    Ok((entries, reply.get(1).dyn_into().ok()))
}
