//! Every field under a node, gathered for search, totals and sorting. It grows a step at a time, so
//! it can be used while it is incomplete, and loses nothing when the work on it is cancelled.

use std::collections::HashSet;
use std::ops::Range;

use indexmap::IndexSet;
use serde::{Deserialize, Serialize};

use super::query::{SearchQuery, Traits, Words};
use crate::model::{Content, FieldPath, Kind, Node, Outline, cell_count};
use crate::{Error, Result, human, limits, task};

const MAX_ENTRIES: usize = 1_000_000;
/// The items of a longer list have no names to find, and are too many to open.
const MAX_LIST_ITEMS: u64 = 10_000;

#[derive(Default)]
pub struct Catalogue {
    /// Each comes after its parent. The node's own children come first.
    entries: Vec<CatalogueEntry>,
    /// How many entries have been examined. The rest have only their names.
    examined: usize,
    /// The nodes being gone through, each with its entries yet to be examined. Going depth first keeps only one
    /// file of a folder open at a time.
    parents: Vec<(Node, Range<usize>)>,
    traits: IndexSet<Traits>,
    /// Shared nodes are entered and counted once, which also ends cycles.
    seen: HashSet<(usize, usize)>,
    /// For each of the node's own children.
    totals: Vec<Totals>,
    /// Whether some fields were left out for being too many or too deep.
    pub is_cut: bool,
}

struct CatalogueEntry {
    key: Box<str>,
    /// Unless the key is in lower case already.
    lower_case: Option<Box<str>>,
    parent: Option<u32>,
    /// Among its siblings.
    index: u32,
    /// Which of the node's own children this is, or is under.
    top: u32,
    depth: u16,
    kind: Kind,
    traits: Option<u32>,
    /// Of cells, or of children.
    size: u64,
}

/// Of the arrays under a node.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Totals {
    pub arrays: u64,
    pub cells: u64,
    /// With those of files in no known format.
    pub bytes: u64,
    /// Whether there may be more, in what was not or could not be read.
    pub is_partial: bool,
}

/// What children can be sorted by.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Column {
    Name,
    Type,
    Size,
    Bytes,
}

impl Totals {
    fn add(&mut self, other: Self) {
        self.arrays += other.arrays;
        self.cells = self.cells.saturating_add(other.cells);
        self.bytes = self.bytes.saturating_add(other.bytes);
        self.is_partial |= other.is_partial;
    }
}

impl Catalogue {
    pub async fn new(node: Node) -> Self {
        let mut catalogue = Self::default();
        let keys = keys(&node).await;
        catalogue.is_cut = keys.is_none();
        catalogue.seen.extend(node.shared.as_ref().map(|shared| shared.id));
        catalogue.enter(None, node, keys.unwrap_or_default());
        catalogue.totals = vec![Totals::default(); catalogue.entries.len()];
        catalogue
    }

    /// How many entries have been examined, and how many are known.
    pub fn progress(&self) -> (u64, u64) {
        (self.examined as u64, self.entries.len() as u64)
    }

    pub fn is_complete(&self) -> bool {
        self.examined == self.entries.len()
    }

    /// Examines the next entry.
    pub async fn step(&mut self) -> Result<()> {
        task::pace().await;
        let Some((parent, unexamined)) = self.parents.last_mut() else { return Ok(()) };
        let number = unexamined.start;
        let examined = examine(parent, self.entries[number].index.into()).await;
        if let Err(error) = &examined
            && error.is_missing_part()
        {
            return Err(error.clone());
        }
        // Nothing below waits, so a cancelled step leaves no half-made change.
        unexamined.start += 1;
        self.examined += 1;
        self.parents.pop_if(|(_, unexamined)| Range::is_empty(unexamined));
        let totals = match examined {
            Ok((outline, node, keys)) => self.record(number, &outline, node, keys),
            Err(_) => Totals { is_partial: true, ..Totals::default() },
        };
        self.totals[self.entries[number].top as usize].add(totals);
        Ok(())
    }

    /// Gives what the entry adds to the totals.
    fn record(&mut self, number: usize, outline: &Outline, node: Option<Node>, keys: Option<Vec<String>>) -> Totals {
        let cells = outline.dtype.as_ref().map(|_| cell_count(&outline.shape).unwrap_or(u64::MAX));
        let entry = &mut self.entries[number];
        entry.traits = Some(self.traits.insert_full(outline.into()).0 as u32);
        (entry.kind, entry.size) = (outline.kind, cells.or(outline.len).unwrap_or(0));
        if node.as_ref().and_then(|node| node.shared.as_ref()).is_some_and(|shared| !self.seen.insert(shared.id)) {
            return Totals::default();
        }
        // A record's fields are counted with it.
        let is_field = entry.parent.is_some_and(|parent| self.entries[parent as usize].kind == Kind::Array);
        let is_entered = match (node, keys) {
            (Some(node), Some(keys)) => self.enter(Some(number), node, keys),
            (_, keys) => keys.is_some(),
        };
        let arrays = cells.is_some().into();
        let bytes = outline.bytes.unwrap_or(0);
        let totals = Totals { arrays, cells: cells.unwrap_or(0), bytes, is_partial: !is_entered };
        if is_field { Totals::default() } else { totals }
    }

    /// Says whether there was room.
    fn enter(&mut self, parent: Option<usize>, node: Node, keys: Vec<String>) -> bool {
        let above = parent.map(|parent| (self.entries[parent].top, self.entries[parent].depth + 1));
        let first = self.entries.len();
        let depth = above.map_or(0, |(_, depth)| depth);
        let is_too_deep = usize::from(depth) >= limits::NESTING && !keys.is_empty();
        if parent.is_some() && (first + keys.len() > MAX_ENTRIES || is_too_deep) {
            self.is_cut = true;
            return false;
        }
        self.entries.extend(keys.into_iter().zip(0..).map(|(key, index)| CatalogueEntry {
            lower_case: key.chars().any(char::is_uppercase).then(|| key.to_lowercase().into()),
            key: key.into(),
            parent: parent.map(|parent| parent as u32),
            index,
            top: above.map_or(index, |(top, _)| top),
            depth,
            kind: Kind::default(),
            traits: None,
            size: 0,
        }));
        if self.entries.len() > first {
            self.parents.push((node, first..self.entries.len()));
        }
        true
    }

    /// The entries that match: first those whose path has the query's numbers whole and in their order, then those
    /// whose own name has every word, then the others.
    pub fn find(&self, query: &SearchQuery) -> Vec<usize> {
        let in_traits: Vec<Words> = self.traits.iter().map(|traits| query.in_traits(traits)).collect();
        let has_number = query.has_number();
        let mut in_paths = Vec::<(Words, usize)>::new();
        let mut ranks: [Vec<usize>; 3] = Default::default();
        for (number, entry) in self.entries.iter().enumerate() {
            let name = entry.lower_case.as_ref().unwrap_or(&entry.key);
            let in_name = query.in_name(name);
            let own = in_name | entry.traits.map_or(0, |traits| in_traits[traits as usize]);
            let (above, mut met) = entry.parent.map_or((0, 0), |parent| in_paths[parent as usize]);
            if has_number && in_name != 0 {
                met = query.met_in_order(name, met);
            }
            in_paths.push((above | in_name, met));
            // A field is not found for its parent's sake alone.
            if own != 0 && own | above == query.all() {
                let rank = [met == query.word_count(), in_name == query.all()].iter().position(|holds| *holds);
                ranks[rank.unwrap_or(2)].push(number);
            }
        }
        ranks.concat()
    }

    /// From the node.
    pub fn path(&self, entry: usize) -> FieldPath {
        let line = std::iter::successors(Some(entry), |entry| Some(self.entries[*entry].parent? as usize));
        line.collect::<Vec<_>>().into_iter().rev().map(|entry| self.entries[entry].key.to_string()).collect()
    }

    pub fn is_at(&self, entry: usize, path: &FieldPath) -> bool {
        path.last() == Some(&self.entries[entry].key) && self.path(entry) == *path
    }

    /// The entry's index among its siblings.
    pub fn index(&self, entry: usize) -> u64 {
        self.entries[entry].index.into()
    }

    /// Of the children whose keys begin with `prefix`.
    pub fn totals(&self, prefix: &str) -> Totals {
        let mut sum = Totals { is_partial: !self.is_complete() || self.is_cut, ..Totals::default() };
        let children = self.entries.iter().zip(&self.totals);
        children.filter(|(entry, _)| entry.key.starts_with(prefix)).for_each(|(_, totals)| sum.add(*totals));
        sum
    }

    /// Whether [`Self::sorted`] is final.
    pub fn can_sort(&self, column: Column) -> bool {
        column == Column::Name || self.is_complete()
    }

    /// The indexes of the node's children. Ties keep the file's order.
    pub fn sorted(&self, column: Column, descending: bool) -> Vec<u64> {
        let key = |(entry, totals): (&CatalogueEntry, &Totals)| match column {
            Column::Name => (0, human::natural_key(entry.lower_case.as_ref().unwrap_or(&entry.key))),
            Column::Type => {
                let names = entry.traits.map_or("", |traits| &self.traits[traits as usize].type_names);
                (entry.kind as u64, human::natural_key(names))
            }
            Column::Size => (entry.size, String::new()),
            Column::Bytes => (totals.bytes, String::new()),
        };
        let mut keyed: Vec<_> = self.entries.iter().zip(&self.totals).map(key).zip(0..).collect();
        keyed.sort_by(|(one, _), (other, _)| if descending { other.cmp(one) } else { one.cmp(other) });
        keyed.into_iter().map(|(_, index)| index).collect()
    }
}

/// A child's outline; the child, unless it is a leaf whose hint says enough; and its [`keys`].
async fn examine(parent: &Node, index: u64) -> Result<(Outline, Option<Node>, Option<Vec<String>>)> {
    let says_enough = |hint: &Outline| match hint.kind {
        Kind::Array if hint.dtype.is_none() => false,
        kind => kind == Kind::Table || !hint.has_children(),
    };
    if let Some(outline) = parent.hint_at(index).filter(says_enough) {
        return Ok((outline, None, Some(Vec::new())));
    }
    let node = parent.child_at(index).await.ok_or(Error::Changed)?.1?;
    let is_series = async || match (&node.content, node.child_at(0).await) {
        (Content::List(_), Some((_, first))) => first.is_ok_and(|first| first.kind() == Kind::Value),
        _ => false,
    };
    // A list of plain values is one field, and a table's rows are searched in the table.
    let is_leaf = node.kind() == Kind::Table || (node.kind() == Kind::List && is_series().await && is_long(&node));
    let keys = if is_leaf { Some(Vec::new()) } else { keys(&node).await };
    Ok((node.outline(), Some(node), keys))
}

/// A short list that begins with a plain value may be a tuple, with more in it.
fn is_long(list: &Node) -> bool {
    list.outline().len.is_none_or(|count| count > 8)
}

/// `None` if there are too many.
async fn keys(node: &Node) -> Option<Vec<String>> {
    let count = match &node.content {
        Content::List(items) | Content::Table(items) => {
            let is_countable = items.known_count().is_some() || matches!(items.get(MAX_LIST_ITEMS).await, Ok(None));
            is_countable.then_some(items)?.count().await.ok().filter(|count| *count <= MAX_LIST_ITEMS)?
        }
        _ => node.outline().len.unwrap_or(0),
    };
    Some((0..count).map(|index| node.key_at(index)).collect())
}
