//! A depth-first walk that ends even on a cyclic tree, and costs no more than the file's size.

use std::collections::HashMap;

use super::{FieldPath, Node};
use crate::{Result, limits, task};

pub struct Visit {
    pub path: FieldPath,
    pub node: Result<Node>,
    /// Where the walk first met this same node, if it has. Such a node is not entered again.
    pub first_seen: Option<FieldPath>,
}

pub struct Walk {
    start: Option<(FieldPath, Node)>,
    /// The nodes being walked through, each with the index of its next child.
    open: Vec<(FieldPath, Node, u64)>,
    seen: HashMap<(usize, usize), FieldPath>,
    start_depth: usize,
}

impl Walk {
    /// The first visit is to `node` itself.
    pub fn new(path: FieldPath, node: Node) -> Self {
        Self { start_depth: path.keys().len(), start: Some((path, node)), open: Vec::new(), seen: HashMap::new() }
    }

    pub async fn next(&mut self) -> Option<Visit> {
        if let Some((path, node)) = self.start.take() {
            return Some(self.visit(path, Ok(node)));
        }
        task::pace().await;
        loop {
            let (path, parent, index) = self.open.last_mut()?;
            *index += 1;
            if let Some((key, child)) = parent.child_at(*index - 1).await {
                let path = path.child(key);
                // A list that cannot even be counted fails for every index, and so would never end.
                if child.is_err() && parent.child_count().await.is_err() {
                    self.open.pop();
                }
                return Some(self.visit(path, child));
            }
            self.open.pop();
        }
    }

    /// Makes the children of the latest visit come next. Without this they are passed over.
    pub fn enter(&mut self, visit: &Visit) {
        if let (Ok(node), None) = (&visit.node, &visit.first_seen) {
            self.open.push((visit.path.clone(), node.clone(), 0));
        }
    }

    fn visit(&mut self, path: FieldPath, node: Result<Node>) -> Visit {
        let node = limits::check_nesting(path.keys().len() - self.start_depth).and(node);
        let id = node.as_ref().ok().and_then(|node| node.shared.as_ref()).map(|shared| shared.id);
        let first_seen =
            id.map(|id| self.seen.entry(id).or_insert_with(|| path.clone())).filter(|first| **first != path);
        Visit { first_seen: first_seen.cloned(), path, node }
    }
}
