//! The files of one array. A chunk is absent only while the array is still there, as it was when it was opened.

use std::cell::{Cell, OnceCell};
use std::rc::Rc;

use async_trait::async_trait;

use super::document::NodeDocument;
use super::keys::ChunkKeys;
use super::store::StorePlace;
use crate::source::{Checksum, Inputs, PartialCrc, SourceRef};
use crate::{Error, Result};

/// How much of a file is about to be read.
#[derive(Clone, Copy)]
pub enum ReadExtent {
    Whole,
    Parts,
}

pub struct ArrayFiles {
    pub place: StorePlace,
    document: NodeDocument,
    stated: ChunkKeys,
    /// How the latest chunk that was found is named.
    found: Cell<Option<ChunkKeys>>,
    /// Where consolidated metadata stands in for it, this is only read once a chunk is missed.
    own_metadata: OnceCell<SourceRef>,
    /// A host gives no times, so this stands for the other chunks: it shows an array being written over.
    first_chunk: OnceCell<SourceRef>,
}

impl ArrayFiles {
    pub fn new(place: StorePlace, document: &NodeDocument, stated: ChunkKeys) -> Self {
        let own_metadata = document.source.clone().map_or_else(OnceCell::new, OnceCell::from);
        let document = NodeDocument { fields: document.fields.clone(), ..NodeDocument::default() };
        Self { place, document, stated, found: Cell::new(None), own_metadata, first_chunk: OnceCell::new() }
    }

    /// As far as is known.
    pub fn keys(&self) -> ChunkKeys {
        self.found.get().unwrap_or(self.stated)
    }

    /// The stated naming first. OME-Zarr 0.2 and its contemporaries nest their chunks without saying so.
    fn namings(&self) -> Vec<ChunkKeys> {
        match self.found.get() {
            Some(found) if self.place.folder.is_remote() => vec![found],
            _ => vec![self.stated, self.stated.with_other_separator()],
        }
    }

    /// Whether `name` is that of the chunk at `index`.
    pub fn recognises(&self, name: &str, index: &[u64]) -> bool {
        let keys = self.namings().into_iter().find(|keys| keys.name(index) == name);
        keys.inspect(|keys| self.found.set(Some(*keys))).is_some()
    }

    /// The file at this place in the grid, if there is one now. Use [`Self::open`] for anything that is shown.
    pub async fn look_for(&self, index: &[u64]) -> Result<Option<SourceRef>> {
        self.find(index, ReadExtent::Parts).await
    }

    async fn find(&self, index: &[u64], extent: ReadExtent) -> Result<Option<SourceRef>> {
        let mut namings = self.namings();
        namings.dedup_by_key(|keys| keys.name(index));
        for keys in namings {
            let member = match extent {
                ReadExtent::Whole => self.place.folder.open_whole(&keys.name(index)).await?,
                ReadExtent::Parts => self.place.folder.open(&keys.name(index)).await?,
            };
            if let Some(member) = member {
                self.found.set(Some(keys));
                return Ok(Some(member.source));
            }
        }
        Ok(None)
    }

    pub async fn open(self: Rc<Self>, index: Vec<u64>, extent: ReadExtent) -> Result<Option<SourceRef>> {
        let chunk = self.find(&index, extent).await?;
        if self.place.folder.is_newly_changed(&self.keys().name(&index)) {
            return Err(Error::Changed);
        }
        match &chunk {
            // Nothing leaves a zip, and its directory is read once.
            _ if self.is_in_zip() => {}
            Some(chunk) => _ = self.first_chunk.set(chunk.clone()),
            None => Inputs::watching([self.own_metadata().await?]).check_unchanged().await?,
        }
        Ok(chunk)
    }

    fn is_in_zip(&self) -> bool {
        self.place.folder.all_files().is_some()
    }

    async fn own_metadata(&self) -> Result<SourceRef> {
        if let Some(source) = self.own_metadata.get() {
            return Ok(source.clone());
        }
        let own = NodeDocument::read(&self.place.folder).await?.filter(|own| own.has_grid_of(&self.document));
        let stale = "the array is gone, or no longer matches the store's consolidated metadata";
        let source = own.and_then(|own| own.source).ok_or_else(|| Error::Io(stale.to_owned()))?;
        Ok(self.own_metadata.get_or_init(|| source).clone())
    }

    pub fn inputs(self: &Rc<Self>, is_sharded: bool) -> Inputs {
        match self.is_in_zip() {
            true if is_sharded => Inputs::none().covered_by(self.clone(), self.place.folder.is_remote()),
            true => Inputs::none(),
            false => Inputs::watching([self.own_metadata.get(), self.first_chunk.get()].into_iter().flatten().cloned()),
        }
    }
}

/// Of the shards in a zip. They are read by range, unlike chunks, so reading them has not checked their CRCs.
#[async_trait(?Send)]
impl Checksum for ArrayFiles {
    fn partial_crcs(&self) -> Vec<PartialCrc> {
        Vec::new()
    }

    async fn verify(&self, _others: &[PartialCrc]) -> Result<()> {
        for file in self.place.files().unwrap_or_default() {
            self.place.folder.require(&file.name[self.place.prefix().len()..]).await?.source.verify().await?;
        }
        Ok(())
    }
}
