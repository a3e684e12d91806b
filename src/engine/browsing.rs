//! What a worker remembers so that scrolling, searching and sorting do no work twice.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;
use std::time::Duration;

use futures::lock::Mutex;
use hashlink::LruCache;
use web_time::Instant;

use super::{Document, Engine, Place, forget};
use crate::Result;
use crate::analysis::browse::{Catalogue, Column, Level};
use crate::model::{Members, Outline};

const MAX_OUTLINES: usize = 8192;
const MAX_LEVELS: usize = 128;
const MAX_CATALOGUES: usize = 4;
/// After this a failure is tried again, since a download may work the next time.
const FAILURE_LIFETIME: Duration = Duration::from_secs(30);

/// A parent, the column that its children are sorted by, and whether it descends.
pub type Sorting = (Place, Column, bool);

pub struct Browsing {
    outlines: RefCell<LruCache<Place, (Result<Outline>, Instant)>>,
    levels: RefCell<LruCache<Place, Rc<Level>>>,
    /// Those of whole files, which search uses, are kept apart from the many that totals pass through.
    catalogues: [RefCell<LruCache<Place, Rc<Mutex<Catalogue>>>>; 2],
    /// For thumbnails and totals.
    pub downloaded: RefCell<HashMap<Document, u64>>,
    pub last_sorted: RefCell<Option<(Sorting, Rc<[u64]>)>>,
}

impl Default for Browsing {
    fn default() -> Self {
        Self {
            outlines: LruCache::new(MAX_OUTLINES).into(),
            levels: LruCache::new(MAX_LEVELS).into(),
            catalogues: [(); 2].map(|()| LruCache::new(MAX_CATALOGUES).into()),
            downloaded: RefCell::default(),
            last_sorted: RefCell::default(),
        }
    }
}

impl Browsing {
    pub fn outline(&self, place: &Place) -> Option<Result<Outline>> {
        let (outline, read_at) = self.outlines.borrow_mut().get(place)?.clone();
        (outline.is_ok() || read_at.elapsed() < FAILURE_LIFETIME).then_some(outline)
    }

    pub fn keep_outline(&self, place: &Place, outline: &Result<Outline>) {
        self.outlines.borrow_mut().insert(place.clone(), (outline.clone(), Instant::now()));
    }

    /// The last key of `branch` is the prefix of a fold in `group`, or empty.
    pub fn level(&self, branch: &Place, group: &dyn Members) -> Rc<Level> {
        let mut levels = self.levels.borrow_mut();
        let level = levels.remove(branch);
        let level = level.unwrap_or_else(|| Rc::new(Level::new(group, branch.path.last().unwrap_or_default())));
        levels.insert(branch.clone(), level.clone());
        level
    }

    pub fn forget(&self, is_done_with: &dyn Fn(&Document) -> bool) {
        let is_there = |place: &Place| is_done_with(&place.document);
        forget(&self.outlines, is_there);
        forget(&self.levels, is_there);
        self.catalogues.iter().for_each(|catalogues| forget(catalogues, is_there));
        self.downloaded.borrow_mut().retain(|document, _| !is_done_with(document));
        self.last_sorted.take();
    }
}

impl Engine {
    pub(super) async fn catalogue(&self, place: &Place) -> Result<Rc<Mutex<Catalogue>>> {
        let catalogues = &self.browsing.catalogues[usize::from(place.path.is_root())];
        if let Some(catalogue) = catalogues.borrow_mut().get(place) {
            return Ok(catalogue.clone());
        }
        let catalogue = Rc::new(Mutex::new(Catalogue::new(self.node(place).await?).await));
        catalogues.borrow_mut().insert(place.clone(), catalogue.clone());
        Ok(catalogue)
    }
}
