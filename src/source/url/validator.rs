//! The header by which a host tells one version of a file from another (RFC 9110, 8.8).

use crate::source::http::Reply;

pub struct Validator {
    header: &'static str,
    value: String,
}

impl Validator {
    pub fn of(reply: &Reply) -> Option<Self> {
        let stated = |header| Some(Self { header, value: value(reply, header)?.to_owned() });
        stated("etag").or_else(|| stated("last-modified"))
    }

    pub fn is_contradicted_by(&self, reply: &Reply) -> bool {
        value(reply, self.header).is_some_and(|now| now != self.value)
    }
}

/// A cache on the way may weaken an `ETag` without the file having changed.
fn value<'a>(reply: &'a Reply, header: &str) -> Option<&'a str> {
    Some(reply.header(header)?.trim_start_matches("W/"))
}
