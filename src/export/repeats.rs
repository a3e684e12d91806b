//! What becomes of a node that several paths lead to. It is written again where that is cheap and ends, as with
//! tied weights. A cycle, or aliases of aliases, would have no end, and so stay references.

use std::collections::HashMap;

use crate::model::{Content, FieldPath, Node, Value, Walk};

/// In bytes, as are all weights here.
const FIRST_ALLOWANCE: u64 = 16 << 20;
/// How many times over the data may be copied, beyond the first allowance.
const COPIES: u64 = 4;
const NODE_WEIGHT: u64 = 64;

pub struct Repeats {
    first_paths: HashMap<(usize, usize), FieldPath>,
    allowance: u64,
}

impl Default for Repeats {
    fn default() -> Self {
        Self { first_paths: HashMap::new(), allowance: FIRST_ALLOWANCE }
    }
}

impl Repeats {
    /// The path to refer to, if `node` is not to be written out at `path`.
    pub async fn reference(&mut self, node: &Node, path: impl FnOnce() -> FieldPath) -> Option<FieldPath> {
        let id = node.shared.as_ref()?.id;
        let path = path();
        let Some(first) = self.first_paths.get(&id).cloned() else {
            self.first_paths.insert(id, path);
            self.allowance = self.allowance.saturating_add(own_weight(node).saturating_mul(COPIES));
            return None;
        };
        (first != path && !self.pay_for_copy(node).await).then_some(first)
    }

    /// Looking is charged too, so that refusals cannot add up either.
    async fn pay_for_copy(&mut self, node: &Node) -> bool {
        let mut walk = Walk::new(FieldPath::default(), node.clone());
        while let Some(visit) = walk.next().await {
            let Ok(part) = &visit.node else { return false };
            let weight = own_weight(part);
            let is_leaf = matches!(part.content, Content::Array(_) | Content::Value(_));
            // A reference would be no shorter than this, so it is free.
            if is_leaf && visit.path.is_root() && weight <= 2 * NODE_WEIGHT {
                return true;
            }
            let Some(left) = self.allowance.checked_sub(weight) else { return false };
            self.allowance = left;
            match (is_leaf, &visit.first_seen) {
                (true, _) => {}
                (false, None) => walk.enter(&visit),
                (false, Some(_)) => return false,
            }
        }
        true
    }
}

fn own_weight(node: &Node) -> u64 {
    NODE_WEIGHT
        + match &node.content {
            Content::Array(array) => array.bytes(),
            Content::Value(Value::Text(text) | Value::BigInt(text)) => text.len() as u64,
            Content::Value(Value::Bytes(bytes)) => bytes.len() as u64,
            _ => 0,
        }
}
