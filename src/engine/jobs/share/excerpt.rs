//! The part of a file that is shared, as a tree with the same paths.

use serde::{Deserialize, Serialize};

use crate::Result;
use crate::analysis::expr::Expr;
use crate::engine::{Engine, Place, Subject};
use crate::model::{Annotations, Content, FieldPath, Fields, Lazy, Node};

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Excerpt {
    /// The top of what is shared.
    pub place: Place,
    /// The array in view, which is at or below that.
    pub array: Option<SharedArray>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct SharedArray {
    pub path: FieldPath,
    /// To be shared in its place.
    pub value: Option<(Expr, Annotations)>,
    /// They become its siblings, if they are not already.
    pub labels: Vec<SharedLabels>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct SharedLabels {
    pub key: String,
    pub subject: Subject,
}

impl Excerpt {
    /// Whether the file goes as it is.
    pub fn is_whole_file(&self) -> bool {
        self.place.path.is_root() && self.array.as_ref().is_none_or(|array| array.value.is_none())
    }

    /// Where the recipient finds the array. One that was a file by itself gets a key, so that it can have siblings.
    pub fn path_of(array: &SharedArray) -> FieldPath {
        if array.path.is_root() && array.value.is_some() { array.path.child("data") } else { array.path.clone() }
    }

    /// With the keys that lead to the place, and nothing beside them.
    pub(super) async fn tree(&self, engine: &Engine) -> Result<Node> {
        let (mut path, mut node) = match &self.array {
            Some(array @ SharedArray { value: Some((expr, annotations)), .. }) => {
                let value =
                    engine.value(&self.place.document.at(array.path.clone()).through(expr.clone())).await?.array;
                (Self::path_of(array), value.annotated(|own| own.clone_from(annotations)).into())
            }
            _ => (self.place.path.clone(), engine.node(&self.place).await?),
        };
        while let Some((key, parent)) = path.last().zip(path.parent()) {
            node = Node::group(Fields::from([(key.to_owned(), node.into())]));
            path = parent;
        }
        let Some(array) = &self.array else { return Ok(node) };
        let mut siblings = Vec::new();
        for SharedLabels { key, subject } in &array.labels {
            siblings.push((key.clone(), Node::from(engine.array(subject).await?)));
        }
        with_children(node, Self::path_of(array).parent().unwrap_or_default().keys(), siblings).await
    }
}

/// With those of `children` that the group at `keys` lacks.
async fn with_children(node: Node, keys: &[String], children: Vec<(String, Node)>) -> Result<Node> {
    let Content::Group(members) = &node.content else { return Ok(node) };
    let member = |index: usize| {
        let members = members.clone();
        let key = members.key(index);
        let load = move || {
            let members = members.clone();
            async move { members.get(index).await }
        };
        (key, Lazy::new(None, load))
    };
    let mut fields: Fields = (0..members.count()).map(member).collect();
    match keys.split_first() {
        Some((key, below)) if let Some(child) = node.child(key).await? => {
            fields.insert(key.clone(), Box::pin(with_children(child, below, children)).await?.into());
        }
        Some(_) => {}
        None => children.into_iter().for_each(|(key, child)| _ = fields.entry(key).or_insert(child.into())),
    }
    Ok(Node::group(fields))
}
