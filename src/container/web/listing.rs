//! What a folder on a host holds, from the host's API, its HTML index or an S3-style listing of its bucket.

mod api;

use std::collections::BTreeMap;

use super::folder::WebFolder;
use crate::container::Entry;
use crate::source::Address;
use crate::source::address::{decode, encode};
use crate::source::http::{Ask, Contact};
use crate::{Error, Result, limits, task};

/// Fails with [`Error::Unsupported`] when the host does not list this folder.
pub async fn list(host: &WebFolder, folder: &Address) -> Result<Vec<Entry>> {
    if let Some(entries) = api::entries(host, folder).await? {
        return sorted(entries);
    }
    let page = host.fetch(folder, Ask::All, host.contact()).await?;
    if page.status == 200 && page.is_html() {
        return sorted(index_entries(&String::from_utf8_lossy(&page.body), folder));
    }
    // The bucket is named by the host, or else by the first part of the path.
    let after_first_part = folder.path[1..].find('/').map(|slash| slash + 2);
    for bucket_end in [Some(1), after_first_part].into_iter().flatten() {
        if let Some(entries) = bucket_entries(host, folder, bucket_end).await? {
            return sorted(entries);
        }
    }
    if page.is_passing_failure() || page.says_expired() || host.contact() == Contact::First {
        return Err(page.refusal());
    }
    let answer = if page.is_opaque() { String::new() } else { format!(" (it answered {})", page.status) };
    Err(Error::Unsupported(format!("the host does not list this folder{answer}; give the URL of a file inside it")))
}

fn report_page(entries: usize, earlier_entries: usize) {
    task::report("Listing the folder", entries as u64, (2 * entries - earlier_entries) as u64);
}

/// An index often links to a file twice, from its icon and from its name.
fn sorted(entries: Vec<Entry>) -> Result<Vec<Entry>> {
    let is_child = |entry: &Entry| !matches!(entry.name.as_str(), "" | "." | "..") && !entry.name.contains('/');
    let keyed = entries.into_iter().filter(is_child).map(|entry| ((entry.name.clone(), entry.is_folder), entry));
    let unique: BTreeMap<_, _> = keyed.collect();
    limits::check_members(unique.len() as u64)?;
    Ok(unique.into_values().collect())
}

fn entry(name: &str, size: Option<u64>) -> Entry {
    Entry { name: name.strip_suffix('/').unwrap_or(name).to_owned(), is_folder: name.ends_with('/'), size }
}

fn index_entries(html: &str, folder: &Address) -> Vec<Entry> {
    let child = |target: &str| {
        let target = unescape(target);
        let target = target.split(['?', '#']).next()?;
        let target = target.strip_prefix(&folder.origin).unwrap_or(target);
        let has_scheme = target.split('/').next()?.contains(':');
        let name = match target.starts_with('/') {
            true => decode(target).strip_prefix(&decode(&folder.path))?.to_owned(),
            false => decode(target.strip_prefix("./").unwrap_or(target)),
        };
        (!has_scheme).then(|| entry(&name, None))
    };
    html.split('<').filter_map(link_target).filter_map(child).collect()
}

/// `tag` is what follows a `<`.
fn link_target(tag: &str) -> Option<&str> {
    let attributes = tag.strip_prefix(['a', 'A'])?.strip_prefix(char::is_whitespace)?;
    let value = &attributes[attributes.to_ascii_lowercase().find("href=")? + "href=".len()..];
    match value.chars().next()? {
        quote @ ('"' | '\'') => value[1..].split(quote).next(),
        _ => value.split([' ', '>']).next(),
    }
}

/// `None` if the path up to `bucket_end` is no bucket that may be listed.
/// See <https://docs.aws.amazon.com/AmazonS3/latest/API/API_ListObjectsV2.html>.
async fn bucket_entries(host: &WebFolder, folder: &Address, bucket_end: usize) -> Result<Option<Vec<Entry>>> {
    let (bucket, prefix) = folder.path.split_at(bucket_end);
    let prefix = decode(prefix);
    let (mut entries, mut resume) = (Vec::new(), String::new());
    loop {
        let query = format!("?list-type=2&delimiter=%2F&prefix={}{resume}", encode(&prefix));
        let address = Address { origin: folder.origin.clone(), path: bucket.to_owned(), query };
        let is_first_page = resume.is_empty();
        // The first page is a guess, which may lead anywhere.
        let page =
            match host.fetch(&address, Ask::All, if is_first_page { Contact::First } else { host.contact() }).await {
                Err(Error::Unreachable(_)) if is_first_page => return Ok(None),
                page => page?,
            };
        let xml = String::from_utf8_lossy(&page.body);
        if !xml.contains("<ListBucketResult") {
            return if is_first_page && !page.is_passing_failure() { Ok(None) } else { Err(page.refusal()) };
        }
        let listed = entries.len();
        for (element, name) in [("Contents", "Key"), ("CommonPrefixes", "Prefix")] {
            entries.extend(elements(&xml, element).filter_map(|item| {
                let size = text(item, "Size").and_then(|size| size.parse().ok());
                Some(entry(text(item, name)?.strip_prefix(&prefix)?, size))
            }));
        }
        limits::check_members(entries.len() as u64)?;
        if text(&xml, "IsTruncated").as_deref() != Some("true") {
            return Ok(Some(entries));
        }
        report_page(entries.len(), listed);
        let next = |element, key| Some(format!("&{key}={}", encode(&text(&xml, element)?)));
        resume = next("NextContinuationToken", "continuation-token")
            .or_else(|| next("NextMarker", "marker"))
            .filter(|next| *next != resume)
            .ok_or_else(|| Error::malformed("bucket listing", "it stops without saying how to go on"))?;
    }
}

/// The insides of each element called `name`. In a listing they have no attributes and do not nest.
fn elements<'a>(xml: &'a str, name: &str) -> impl Iterator<Item = &'a str> {
    let (open, close) = (format!("<{name}>"), format!("</{name}>"));
    let mut rest = xml;
    std::iter::from_fn(move || {
        let inside;
        (inside, rest) = rest.split_once(&open)?.1.split_once(&close)?;
        Some(inside)
    })
}

fn text(xml: &str, name: &str) -> Option<String> {
    elements(xml, name).next().map(unescape)
}

/// HTML allows a bare `&`.
fn unescape(text: &str) -> String {
    quick_xml::escape::unescape(text).unwrap_or(text.into()).into_owned()
}
