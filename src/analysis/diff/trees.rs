//! A walk over two trees in step. It keeps only the path that it is on, and ends even on cyclic trees.

use std::collections::hash_map::Entry::{Occupied, Vacant};
use std::collections::{HashMap, VecDeque};

use super::frame::{Children, Frame, PairIdentity, RowTally, are_containers};
use super::{DiffEntry, RowChanges, Tolerance, Verdict, compare_cells};
use crate::model::{Array, Content, DType, FieldPath, Node, Outline, Value};
use crate::source::SourceRef;
use crate::{Result, limits, task};

/// Arrays up to this size are compared on the way.
const SMALL_BYTES: u64 = 64 << 10;
/// Shared objects are compared again at each of their paths, until this many nodes have been visited twice.
const MAX_REVISITS: u64 = 100_000;
const FILE_STEP_BYTES: u64 = 1 << 20;
const UNREAD_KEY: &str = "(rest of the file)";

/// How much is reported.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Detail {
    /// Of the places that are the same.
    pub max_same: u64,
    /// Of the differences inside any one list.
    pub max_in_a_list: u64,
}

pub enum DiffStep {
    /// Entries come parents first.
    Entry(DiffEntry),
    /// A pending entry, whose cells are for the caller to compare.
    Arrays(DiffEntry, Box<[Array; 2]>),
    /// After the entries inside a list that differs.
    Rows(FieldPath, RowChanges),
}

pub struct TreeDiff {
    tolerance: Tolerance,
    detail: Detail,
    start: Option<[Node; 2]>,
    open: Vec<Frame>,
    ready: VecDeque<DiffStep>,
    /// Where each pair of shared objects was first met and, once it has been left, whether it differed.
    met: HashMap<PairIdentity, (FieldPath, Option<bool>)>,
    revisits: u64,
}

impl TreeDiff {
    pub fn new(nodes: [Node; 2], tolerance: Tolerance, detail: Detail) -> Self {
        let (open, ready, met) = Default::default();
        Self { tolerance, detail, start: Some(nodes), open, ready, met, revisits: 0 }
    }

    pub async fn next(&mut self) -> Option<DiffStep> {
        if let Some(nodes) = self.start.take() {
            self.visit(FieldPath::default(), nodes.map(|node| Some(Ok(node)))).await;
        }
        while self.ready.is_empty() {
            let frame = self.open.last_mut()?;
            if frame.next % 64 == 0 {
                task::pace().await;
            }
            match frame.next_children().await {
                Some((key, children)) => {
                    let path = frame.path.child(key);
                    self.revisits += u64::from(frame.is_revisit);
                    self.visit(path, children).await;
                }
                None => self.leave(),
            }
        }
        self.ready.pop_front()
    }

    async fn visit(&mut self, path: FieldPath, children: Children) {
        let verdict = match &children {
            [Some(Ok(a)), Some(Ok(b))] => {
                self.judge(&path, [a, b]).await.unwrap_or_else(|error| Verdict::Unreadable(None, error))
            }
            [Some(Err(error)), Some(Err(_))] => Verdict::Unreadable(None, error.clone()),
            [Some(Err(error)), Some(_)] => Verdict::Unreadable(Some(0), error.clone()),
            [Some(_), Some(Err(error))] => Verdict::Unreadable(Some(1), error.clone()),
            [None, _] => Verdict::Added,
            [_, None] => Verdict::Removed,
        };
        let nodes = children.map(|child| child?.ok());
        let is_quiet = self.open.last().is_some_and(|frame| frame.is_quiet) || self.detail.max_same == 0;
        let entry = |verdict| DiffEntry {
            path: path.clone(),
            sides: nodes.each_ref().map(|node| node.as_ref().map(outline)),
            verdict,
        };
        match (verdict, nodes.each_ref().map(|node| node.as_ref().map(|node| &node.content))) {
            (Verdict::Pending, [Some(Content::Array(a)), Some(Content::Array(b))]) => {
                let mut entry = entry(Verdict::Pending);
                let is_small = |array: &Array| array.bytes() <= SMALL_BYTES && !array.profile().access.remote;
                if !is_small(a) || !is_small(b) {
                    return self.ready.push_back(DiffStep::Arrays(entry, Box::new([a.clone(), b.clone()])));
                }
                let gaps = compare_cells([a, b], self.tolerance, |tiles| 0..tiles).await;
                entry.settle(a.verify().await.and(b.verify().await).and(gaps));
                self.report(entry, is_quiet);
            }
            (Verdict::Same, _) if is_quiet => {}
            (verdict, _) => self.report(entry(verdict), is_quiet),
        }
        let [Some(a), Some(b)] = nodes else { return };
        self.compare_unread(&path, [&a, &b]).await;
        if are_containers([&a, &b]) && limits::check_nesting(path.keys().len()).is_ok() {
            self.enter(path, [a, b]);
        }
    }

    /// Byte for byte. A difference gets an entry of its own, beside the one for what is shown.
    async fn compare_unread(&mut self, path: &FieldPath, nodes: [&Node; 2]) {
        let unread = nodes.map(Node::unread);
        let is_same = match unread {
            [None, None] => return,
            [Some(a), Some(b)] => same_bytes(a, b).await,
            _ => Ok(false),
        };
        let verdict = match is_same {
            Ok(true) => return,
            Ok(false) => Verdict::UnreadDiffers,
            Err(error) => Verdict::Unreadable(None, error),
        };
        let sides = unread.map(|bytes| Some(Node::from(Content::Opaque(bytes?.clone())).outline()));
        self.report(DiffEntry { path: path.child(UNREAD_KEY), sides, verdict }, false);
    }

    /// Of the two nodes themselves, apart from their children.
    async fn judge(&self, path: &FieldPath, [a, b]: [&Node; 2]) -> Result<Verdict> {
        limits::check_nesting(path.keys().len())?;
        let is_same = match (&a.content, &b.content) {
            (Content::Value(a), Content::Value(b)) => same_type(a, b) && self.tolerance.accepts(a, b),
            // Formats differ in which classes they name.
            (Content::Group(_), Content::Group(_)) => a.label.is_none() || b.label.is_none() || a.label == b.label,
            _ if are_containers([a, b]) => true,
            (Content::Array(a), Content::Array(b))
                if a.shape() == b.shape() && are_comparable(a.dtype(), b.dtype()) =>
            {
                return Ok(Verdict::Pending);
            }
            (Content::Opaque(a), Content::Opaque(b)) => same_bytes(a, b).await?,
            _ => false,
        };
        Ok(if is_same { Verdict::Same } else { Verdict::Changed })
    }

    fn report(&mut self, entry: DiffEntry, is_quiet: bool) {
        if entry.change().is_some() {
            self.open.iter_mut().for_each(|frame| frame.count_difference(&entry));
            if let Some(rows) = self.overfull_list() {
                rows.changes.left_out += 1;
                return;
            }
        } else if is_quiet {
            return;
        } else {
            self.detail.max_same -= 1;
        }
        self.ready.push_back(DiffStep::Entry(entry));
    }

    /// The outermost open list that has more differences than are to be reported.
    fn overfull_list(&mut self) -> Option<&mut RowTally> {
        let limit = self.detail.max_in_a_list;
        self.open.iter_mut().filter(|frame| frame.differences > limit).find_map(|frame| frame.rows.as_mut())
    }

    fn enter(&mut self, path: FieldPath, nodes: [Node; 2]) {
        let mut frame = Frame::new(path, nodes, self.open.last());
        match frame.identity().map(|identity| self.met.entry(identity)) {
            None => {}
            Some(Vacant(unmet)) => _ = unmet.insert((frame.path.clone(), None)),
            Some(Occupied(mut met)) => match met.get_mut() {
                // A cycle: whatever differs will be found further up.
                (_, None) => return,
                (_, differed) if self.revisits < MAX_REVISITS => (*differed, frame.is_revisit) = (None, true),
                (_, Some(false)) => return,
                (first, Some(true)) => {
                    let sides = frame.nodes.each_ref().map(|node| Some(outline(node)));
                    let verdict = Verdict::Repeats(first.clone());
                    return self.report(DiffEntry { path: frame.path, sides, verdict }, true);
                }
            },
        }
        self.open.push(frame);
    }

    fn leave(&mut self) {
        let Some(frame) = self.open.pop() else { return };
        if let Some((_, differed)) = frame.identity().and_then(|identity| self.met.get_mut(&identity)) {
            *differed = Some(frame.differences > 0);
        }
        if let Some(rows) = frame
            .rows
            .filter(|rows| frame.differences > 0 && (rows.changes.left_out > 0 || self.overfull_list().is_none()))
        {
            self.ready.push_back(DiffStep::Rows(frame.path, rows.finish()));
        }
    }
}

fn outline(node: &Node) -> Outline {
    match &node.content {
        Content::Value(value) => Outline { value: Some(value.clone()), ..node.outline() },
        _ => node.outline(),
    }
}

/// A float's width does not count, since most formats cannot keep it.
fn same_type(a: &Value, b: &Value) -> bool {
    matches!((a, b), (Value::Float(..), Value::Float(..))) || a.value_type() == b.value_type()
}

/// Whether the cells can be held against each other, though the dtypes may differ.
fn are_comparable(a: &DType, b: &DType) -> bool {
    let is_number = |dtype: &DType| matches!(dtype, DType::Bool | DType::Int(_) | DType::Float(_) | DType::Complex(_));
    let is_text = |dtype: &DType| matches!(dtype, DType::Unicode(_) | DType::Bytes(_) | DType::Object);
    a == b || (is_number(a) && is_number(b)) || (is_text(a) && is_text(b))
}

async fn same_bytes(a: &SourceRef, b: &SourceRef) -> Result<bool> {
    if a.size() != b.size() {
        return Ok(false);
    }
    for start in (0..a.size()).step_by(FILE_STEP_BYTES as usize) {
        if a.read_up_to(start, FILE_STEP_BYTES).await? != b.read_up_to(start, FILE_STEP_BYTES).await? {
            return Ok(false);
        }
        task::pace().await;
    }
    Ok(true)
}
