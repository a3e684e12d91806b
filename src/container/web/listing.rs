//! What a folder on a host holds, from the host's API, its HTML index or an S3-style listing of its bucket.

mod api;
mod bucket;

use std::collections::BTreeMap;

use quick_xml::escape::unescape;
use quick_xml::events::attributes::Attributes;

use super::folder::WebFolder;
use crate::container::FolderEntry;
use crate::part::call_in;
use crate::source::Address;
use crate::source::address::decode;
use crate::source::http::{Ask, Contact};
use crate::{Error, Result, limits, task};

/// Fails with [`Error::Unsupported`] when the host does not list this folder.
pub async fn list(host: &WebFolder, folder: &Address) -> Result<Vec<FolderEntry>> {
    call_in!(folder, fetch_entries(host: &'a WebFolder, folder: &'a Address) -> Vec<FolderEntry>).await
}

async fn fetch_entries(host: &WebFolder, folder: &Address) -> Result<Vec<FolderEntry>> {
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
        if let Some(entries) = bucket::entries(host, folder, bucket_end).await? {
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
fn sorted(entries: Vec<FolderEntry>) -> Result<Vec<FolderEntry>> {
    let is_child = |entry: &FolderEntry| !matches!(entry.name.as_str(), "" | "." | "..") && !entry.name.contains('/');
    let keyed = entries.into_iter().filter(is_child).map(|entry| ((entry.name.clone(), entry.is_folder), entry));
    let unique: BTreeMap<_, _> = keyed.collect();
    limits::check_members(unique.len() as u64)?;
    Ok(unique.into_values().collect())
}

fn entry(name: &str, size: Option<u64>) -> FolderEntry {
    FolderEntry { name: name.strip_suffix('/').unwrap_or(name).to_owned(), is_folder: name.ends_with('/'), size }
}

fn index_entries(html: &str, folder: &Address) -> Vec<FolderEntry> {
    let child = |target: String| {
        let target = target.split(['?', '#']).next()?;
        let target = target.strip_prefix(&folder.origin).unwrap_or(target);
        let has_scheme = target.split('/').next()?.contains(':');
        let name = match target.starts_with('/') {
            true => decode(target).strip_prefix(&decode(&folder.path))?.to_owned(),
            false => decode(target.strip_prefix("./").unwrap_or(target)),
        };
        (!has_scheme).then(|| entry(&name, None))
    };
    // Tag by tag, since an index is seldom well-formed, and one stray quote would hide the rest from an XML reader.
    html.split('<').filter_map(link_target).filter_map(child).collect()
}

/// `tag` is what follows a `<`.
fn link_target(tag: &str) -> Option<String> {
    let attributes = tag.strip_prefix(['a', 'A'])?.strip_prefix(char::is_whitespace)?;
    let mut attributes = Attributes::html(attributes.split('>').next()?, 0).flatten();
    let target = attributes.find(|attribute| attribute.key.0.eq_ignore_ascii_case("href"))?.value;
    // HTML allows a bare `&`.
    Some(unescape(&target).unwrap_or(target.clone()).into_owned())
}
