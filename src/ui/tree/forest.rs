//! Which branches are open, and what has been fetched of them. Rows are numbered by arithmetic, so a branch of
//! millions costs no more than a small one.

use std::cell::RefCell;
use std::collections::HashMap;
use std::ops::Range;
use std::rc::Rc;

use yew::Callback;

use crate::Result;
use crate::engine::jobs::{Child, CountChildren, FindChild, ListChildren, Outlined};
use crate::engine::{Document, Place};
use crate::model::{FieldPath, Kind, Outline};
use crate::web::pool;

const PAGE_ROWS: u64 = 32;

/// A parent, and which page of its children.
pub type Page = (Place, u64);

pub struct Forest {
    roots: RefCell<HashMap<Document, Result<Outline>>>,
    /// For each open branch, its number of children.
    open: RefCell<HashMap<Place, u64>>,
    /// For each branch that has been opened and each node selected, where it is among its siblings.
    indexes: RefCell<HashMap<Place, u64>>,
    pages: RefCell<HashMap<Page, Vec<Child>>>,
    on_change: Callback<()>,
}

/// The rows, as stretches of siblings.
pub struct Layout(Vec<Stretch>);

enum Stretch {
    Root(Document),
    Children(Place, Range<u64>),
}

#[derive(Clone)]
pub struct Row {
    pub number: u64,
    pub depth: usize,
    pub index: u64,
    /// These are `None` until the row has been fetched.
    pub place: Option<Place>,
    pub outline: Option<Result<Outline>>,
    pub is_open: bool,
}

impl Stretch {
    fn count(&self) -> u64 {
        match self {
            Self::Root(_) => 1,
            Self::Children(_, range) => range.end - range.start,
        }
    }
}

impl Layout {
    pub fn count(&self) -> u64 {
        self.0.iter().map(Stretch::count).sum()
    }

    /// Each stretch with the number of its first row.
    fn numbered(&self) -> impl Iterator<Item = (u64, &Stretch)> {
        self.0.iter().scan(0, |next, stretch| Some((std::mem::replace(next, *next + stretch.count()), stretch)))
    }

    /// The stretch that holds a row, and how far into it the row is.
    fn find(&self, number: u64) -> Option<(&Stretch, u64)> {
        self.numbered()
            .find(|(first, stretch)| number < first + stretch.count())
            .map(|(first, stretch)| (stretch, number - first))
    }
}

impl Forest {
    pub fn new(on_change: Callback<()>) -> Self {
        Self {
            roots: RefCell::default(),
            open: RefCell::default(),
            indexes: RefCell::default(),
            pages: RefCell::default(),
            on_change,
        }
    }

    pub fn layout(&self, documents: &[Document]) -> Layout {
        let mut stretches = Vec::new();
        for document in documents {
            stretches.push(Stretch::Root(document.clone()));
            self.lay_out(&document.at(FieldPath::default()), &mut stretches);
        }
        Layout(stretches)
    }

    fn lay_out(&self, parent: &Place, stretches: &mut Vec<Stretch>) {
        let (open, indexes) = (self.open.borrow(), self.indexes.borrow());
        let Some(count) = open.get(parent) else { return };
        let branches = open.keys().filter(|place| place.parent().as_ref() == Some(parent));
        let mut branches: Vec<(u64, &Place)> =
            branches.filter_map(|place| Some((*indexes.get(place)?, place))).collect();
        branches.sort_by_key(|(index, _)| *index);
        let mut next = 0;
        for (index, branch) in branches {
            stretches.push(Stretch::Children(parent.clone(), next..index + 1));
            self.lay_out(branch, stretches);
            next = index + 1;
        }
        stretches.push(Stretch::Children(parent.clone(), next..next.max(*count)));
    }

    pub fn row(&self, layout: &Layout, number: u64) -> Option<Row> {
        let (depth, index, place, outline) = match layout.find(number)? {
            (Stretch::Root(document), _) => {
                (0, 0, Some(document.at(FieldPath::default())), self.roots.borrow().get(document).cloned())
            }
            (Stretch::Children(parent, range), ahead) => {
                let (pages, index) = (self.pages.borrow(), range.start + ahead);
                let child = pages
                    .get(&(parent.clone(), index / PAGE_ROWS))
                    .and_then(|page| page.get((index % PAGE_ROWS) as usize));
                let (place, outline) = child.map(|child| (parent.child(&child.key), child.outline.clone())).unzip();
                (parent.path.keys().len() + 1, index, place, outline)
            }
        };
        let is_open = place.as_ref().is_some_and(|place| self.open.borrow().contains_key(place));
        Some(Row { number, depth, index, place, outline, is_open })
    }

    pub fn number_of(&self, layout: &Layout, place: &Place) -> Option<u64> {
        let (parent, index) = (place.parent(), self.indexes.borrow().get(place).copied());
        layout.numbered().find_map(|(first, stretch)| match stretch {
            Stretch::Root(document) => (place.path.is_root() && *document == place.document).then_some(first),
            Stretch::Children(own, range) => index
                .filter(|index| range.contains(index) && Some(own) == parent.as_ref())
                .map(|index| first + index - range.start),
        })
    }

    pub fn missing_pages(&self, layout: &Layout, rows: Range<u64>) -> Vec<Page> {
        let page = |number| match layout.find(number)? {
            (Stretch::Children(parent, range), ahead) => Some((parent.clone(), (range.start + ahead) / PAGE_ROWS)),
            _ => None,
        };
        let mut pages: Vec<Page> =
            rows.filter_map(page).filter(|page| !self.pages.borrow().contains_key(page)).collect();
        pages.dedup();
        pages
    }

    pub async fn load_page(&self, page: &Page) {
        let job = ListChildren { place: page.0.clone(), range: page.1 * PAGE_ROWS..(page.1 + 1) * PAGE_ROWS };
        let children = pool().run(&job).await.unwrap_or_default();
        self.pages.borrow_mut().insert(page.clone(), children);
        self.on_change.emit(());
    }

    pub async fn load_root(&self, document: &Document) {
        if self.roots.borrow().contains_key(document) {
            return;
        }
        let root = document.at(FieldPath::default());
        let outline = pool().run(&Outlined(root.clone())).await;
        if let Ok(Outline { kind: Kind::Group, len: Some(count), .. }) = outline {
            self.open.borrow_mut().insert(root, count);
        }
        self.roots.borrow_mut().insert(document.clone(), outline);
        self.on_change.emit(());
    }

    /// Opens the branches above `place`.
    pub async fn reveal(&self, place: &Place) -> Result<()> {
        for depth in 0..place.path.keys().len() {
            let [parent, child] = [depth, depth + 1].map(|depth| place.document.at(place.path.ancestor(depth)));
            let Some(index) = pool().run(&FindChild(child.clone())).await? else { break };
            self.indexes.borrow_mut().insert(child, index);
            self.open_branch(parent).await?;
        }
        Ok(())
    }

    pub fn toggle(self: &Rc<Self>, row: &Row) {
        let (Some(place), Some(Ok(outline))) = (row.place.clone(), &row.outline) else { return };
        if self.open.borrow_mut().remove(&place).is_none() && outline.has_children() {
            self.indexes.borrow_mut().insert(place.clone(), row.index);
            let forest = self.clone();
            wasm_bindgen_futures::spawn_local(async move { _ = forest.open_branch(place).await });
        }
        self.on_change.emit(());
    }

    async fn open_branch(&self, place: Place) -> Result<()> {
        let count = pool().run(&CountChildren(place.clone())).await?;
        self.open.borrow_mut().insert(place, count);
        self.on_change.emit(());
        Ok(())
    }
}
