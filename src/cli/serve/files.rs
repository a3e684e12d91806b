//! Serves one named file or folder: ranges of files, an index of each folder, and an `ETag` that follows rewrites.

use std::fs::File;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::Path;
use std::sync::{Mutex, PoisonError};
use std::time::Instant;

use tiny_http::{Method, Request, Response, ResponseBox};

use super::routes::{header, refusal, with_headers};
use crate::cli::published::Published;
use crate::container::{Container, Directory};
use crate::source::FileStamp;
use crate::source::address::encode;
use crate::{Error, Result};

/// A range up to this long is read before it is sent, so that a rewrite cannot tear it. The page asks for no more.
const MAX_HELD_BYTES: u64 = 16 << 20;
/// Watching a large folder takes at most one part in this many of a core.
const REST_PER_WALK: u32 = 10;

pub struct Served {
    published: Published,
    /// The version of everything in the folder, and when to look again.
    last_walk: Mutex<Option<(String, Instant)>>,
}

impl Served {
    pub fn new(published: Published) -> Self {
        Self { published, last_walk: Mutex::default() }
    }

    pub fn name(&self) -> &str {
        &self.published.name
    }

    pub fn answer(&self, member: &str, request: &Request) -> Option<ResponseBox> {
        let is_head = *request.method() == Method::Head;
        let response = self.published.locate(member).transpose()?.and_then(|path| match path.metadata()? {
            found if found.is_file() => file(&path, request).map(Some),
            found if !found.is_dir() || !self.published.is_folder => Ok(None),
            _ if is_head => Ok(Some(with_headers(Response::empty(200).boxed(), &[("etag", &self.folder_version())]))),
            _ if member.is_empty() || member.ends_with('/') => index(&path).map(Some),
            _ => Ok(None),
        });
        let response =
            response.unwrap_or_else(|error| Some(refusal(if error == Error::Changed { 503 } else { 403 }, error)))?;
        Some(with_headers(response, &[("cache-control", "no-store"), ("content-security-policy", "sandbox")]))
    }

    fn folder_version(&self) -> String {
        let mut last_walk = self.last_walk.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((version, _)) = last_walk.as_ref().filter(|(_, next)| Instant::now() < *next) {
            return version.clone();
        }
        let began = Instant::now();
        let entries = walkdir::WalkDir::new(&self.published.path).sort_by_file_name().into_iter().flatten();
        let stamps =
            entries.filter_map(|entry| Some((FileStamp::from(entry.path().metadata().ok()?), entry.into_path())));
        let version = tag(stamps.map(tag).collect::<Vec<_>>());
        *last_walk = Some((version.clone(), Instant::now() + began.elapsed() * REST_PER_WALK));
        version
    }
}

fn version(file: &File) -> Result<String> {
    Ok(tag(FileStamp::from(file.metadata()?)))
}

fn tag(facts: impl Hash) -> String {
    let mut hasher = DefaultHasher::new();
    facts.hash(&mut hasher);
    format!("\"{:x}\"", hasher.finish())
}

fn file(path: &Path, request: &Request) -> Result<ResponseBox> {
    let mut file = File::open(path)?;
    let etag = version(&file)?;
    let size = file.metadata()?.len();
    // RFC 9110, 14.2: a range counts only in a GET, and only for the version that the client has a part of.
    let is_current = header(request, "if-range").is_none_or(|known| known == etag);
    let range = header(request, "range").filter(|_| is_current && *request.method() == Method::Get);
    let response = match range.and_then(|header| parse_range(header, size)) {
        None => Response::empty(200).with_data(file.take(size), usize::try_from(size).ok()).boxed(),
        Some(range) if range.is_empty() => {
            with_headers(Response::empty(416).boxed(), &[("content-range", &format!("bytes */{size}"))])
        }
        Some(Range { start, end }) => {
            file.seek(SeekFrom::Start(start))?;
            let body = body(file, end - start, &etag)?.with_status_code(206);
            with_headers(body, &[("content-range", &format!("bytes {start}-{}/{size}", end - 1))])
        }
    };
    let headers = [("content-type", "application/octet-stream"), ("accept-ranges", "bytes"), ("etag", &etag)];
    Ok(with_headers(response, &headers))
}

fn body(file: File, count: u64, expected_version: &str) -> Result<ResponseBox> {
    if count > MAX_HELD_BYTES {
        return Ok(Response::empty(200).with_data(file.take(count), usize::try_from(count).ok()).boxed());
    }
    let mut bytes = Vec::with_capacity(count as usize);
    (&file).take(count).read_to_end(&mut bytes)?;
    if version(&file)? == expected_version { Ok(Response::from_data(bytes).boxed()) } else { Err(Error::Changed) }
}

/// `None` for a header that RFC 9110 lets a server ignore, and an empty range for one past the end.
fn parse_range(header: &str, size: u64) -> Option<Range<u64>> {
    match header.to_ascii_lowercase().strip_prefix("bytes=")?.split_once('-')? {
        ("", last_bytes) => Some(size.saturating_sub(last_bytes.parse().ok()?)..size),
        (first, "") => Some(first.parse().ok()?..size),
        (first, last) => Some(first.parse().ok()?..size.min(last.parse::<u64>().ok()?.saturating_add(1))),
    }
}

/// Names appear only percent-encoded, so none can be markup.
fn index(folder: &Path) -> Result<ResponseBox> {
    let entries = futures::executor::block_on(Directory::new(folder.to_owned()).list(""))?;
    let targets = entries.iter().map(|entry| encode(&entry.name) + if entry.is_folder { "/" } else { "" });
    let links: String = targets.map(|target| format!("<li><a href=\"{target}\">{target}</a>\n")).collect();
    let page = Response::from_data(format!("<!doctype html>\n<title>Index</title>\n<ul>\n{links}</ul>\n"));
    Ok(with_headers(page.boxed(), &[("content-type", "text/html; charset=utf-8")]))
}
