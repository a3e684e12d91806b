//! The part of a node that a slice names.

use std::rc::Rc;

use async_trait::async_trait;

use crate::analysis::Lens;
use crate::model::{Content, Items, Node, Selector, Span};
use crate::{Error, Result};

struct SomeItems {
    all: Rc<dyn Items>,
    span: Span,
}

/// One index or range takes items from any list or table. Anything more needs an array.
pub async fn part(node: &Node, lens: &Lens) -> Result<Node> {
    let only_slices = *lens == Lens { slice: lens.slice.clone(), ..Lens::default() };
    match (&node.content, &lens.slice.0[..]) {
        (_, [] | [Selector::Ellipsis]) if only_slices => Ok(node.clone()),
        (Content::List(all) | Content::Table(all), [selector]) if only_slices => {
            let items = SomeItems { all: all.clone(), span: selector.resolve(all.count().await?)? };
            let content = match node.content {
                _ if !items.span.keeps_axis => return items.get(0).await?.ok_or(Error::Changed),
                Content::Table(_) => Content::Table(Rc::new(items)),
                _ => Content::List(Rc::new(items)),
            };
            Ok(Node { content, shared: None, ..node.clone() })
        }
        _ => match super::as_array(node).await? {
            Some(array) => lens.apply(&array).map(Node::from),
            None => Err(Error::Request(format!("this {} cannot be sliced as [{}]", node.kind().name(), lens.slice))),
        },
    }
}

#[async_trait(?Send)]
impl Items for SomeItems {
    fn known_count(&self) -> Option<u64> {
        Some(self.span.count)
    }

    fn declared_columns(&self) -> Vec<String> {
        self.all.declared_columns()
    }

    async fn count(&self) -> Result<u64> {
        Ok(self.span.count)
    }

    async fn get(&self, index: u64) -> Result<Option<Node>> {
        if index < self.span.count { self.all.get(self.span.place(index)).await } else { Ok(None) }
    }
}
