//! A group, whose children are the nodes below it.

use std::collections::BTreeSet;

use async_trait::async_trait;
use futures::stream::{self, StreamExt, TryStreamExt};
use indexmap::IndexSet;

use super::document::{Consolidated, NodeDocument};
use super::metadata::Metadata;
use super::store::StorePlace;
use crate::container::Folder;
use crate::format::detect::zarr::claims;
use crate::model::{Members, Node, Outline, PythonStep};
use crate::{Result, human, limits, task};

const PROBES_AT_ONCE: usize = 16;
/// How far below a folder with no metadata nodes are looked for.
const IMPLICIT_DEPTH: usize = 8;

/// Consolidated metadata, by [`StorePlace::prefix`].
pub struct ConsolidatedNodes(Consolidated);

impl ConsolidatedNodes {
    pub fn new(nodes: Consolidated) -> Self {
        let prefix = |path: String| path.split('/').filter(|name| is_name(name)).flat_map(|name| [name, "/"]).collect();
        Self(nodes.into_iter().map(|(path, document)| (prefix(path), document)).collect())
    }

    fn children(&self, prefix: &str) -> BTreeSet<String> {
        let below = self.0.range(prefix.to_owned()..).map_while(|(path, _)| path.strip_prefix(prefix));
        below.filter_map(|rest| Some(rest.split_once('/')?.0.to_owned())).collect()
    }
}

fn is_name(name: &str) -> bool {
    !matches!(name, "" | "." | "..") && !name.contains('/')
}

struct ZarrGroup {
    place: StorePlace,
    names: IndexSet<String>,
}

pub async fn open(place: StorePlace, document: &NodeDocument) -> Result<Node> {
    limits::check_nesting(place.prefix().matches('/').count())?;
    let listed = match &place.store.catalogue {
        Some(catalogue) => Ok(catalogue.children(place.prefix())),
        None => list_nodes(&place.folder).await,
    };
    let group = |names: BTreeSet<String>| {
        let mut names = IndexSet::from_iter(names);
        names.sort_by_cached_key(|name| human::natural_key(name));
        Node::group(ZarrGroup { place: place.clone(), names })
    };
    match listed {
        Ok(names) => Ok(group(names)),
        Err(error) if place.folder.is_remote() => {
            let advice = format!("{error}. Name a child in the link's path, or consolidate the store's metadata.");
            Ok(group(named_in_attributes(document)).labelled("not listed").with_storage_detail("Children", advice))
        }
        Err(error) => Err(error),
    }
}

async fn list_nodes(folder: &Folder) -> Result<BTreeSet<String>> {
    let subfolders = folder.list().await?.into_iter().filter(|entry| entry.is_folder && is_name(&entry.name));
    let probes = subfolders.map(|entry| async move {
        task::pace().await;
        // One that cannot be probed is kept, so that its failure shows in its own row.
        let is_node = holds_nodes(&folder.subfolder(&entry.name), IMPLICIT_DEPTH).await.unwrap_or(true);
        Ok(is_node.then_some(entry.name))
    });
    let names: Result<Vec<_>> = stream::iter(probes).buffer_unordered(PROBES_AT_ONCE).try_collect().await;
    Ok(names?.into_iter().flatten().collect())
}

async fn holds_nodes(folder: &Folder, depth: usize) -> Result<bool> {
    if claims(folder).await? {
        return Ok(true);
    }
    for entry in folder.list().await?.iter().filter(|entry| entry.is_folder && depth > 0) {
        if Box::pin(holds_nodes(&folder.subfolder(&entry.name), depth - 1)).await? {
            return Ok(true);
        }
    }
    Ok(false)
}

/// OME-Zarr names the levels of an image, the wells of a plate and the labels of a group in its attributes.
fn named_in_attributes(document: &NodeDocument) -> BTreeSet<String> {
    let attributes = serde_json::Value::from(document.attributes.clone());
    let ome = attributes.get("ome").unwrap_or(&attributes);
    let lists = [&ome["multiscales"][0]["datasets"], &ome["plate"]["wells"], &ome["well"]["images"], &ome["labels"]];
    let entries = lists.into_iter().filter_map(|list| list.as_array()).flatten();
    let paths = entries.filter_map(|entry| entry.get("path").unwrap_or(entry).as_str());
    paths.filter_map(|path| path.split('/').next()).filter(|name| is_name(name)).map(str::to_owned).collect()
}

impl ZarrGroup {
    fn catalogued(&self, name: &str) -> Option<&NodeDocument> {
        self.place.store.catalogue.as_ref()?.0.get(&format!("{}{name}/", self.place.prefix()))
    }

    async fn document(&self, name: &str) -> Result<Option<NodeDocument>> {
        match self.catalogued(name) {
            Some(document) => Ok(Some(document.clone())),
            None => NodeDocument::read(&self.place.folder.subfolder(name)).await,
        }
    }

    async fn open_child(&self, name: &str, document: &NodeDocument) -> Result<Node> {
        Ok(self.place.child(name).open(document).await?.reached_by(PythonStep::key(name)))
    }
}

#[async_trait(?Send)]
impl Members for ZarrGroup {
    fn count(&self) -> usize {
        self.names.len()
    }

    fn key(&self, index: usize) -> String {
        self.names[index].clone()
    }

    async fn get(&self, index: usize) -> Result<Node> {
        let name = &self.names[index];
        self.open_child(name, &self.document(name).await?.unwrap_or_default()).await
    }

    async fn find(&self, key: &str) -> Result<Option<Node>> {
        if let Some(index) = self.names.get_index_of(key) {
            return self.get(index).await.map(Some);
        }
        let unlisted = if is_name(key) { self.document(key).await? } else { None };
        match unlisted {
            Some(document) => self.open_child(key, &document).await.map(Some),
            None => Ok(None),
        }
    }

    fn hint(&self, index: usize) -> Option<Outline> {
        let document = self.catalogued(&self.names[index]).filter(|document| document.is_array())?;
        Metadata::new(document).ok().map(|metadata| Outline::of_array(&metadata.dtype, &metadata.shape))
    }
}
