//! Files and folders on a static host.

mod folder;
mod hugging_face;
mod listing;
mod pasted;
mod service;

pub use self::folder::Urls;
use self::folder::{WebFolder, leads_to_folder};
pub use self::pasted::data_address;
use super::{Folder, Member};
use crate::Result;
use crate::source::http::{Ask, Contact, Reply};
use crate::source::{Address, UrlSource};

const FIRST_BYTES: u64 = 64 << 10;
/// A smaller file comes sooner whole than in the several round trips that its parts would take.
const SMALL_BYTES: u64 = 1 << 20;
/// A smaller file under `ndpeek FILE` is read at once, so that it can still be browsed while it is being rewritten.
const SNAPSHOT_BYTES: u64 = 16 << 20;

pub enum WebTarget {
    File(Member),
    Folder(Folder),
}

/// A URL without a last `/` that names no file is a folder's if the host lists something there, or if a reader
/// finds its files there, which `is_claimed` says.
pub async fn open(url: &str, is_claimed: impl AsyncFn(&Folder) -> bool) -> Result<WebTarget> {
    let address = service::in_its_region(service::tree_address(&data_address(url)?)).await;
    if address.is_folder() {
        return Ok(WebTarget::Folder(Folder::new(WebFolder::new(address))));
    }
    let neighbours = WebFolder::around(&address);
    let mut asked = FIRST_BYTES;
    let (file, mut first) = neighbours.beginning(&address, asked).await?;
    let is_folder = leads_to_folder(&file, &first);
    if is_folder || may_be_folder(&address, &first) {
        let folder = Folder::new(WebFolder::new(address.as_folder()));
        if is_folder || is_claimed(&folder).await || folder.list().await.is_ok_and(|entries| !entries.is_empty()) {
            return Ok(WebTarget::Folder(folder));
        }
    }
    let whole = if first.is_local() { SNAPSHOT_BYTES } else { SMALL_BYTES };
    if first.file_size().is_some_and(|size| size > asked && size < whole) {
        asked = whole;
        first = neighbours.fetch(&file, Ask::Beginning(asked), Contact::Established).await?;
    }
    let source = UrlSource::open(&file.to_string(), first, asked).await?;
    Ok(WebTarget::File(Member { folder: Some(Folder::new(neighbours)), ..Member::new(&address.name(), source) }))
}

/// Where a browser or a script can download the file, unless `url` is a folder's.
pub fn download_url(url: &str) -> Option<String> {
    let file = service::tree_address(&data_address(url).ok()?);
    let (start, end) = service::download_url(&file);
    (!file.is_folder()).then(|| start + &end)
}

/// Some hosts answer a folder's name with its index, and some buckets with an empty object. Any page or empty file
/// looks the same, so that counts only for a name that says what it is.
fn may_be_folder(address: &Address, reply: &Reply) -> bool {
    let is_missing = reply.is_opaque() || matches!(reply.status, 400 | 401 | 403 | 404 | 410);
    let stands_for_folder = reply.status == 416 || (reply.is_success() && (reply.is_html() || reply.body.is_empty()));
    (is_missing && !reply.says_expired())
        || (stands_for_folder && address.name().to_ascii_lowercase().ends_with(".zarr"))
}
