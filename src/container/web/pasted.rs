//! People paste the URL of the page that shows a file. This finds the URL of its bytes.

use crate::Result;
use crate::source::Address;

pub fn data_address(url: &str) -> Result<Address> {
    let address = Address::parse(url)?;
    let parts: Vec<&str> = address.path[1..].split('/').collect();
    let rewritten = match address.authority().trim_start_matches("www.") {
        "huggingface.co" | "hf.co" => hugging_face(&parts).map(|path| ("https://huggingface.co", path)),
        "github.com" => github(&parts).map(|path| ("https://raw.githubusercontent.com", path)),
        "zenodo.org" => zenodo(&parts, &address.query).map(|path| ("https://zenodo.org", path)),
        _ => None,
    };
    Ok(rewritten.map_or(address, |(origin, path)| Address { origin: origin.to_owned(), path, query: String::new() }))
}

fn hugging_face(parts: &[&str]) -> Option<String> {
    let kind = usize::from(matches!(parts.first(), Some(&("datasets" | "spaces"))));
    // The oldest repositories have no owner in their name.
    let is_view = |at: &usize| matches!(parts.get(*at), Some(&("blob" | "tree" | "resolve")));
    let (repository, [view @ ("blob" | "tree"), rest @ ..]) =
        parts.split_at([kind + 2, kind + 1].into_iter().find(is_view)?)
    else {
        return None;
    };
    Some(format!("/{}/resolve/{}", repository.join("/"), viewed(view, rest)))
}

/// `github.com/…/raw/…` redirects to the same place, but without CORS headers.
fn github(parts: &[&str]) -> Option<String> {
    let [owner, repository, view @ ("blob" | "raw" | "tree"), rest @ ..] = parts else { return None };
    Some(format!("/{owner}/{repository}/{}", viewed(view, rest)))
}

/// Only the API's URL allows other origins.
fn zenodo(parts: &[&str], query: &str) -> Option<String> {
    let ["records" | "record", record, rest @ ..] = parts else { return None };
    let name = match rest {
        ["files" | "preview", name @ ..] => name.join("/"),
        _ => query.split(['?', '&']).find_map(|pair| pair.strip_prefix("preview_file="))?.replace('+', "%20"),
    };
    Some(format!("/api/records/{record}/files/{name}/content"))
}

/// A `tree` page shows a folder.
fn viewed(view: &str, parts: &[&str]) -> String {
    let path = parts.join("/");
    if view == "tree" && !path.ends_with('/') { path + "/" } else { path }
}
