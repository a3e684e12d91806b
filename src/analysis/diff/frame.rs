//! Two containers that a walk is inside, and how their children pair up.

use std::collections::HashSet;

use indexmap::IndexMap;

use super::{DiffEntry, RowChanges, Verdict};
use crate::Result;
use crate::model::{Content, DType, FieldPath, Kind, Node};

/// A longer list does not report the items that are the same.
const MAX_LISTED_LENGTH: u64 = 100;
const MAX_COLUMNS: usize = 1000;

/// On each side: absent, unreadable or there.
pub type Children = [Option<Result<Node>>; 2];

/// Two nodes, whatever path leads to them: the nearest shared object above each, whether A's is the higher one, and
/// the keys from that down.
pub type PairIdentity = ([(usize, usize); 2], bool, Vec<String>);

pub struct Frame {
    pub path: FieldPath,
    pub nodes: [Node; 2],
    /// The nearest shared object at or above each node, and its depth.
    anchors: [Option<((usize, usize), usize)>; 2],
    /// Of the next child. In a group, A's children come first, and then B's are searched for any that A lacks.
    pub next: u64,
    /// How many of A's keys B has in the same place.
    aligned: usize,
    keys_of_a: Option<HashSet<String>>,
    pub differences: u64,
    pub rows: Option<RowTally>,
    /// Whether what is the same goes unreported.
    pub is_quiet: bool,
    pub is_revisit: bool,
}

#[derive(Default)]
pub struct RowTally {
    pub changes: RowChanges,
    last: Option<u64>,
    /// With their count of rows, and the last of those.
    columns: IndexMap<String, (u64, u64)>,
}

/// Whether the two are compared child by child.
pub fn are_containers([a, b]: [&Node; 2]) -> bool {
    match (&a.content, &b.content) {
        (Content::Group(_), Content::Group(_)) => true,
        (Content::List(_) | Content::Table(_), Content::List(_) | Content::Table(_)) => true,
        (Content::Array(a), Content::Array(b)) => {
            matches!((a.dtype(), b.dtype()), (DType::Record(_), DType::Record(_))) && a.shape() == b.shape()
        }
        _ => false,
    }
}

impl Frame {
    pub fn new(path: FieldPath, nodes: [Node; 2], parent: Option<&Self>) -> Self {
        let own_anchor = |side: usize| nodes[side].shared.as_ref().map(|shared| (shared.id, path.keys().len()));
        let is_list = matches!(nodes[0].kind(), Kind::List | Kind::Table);
        let is_long = is_list && nodes[0].outline().len.is_none_or(|len| len > MAX_LISTED_LENGTH);
        Self {
            anchors: [0, 1].map(|side| own_anchor(side).or_else(|| parent?.anchors[side])),
            next: 0,
            aligned: 0,
            keys_of_a: None,
            differences: 0,
            rows: is_list.then(RowTally::default),
            is_quiet: is_long || parent.is_some_and(|parent| parent.is_quiet),
            is_revisit: parent.is_some_and(|parent| parent.is_revisit),
            path,
            nodes,
        }
    }

    /// `None` unless another path could lead to the same two nodes.
    pub fn identity(&self) -> Option<PairIdentity> {
        let ((a, at_a), (b, at_b)) = self.anchors[0].zip(self.anchors[1])?;
        let keys = self.path.keys();
        (at_a.max(at_b) == keys.len()).then(|| ([a, b], at_a < at_b, keys[at_a.min(at_b)..].to_vec()))
    }

    pub async fn next_children(&mut self) -> Option<(String, Children)> {
        if self.rows.is_some() { self.next_items().await } else { self.next_fields().await }
    }

    async fn next_items(&mut self) -> Option<(String, Children)> {
        let index = self.next;
        let mut children = [None, None];
        self.next = self.next.checked_add(1)?;
        for (child, list) in children.iter_mut().zip(&self.nodes) {
            if let Content::List(items) | Content::Table(items) = &list.content {
                *child = items.get(index).await.transpose();
                // A list that cannot even be counted fails for every index, and so would never end.
                if matches!(child, Some(Err(_))) && items.count().await.is_err() {
                    self.next = u64::MAX;
                }
            }
        }
        children.iter().any(Option::is_some).then(|| (index.to_string(), children))
    }

    async fn next_fields(&mut self) -> Option<(String, Children)> {
        let [a, b] = &self.nodes;
        let count = count(a);
        let index = self.next as usize;
        if index < count {
            self.next += 1;
            let (key, own) = a.child_at(index as u64).await?;
            let is_aligned = key_at(b, index).is_some_and(|other| other == key);
            self.aligned += usize::from(is_aligned);
            let other = match is_aligned {
                true => b.child_at(index as u64).await.map(|(_, child)| child),
                false => b.child(&key).await.transpose(),
            };
            return Some((key, [Some(own), other]));
        }
        if self.aligned == self::count(b) {
            return None;
        }
        let keys = self.keys_of_a.get_or_insert_with(|| (0..count).filter_map(|index| key_at(a, index)).collect());
        let added =
            (index - count..).map_while(|at| Some((at, key_at(b, at)?))).find(|(_, key)| !keys.contains(key))?.0;
        self.next = (count + added + 1) as u64;
        b.child_at(added as u64).await.map(|(key, child)| (key, [None, Some(child)]))
    }

    /// `entry` differs, and lies in the latest child.
    pub fn count_difference(&mut self, entry: &DiffEntry) {
        self.differences += 1;
        let Some(RowTally { changes, last, columns }) = &mut self.rows else { return };
        let column = entry.path.keys().get(self.path.keys().len() + 1);
        if last.replace(self.next) != Some(self.next) {
            *match (&entry.verdict, column) {
                (Verdict::Added, None) => &mut changes.added,
                (Verdict::Removed, None) => &mut changes.removed,
                _ => &mut changes.changed,
            } += 1;
        }
        if let Some(column) = column.filter(|column| columns.len() < MAX_COLUMNS || columns.contains_key(*column)) {
            let (count, last) = columns.entry(column.clone()).or_default();
            *count += u64::from(std::mem::replace(last, self.next) != self.next);
        }
    }
}

impl RowTally {
    pub fn finish(self) -> RowChanges {
        RowChanges {
            columns: self.columns.into_iter().map(|(name, (count, _))| (name, count)).collect(),
            ..self.changes
        }
    }
}

fn count(node: &Node) -> usize {
    match &node.content {
        Content::Group(members) => members.count(),
        Content::Array(array) if let DType::Record(record) = array.dtype() => record.fields.len(),
        _ => 0,
    }
}

fn key_at(node: &Node, index: usize) -> Option<String> {
    match &node.content {
        Content::Group(members) => (index < members.count()).then(|| members.key(index)),
        Content::Array(array) if let DType::Record(record) = array.dtype() => {
            Some(record.fields.get(index)?.name.clone())
        }
        _ => None,
    }
}
