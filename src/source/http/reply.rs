//! What a host answered, and what that means.

use std::collections::HashMap;

use bytes::Bytes;

use super::LOCAL_HEADER;
use crate::source::Address;
use crate::{Error, human};

const HEADERS_READ: [&str; 14] = [
    "content-encoding",
    "content-length",
    "content-range",
    "content-type",
    "date",
    "etag",
    "last-modified",
    "link",
    "ratelimit",
    "ratelimit-reset",
    "retry-after",
    "x-amz-bucket-region",
    "x-ratelimit-reset",
    LOCAL_HEADER,
];
/// The status that the Fetch standard gives to a response which a page may not read.
const OPAQUE: u16 = 0;
const CORS_ADVICE: &str = "the browser may not read its answer. The likely cause is CORS: the host does not let other \
    sites read its files, or this one is not there. Download the file and drop it here, or have its owner send \
    Access-Control-Allow-Origin, with errors too";

pub struct Reply {
    pub status: u16,
    /// After redirects.
    pub url: String,
    headers: HashMap<&'static str, String>,
    pub body: Bytes,
    pub was_asked_by_range: bool,
    /// The body is only the start of the range, since the connection broke.
    pub(super) is_partial: bool,
}

impl Reply {
    pub(super) fn new(status: u16, url: String, header: impl Fn(&str) -> Option<String>) -> Self {
        let headers = HEADERS_READ.into_iter().filter_map(|name| Some((name, header(name)?))).collect();
        Self { status, url, headers, body: Bytes::new(), was_asked_by_range: false, is_partial: false }
    }

    #[cfg(target_arch = "wasm32")]
    pub(super) fn opaque(url: &str) -> Self {
        Self::new(OPAQUE, url.to_owned(), |_| None)
    }

    /// Whether the host answered without CORS headers, as many do for a 404.
    pub fn is_opaque(&self) -> bool {
        self.status == OPAQUE
    }

    pub fn is_html(&self) -> bool {
        self.header("content-type").is_some_and(|kind| kind.starts_with("text/html"))
    }

    /// Across origins, a browser hides most headers unless the host exposes them.
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.get(name).map(String::as_str)
    }

    pub fn is_success(&self) -> bool {
        (200..300).contains(&self.status)
    }

    /// Whether the same request may well succeed later.
    pub fn is_passing_failure(&self) -> bool {
        matches!(self.status, 408 | 429 | 500 | 502..=504)
    }

    pub fn content_length(&self) -> Option<u64> {
        self.header("content-length")?.parse().ok()
    }

    pub(super) fn encoding(&self) -> Option<&str> {
        self.header("content-encoding").filter(|encoding| !encoding.eq_ignore_ascii_case("identity"))
    }

    /// Whether this is a range of a compressed body, which is no range of the file. Where a browser hides the
    /// encoding, that shows in the length of what it has decoded.
    pub fn is_encoded(&self) -> bool {
        let differs = self.content_length().is_some_and(|stated| stated != self.body.len() as u64);
        self.encoding().is_some() || (differs && !self.is_partial)
    }

    /// From `Content-Range: bytes START-END/SIZE`.
    pub fn range_start(&self) -> Option<u64> {
        self.header("content-range")?.split_once(' ')?.1.split('-').next()?.parse().ok()
    }

    pub fn file_size(&self) -> Option<u64> {
        self.header("content-range")?.rsplit('/').next()?.parse().ok()
    }

    /// Whether this came from `ndpeek FILE`. Any host could send the header, so it must also be on loopback.
    pub fn is_local(&self) -> bool {
        self.header(LOCAL_HEADER).is_some() && Address::parse(&self.url).is_ok_and(|address| address.is_loopback())
    }

    /// S3 says "Request has expired", Google "ExpiredToken", and Azure names the signature's expiry.
    pub fn says_expired(&self) -> bool {
        let says = |word| String::from_utf8_lossy(&self.body).to_ascii_lowercase().contains(word);
        matches!(self.status, 400 | 401 | 403) && !self.is_local() && (says("expired") || says("expiry"))
    }

    /// As [`Self::refusal`], for a file that the host has served before.
    pub fn later_refusal(&self) -> Error {
        match (self.status, self.refusal()) {
            (404 | 410, _) => Error::Deleted,
            (status @ (401 | 403), Error::Io(_)) if !self.is_local() => Error::Io(format!(
                "the host now answers {status}: the link has expired, or the file was deleted or made private"
            )),
            (_, refusal) => refusal,
        }
    }

    /// What to tell the user about a status that is no success.
    pub fn refusal(&self) -> Error {
        if self.says_expired() {
            return Error::Expired;
        }
        if self.is_local() && self.status >= 400 {
            return Error::Io(String::from_utf8_lossy(&self.body).into_owned());
        }
        if let Some(wait) = super::retry::asked_wait(self).filter(|wait| wait.as_secs() >= 60) {
            let minutes = human::counted(wait.as_secs().div_ceil(60), "minute");
            return Error::Io(format!("the host answered {}: it wants no more requests for {minutes}", self.status));
        }
        let meaning = match self.status {
            OPAQUE => return Error::Unreachable(CORS_ADVICE.to_owned()),
            401 | 403 => {
                "it is private, or its link has expired; ndpeek never logs in, so download it and open the copy"
            }
            404 | 410 => "nothing was found at this URL",
            200 => "it has stopped serving ranges; open the URL again",
            429 => "it wants fewer requests; try again in a few minutes",
            500.. => "it has a fault of its own; try again later",
            _ => "it did not send what was asked for",
        };
        Error::Io(format!("the host answered {}: {meaning}", self.status))
    }
}
