//! An `http` or `https` URL, in the few parts that ndpeek needs. A full parser's Unicode tables would not fit the
//! worker's main part, and the transport parses the URL again anyway.

mod schemes;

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
        let is_known = |scheme: &str| ["http", "https", "s3", "gs", "hf"].contains(&&*scheme.to_ascii_lowercase());
        text.trim().split_once("://").is_some_and(|(scheme, _)| is_known(scheme))
    }

    /// An `s3://`, `gs://` or `hf://` address becomes the URL at which its service has it.
    pub fn parse(text: &str) -> Result<Self> {
        let translated = schemes::web_url(text.trim())?;
        let without_fragment = translated.as_deref().unwrap_or(text.trim()).split('#').next().unwrap_or_default();
        let is_web = |(scheme, _): &(&str, &str)| matches!(&*scheme.to_ascii_lowercase(), "http" | "https");
        let Some((scheme, rest)) = without_fragment.split_once("://").filter(is_web) else {
            return Err(Error::Request("a URL must begin with http://, https://, s3://, gs:// or hf://".to_owned()));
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
        let parts: Vec<&str> = self.path.split('/').filter(|part| !part.is_empty()).collect();
        // The APIs of Zenodo, Google Cloud Storage and Hugging Face put words of their own last.
        let name = match parts[..] {
            ["api", "records", record, "files"] => return format!("record {}", decode(record)),
            ["api", "records", _, "files", .., name, "content"] | ["storage", "v1", "b", name, "o"] => name,
            [.., repository, "resolve" | "tree", _] if self.authority() == "huggingface.co" => repository,
            [.., name] => name,
            [] => return self.authority().to_owned(),
        };
        decode(name).rsplit('/').next().unwrap_or_default().to_owned()
    }

    /// A file or folder inside this folder. The query stays, since it may be what grants access.
    pub fn join(&self, name: &str) -> Self {
        Self { path: format!("{}{}", self.path, encode_path(name)), ..self.clone() }
    }

    /// The same name, as a folder's.
    pub fn as_folder(&self) -> Self {
        Self { path: format!("{}/", self.path), ..self.clone() }
    }

    /// The folder that holds this file.
    pub fn parent(&self) -> Self {
        Self { path: self.path[..self.path.rfind('/').map_or(0, |slash| slash + 1)].to_owned(), ..self.clone() }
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

fn encode_path(path: &str) -> String {
    path.split('/').map(encode).collect::<Vec<_>>().join("/")
}

pub fn decode(text: &str) -> String {
    percent_decode_str(text).decode_utf8_lossy().into_owned()
}
