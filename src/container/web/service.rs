//! Hosts whose URLs are not simply the paths of their files. An API is known by its path rather than by its host,
//! since Zenodo's software and Google's API also run elsewhere.
//!
//! A *tree address* is one that names can be joined to, like a path. It need not be one that can be fetched.

use crate::source::Address;
use crate::source::http::{self, Ask, Contact, Reply};

const GITHUB_RAW: &str = "https://raw.githubusercontent.com";
const S3_GLOBAL_HOST: &str = "s3.amazonaws.com";

pub enum Service<'a> {
    /// <https://inveniordm.docs.cern.ch/reference/rest_api_drafts_records/>
    Zenodo {
        record: &'a str,
        key: &'a str,
    },
    /// <https://cloud.google.com/storage/docs/json_api/v1/objects/get>
    Google {
        bucket: &'a str,
        key: &'a str,
    },
    Static,
}

impl<'a> Service<'a> {
    pub fn of(address: &'a Address) -> Self {
        let named = |before: &str, between: &str| {
            address.path.strip_prefix(before)?.split_once(between).filter(|(name, _)| !name.contains('/'))
        };
        match (named("/api/records/", "/files/"), named("/storage/v1/b/", "/o/")) {
            (Some((record, key)), _) => Self::Zenodo { record, key },
            (_, Some((bucket, key))) if address.query.contains("alt=media") => Self::Google { bucket, key },
            _ => Self::Static,
        }
    }
}

pub fn tree_address(address: &Address) -> Address {
    let path = match Service::of(address) {
        Service::Zenodo { key, .. } if key.ends_with("/content") => {
            address.path.trim_end_matches("/content").to_owned()
        }
        Service::Google { .. } => address.path.replace("%2F", "/").replace("%2f", "/"),
        _ => address.path.clone(),
    };
    Address { path, ..address.clone() }
}

/// Where ndpeek reads the file that has this tree address.
pub fn file_address(file: &Address) -> Address {
    let path = match Service::of(file) {
        // Only the site serves ranges, but only the API lets other sites read, or takes a token.
        Service::Zenodo { record, key } if cfg!(not(target_arch = "wasm32")) && file.query.is_empty() => {
            format!("/records/{record}/files/{key}")
        }
        Service::Zenodo { .. } => format!("{}/content", file.path),
        Service::Google { bucket, key } => format!("/storage/v1/b/{bucket}/o/{}", key.replace('/', "%2F")),
        Service::Static => file.path.clone(),
    };
    Address { path, ..file.clone() }
}

/// Where any program can download what has this tree address, in two halves. For a folder, the path of a file in it
/// goes between them.
pub fn download_url(address: &Address) -> (String, String) {
    let Address { origin, path, query } = address;
    match (Service::of(address), &path.splitn(4, '/').collect::<Vec<_>>()[..]) {
        (Service::Zenodo { .. }, _) => (format!("{origin}{path}"), format!("/content{query}")),
        (Service::Google { bucket, key }, _) => (format!("{origin}/{bucket}/{key}"), String::new()),
        // This one redirects to the bytes whether or not they are in Git LFS.
        (_, [_, owner, repository, rest]) if origin == GITHUB_RAW && query.is_empty() => {
            (format!("https://github.com/{owner}/{repository}/raw/{rest}"), String::new())
        }
        _ => (format!("{origin}{path}"), query.clone()),
    }
}

/// Where the bytes are, if GitHub has sent a Git LFS pointer in their place.
pub fn behind_pointer(file: &Address, reply: &Reply) -> Option<Address> {
    (file.origin == GITHUB_RAW && reply.body.starts_with(b"version https://git-lfs")).then(|| Address {
        origin: "https://media.githubusercontent.com".to_owned(),
        path: format!("/media{}", file.path),
        query: file.query.clone(),
    })
}

/// S3's global endpoint serves only some buckets. For the others it names their region, but not to a browser.
pub async fn in_its_region(address: Address) -> Address {
    let subdomain = address.authority().strip_suffix(S3_GLOBAL_HOST).filter(|_| address.query.is_empty());
    let bucket = match subdomain.filter(|_| cfg!(not(target_arch = "wasm32"))) {
        Some("") => address.path.split('/').nth(1).unwrap_or_default(),
        Some(subdomain) if subdomain.ends_with('.') => "",
        _ => return address,
    };
    let reply = http::fetch(&format!("{}/{bucket}", address.origin), Ask::Head, Contact::First).await;
    let is_region = |name: &&str| name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-');
    // If this fails, so will the request for the file, which then says why.
    match reply.as_ref().ok().and_then(|reply| reply.header("x-amz-bucket-region")).filter(is_region) {
        Some(region) => {
            let origin = address.origin.replace(S3_GLOBAL_HOST, &format!("s3.{region}.amazonaws.com"));
            Address { origin, ..address }
        }
        None => address,
    }
}
