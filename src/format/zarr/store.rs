//! What the nodes of one store share, and how each is opened.

use std::cell::OnceCell;
use std::rc::Rc;

use super::array;
use super::document::NodeDocument;
use super::group::{self, ConsolidatedNodes};
use crate::Result;
use crate::container::{Folder, FolderEntry};
use crate::format::detect::zarr::is_zipped;
use crate::format::{Opening, Readers};
use crate::model::{Node, PythonStep, python_string};

pub struct ZarrStore {
    root: Folder,
    /// Stands in for the nodes' own files where each of those would be a download.
    pub catalogue: Option<ConsolidatedNodes>,
    /// Every file by name, if the container has that list at hand.
    files: OnceCell<Option<Vec<FolderEntry>>>,
}

/// Where a node is in its store.
#[derive(Clone)]
pub struct StorePlace {
    pub store: Rc<ZarrStore>,
    pub folder: Folder,
}

pub fn open(_: Readers, root: Folder) -> Opening {
    Box::pin(async move {
        let document = NodeDocument::read(&root).await?.unwrap_or_default();
        // A store on disk is listed instead, since consolidated metadata goes stale.
        let is_listed = document.is_array() || (!root.is_remote() && has_subfolders(&root).await);
        let catalogue = match is_listed {
            true => None,
            false => document.consolidated(&root).await.ok().flatten().map(ConsolidatedNodes::new),
        };
        let step = python_step(&root).await;
        let store = Rc::new(ZarrStore { root: root.clone(), catalogue, files: OnceCell::new() });
        Ok(StorePlace { store, folder: root }.open(&document).await?.reached_by(step))
    })
}

async fn has_subfolders(folder: &Folder) -> bool {
    folder.list().await.is_ok_and(|entries| entries.iter().any(|entry| entry.is_folder))
}

async fn python_step(root: &Folder) -> PythonStep {
    const OPEN_IN_ZIP: &str = "def open_zipped_zarr(file, path):
    name = file.root.filename if isinstance(file, zipfile.Path) else file
    return zarr.open(zarr.storage.ZipStore(name), path=path, mode=\"r\")";
    match (is_zipped(root).await, root.prefix()) {
        (Some(true), "") => PythonStep::new(&["import zarr"], "zarr.open(zarr.storage.ZipStore(", "), mode=\"r\")"),
        (Some(true), prefix) => {
            let after = format!(", {})", python_string(prefix));
            PythonStep::new(&["import zarr", "import zipfile", OPEN_IN_ZIP], "open_zipped_zarr(", &after)
        }
        _ if root.urls().is_some() => {
            let web_store = include_str!("web_store.py.txt").trim_end();
            PythonStep::new(
                &["import asyncio", "import zarr", "import zarr.buffer.cpu", web_store],
                "zarr.open(web_store(",
                "), mode=\"r\")",
            )
        }
        _ => PythonStep::new(&["import zarr"], "zarr.open(", ", mode=\"r\")"),
    }
}

impl StorePlace {
    pub async fn open(self, document: &NodeDocument) -> Result<Node> {
        document.check_kind()?;
        match document.is_array() {
            true => array::open(self, document).await,
            false => Ok(document.describe(group::open(self, document).await?)),
        }
    }

    pub fn child(&self, name: &str) -> Self {
        Self { store: self.store.clone(), folder: self.folder.subfolder(name) }
    }

    /// From the root: empty, or ending in `/`.
    pub fn prefix(&self) -> &str {
        &self.folder.prefix()[self.store.root.prefix().len()..]
    }

    /// The files under the node, named from the root, if the container has that list at hand.
    pub fn files(&self) -> Option<&[FolderEntry]> {
        let sorted = || {
            let root = &self.store.root;
            // Some Windows tools write backslashes between folders, and no key has one.
            let file = |(name, size): (&str, u64)| {
                let name = name.replace('\\', "/").strip_prefix(root.prefix())?.to_owned();
                Some(FolderEntry { name, is_folder: false, size: Some(size) })
            };
            let mut files: Vec<FolderEntry> = root.all_files()?.filter_map(file).collect();
            files.sort_unstable_by(|a, b| a.name.cmp(&b.name));
            Some(files)
        };
        let all = self.store.files.get_or_init(sorted).as_ref()?;
        let prefix = self.prefix();
        let rest = &all[all.partition_point(|file| file.name.as_str() < prefix)..];
        Some(&rest[..rest.partition_point(|file| file.name.starts_with(prefix))])
    }
}
