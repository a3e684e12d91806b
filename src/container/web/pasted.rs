//! People paste the URL of the page that shows a file. This finds the URL of its bytes.

use super::hugging_face::Repository;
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
    match Repository::split(parts, &["blob", "raw", "tree", "resolve"]) {
        Some((repository, view @ ("blob" | "raw" | "tree"), rest)) => {
            Some(format!("/{}/resolve/{}", repository.path(), viewed(view, rest)))
        }
        Some(_) => None,
        None => {
            Some(format!("/{}/resolve/main/", Repository::named(parts.strip_suffix(&[""]).unwrap_or(parts))?.path()))
        }
    }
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
        [] | [""] => {
            let previewed = query.split(['?', '&']).find_map(|pair| pair.strip_prefix("preview_file="));
            previewed.unwrap_or_default().replace('+', "%20")
        }
        _ => return None,
    };
    let file = if name.is_empty() { name } else { name + "/content" };
    Some(format!("/api/records/{record}/files/{file}"))
}

/// A `tree` page shows a folder.
fn viewed(view: &str, parts: &[&str]) -> String {
    let path = parts.join("/");
    if view == "tree" && !path.ends_with('/') { path + "/" } else { path }
}
