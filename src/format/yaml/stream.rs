//! A parsed stream, as one arena of items. An alias is the number of the item that it names, and is never expanded.

use std::ops::Range;

use indexmap::IndexSet;

use super::binary::Base64;
use crate::Error;

/// An item's place in the arena. Items are numbered in the order in which they begin.
pub type Id = u32;

#[derive(Default)]
pub struct YamlStream {
    pub items: Vec<YamlItem>,
    /// The root of each whole document.
    pub documents: Vec<Id>,
    /// Why the stream could not be read past those documents.
    pub failure: Option<Error>,
    /// Every scalar, end to end.
    pub text: String,
    /// The children of every collection, end to end. In a mapping, keys and values alternate.
    pub children: Vec<Id>,
    pub binaries: Vec<Base64>,
    pub tags: IndexSet<String>,
    /// Whether a `<<` key brings one mapping's entries into another.
    pub has_merges: bool,
}

pub struct YamlItem {
    pub body: ItemBody,
    /// The root of a document is its own parent.
    pub parent: Id,
    /// A place in `tags`, or past their end.
    pub tag: u32,
    pub is_anchored: bool,
}

pub enum ItemBody {
    Plain(Range<u32>),
    Quoted(Range<u32>),
    Binary(u32),
    Sequence(Range<u32>),
    Mapping(Range<u32>),
    Alias(Id),
}

impl YamlStream {
    pub fn item(&self, id: Id) -> &YamlItem {
        &self.items[id as usize]
    }

    /// The item itself, or the one that it is an alias of.
    pub fn target(&self, id: Id) -> Id {
        if let ItemBody::Alias(target) = self.item(id).body { target } else { id }
    }

    pub fn tag(&self, id: Id) -> Option<&str> {
        self.tags.get_index(self.item(id).tag as usize).map(String::as_str)
    }

    /// Empty for a collection.
    pub fn text(&self, id: Id) -> &str {
        match &self.item(id).body {
            ItemBody::Plain(span) | ItemBody::Quoted(span) => &self.text[span.start as usize..span.end as usize],
            _ => "",
        }
    }

    /// Empty for a scalar.
    pub fn children(&self, id: Id) -> &[Id] {
        match &self.item(id).body {
            ItemBody::Sequence(span) | ItemBody::Mapping(span) => {
                &self.children[span.start as usize..span.end as usize]
            }
            _ => &[],
        }
    }

    pub fn is_merge_key(&self, id: Id) -> bool {
        matches!(self.item(id).body, ItemBody::Plain(_)) && self.text(id) == "<<"
    }
}
