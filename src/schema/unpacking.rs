//! A user's word that an array of bytes holds packed values.

use std::rc::Rc;

use async_trait::async_trait;
use futures::future::{FutureExt, ready};
use serde::{Deserialize, Serialize};

use super::changed::with_changed_items;
use crate::Result;
use crate::format::xtructure;
use crate::model::{BitLayout, Content, FieldPath, Members, Node, Outline, Value};

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Unpacking {
    pub path: FieldPath,
    pub bits: u32,
    /// Takes the place of the last axis. If empty, that axis has as many values as fit.
    pub shape: Vec<u64>,
}

impl Unpacking {
    /// `root` with the array unpacked. If it cannot be, it shows why and its siblings still open.
    pub fn apply(&self, root: Node) -> Result<Node> {
        Rc::new(self.clone()).at_depth(root, 0)
    }

    fn at_depth(self: &Rc<Self>, node: Node, depth: usize) -> Result<Node> {
        if depth == self.path.keys().len() {
            let row_bits = node.outline().shape.last().map_or(0, |bytes| bytes.saturating_mul(8));
            let as_many_as_fit = vec![row_bits / u64::from(self.bits.max(1))];
            let shape = if self.shape.is_empty() { as_many_as_fit } else { self.shape.clone() };
            return xtructure::unpack(node, &BitLayout::new(self.bits, shape));
        }
        let step = PathStep { unpacking: self.clone(), depth };
        Ok(match node.content {
            Content::Group(inner) => Node { content: Content::Group(Rc::new(Ancestor { inner, step })), ..node },
            _ => {
                let change = move |index: u64, item| ready(step.take(&index.to_string(), item)).boxed_local();
                with_changed_items(node, false, Box::new(change))
            }
        })
    }
}

/// One key of the path to the array.
struct PathStep {
    unpacking: Rc<Unpacking>,
    depth: usize,
}

impl PathStep {
    fn is(&self, key: &str) -> bool {
        self.unpacking.path.keys()[self.depth] == key
    }

    fn take(&self, key: &str, child: Node) -> Result<Node> {
        if self.is(key) { self.unpacking.at_depth(child, self.depth + 1) } else { Ok(child) }
    }
}

struct Ancestor {
    inner: Rc<dyn Members>,
    step: PathStep,
}

#[async_trait(?Send)]
impl Members for Ancestor {
    fn count(&self) -> usize {
        self.inner.count()
    }

    fn key(&self, index: usize) -> String {
        self.inner.key(index)
    }

    fn typed_key(&self, index: usize) -> Value {
        self.inner.typed_key(index)
    }

    async fn get(&self, index: usize) -> Result<Node> {
        self.step.take(&self.key(index), self.inner.get(index).await?)
    }

    async fn find(&self, key: &str) -> Result<Option<Node>> {
        self.inner.find(key).await?.map(|child| self.step.take(key, child)).transpose()
    }

    fn hint(&self, index: usize) -> Option<Outline> {
        self.inner.hint(index).filter(|_| !self.step.is(&self.key(index)))
    }
}
