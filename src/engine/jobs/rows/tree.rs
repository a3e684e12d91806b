//! The tree, laid out by arithmetic, so that a branch of millions costs no more than a small one.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::rc::Rc;

use futures::FutureExt;
use futures::future::select_all;
use serde::{Deserialize, Serialize};

use super::{Row, Rows};
use crate::analysis::browse::{FoldEntry, Level};
use crate::engine::{Document, Engine, Place, Updates};
use crate::model::{Content, FieldPath, Kind, Node, Outline};
use crate::{Result, limits, sort};

/// Which branches are open. A branch is named as a place whose last key is the prefix of its children's keys: the
/// group `/a` is `/a/`, and a fold in it is `/a/blocks.0.`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct OpenBranches {
    /// These are open, and so is every branch on the way to them and to the selection.
    pub open: Vec<Place>,
    /// These are closed even so.
    pub closed: Vec<Place>,
    pub selection: Option<Place>,
    pub folds_names: bool,
}

/// Whether `place` is `branch`, or lies somewhere in it.
pub fn leads_through(place: &Place, branch: &Place) -> bool {
    let (keys, Some((prefix, above))) = (place.path.keys(), branch.path.keys().split_last()) else { return false };
    keys.starts_with(above)
        && keys.get(above.len()).is_some_and(|key| key.starts_with(prefix))
        && place.document == branch.document
}

pub async fn list(
    engine: &Engine,
    updates: &Updates<Rows>,
    documents: &[Document],
    opening: &OpenBranches,
    range: Range<u64>,
) -> Result<Rows> {
    let wanted: Vec<&Place> = opening.open.iter().chain(&opening.selection).collect();
    let (nodes, counts, awaited, rows) = Default::default();
    let mut layout = TreeLayout { engine, opening, range, nodes, counts, awaited, rows };
    loop {
        layout.rows = Rows { first: layout.range.start, ..Rows::default() };
        documents.iter().for_each(|document| layout.add_root(document.at(FieldPath::default()), &wanted));
        layout.rows.unread_branches = layout.awaited.len();
        let rows = std::mem::take(&mut layout.rows).outlined(engine, updates).await?;
        if layout.awaited.is_empty() {
            return Ok(rows);
        }
        updates.send(&rows).await?;
        layout.wait().await;
    }
}

/// It never waits: what is not at hand yet is left closed, or has its length guessed, and is laid out again later.
struct TreeLayout<'a> {
    engine: &'a Engine,
    opening: &'a OpenBranches,
    range: Range<u64>,
    nodes: HashMap<Place, Result<Node>>,
    /// Of the lists that had to be counted, unless that failed.
    counts: HashMap<Place, Option<u64>>,
    /// Nodes to be read or, if they have been, counted.
    awaited: Vec<Place>,
    rows: Rows,
}

/// The rows directly in one open branch.
struct Siblings {
    node: Node,
    place: Place,
    branch: Place,
    level: Option<Rc<Level>>,
    depth: usize,
    /// The number of the branch's own row.
    number: u64,
}

impl TreeLayout<'_> {
    async fn wait(&mut self) {
        let engine = self.engine;
        let nodes = &self.nodes;
        let read = async |place: Place| match nodes.get(&place) {
            Some(Ok(list)) => (Ok(list.clone()), Some(list.child_count().await.ok()), place),
            _ => (engine.node(&place).await, None, place),
        };
        let (node, count, place) = select_all(self.awaited.drain(..).map(|place| Box::pin(read(place)))).await.0;
        self.counts.extend(count.map(|count| (place.clone(), count)));
        self.keep(place, node);
    }

    fn keep(&mut self, place: Place, node: Result<Node>) {
        self.engine.browsing.keep_outline(&place, &node.as_ref().map(Node::outline).map_err(Clone::clone));
        self.nodes.insert(place, node);
    }

    fn node(&mut self, place: &Place) -> Option<Node> {
        if !self.nodes.contains_key(place) && !matches!(self.engine.browsing.outline(place), Some(Err(_))) {
            match self.engine.node(place).now_or_never() {
                Some(node) => self.keep(place.clone(), node),
                None => self.awaited.push(place.clone()),
            }
        }
        self.nodes.get(place)?.as_ref().ok().cloned()
    }

    fn add_root(&mut self, place: Place, wanted: &[&Place]) {
        let opens_itself = self.node(&place).is_some_and(|node| node.kind() == Kind::Group);
        self.add(Row { opens_itself, ..Row::new(place, None) }, wanted);
    }

    /// Adds a row, and whatever is open under it.
    fn add(&mut self, mut row: Row, wanted: &[&Place]) {
        let number = self.rows.count;
        let branch = row.branch();
        let wanted: Vec<&Place> = wanted.iter().copied().filter(|place| leads_through(place, &branch)).collect();
        let is_wanted = (row.opens_itself || !wanted.is_empty()) && !self.opening.closed.contains(&branch);
        let place = branch.parent().filter(|_| is_wanted && row.depth <= limits::NESTING);
        // A table's children are its rows, and none of them leads to a column.
        let names_row =
            |place: &&Place| place.path.keys()[branch.path.keys().len() - 1].bytes().all(|byte| byte.is_ascii_digit());
        let opened = place.and_then(|place| Some((self.node(&place)?, place)));
        let opened = opened.filter(|(node, _)| node.kind() != Kind::Table || wanted.iter().any(names_row));
        if !row.is_fold && self.opening.selection.as_ref() == Some(&row.place) {
            self.rows.selected = Some(number);
        }
        let depth = row.depth + 1;
        row.is_open = opened.is_some();
        self.rows.rows.extend(self.range.contains(&number).then_some(row));
        self.rows.count += 1;
        if let Some((node, place)) = opened {
            let level = match &node.content {
                Content::Group(group) if self.opening.folds_names => {
                    Some(self.engine.browsing.level(&branch, &**group))
                }
                _ => None,
            };
            self.rows.has_folds |= level.as_ref().is_some_and(|level| level.has_folds);
            self.add_siblings(&Siblings { node, place, branch, level, depth, number }, &wanted);
        }
    }

    fn add_siblings(&mut self, siblings: &Siblings, wanted: &[&Place]) {
        let at = siblings.place.path.keys().len();
        let keys: HashSet<&str> = wanted.iter().map(|place| place.path.keys()[at].as_str()).collect();
        let count = self.count(siblings, &keys);
        let mut notable = Vec::new();
        if let Content::List(_) | Content::Table(_) = siblings.node.content {
            notable.extend(keys.iter().filter_map(|key| key.parse::<u64>().ok()).filter(|index| *index < count));
            sort::by_key(&mut notable, |index| *index);
            notable.dedup();
        } else {
            notable.extend((0..count).filter(|index| siblings.is_notable(*index, &keys)));
        }
        let mut next = 0;
        for index in notable.into_iter().chain([count]) {
            // Of the plain rows before it, only those in view are made.
            let first = self.rows.count;
            let end = self.rows.count + index - next;
            let in_view = first.max(self.range.start)..end.min(self.range.end);
            self.rows.rows.extend(in_view.map(|number| siblings.row(next + number - first)));
            self.rows.count = end;
            if index < count {
                self.add(siblings.row(index), wanted);
            }
            next = index + 1;
        }
    }

    fn count(&mut self, Siblings { node, place, level, .. }: &Siblings, keys: &HashSet<&str>) -> u64 {
        let known = level.as_ref().map(|level| level.entries.len() as u64).or(node.outline().len);
        match (&node.content, known.or(self.counts.get(place).copied().flatten())) {
            (Content::List(items) | Content::Table(items), None) => {
                self.awaited.extend((!self.counts.contains_key(place)).then(|| place.clone()));
                let named = keys.iter().filter_map(|key| key.parse::<u32>().ok());
                named.map(|index| u64::from(index) + 1).fold(items.estimated_count(), u64::max)
            }
            (_, count) => count.unwrap_or(0),
        }
    }
}

impl Siblings {
    fn entry(&self, index: u64) -> Option<&FoldEntry> {
        self.level.as_ref()?.entries.get(index as usize)
    }

    fn child_index(&self, index: u64) -> u64 {
        if let Some(FoldEntry::Member(member)) = self.entry(index) { *member as u64 } else { index }
    }

    /// A fold that is all there is to see opens by itself.
    fn is_lone_fold(&self) -> bool {
        self.level.as_ref().is_some_and(|level| matches!(level.entries[..], [FoldEntry::Fold { .. }]))
    }

    /// Whether the row may be open or selected, given the `keys` that are wanted here.
    fn is_notable(&self, index: u64, keys: &HashSet<&str>) -> bool {
        match self.entry(index) {
            Some(FoldEntry::Fold { prefix, .. }) => {
                self.is_lone_fold() || keys.iter().any(|key| key.starts_with(prefix))
            }
            _ => !keys.is_empty() && keys.contains(self.node.key_at(self.child_index(index)).as_str()),
        }
    }

    fn row(&self, index: u64) -> Row {
        let mut row = match self.entry(index) {
            Some(FoldEntry::Fold { prefix, members }) => Row {
                is_fold: true,
                opens_itself: self.is_lone_fold(),
                outline: Some(Ok(Outline { len: Some(*members as u64), ..Outline::default() })),
                ..Row::new(self.place.child(prefix), None)
            },
            _ => {
                let index = self.child_index(index);
                Row::new(self.place.child(self.node.key_at(index)), Some(index))
            }
        };
        let shown = &row.name[self.branch.path.last().map_or(0, str::len)..];
        let shown = shown.strip_suffix('.').filter(|_| row.is_fold).unwrap_or(shown);
        if !shown.is_empty() {
            row.name = shown.to_owned();
        }
        Row { depth: self.depth, parent: Some((self.branch.clone(), self.number)), ..row }
    }
}
