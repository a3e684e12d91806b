//! Any zip or folder, as a tree of what it holds.

use async_trait::async_trait;
use indexmap::IndexMap;

use super::{Readers, gzip};
use crate::container::{Folder, FolderEntry};
use crate::model::{Kind, Members, Node, Outline, PythonStep};
use crate::part::call_in;
use crate::{Result, human};

/// An empty file, never shown, by which a zip opens as the plain folder that it was made from. Without it, the zip might
/// pass for an `.npz`, or for a wrapping around its one entry, and its paths would change.
pub const MARKER: &str = ".ndpeek-folder";

struct FolderGroup {
    readers: Readers,
    folder: Folder,
    entries: IndexMap<String, FolderEntry>,
}

pub async fn open(readers: Readers, folder: Folder) -> Result<Node> {
    call_in!(folder, list(readers: Readers, folder: Folder) -> Node).await
}

async fn list(readers: Readers, folder: Folder) -> Result<Node> {
    let mut entries = IndexMap::new();
    let mut listed = folder.list().await?;
    listed.retain(|entry| entry.name != MARKER);
    listed.sort_by_cached_key(|entry| (!entry.is_folder, human::natural_key(&entry.name)));
    for entry in listed {
        // In a zip, a file can have the name of a folder.
        let taken = entries.contains_key(&entry.name);
        entries.insert(if taken { format!("{} (file)", entry.name) } else { entry.name.clone() }, entry);
    }
    let is_whole_zip = folder.prefix().is_empty() && folder.all_files().is_some();
    let node = Node::group(FolderGroup { readers, folder, entries });
    Ok(if is_whole_zip { node.reached_by(open_zip()) } else { node })
}

/// Whether `root`, which `folder` has opened as, is the plain list of its entries.
pub async fn is_plain(readers: Readers, folder: &Folder, root: &Node) -> Result<bool> {
    Ok(root.enclosing.is_empty() && readers.folder_reader(folder).await?.is_none())
}

fn open_zip() -> PythonStep {
    PythonStep::new(&["import zipfile"], "zipfile.Path(", ".open(\"rb\"))")
}

/// Notes the enclosing folders that were passed over on the way to `node`.
pub fn reached_through(mut node: Node, top: &Folder, folders: &[String]) -> Node {
    node.enclosing = folders.to_vec();
    if !folders.is_empty() && top.all_files().is_none() {
        node = node.reached_by(PythonStep::member(&folders.join("/")));
    }
    if folders.is_empty() { node } else { node.with_storage_detail("Inside the folder", folders.join("/")) }
}

#[async_trait(?Send)]
impl Members for FolderGroup {
    fn count(&self) -> usize {
        self.entries.len()
    }

    fn key(&self, index: usize) -> String {
        self.entries.get_index(index).map(|(key, _)| key.clone()).unwrap_or_default()
    }

    async fn get(&self, index: usize) -> Result<Node> {
        let FolderEntry { name, is_folder, .. } = &self.entries[index];
        let node = match is_folder {
            true => self.readers.open_folder(self.folder.subfolder(name)).await?,
            false => self.readers.open_file(self.folder.require(name).await?).await?,
        };
        // A file on a host is downloaded at once, since some libraries take nothing but a real `Path`.
        let is_download = !is_folder && self.folder.urls().is_some() && !PythonStep::any_reads_neighbours(&node.python);
        let member = PythonStep::member(name);
        Ok(node.reached_by(if is_download { PythonStep { before: "Path(".to_owned(), ..member } } else { member }))
    }

    fn index_of(&self, key: &str) -> Option<usize> {
        self.entries.get_index_of(key)
    }

    /// Neither a download nor a long pass is started just to fill in a row.
    fn hint(&self, index: usize) -> Option<Outline> {
        let entry = &self.entries[index];
        let kind = if entry.is_folder { Kind::Group } else { Kind::Opaque };
        (self.folder.is_remote() || gzip::is_slow_to_open(entry)).then(|| Outline {
            kind,
            bytes: entry.size,
            ..Outline::default()
        })
    }
}
