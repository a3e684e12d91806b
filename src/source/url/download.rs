//! A file that arrived whole in one response, and is held in memory.

use std::ops::Range;
use std::rc::Rc;

use async_trait::async_trait;
use bytes::Bytes;

use super::recheck::Recheck;
use super::validator::Validator;
use crate::source::http::{self, Ask, Contact, Reply};
use crate::source::{Access, Inputs, Source, SourceRef};
use crate::{Error, Result};

pub struct Download {
    file: Rc<DownloadedFile>,
    recheck: Recheck,
}

struct DownloadedFile {
    url: String,
    bytes: Bytes,
    validator: Option<Validator>,
    /// A host may compress what is not asked for by range, and give that another `ETag`.
    was_asked_by_range: bool,
}

impl Download {
    pub fn of(url: &str, reply: Reply) -> SourceRef {
        let file = DownloadedFile {
            url: url.to_owned(),
            bytes: content(&reply),
            validator: Validator::of(&reply),
            was_asked_by_range: reply.was_asked_by_range,
        };
        Rc::new(Self { file: Rc::new(file), recheck: Recheck::default() })
    }

    pub async fn fetch(url: &str) -> Result<SourceRef> {
        let reply = http::fetch(url, Ask::All, Contact::Established).await?;
        if reply.status == 200 { Ok(Self::of(url, reply)) } else { Err(reply.refusal()) }
    }
}

impl DownloadedFile {
    async fn check_unchanged(&self) -> Result<()> {
        let size = self.bytes.size();
        let ask = match &self.validator {
            _ if !self.was_asked_by_range => Ask::All,
            Some(_) if size > 0 => Ask::Range(0..1),
            _ => Ask::Beginning(size + 1),
        };
        let has_content = !matches!(ask, Ask::Range(_));
        let reply = http::fetch(&self.url, ask, Contact::Established).await?;
        if !matches!(reply.status, 200 | 206 | 416) {
            return Err(reply.later_refusal());
        }
        let is_changed = self.validator.as_ref().is_some_and(|validator| validator.is_contradicted_by(&reply))
            || reply.file_size().is_some_and(|now| now != size)
            || if has_content { content(&reply) != self.bytes } else { reply.status == 416 };
        if is_changed { Err(Error::Changed) } else { Ok(()) }
    }
}

fn content(reply: &Reply) -> Bytes {
    if reply.status == 416 { Bytes::new() } else { reply.body.clone() }
}

#[async_trait(?Send)]
impl Source for Download {
    fn size(&self) -> u64 {
        self.file.bytes.size()
    }

    fn access(&self) -> Access {
        self.file.bytes.access()
    }

    fn inputs(self: Rc<Self>) -> Inputs {
        Inputs::file(self)
    }

    async fn read_within(&self, range: Range<u64>) -> Result<Bytes> {
        self.file.bytes.read_within(range).await
    }

    async fn check_unchanged(&self) -> Result<()> {
        let file = self.file.clone();
        self.recheck.run(async move { file.check_unchanged().await }).await
    }

    /// One response is of one version.
    async fn check_one_version(&self) -> Result<()> {
        Ok(())
    }
}
