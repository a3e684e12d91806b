//! The URLs, listings and rate limits of well-known services, after their documentation.

use std::collections::HashMap;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use httpdate::fmt_http_date;
use ndpeek::source::address::decode;
use serde_json::{Value, json};

use super::listings::{KEYS_PER_PAGE, names};
use super::{Answer, Habit, Host, Logged};

type Query<'a> = HashMap<&'a str, &'a str>;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Service {
    /// The model and the dataset `org/name`, at `main` and at `refs/pr/1`.
    HuggingFace,
    /// Record 12.
    Zenodo,
    /// The repository `owner/repo` at `main`, which keeps `.npy` files and the chunks of Zarr arrays in Git LFS.
    GitHub,
    /// The bucket `bucket`.
    Google,
    /// The buckets `bucket` and `dotted.bucket`, in a region that the global endpoint does not serve.
    Amazon,
}

/// How a 429 says when to come back.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Wording {
    RetryAfter,
    RetryAfterDate,
    /// As Hugging Face.
    RateLimit,
    /// As a browser sees Zenodo.
    ResetTime,
}

impl Wording {
    pub fn refusal(self, seconds: u64) -> Answer {
        let now = SystemTime::now();
        let then = now + Duration::from_secs(seconds);
        let answer = Answer::empty(429).with("Date", fmt_http_date(now));
        match self {
            Self::RetryAfter => answer.with("Retry-After", seconds),
            Self::RetryAfterDate => answer.with("Retry-After", fmt_http_date(then)),
            Self::RateLimit => answer.with("RateLimit", format!("\"api\";r=40;t=9999, \"resolvers\";r=0;t={seconds}")),
            Self::ResetTime => answer.with("X-RateLimit-Reset", then.duration_since(UNIX_EPOCH).unwrap().as_secs()),
        }
    }
}

impl Service {
    pub fn answer(self, host: &Host, request: &Logged, path: &str, query: &Query) -> Answer {
        let answer = match self {
            Self::HuggingFace => hugging_face(host, request, path, query),
            Self::Zenodo => zenodo(host, request, path),
            Self::GitHub => github(host, request, path),
            Self::Google => google(host, request, path, query),
            Self::Amazon => amazon(host, request, path, query),
        };
        answer.unwrap_or_else(|| Answer::empty(404))
    }
}

fn file(host: &Host, request: &Logged, key: &str) -> Option<Answer> {
    Some(host.static_answer(request, &format!("/{key}"), &Query::new()))
}

fn json_answer(status: u16, value: &Value) -> Answer {
    Answer::text(status, "application/json", value.to_string())
}

/// One page of a folder, as paths with sizes, and where the next begins. A folder's path ends in `/`.
fn page(host: &Host, folder: &str, cursor: Option<&&str>) -> (Vec<(String, u64)>, Option<usize>) {
    let names = names(&host.root.join(folder));
    let first = cursor.map_or(0, |cursor| cursor.parse().unwrap());
    let paths = names.iter().skip(first).take(KEYS_PER_PAGE).map(|name| format!("{folder}{name}"));
    let sized = paths.map(|path| (path.clone(), host.root.join(path).metadata().unwrap().len()));
    (sized.collect(), Some(first + KEYS_PER_PAGE).filter(|next| *next < names.len()))
}

fn hugging_face(host: &Host, request: &Logged, path: &str, query: &Query) -> Option<Answer> {
    let after = |starts: [&str; 2]| {
        let rest = starts.iter().find_map(|start| path.strip_prefix(start))?;
        rest.strip_prefix("main").or_else(|| rest.strip_prefix("refs%2Fpr%2F1"))
    };
    if let Some(key) = after(["/org/name/resolve/", "/datasets/org/name/resolve/"]) {
        return file(host, request, key.strip_prefix('/')?);
    }
    let folder = decode(&format!("{}/", after(["/api/models/org/name/tree/", "/api/datasets/org/name/tree/"])?)[1..]);
    let (paths, next) = Some(page(host, &folder, query.get("cursor"))).filter(|(paths, _)| !paths.is_empty())?;
    let item = |(path, size): &(String, u64)| match path.strip_suffix('/') {
        Some(path) => json!({ "type": "directory", "size": 0, "path": path }),
        None => json!({ "type": "file", "size": size, "path": path }),
    };
    let answer = json_answer(200, &paths.iter().map(item).collect());
    let link = |next| format!("<https://{}{path}?cursor={next}>; rel=\"next\"", request.headers["host"]);
    Some(next.into_iter().fold(answer, |answer, next| answer.with("Link", link(next))))
}

/// The API has CORS but no ranges, and the site has ranges but no CORS.
fn zenodo(host: &Host, request: &Logged, path: &str) -> Option<Answer> {
    if let Some(key) = path.strip_prefix("/records/12/files/") {
        return Some(Answer { allows_origins: false, ..file(host, request, key)? });
    }
    let rest = path.strip_prefix("/api/records/12/files")?;
    if rest.is_empty() {
        let files = walkdir::WalkDir::new(&host.root).into_iter().flatten().filter(|entry| entry.path().is_file());
        let entry = |file: walkdir::DirEntry| json!({ "key": file.path().strip_prefix(&host.root).unwrap(), "size": file.metadata().unwrap().len() });
        return Some(json_answer(200, &json!({ "enabled": true, "entries": files.map(entry).collect::<Value>() })));
    }
    let mut whole = request.clone();
    whole.headers.remove("range");
    file(host, &whole, rest.strip_prefix('/')?.strip_suffix("/content")?)
}

fn github(host: &Host, request: &Logged, path: &str) -> Option<Answer> {
    let is_in_lfs = |key: &&str| (key.ends_with(".npy") || key.contains("/c/")) && host.root.join(key).is_file();
    match request.headers["host"].as_str() {
        "raw.githubusercontent.com" => match path.strip_prefix("/owner/repo/main/")? {
            key if is_in_lfs(&key) => {
                let pointer = format!("version https://git-lfs.github.com/spec/v1\noid sha256:{:064}\nsize 1\n", 0);
                Some(Answer::text(200, "text/plain", pointer))
            }
            key => file(host, request, key),
        },
        "media.githubusercontent.com" => {
            file(host, request, path.strip_prefix("/media/owner/repo/main/").filter(is_in_lfs)?)
        }
        _ => None,
    }
}

fn google(host: &Host, request: &Logged, path: &str, query: &Query) -> Option<Answer> {
    if let Some(key) = path.strip_prefix("/bucket/") {
        return Some(Answer { allows_origins: false, ..file(host, request, key)? });
    }
    let denied = |permission| {
        let message = format!("Anonymous caller does not have {permission} access (or it may not exist).");
        host.has(Habit::DeniesMissing)
            .then(|| json_answer(401, &json!({ "error": { "code": 401, "message": message } })))
    };
    if let Some(key) = path.strip_prefix("/storage/v1/b/bucket/o/") {
        let is_there =
            !key.contains('/') && query.get("alt") == Some(&"media") && host.root.join(decode(key)).is_file();
        return if is_there { file(host, request, key) } else { denied("storage.objects.get") };
    }
    (path == "/storage/v1/b/bucket/o").then_some(())?;
    let (paths, next) = page(host, &decode(query["prefix"]), query.get("pageToken"));
    let (folders, files): (Vec<_>, Vec<_>) = paths.into_iter().partition(|(path, _)| path.ends_with('/'));
    let listing = json!({
        "kind": "storage#objects",
        "nextPageToken": next.map(|next| next.to_string()),
        "prefixes": folders.into_iter().map(|(path, _)| path).collect::<Value>(),
        "items": files.iter().map(|(path, size)| json!({ "name": path, "size": size.to_string() })).collect::<Value>(),
    });
    denied("storage.objects.list").or_else(|| Some(json_answer(200, &listing)))
}

fn amazon(host: &Host, request: &Logged, path: &str, query: &Query) -> Option<Answer> {
    const REGION: &str = "eu-south-1";
    let in_bucket = match request.headers["host"].replace(REGION, "REGION").as_str() {
        "bucket.s3.REGION.amazonaws.com" => path,
        "s3.REGION.amazonaws.com" => path.strip_prefix("/dotted.bucket")?,
        "bucket.s3.amazonaws.com" => return Some(Answer::empty(400).with("x-amz-bucket-region", REGION)),
        "s3.amazonaws.com" => return Some(Answer::empty(301).with("x-amz-bucket-region", REGION)),
        _ => return None,
    };
    Some(host.static_answer(request, in_bucket, query))
}
