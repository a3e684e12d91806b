//! The rows in view of a tree, a search or a sorted group. However many there are, only those cross to the page.

mod children;
mod search;
mod tree;

use std::ops::Range;
use std::time::Duration;

use futures::stream::{self, StreamExt};
use serde::{Deserialize, Serialize};

pub use self::tree::{OpenBranches, leads_through};
use crate::analysis::browse::Column;
use crate::engine::{Document, Engine, Job, Place, Updates};
use crate::model::Outline;
use crate::part::call_in;
use crate::task::Throttle;
use crate::{Error, Result};

const OUTLINES_AT_ONCE: usize = 8;
const UPDATE_INTERVAL: Duration = Duration::from_millis(80);

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct ListRows {
    pub listing: Listing,
    pub range: Range<u64>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub enum Listing {
    Tree(Vec<Document>, OpenBranches),
    Search(Vec<Document>, String),
    /// In the file's order, or by a column and whether it descends.
    Children(Place, Option<(Column, bool)>),
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Rows {
    /// Of all the rows, in view or not.
    pub count: u64,
    /// The number of the first of `rows`.
    pub first: u64,
    pub rows: Vec<Row>,
    /// The number of the selection's row.
    pub selected: Option<u64>,
    /// Whether there were too many fields to search or sort them all, or too much to download.
    pub is_partial: bool,
    /// Whether any open branch has dotted names that are folded.
    pub has_folds: bool,
    /// How many branches are yet to be read or counted. Meanwhile they are closed, or of a guessed length.
    pub unread_branches: usize,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Row {
    /// For a fold, the last key is the prefix of the keys in it.
    pub place: Place,
    pub is_fold: bool,
    pub name: String,
    /// `None` while it is being read.
    pub outline: Option<Result<Outline>>,
    /// Among the children of the parent node.
    index: Option<u64>,
    /// In a tree, its depth, and the branch that it lies in with the number of that branch's row.
    pub depth: usize,
    pub parent: Option<(Place, u64)>,
    pub is_open: bool,
    /// Whether it is open unless it has been closed.
    pub opens_itself: bool,
}

impl Row {
    fn new(place: Place, index: Option<u64>) -> Self {
        let name = place.path.last().map_or_else(|| place.document.location.label(), str::to_owned);
        let (is_fold, is_open, opens_itself) = Default::default();
        Self { place, is_fold, name, outline: None, index, depth: 0, parent: None, is_open, opens_itself }
    }

    /// What opening this row opens: see [`OpenBranches`].
    pub fn branch(&self) -> Place {
        if self.is_fold { self.place.clone() } else { self.place.child("") }
    }

    async fn read_outline(&self, engine: &Engine) -> Result<Outline> {
        let (Some(parent), Some(index)) = (self.place.parent(), self.index) else {
            return Ok(engine.node(&self.place).await?.outline());
        };
        let child = engine.node(&parent).await?.child_outline(index).await;
        child.ok_or_else(|| Error::Request("there is no such item".to_owned()))?.1
    }
}

impl Rows {
    pub fn get(&self, number: u64) -> Option<&Row> {
        self.rows.get(usize::try_from(number.checked_sub(self.first)?).ok()?)
    }

    /// Reads the outlines that are missing. Names are sent ahead, since an outline can take a download.
    async fn outlined(mut self, engine: &Engine, updates: &Updates<Self>) -> Result<Self> {
        let mut missing = Vec::new();
        for (at, row) in self.rows.iter_mut().enumerate().filter(|(_, row)| row.outline.is_none()) {
            row.outline = engine.browsing.outline(&row.place);
            // A file that is still opening is waited for by the tree.
            missing.extend((row.outline.is_none() && !row.place.path.is_root()).then(|| (at, row.clone())));
        }
        if missing.is_empty() {
            return Ok(self);
        }
        updates.send(&self).await?;
        let read = async |(at, row): (usize, Row)| (at, row.read_outline(engine).await);
        // The items of a list usually share one stream.
        let is_list = missing.iter().any(|(_, row)| row.index.is_some_and(|index| row.name == index.to_string()));
        let mut outlines = stream::iter(missing).map(read).buffer_unordered(if is_list { 1 } else { OUTLINES_AT_ONCE });
        let throttle = Throttle::new(UPDATE_INTERVAL, UPDATE_INTERVAL);
        while let Some((at, outline)) = outlines.next().await {
            engine.browsing.keep_outline(&self.rows[at].place, &outline);
            self.rows[at].outline = Some(outline);
            if throttle.is_due() {
                updates.send(&self).await?;
            }
        }
        Ok(self)
    }
}

impl Job for ListRows {
    const NAME: &str = "list rows";
    type Output = Rows;
    type Update = Rows;

    async fn run(self, engine: &Engine, updates: &Updates<Rows>) -> Result<Rows> {
        let range = self.range;
        match &self.listing {
            Listing::Tree(documents, opening) => tree::list(engine, updates, documents, opening, range).await,
            Listing::Search(documents, text) => {
                call_in!(browse, search::list(
                    engine: &'a Engine, updates: &'a Updates<Rows>, documents: &'a [Document], text: &'a str,
                    range: Range<u64>
                ) -> Rows)
                .await
            }
            &Listing::Children(ref place, order) => {
                call_in!(browse, children::list(
                    engine: &'a Engine, updates: &'a Updates<Rows>, place: &'a Place, order: Option<(Column, bool)>,
                    range: Range<u64>
                ) -> Rows)
                .await
            }
        }
    }
}
