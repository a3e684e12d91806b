//! A folder on a host. Members open by name whether or not the host can list them.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::rc::{Rc, Weak};

use async_trait::async_trait;

use super::listing;
use super::service::{self, Service};
use crate::container::{Container, FolderEntry, Member};
use crate::source::cache::CacheHandle;
use crate::source::http::{self, Ask, Contact, Reply};
use crate::source::{Address, JobScope, SourceRef, UrlSource};
use crate::{Error, Result};

/// Members are often small, and this saves many of them a second request.
const FIRST_MEMBER_BYTES: u64 = 256 << 10;
/// Up to this much of a member that is wanted whole comes in one request.
const WHOLE_MEMBER_BYTES: u64 = 16 << 20;
/// About what an open member holds, apart from its blocks.
const OPEN_MEMBER_BYTES: u64 = 16 << 10;

/// How another program downloads a folder's files: each is at `start`, its percent-encoded path, and `end`.
pub struct Urls {
    pub start: String,
    pub end: String,
    /// That of the file which the user named, if it was not the folder.
    pub file: Option<String>,
    /// Whether the host answers 403 for a file that it lacks.
    pub denies_missing: bool,
}

pub struct WebFolder {
    /// A tree address; see [`service`].
    address: Address,
    named_file: Option<Address>,
    contact: Cell<Contact>,
    is_local: Cell<bool>,
    denies_missing: Cell<bool>,
    listings: RefCell<HashMap<String, Result<Vec<FolderEntry>>>>,
    /// By the hash of the name. A member that is opened again keeps the blocks that it has downloaded.
    opened: CacheHandle<Opened>,
}

struct Opened {
    name: String,
    answer: MemberReply,
    /// A failing host may deny any file, so only the job that was told so believes it. If that job's result depends
    /// on it, the job checks that the host still has the rest.
    job: Weak<JobScope>,
}

#[derive(Clone)]
enum MemberReply {
    File(SourceRef),
    Absent,
    /// Without CORS headers. That is how some hosts send a 404, but also how they send a 503.
    Opaque(Error),
}

impl WebFolder {
    pub fn new(address: Address) -> Self {
        Self {
            address,
            named_file: None,
            contact: Cell::new(Contact::First),
            is_local: Cell::new(false),
            denies_missing: Cell::new(false),
            listings: RefCell::default(),
            opened: CacheHandle::default(),
        }
    }

    pub fn around(file: &Address) -> Self {
        Self { named_file: Some(file.clone()), ..Self::new(file.parent()) }
    }

    pub fn contact(&self) -> Contact {
        self.contact.get()
    }

    pub async fn fetch(&self, address: &Address, ask: Ask, contact: Contact) -> Result<Reply> {
        let reply = http::fetch(&address.to_string(), ask, contact).await?;
        if !reply.is_opaque() {
            self.contact.set(Contact::Neighbour);
            self.is_local.set(self.is_local.get() || reply.is_local());
        }
        Ok(reply)
    }

    /// Where the file of this tree address is read, and the answer for its first bytes.
    pub async fn beginning(&self, file: &Address, count: u64) -> Result<(Address, Reply)> {
        let mut address = service::file_address(file);
        let mut reply = self.fetch(&address, Ask::Beginning(count), self.contact()).await?;
        if let Some(real) = service::behind_pointer(&address, &reply) {
            reply = self.fetch(&real, Ask::Beginning(count), Contact::First).await?;
            // The pointer shows that there is such a file, so this must not count as an absence.
            if matches!(reply.status, 404 | 410) || reply.is_opaque() {
                return Err(Error::Io(
                    "the file is kept in Git LFS, and GitHub does not serve it from there".to_owned(),
                ));
            }
            address = real;
        }
        Ok((address, reply))
    }

    async fn answer(&self, name: &str, first_bytes: u64) -> Result<MemberReply> {
        // Names come from the data, so one that would lead out of the folder names nothing.
        if name.split('/').any(|part| matches!(part, "" | "..")) {
            return Ok(MemberReply::Absent);
        }
        let mut hasher = DefaultHasher::new();
        name.hash(&mut hasher);
        let job = JobScope::current().as_ref().map(Rc::downgrade).unwrap_or_default();
        if let Some(opened) = self.opened.get(hasher.finish()).filter(|opened| opened.name == name)
            && (matches!(opened.answer, MemberReply::File(_)) || (job.strong_count() > 0 && opened.job.ptr_eq(&job)))
        {
            return Ok(opened.answer.clone());
        }
        let (address, first) = self.beginning(&self.address.join(name), first_bytes).await?;
        let answer = match first {
            _ if first.is_opaque() => MemberReply::Opaque(first.refusal()),
            _ if self.means_absent(&first).await? || leads_to_folder(&address, &first) => MemberReply::Absent,
            _ => MemberReply::File(UrlSource::open(&address.to_string(), first, first_bytes).await?),
        };
        let held = match &answer {
            MemberReply::File(source) if source.access().in_memory => source.size(),
            MemberReply::File(_) => OPEN_MEMBER_BYTES,
            _ => 0,
        };
        let opened = Opened { name: name.to_owned(), answer: answer.clone(), job };
        self.opened.put(hasher.finish(), Rc::new(opened), held as usize + name.len());
        Ok(answer)
    }

    async fn member(&self, name: &str, first_bytes: u64) -> Result<Option<Member>> {
        match self.answer(name, first_bytes).await {
            Ok(MemberReply::File(source)) => Ok(Some(Member::new(name, source))),
            Ok(MemberReply::Absent) => Ok(None),
            Ok(MemberReply::Opaque(error)) | Err(error) => Err(error.within(name)),
        }
    }

    /// To someone who may not list a bucket, S3 and Google deny a missing key rather than admit that it is missing.
    async fn means_absent(&self, reply: &Reply) -> Result<bool> {
        let says = |text| String::from_utf8_lossy(&reply.body).contains(text);
        let is_denied = match Service::of(&self.address) {
            Service::Google { .. } => matches!(reply.status, 401 | 403) && says("storage.objects.get"),
            _ => reply.status == 403 && says("<Code>AccessDenied<"),
        };
        if !is_denied || reply.says_expired() {
            return Ok(matches!(reply.status, 404 | 410));
        }
        match self.list("").await {
            Ok(_) => Ok(false),
            Err(Error::Unsupported(_)) => {
                self.denies_missing.set(true);
                Ok(true)
            }
            Err(error) => Err(error),
        }
    }
}

/// Servers answer a folder's URL that lacks its last `/` with a redirect that adds it.
pub fn leads_to_folder(asked: &Address, reply: &Reply) -> bool {
    Address::parse(&reply.url).is_ok_and(|reached| reached.is_folder() && reached.name() == asked.name())
}

#[async_trait(?Send)]
impl Container for WebFolder {
    async fn list(&self, folder: &str) -> Result<Vec<FolderEntry>> {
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
        self.member(name, FIRST_MEMBER_BYTES).await
    }

    async fn open_whole(&self, name: &str) -> Result<Option<Member>> {
        self.member(name, WHOLE_MEMBER_BYTES).await
    }

    /// This only chooses a reader, so an answer that may not be read can count as a no.
    async fn contains(&self, name: &str) -> Result<bool> {
        Ok(matches!(self.answer(name, FIRST_MEMBER_BYTES).await?, MemberReply::File(_)))
    }

    fn is_watched(&self) -> bool {
        self.is_local.get()
    }

    fn is_remote(&self) -> bool {
        !self.is_local.get()
    }

    /// The URLs of `ndpeek FILE` do not outlast it.
    fn urls(&self) -> Option<Urls> {
        let (start, end) = service::download_url(&self.address);
        let file = self.named_file.as_ref().map(service::download_url).map(|(start, end)| start + &end);
        self.is_remote().then(|| Urls { start, end, file, denies_missing: self.denies_missing.get() })
    }
}
