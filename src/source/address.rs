//! An `http` or `https` URL, in the few parts that ndpeek needs. A full parser's Unicode tables would not fit the
//! light worker, and the transport parses the URL again anyway.

use std::fmt;

use percent_encoding::{AsciiSet, CONTROLS, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

use crate::{Error, Result};

/// What people paste but a request line cannot hold.
const UNSENDABLE: &AsciiSet = &CONTROLS.add(b' ').add(b'"').add(b'<').add(b'>').add(b'`').add(b'\\');
const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Address {
    /// `https://example.org:8443`
    pub origin: String,
    /// Percent-encoded, from its first `/`.
    pub path: String,
    /// From its `?`, or empty.
    pub query: String,
}

impl Address {
    pub fn is_url(text: &str) -> bool {
        let is_web = |scheme: &str| scheme.eq_ignore_ascii_case("http") || scheme.eq_ignore_ascii_case("https");
        text.trim().split_once("://").is_some_and(|(scheme, _)| is_web(scheme))
    }

    pub fn parse(text: &str) -> Result<Self> {
        let without_fragment = text.trim().split('#').next().unwrap_or_default();
        let Some((scheme, rest)) = without_fragment.split_once("://").filter(|_| Self::is_url(text)) else {
            return Err(Error::Request("a URL must begin with http:// or https://".to_owned()));
        };
        let (authority, rest) = rest.split_at(rest.find(['/', '?', '\\']).unwrap_or(rest.len()));
        if authority.contains('@') {
            return Err(Error::Request("a URL cannot hold a user name or password".to_owned()));
        }
        let (path, query) = rest.split_at(rest.find('?').unwrap_or(rest.len()));
        Ok(Self {
            origin: format!("{scheme}://{authority}").to_ascii_lowercase(),
            path: format!("/{}", utf8_percent_encode(path.strip_prefix('/').unwrap_or(path), UNSENDABLE)),
            query: utf8_percent_encode(query, UNSENDABLE).to_string(),
        })
    }

    /// With its port, if it has one.
    pub fn authority(&self) -> &str {
        self.origin.rsplit('/').next().unwrap_or_default()
    }

    pub fn is_loopback(&self) -> bool {
        is_loopback(self.authority())
    }

    pub fn is_folder(&self) -> bool {
        self.path.ends_with('/')
    }

    /// The name of the file or folder, as people read it.
    pub fn name(&self) -> String {
        // Zenodo's API puts `/content` after the name.
        let path =
            self.path.strip_suffix("/content").filter(|path| path.starts_with("/api/records/")).unwrap_or(&self.path);
        path.rsplit('/').find(|part| !part.is_empty()).map_or_else(|| self.authority().to_owned(), decode)
    }

    /// A file or folder inside this folder. The query stays, since it may be what grants access.
    pub fn join(&self, name: &str) -> Self {
        let parts: Vec<_> = name.split('/').map(encode).collect();
        Self { path: format!("{}{}", self.path, parts.join("/")), ..self.clone() }
    }
}

impl fmt::Display for Address {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}{}{}", self.origin, self.path, self.query)
    }
}

/// Whether a host, with or without a port, is one that can only mean this machine.
pub fn is_loopback(authority: &str) -> bool {
    let is_port = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit());
    let host = authority.rsplit_once(':').filter(|(_, port)| is_port(port)).map_or(authority, |(host, _)| host);
    ["localhost", "127.0.0.1", "[::1]"].iter().any(|name| host.eq_ignore_ascii_case(name))
}

/// Makes text safe as one part of a path, or one value of a query.
pub fn encode(text: &str) -> String {
    utf8_percent_encode(text, RESERVED).to_string()
}

pub fn decode(text: &str) -> String {
    percent_decode_str(text).decode_utf8_lossy().into_owned()
}
