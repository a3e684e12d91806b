//! One HTML file that holds the viewer, the data and the view. `www/standalone.js` unpacks it.
//!
//! Whatever comes from the user is written in base64 or percent-encoded, so none of it can become markup.

use std::collections::BTreeMap;
use std::io::Write;

use async_trait::async_trait;
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use bytes::Bytes;
use flate2::Compression;
use flate2::write::GzEncoder;
use sha2::{Digest, Sha256};

use super::SharedFile;
use crate::export::Sink;
use crate::part::{PartNames, READER_PREFIX};
use crate::source::address::encode;
use crate::{Error, Result, link, task};

/// A browser holds the page's text, and then the data decoded from it.
const MAX_DATA_BYTES: u64 = 256 << 20;
const BLOCK_BYTES: usize = 3 << 20;

/// A line for each file of code that loads on first use: its path, then each `PROGRAM/PART` that needs it.
pub const PART_LIST: &str = "parts.tsv";

/// The files of the site that every shared page carries.
const MAIN_FILES: [&str; 9] = [
    "index.html",
    "icon.svg",
    "style.css",
    "standalone.js",
    "page.js",
    "page.wasm",
    "worker.js",
    "worker.wasm",
    PART_LIST,
];

/// Files of the built site, by their path from its top.
pub type Site = BTreeMap<String, Bytes>;

/// The files of the site that a shared page is made from: all of the viewer, but of its readers only `readers`.
/// `None` stands for all of them.
pub fn page_files(part_list: &str, readers: Option<&PartNames>) -> Vec<String> {
    let is_wanted = |part: &str| {
        let name = part.split_once('/').map_or(part, |(_, name)| name);
        !name.starts_with(READER_PREFIX) || readers.is_none_or(|readers| readers.contains(name))
    };
    let rows = part_list.lines().filter_map(|line| line.split_once('\t'));
    let wanted = rows.filter(|(_, parts)| parts.split('\t').any(is_wanted)).map(|(path, _)| path);
    MAIN_FILES.into_iter().chain(wanted).map(str::to_owned).collect()
}

/// The site's `index.html`, made to open on `view` when its link has nothing after the `#`.
pub fn opening_on(site: &Site, view: &[(String, String)]) -> Result<String> {
    let meta = format!("<meta name=\"ndpeek-view\" content=\"{}\">", link::format(view).replace('&', "&amp;"));
    // The index of a shared site has a view already, which may name what this one must leave out.
    let lines = text(site, "index.html")?.lines().filter(|line| !line.contains("ndpeek-view"));
    replace(&lines.collect::<Vec<_>>().join("\n"), "<title>", &format!("{meta}\n    <title>"))
}

/// `site` holds the [`page_files`]. The view names each shared file as a `file`.
pub async fn write_page(
    site: &Site,
    shared_files: &[SharedFile],
    view: &[(String, String)],
    sink: &mut dyn Sink,
) -> Result<()> {
    let script = format!("{}\n{}", text(site, "standalone.js")?, text(site, "page.js")?);
    let hash = BASE64_STANDARD.encode(Sha256::digest(&script));
    let icon = BASE64_STANDARD.encode(text(site, "icon.svg")?);
    let index = opening_on(site, view)?;
    let mut page = index.clone();
    for (linked, inline) in [
        ("script-src 'self'", format!("script-src 'sha256-{hash}'")),
        ("worker-src 'self'", "worker-src blob:".to_owned()),
        ("href=\"icon.svg\"", format!("href=\"data:image/svg+xml;base64,{icon}\"")),
        ("<link rel=\"stylesheet\" href=\"style.css\">", format!("<style>{}</style>", text(site, "style.css")?)),
        ("<script src=\"page.js\"></script>", format!("<script>{script}</script>")),
    ] {
        page = replace(&page, linked, &inline)?;
    }
    let (start, end) = page.split_at(page.rfind("</body>").ok_or_else(|| unfit("</body>"))?);
    sink.write(start.to_owned().into()).await?;
    // All of them, so that the page can be shared again.
    for (name, bytes) in site {
        let bytes = if name == "index.html" { index.as_bytes() } else { bytes };
        let bytes = if name.ends_with(".wasm") { gzipped(bytes).await? } else { bytes.to_vec() };
        sink.write(block("data-site", name, &bytes)).await?;
    }
    let mut room = MAX_DATA_BYTES;
    for shared_file in shared_files {
        if let super::Contents::File(source) = &shared_file.contents {
            take_room(room, source.size())?;
        }
        let mut blocks = BlockWriter { name: &shared_file.name, waiting: Vec::new(), room, sink };
        shared_file.write(&mut blocks).await?;
        blocks.flush().await?;
        room = blocks.room;
    }
    sink.write(end.to_owned().into()).await
}

fn text<'a>(site: &'a Site, name: &str) -> Result<&'a str> {
    site.get(name).and_then(|bytes| str::from_utf8(bytes).ok()).ok_or_else(|| unfit(name))
}

fn replace(page: &str, old: &str, new: &str) -> Result<String> {
    if page.contains(old) { Ok(page.replacen(old, new, 1)) } else { Err(unfit(old)) }
}

pub fn unfit(lacking: &str) -> Error {
    Error::Unsupported(format!("this copy of the viewer cannot be packed, since it lacks {lacking}"))
}

async fn gzipped(bytes: &[u8]) -> Result<Vec<u8>> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::new(4));
    for piece in bytes.chunks(1 << 20) {
        encoder.write_all(piece)?;
        task::pace().await;
    }
    Ok(encoder.finish()?)
}

fn block(attribute: &str, name: &str, bytes: &[u8]) -> Bytes {
    let mut block = format!("<script type=\"text/plain\" {attribute}=\"{}\">", encode(name));
    BASE64_STANDARD.encode_string(bytes, &mut block);
    (block + "</script>\n").into()
}

fn take_room(room: u64, bytes: u64) -> Result<u64> {
    room.checked_sub(bytes).ok_or_else(|| Error::Limit {
        what: "this much data".to_owned(),
        limit: "256 MiB in one web page; share a smaller part, or a static site".to_owned(),
    })
}

/// Writes a file as a run of blocks, so that no one string in the browser is long.
struct BlockWriter<'a> {
    name: &'a str,
    waiting: Vec<u8>,
    room: u64,
    sink: &'a mut dyn Sink,
}

impl BlockWriter<'_> {
    async fn flush(&mut self) -> Result<()> {
        self.sink.write(block("data-file", self.name, &std::mem::take(&mut self.waiting))).await
    }
}

#[async_trait(?Send)]
impl Sink for BlockWriter<'_> {
    async fn write(&mut self, bytes: Bytes) -> Result<()> {
        self.room = take_room(self.room, bytes.len() as u64)?;
        self.waiting.extend_from_slice(&bytes);
        if self.waiting.len() >= BLOCK_BYTES { self.flush().await } else { Ok(()) }
    }
}
