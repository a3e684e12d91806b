//! A folder as web servers and S3 list it.

use std::collections::HashMap;
use std::fs;
use std::path::Path;

use ndpeek::source::address::{decode, encode};

use super::Answer;

pub const KEYS_PER_PAGE: usize = 2;

/// Sorted. A folder's name ends in `/`.
pub fn names(folder: &Path) -> Vec<String> {
    let name = |entry: fs::DirEntry| {
        format!("{}{}", entry.file_name().display(), if entry.path().is_dir() { "/" } else { "" })
    };
    let mut names: Vec<_> = fs::read_dir(folder).into_iter().flatten().flatten().map(name).collect();
    names.sort();
    names
}

/// With the links that Apache, nginx and others add, and each way in which they spell a child.
pub fn index(folder: &Path, path: &str) -> Answer {
    let mut page =
        r#"<a href="?C=N;O=D">Name</a> <a href="../">Up</a> <a href="/">Top</a> <a href="mailto:x@y">Mail</a>
        <a href="https://example.org/elsewhere">Server</a> <link href="style.css">"#
            .to_owned();
    for (number, name) in names(folder).iter().enumerate() {
        let target = encode(name).replace("%2F", "/").replace("%26", "&amp;");
        let target = [target.clone(), format!("./{target}"), format!("{path}{target}")][number % 3].clone();
        page += &format!("<a href=\"{target}\"><img src=icon.gif></a> <A class=file HREF='{target}'>a name</A>\n");
    }
    Answer::text(200, "text/html; charset=utf-8", page)
}

pub fn bucket_page(bucket: &Path, query: &HashMap<&str, &str>) -> Answer {
    let prefix = decode(query["prefix"]);
    let first = query.get("continuation-token").map_or(0, |token| decode(token)["at=".len()..].parse().unwrap());
    let names = names(&bucket.join(&prefix));
    let mut page = format!("<ListBucketResult xmlns=\"s3\"><Prefix>{prefix}</Prefix>");
    for name in names.iter().skip(first).take(KEYS_PER_PAGE) {
        let key = format!("{prefix}{name}").replace('&', "&amp;");
        let size = bucket.join(&prefix).join(name).metadata().unwrap().len();
        page += &match name.ends_with('/') {
            true => format!("<CommonPrefixes><Prefix>{key}</Prefix></CommonPrefixes>"),
            false => format!("<Contents><Key>{key}</Key><Size>{size}</Size></Contents>"),
        };
    }
    let next = first + KEYS_PER_PAGE;
    page += &format!("<IsTruncated>{}</IsTruncated>", next < names.len());
    Answer::text(
        200,
        "application/xml",
        format!("{page}<NextContinuationToken>at={next}</NextContinuationToken></ListBucketResult>"),
    )
}
