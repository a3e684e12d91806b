//! Files and folders on a static host.

mod listing;
mod pasted;

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::rc::{Rc, Weak};

use async_trait::async_trait;

pub use self::pasted::data_address;
use super::{Container, Entry, Folder, Member};
use crate::source::cache::Shelf;
use crate::source::http::{self, Ask, Contact, Reply};
use crate::source::{Address, Scope, SourceRef, UrlSource};
use crate::{Error, Result};

const FIRST_BYTES: u64 = 64 << 10;
/// Members are often chunks that are wanted whole, and this saves many of them a second request.
const FIRST_MEMBER_BYTES: u64 = 256 << 10;
/// A smaller file comes sooner whole than in the several round trips that its parts would take.
const SMALL_BYTES: u64 = 1 << 20;
/// A smaller file under `ndpeek FILE` is read at once, so that it can still be browsed while it is being rewritten.
const SNAPSHOT_BYTES: u64 = 16 << 20;
/// About what an open member holds, apart from its blocks.
const OPEN_MEMBER_BYTES: u64 = 16 << 10;

pub enum Found {
    File(Member),
    Folder(Folder),
}

pub async fn open(url: &str) -> Result<Found> {
    let address = data_address(url)?;
    if address.is_folder() {
        return Ok(Found::Folder(Folder::new(WebFolder::new(address))));
    }
    let url = address.to_string();
    let mut asked = FIRST_BYTES;
    let mut first = http::fetch(&url, Ask::Beginning(asked), Contact::First).await?;
    if leads_to_folder(&address, &first) {
        let address = Address { path: format!("{}/", address.path), ..address };
        return Ok(Found::Folder(Folder::new(WebFolder::new(address))));
    }
    let whole = if first.is_local() { SNAPSHOT_BYTES } else { SMALL_BYTES };
    if first.file_size().is_some_and(|size| size > asked && size < whole) {
        asked = whole;
        first = http::fetch(&url, Ask::Beginning(asked), Contact::Established).await?;
    }
    let source = UrlSource::open(&url, first, asked).await?;
    let parent = address.path[..address.path.rfind('/').map_or(0, |slash| slash + 1)].to_owned();
    let neighbours = WebFolder::new(Address { path: parent, ..address.clone() });
    neighbours.contact.set(Contact::Established);
    Ok(Found::File(Member { folder: Some(Folder::new(neighbours)), ..Member::new(&address.name(), source) }))
}

/// Servers answer a folder's URL that lacks its last `/` with a redirect that adds it.
fn leads_to_folder(asked: &Address, reply: &Reply) -> bool {
    Address::parse(&reply.url).is_ok_and(|reached| reached.is_folder() && reached.name() == asked.name())
}

/// Members open by name whether or not the host can list them.
struct WebFolder {
    address: Address,
    contact: Cell<Contact>,
    is_local: Cell<bool>,
    listings: RefCell<HashMap<String, Result<Vec<Entry>>>>,
    /// By the hash of the name. A member that is opened again keeps the blocks that it has downloaded.
    opened: Shelf<(String, Opened)>,
}

enum Opened {
    File(SourceRef),
    /// A host that is failing says the same, so only the job that was told believes it. If that job's result
    /// depends on it, the job checks that the host still has the rest.
    Absent(Weak<Scope>),
}

impl WebFolder {
    fn new(address: Address) -> Self {
        let (contact, is_local) = (Cell::new(Contact::First), Cell::new(false));
        Self { address, contact, is_local, listings: RefCell::default(), opened: Shelf::default() }
    }

    async fn fetch(&self, address: &Address, ask: Ask, contact: Contact) -> Result<Reply> {
        let reply = http::fetch(&address.to_string(), ask, contact).await?;
        self.contact.set(Contact::Established);
        self.is_local.set(reply.is_local());
        Ok(reply)
    }

    async fn source(&self, name: &str, contact: Contact) -> Result<Option<SourceRef>> {
        // Names come from the data, so one that would lead out of the folder names nothing.
        if name.split('/').any(|part| matches!(part, "" | "..")) {
            return Ok(None);
        }
        let mut hasher = DefaultHasher::new();
        name.hash(&mut hasher);
        let job = Scope::current().as_ref().map(Rc::downgrade).unwrap_or_default();
        match self.opened.get(hasher.finish()).filter(|opened| opened.0 == name).as_deref() {
            Some((_, Opened::File(source))) => return Ok(Some(source.clone())),
            Some((_, Opened::Absent(told))) if told.strong_count() > 0 && told.ptr_eq(&job) => return Ok(None),
            _ => {}
        }
        let address = self.address.join(name);
        let first = self.fetch(&address, Ask::Beginning(FIRST_MEMBER_BYTES), contact).await?;
        let source = match self.means_absent(&first).await || leads_to_folder(&address, &first) {
            true => None,
            false => Some(UrlSource::open(&address.to_string(), first, FIRST_MEMBER_BYTES).await?),
        };
        let held = |source: &SourceRef| if source.access().in_memory { source.size() } else { OPEN_MEMBER_BYTES };
        let held = source.as_ref().map_or(0, held);
        let opened = source.clone().map_or(Opened::Absent(job), Opened::File);
        self.opened.put(hasher.finish(), Rc::new((name.to_owned(), opened)), held as usize + name.len());
        Ok(source)
    }

    /// To someone who may not list a bucket, S3 denies a missing key rather than admit that it is missing.
    async fn means_absent(&self, reply: &Reply) -> bool {
        let is_denied = reply.status == 403 && String::from_utf8_lossy(&reply.body).contains("<Code>AccessDenied<");
        matches!(reply.status, 404 | 410) || (is_denied && !reply.says_expired() && self.list("").await.is_err())
    }
}

#[async_trait(?Send)]
impl Container for WebFolder {
    async fn list(&self, folder: &str) -> Result<Vec<Entry>> {
        if let Some(listing) = self.listings.borrow().get(folder) {
            return listing.clone();
        }
        let listing = listing::list(self, &self.address.join(folder)).await;
        if matches!(listing, Ok(_) | Err(Error::Unsupported(_))) {
            self.listings.borrow_mut().insert(folder.to_owned(), listing.clone());
        }
        listing
    }

    async fn open(&self, name: &str) -> Result<Option<Member>> {
        let source = self.source(name, self.contact.get()).await.map_err(|error| error.within(name))?;
        Ok(source.map(|source| Member::new(name, source)))
    }

    /// Some hosts send their 404 without CORS headers. This only chooses a reader, so that may count as absent.
    async fn contains(&self, name: &str) -> Result<bool> {
        match self.source(name, Contact::First).await {
            Err(Error::Unreachable(_)) => Ok(false),
            source => Ok(source?.is_some()),
        }
    }

    fn is_watched(&self) -> bool {
        self.is_local.get()
    }

    fn is_remote(&self) -> bool {
        !self.is_local.get()
    }
}
