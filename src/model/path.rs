//! Where a node is: a JSON Pointer (RFC 6901) that follows how Python indexes the loaded object.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::{Error, Result};

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct FieldPath(Vec<String>);

impl FieldPath {
    /// As people type it, who may leave out the first slash.
    pub fn typed(text: &str) -> Self {
        text.parse().or_else(|_| format!("/{text}").parse()).unwrap_or_default()
    }

    /// For people, to whom the root's empty path would say nothing.
    pub fn name(&self) -> String {
        if self.is_root() { "the root".to_owned() } else { self.to_string() }
    }

    pub fn keys(&self) -> &[String] {
        &self.0
    }

    /// Whether, in an expression, it stands for several fields.
    pub fn has_stars(&self) -> bool {
        self.keys().iter().any(|key| key.contains('*'))
    }

    pub fn is_root(&self) -> bool {
        self.0.is_empty()
    }

    pub fn last(&self) -> Option<&str> {
        self.0.last().map(String::as_str)
    }

    pub fn child(&self, key: impl ToString) -> Self {
        let mut child = self.clone();
        child.0.push(key.to_string());
        child
    }

    /// The path that goes on from this one by `below`.
    pub fn join(&self, below: &Self) -> Self {
        self.0.iter().chain(&below.0).cloned().collect()
    }

    pub fn parent(&self) -> Option<Self> {
        Some(Self(self.0.split_last()?.1.to_vec()))
    }

    /// The path made of the first `depth` keys.
    pub fn ancestor(&self, depth: usize) -> Self {
        self.0.iter().take(depth).cloned().collect()
    }

    pub fn starts_with(&self, ancestor: &Self) -> bool {
        self.0.starts_with(&ancestor.0)
    }
}

impl FromIterator<String> for FieldPath {
    fn from_iter<I: IntoIterator<Item = String>>(keys: I) -> Self {
        Self(keys.into_iter().collect())
    }
}

impl FromStr for FieldPath {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        if !text.is_empty() && !text.starts_with('/') {
            return Err(Error::Request(format!("a path starts with a slash, as in /{text}")));
        }
        Ok(text.split('/').skip(1).map(|key| key.replace("~1", "/").replace("~0", "~")).collect())
    }
}

impl fmt::Display for FieldPath {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.iter().try_for_each(|key| write!(f, "/{}", key.replace('~', "~0").replace('/', "~1")))
    }
}
