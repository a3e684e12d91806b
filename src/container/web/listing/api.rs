//! The listings that Hugging Face, Zenodo and Google Cloud Storage give as JSON.

use std::collections::HashSet;

use jiter::JsonValue;

use super::{entry, report_page};
use crate::container::FolderEntry;
use crate::container::web::folder::WebFolder;
use crate::container::web::hugging_face::Repository;
use crate::container::web::service::Service;
use crate::source::Address;
use crate::source::address::{decode, encode};
use crate::source::http::{Ask, Reply};
use crate::{Error, Result, limits};

#[derive(Clone, Copy)]
enum Api {
    HuggingFace,
    Zenodo,
    Google,
}

/// `None` if the folder's URL is of no such API, or the API does not list it.
pub async fn entries(host: &WebFolder, folder: &Address) -> Result<Option<Vec<FolderEntry>>> {
    let Some((api, first, prefix)) = first_page(folder) else { return Ok(None) };
    let mut entries = Vec::new();
    let mut visited = HashSet::new();
    let mut address = first.clone();
    while visited.insert(address.to_string()) {
        let page = host.fetch(&address, Ask::All, host.contact()).await?;
        let json = JsonValue::parse(&page.body, false).unwrap_or(JsonValue::Null);
        let Some(paths) = api.paths(&json).filter(|_| page.status == 200) else {
            return if visited.len() == 1 && !page.is_passing_failure() { Ok(None) } else { Err(page.refusal()) };
        };
        let listed = entries.len();
        entries.extend(paths.iter().filter_map(|(path, size)| {
            // What lies deeper shows the folder that it is in.
            let name = path.strip_prefix(&prefix)?.split_inclusive('/').next()?;
            Some(entry(name, size.filter(|_| !name.ends_with('/'))))
        }));
        limits::check_members(entries.len().max(visited.len()) as u64)?;
        let Some(next) = api.next_page(&first, &page, &json)? else { return Ok(Some(entries)) };
        report_page(entries.len(), listed);
        address = next;
    }
    Err(malformed("its pages go round in a circle"))
}

/// With the folder's path as the listing spells it.
fn first_page(folder: &Address) -> Option<(Api, Address, String)> {
    let at = |path, query| Address { origin: folder.origin.clone(), path, query };
    Some(match Service::of(folder) {
        Service::Zenodo { record, key } => {
            (Api::Zenodo, at(format!("/api/records/{record}/files"), folder.query.clone()), decode(key))
        }
        Service::Google { bucket, key } => {
            let query = format!("?delimiter=%2F&prefix={}", encode(&decode(key)));
            (Api::Google, at(format!("/storage/v1/b/{bucket}/o"), query), decode(key))
        }
        Service::Static => {
            let parts: Vec<&str> = folder.path[1..].split('/').collect();
            let (repository, _, revision_and_path) = Repository::split(&parts, &["resolve"])?;
            let path = format!("/api/{}/tree/{}", repository.api_path(), revision_and_path.join("/"));
            let first = at(path.trim_end_matches('/').to_owned(), String::new());
            (Api::HuggingFace, first, decode(&revision_and_path[1..].join("/")))
        }
    })
}

impl Api {
    /// The paths on one page, with sizes. A folder's ends in `/`.
    fn paths(self, page: &JsonValue) -> Option<Vec<(String, Option<u64>)>> {
        let file = |item: &JsonValue, key: &str| {
            let slash = if text(field(item, "type")) == Some("directory") { "/" } else { "" };
            let size = match field(item, "size") {
                JsonValue::Int(size) => u64::try_from(*size).ok(),
                // Google gives numbers as text.
                size => text(size).and_then(|size| size.parse().ok()),
            };
            Some((format!("{}{slash}", text(field(item, key))?), size))
        };
        match self {
            Self::HuggingFace => items(page)?.iter().map(|item| file(item, "path")).collect(),
            Self::Zenodo => items(field(page, "entries"))?.iter().map(|item| file(item, "key")).collect(),
            Self::Google if text(field(page, "kind")) == Some("storage#objects") => {
                let all = |key| items(field(page, key)).unwrap_or_default().iter();
                let folders = all("prefixes").map(|prefix| Some((text(prefix)?.to_owned(), None)));
                all("items").map(|item| file(item, "name")).chain(folders).collect()
            }
            Self::Google => None,
        }
    }

    fn next_page(self, first: &Address, reply: &Reply, page: &JsonValue) -> Result<Option<Address>> {
        match self {
            Self::Zenodo => Ok(None),
            Self::Google => Ok(text(field(page, "nextPageToken")).map(|token| Address {
                query: format!("{}&pageToken={}", first.query, encode(token)),
                ..first.clone()
            })),
            Self::HuggingFace => {
                let Some(link) = reply.header("link").and_then(next_link) else { return Ok(None) };
                // The host stays the one that the user named, which may be a mirror.
                let next = Address::parse(link).map_err(|_| malformed("the link to its next page is no URL"))?;
                Ok(Some(Address { origin: first.origin.clone(), ..next }))
            }
        }
    }
}

fn field<'a, 'j>(object: &'a JsonValue<'j>, key: &str) -> &'a JsonValue<'j> {
    let JsonValue::Object(fields) = object else { return &JsonValue::Null };
    fields.iter().find(|(name, _)| name == key).map_or(&JsonValue::Null, |(_, value)| value)
}

fn items<'a, 'j>(list: &'a JsonValue<'j>) -> Option<&'a [JsonValue<'j>]> {
    if let JsonValue::Array(items) = list { Some(items) } else { None }
}

fn text<'a>(value: &'a JsonValue) -> Option<&'a str> {
    if let JsonValue::Str(text) = value { Some(text) } else { None }
}

/// From `<URL>; rel="next"` (RFC 8288).
fn next_link(header: &str) -> Option<&str> {
    let mut links = header.split('<').filter_map(|link| link.split_once('>'));
    links.find(|(_, parameters)| parameters.replace('"', "").contains("rel=next")).map(|(url, _)| url)
}

fn malformed(cause: &str) -> Error {
    Error::malformed("as a folder's listing", cause)
}
