//! Named members over sources: zips and folders.

#[cfg(not(target_arch = "wasm32"))]
mod directory;
mod listings;
pub mod web;
mod zip;
mod zip_directory;

use std::rc::Rc;

use async_trait::async_trait;
use serde::{Deserialize, Serialize};

#[cfg(not(target_arch = "wasm32"))]
pub use self::directory::Directory;
pub use self::zip::Zip;
use crate::codec::Compression;
use crate::source::SourceRef;
use crate::{Error, Result};

/// Names and sizes, spelled and ordered as they are stored.
pub type FileSizes<'a> = Box<dyn Iterator<Item = (&'a str, u64)> + 'a>;

/// Names are relative, with `/` between folders. A folder's name is empty or ends in `/`.
#[async_trait(?Send)]
pub trait Container {
    /// The files and folders directly inside `folder`.
    async fn list(&self, folder: &str) -> Result<Vec<FolderEntry>>;

    /// `None` means that there is no such file, never that reading it failed.
    async fn open(&self, name: &str) -> Result<Option<Member>>;

    /// As [`Self::open`], for a file that is about to be read whole.
    async fn open_whole(&self, name: &str) -> Result<Option<Member>> {
        self.open(name).await
    }

    /// Whether there is such a file, found out as cheaply as the container can.
    async fn contains(&self, name: &str) -> Result<bool> {
        Ok(self.open(name).await?.is_some())
    }

    /// Every file at any depth, if the container has that list at hand.
    fn all_files(&self) -> Option<FileSizes<'_>> {
        None
    }

    /// Whether opening a member costs a download.
    fn is_remote(&self) -> bool {
        false
    }

    /// Whether it is read again whenever it changes.
    fn is_watched(&self) -> bool {
        false
    }

    /// Whether it has room for checksums that its writer left out.
    fn lacks_checksums(&self) -> bool {
        false
    }

    /// Whether the file `name` has been written or deleted since the container was opened, where that can be told.
    fn is_newly_changed(&self, _name: &str) -> bool {
        false
    }

    /// Where other programs can download its files.
    fn urls(&self) -> Option<web::Urls> {
        None
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FolderEntry {
    pub name: String,
    pub is_folder: bool,
    pub size: Option<u64>,
}

/// Whether this is something that macOS or Windows leaves beside a user's files.
pub fn is_system_file(name: &str) -> bool {
    let is_known = |part| matches!(part, "__MACOSX" | ".DS_Store" | "Thumbs.db" | "desktop.ini");
    name.split('/').any(|part| is_known(part) || part.starts_with("._"))
}

/// One file: on its own, or in a container.
#[derive(Clone)]
pub struct Member {
    pub name: String,
    pub source: SourceRef,
    /// How a zip holds it.
    pub packing: Option<Packing>,
    /// Where its neighbours are, for formats that span several files.
    pub folder: Option<Folder>,
}

#[derive(Clone, Copy, Debug)]
pub struct Packing {
    pub compression: Option<Compression>,
    pub stored_bytes: u64,
}

impl Member {
    pub fn new(name: &str, source: SourceRef) -> Self {
        Self { name: name.to_owned(), source, packing: None, folder: None }
    }

    /// The name without its folders.
    pub fn file_name(&self) -> &str {
        self.name.rsplit('/').next().unwrap_or_default()
    }
}

/// A place in a container, from which names are resolved.
#[derive(Clone)]
pub struct Folder {
    container: Rc<dyn Container>,
    prefix: String,
}

impl Folder {
    pub fn new(container: impl Container + 'static) -> Self {
        Self { container: Rc::new(container), prefix: String::new() }
    }

    pub fn subfolder(&self, name: &str) -> Self {
        Self { container: self.container.clone(), prefix: format!("{}{name}/", self.prefix) }
    }

    /// Empty at the top of the container; otherwise it ends in `/`.
    pub fn prefix(&self) -> &str {
        &self.prefix
    }

    pub fn is_remote(&self) -> bool {
        self.container.is_remote()
    }

    pub fn is_watched(&self) -> bool {
        self.container.is_watched()
    }

    pub fn lacks_checksums(&self) -> bool {
        self.container.lacks_checksums()
    }

    pub fn is_newly_changed(&self, name: &str) -> bool {
        self.container.is_newly_changed(&format!("{}{name}", self.prefix))
    }

    /// Those of the whole container, whatever the prefix.
    pub fn urls(&self) -> Option<web::Urls> {
        self.container.urls()
    }

    pub async fn list(&self) -> Result<Vec<FolderEntry>> {
        let mut entries = self.container.list(&self.prefix).await?;
        entries.retain(|entry| !is_system_file(&entry.name));
        Ok(entries)
    }

    /// Those of the whole container; see [`Container::all_files`]. System files are included, since a key can look like one.
    pub fn all_files(&self) -> Option<FileSizes<'_>> {
        self.container.all_files()
    }

    pub async fn contains(&self, name: &str) -> Result<bool> {
        self.container.contains(&format!("{}{name}", self.prefix)).await
    }

    pub async fn open(&self, name: &str) -> Result<Option<Member>> {
        let full_name = format!("{}{name}", self.prefix);
        let prefix = full_name[..full_name.rfind('/').map_or(0, |slash| slash + 1)].to_owned();
        let folder = Some(Self { container: self.container.clone(), prefix });
        Ok(self.container.open(&full_name).await?.map(|member| Member { folder, ..member }))
    }

    /// For a file that is about to be read whole, and needs no neighbours.
    pub async fn open_whole(&self, name: &str) -> Result<Option<Member>> {
        self.container.open_whole(&format!("{}{name}", self.prefix)).await
    }

    pub async fn require(&self, name: &str) -> Result<Member> {
        self.open(name).await?.ok_or_else(|| Error::MissingMember(format!("the member {name}")))
    }
}
