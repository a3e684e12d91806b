//! What is shared: one file that opens on the same paths as its original, in a link, a web page or a site.

mod page;

use std::io::Write;

use async_trait::async_trait;
use base64::Engine;
use bytes::Bytes;
use flate2::Compression;
use flate2::write::GzEncoder;

pub use self::page::{PART_LIST, Site, opening_on, page_files, unfit, write_page};
use super::archive::{ArchiveWriter, confined};
use super::{Sink, zanj};
use crate::container::Folder;
use crate::format::folder::MARKER;
use crate::model::Node;
use crate::source::SourceRef;
use crate::{Error, Result, human, limits, link, task};

const ACTIVE_EXTENSIONS: [&str; 10] = ["htm", "html", "shtml", "xht", "xhtml", "svg", "svgz", "xml", "php", "cgi"];
const STEP_BYTES: u64 = 4 << 20;
const MAX_LINK_BYTES: usize = link::MAX_DATA_CHARACTERS / 4 * 3;

pub struct SharedFile {
    pub name: String,
    pub contents: Contents,
}

pub enum Contents {
    /// Byte for byte.
    File(SourceRef),
    /// As a stored zip, which any host can serve by range without having to list it.
    Folder { folder: Folder, is_plain: bool },
    /// As a ZANJ.
    Subtree(Box<Node>),
}

impl SharedFile {
    /// `original` is the name of the file or folder that the contents come from.
    pub fn new(original: &str, contents: Contents) -> Self {
        let original = inert(original);
        let name = match &contents {
            Contents::File(_) => original,
            Contents::Folder { .. } => format!("{original}.zip"),
            Contents::Subtree(..) => {
                format!("{}.part.zanj", original.rsplit_once('.').map_or(&*original, |(stem, _)| stem))
            }
        };
        Self { name, contents }
    }

    pub async fn write(&self, sink: &mut dyn Sink) -> Result<()> {
        match &self.contents {
            Contents::File(source) => copy(source, sink).await,
            Contents::Folder { folder, is_plain } => write_zip(folder, *is_plain, sink).await,
            Contents::Subtree(root) => zanj::write_annotated(Node::clone(root), sink).await,
        }
    }

    /// In URL-safe base64, unless that is too long for a link.
    pub async fn link_text(&self, is_gzipped: bool) -> Result<Option<String>> {
        let encoder = is_gzipped.then(|| GzEncoder::new(Vec::new(), Compression::best()));
        let mut link = LinkSink { encoder, bytes: Vec::new() };
        let written = self.write(&mut link).await;
        let bytes = [link.bytes, link.encoder.map(GzEncoder::finish).transpose()?.unwrap_or_default()].concat();
        if bytes.len() > MAX_LINK_BYTES {
            return Ok(None);
        }
        written.map(|()| Some(base64::prelude::BASE64_URL_SAFE_NO_PAD.encode(bytes)))
    }
}

/// A name can hold anything, and this one becomes a file on a web host, which must neither obey it nor serve it as a page.
fn inert(name: &str) -> String {
    let name = name.replace(|letter: char| human::is_steering(letter) || "/\\:".contains(letter), "_");
    let is_active = |part: &str| ACTIVE_EXTENSIONS.iter().any(|active| part.eq_ignore_ascii_case(active));
    match name.trim_start_matches('.') {
        "" => "data".to_owned(),
        // Apache heeds every extension of a name, and not only the last.
        name if name.split('.').skip(1).any(is_active) => name.replace('.', "_") + ".bin",
        name => name.to_owned(),
    }
}

async fn copy(source: &SourceRef, sink: &mut dyn Sink) -> Result<()> {
    for start in (0..source.size()).step_by(STEP_BYTES as usize) {
        sink.write(source.read_up_to(start, STEP_BYTES).await?).await?;
        task::report("Copying", start, source.size());
        task::pace().await;
    }
    Ok(())
}

async fn write_zip(top: &Folder, is_plain: bool, sink: &mut dyn Sink) -> Result<()> {
    let mut archive = ArchiveWriter::stored(sink);
    let mut folders = vec![top.clone()];
    let mut members = 0;
    if is_plain && !top.list().await?.iter().any(|entry| entry.name == MARKER) {
        archive.start(MARKER)?;
    }
    while let Some(folder) = folders.pop() {
        limits::check_nesting(folder.prefix().matches('/').count())?;
        let entries = folder.list().await?;
        if entries.is_empty() && !folder.prefix().is_empty() {
            archive.start(&confined(folder.prefix()))?;
        }
        // Last first, so that they come off the stack in their order.
        folders.extend(entries.iter().rev().filter(|entry| entry.is_folder).map(|entry| folder.subfolder(&entry.name)));
        for entry in entries {
            members += 1;
            limits::check_members(members)?;
            if !entry.is_folder {
                let member = folder.require(&entry.name).await?;
                archive.start(&confined(&member.name))?;
                copy(&member.source, &mut archive).await.map_err(|error| error.within(&member.name))?;
            }
        }
    }
    archive.finish().await
}

/// Stops the writer as soon as the link is too long, so that little of a large file is read.
struct LinkSink {
    encoder: Option<GzEncoder<Vec<u8>>>,
    bytes: Vec<u8>,
}

#[async_trait(?Send)]
impl Sink for LinkSink {
    async fn write(&mut self, bytes: Bytes) -> Result<()> {
        for piece in bytes.chunks(MAX_LINK_BYTES) {
            match &mut self.encoder {
                Some(encoder) => encoder.write_all(piece).map(|()| self.bytes.append(encoder.get_mut()))?,
                None => self.bytes.extend_from_slice(piece),
            }
            if self.bytes.len() > MAX_LINK_BYTES {
                return Err(Error::Limit { what: "this data".to_owned(), limit: "what a link can hold".to_owned() });
            }
        }
        Ok(())
    }
}
