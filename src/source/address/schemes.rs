//! The addresses that the tools of cloud stores print, as URLs that need no login. Their names are plain text, in
//! which `%`, `?` and `#` stand for themselves.

use super::{decode, encode, encode_path};
use crate::{Error, Result};

/// `None` for any other scheme.
pub fn web_url(text: &str) -> Result<Option<String>> {
    let Some((scheme, rest)) = text.split_once("://") else { return Ok(None) };
    Ok(Some(match scheme.to_ascii_lowercase().as_str() {
        "s3" => s3(rest)?,
        "gs" => google(rest)?,
        "hf" => hugging_face(rest)?,
        _ => return Ok(None),
    }))
}

fn s3(address: &str) -> Result<String> {
    let (bucket, key) = bucket_and_key(address)?;
    let key = encode_path(key);
    let fits_host_name = bucket.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-'));
    Ok(match endpoint("AWS_ENDPOINT_URL_S3").or_else(|| endpoint("AWS_ENDPOINT_URL")) {
        Some(endpoint) => format!("{endpoint}/{bucket}/{key}"),
        None if fits_host_name => format!("https://{bucket}.s3.amazonaws.com/{key}"),
        // Amazon's certificate does not cover a name with dots in it.
        None => format!("https://s3.amazonaws.com/{bucket}/{key}"),
    })
}

/// By the JSON API, which any page may read whether or not the bucket has a CORS policy.
fn google(address: &str) -> Result<String> {
    let (bucket, key) = bucket_and_key(address)?;
    let object = key.strip_suffix('/').map_or_else(|| encode(key), |folder| encode(folder) + "/");
    Ok(format!("https://storage.googleapis.com/storage/v1/b/{bucket}/o/{object}?alt=media"))
}

fn bucket_and_key(address: &str) -> Result<(&str, &str)> {
    let (bucket, key) = address.split_once('/').unwrap_or((address, ""));
    if bucket.is_empty() || !bucket.bytes().all(|byte| byte.is_ascii_alphanumeric() || b".-_".contains(&byte)) {
        return Err(Error::Request(
            "a bucket's name has only letters, digits, dots, dashes and underscores".to_owned(),
        ));
    }
    Ok((bucket, key))
}

/// `[datasets/|spaces/]OWNER/NAME[@REVISION][/PATH]`, as `huggingface_hub` reads it.
fn hugging_face(address: &str) -> Result<String> {
    let parts: Vec<&str> = address.strip_prefix("models/").unwrap_or(address).split('/').collect();
    let kind = usize::from(matches!(parts[0], "datasets" | "spaces"));
    // The oldest repositories have no owner in their name.
    let is_last_of_name = |at: usize| parts[at].contains('@') || parts[at + 1..].iter().all(|part| part.is_empty());
    if parts[0] == "buckets" || parts.get(kind).is_none_or(|part| part.is_empty()) {
        return Err(Error::Request("an hf:// address must name a model, a dataset or a space".to_owned()));
    }
    let (repository, path) = parts.split_at(kind + if is_last_of_name(kind) { 1 } else { 2 });
    let repository = repository.join("/");
    let (repository, revision, path) = match (repository.split_once('@'), path) {
        (Some((name, "refs")), [group @ ("pr" | "convert"), last, path @ ..]) => {
            (name, format!("refs/{group}/{last}"), path)
        }
        (Some((name, revision)), _) => (name, decode(revision), path),
        (None, _) => (repository.as_str(), "main".to_owned(), path),
    };
    let hub = endpoint("HF_ENDPOINT").unwrap_or_else(|| "https://huggingface.co".to_owned());
    Ok(format!("{hub}/{}/resolve/{}/{}", encode_path(repository), encode(&revision), encode_path(&path.join("/"))))
}

/// With such a variable set, the same address means another service's file to the user's other tools.
fn endpoint(variable: &str) -> Option<String> {
    let url = std::env::var(variable).ok().filter(|url| !url.is_empty())?;
    Some(url.trim_end_matches('/').to_owned())
}
