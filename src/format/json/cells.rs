//! JSON values as the cells of a batch, in which a nested one is kept as its text.

use std::borrow::Cow;
use std::cell::RefCell;
use std::rc::Rc;

use async_trait::async_trait;
use bytes::Bytes;

use super::cursor::{Cursor, Parsed};
use super::flatten::Flattener;
use super::marker::Meaning;
use super::scope::StubScope;
use super::{Json, inline, tree};
use crate::Result;
use crate::model::{Datum, NestedDecoder, Node, Stack, Value};

pub struct NestedJson {
    scope: Rc<StubScope>,
    flattener: RefCell<Flattener>,
}

/// Reads one value, and lends it to `take`.
#[inline]
pub fn read_cell<T>(cursor: &mut Cursor, take: impl FnOnce(Datum) -> T) -> Parsed<T> {
    let (decoded, wrapped);
    let datum = match cursor.peek()? {
        b'"' => {
            let string = cursor.string()?;
            decoded = string.decode().ok();
            decoded.as_deref().map_or(Datum::Nested(string.with_quotes()), Datum::Text)
        }
        b'[' | b'{' => {
            let text = cursor.skip()?;
            wrapped = wrapped_scalar(text);
            wrapped.as_ref().map_or(Datum::Nested(text), Datum::of)
        }
        _ => Datum::Scalar(cursor.word()?),
    };
    Ok(take(datum))
}

/// The value of an object that stands for one: a fallback record, or an array with no axes.
fn wrapped_scalar(text: &[u8]) -> Option<Value> {
    text.strip_prefix(b"{").filter(|rest| rest.trim_ascii_start().starts_with(b"\"__"))?;
    let json = Json::of_checked(text);
    match Meaning::of(&json)? {
        Meaning::Fallback(fallback) => Some(fallback.value()),
        Meaning::InlineArray(..) => inline::only_value(&json),
        _ => None,
    }
}

impl NestedJson {
    pub fn new(scope: &Rc<StubScope>) -> Self {
        Self { scope: scope.clone(), flattener: RefCell::default() }
    }
}

#[async_trait(?Send)]
impl NestedDecoder for NestedJson {
    /// With its strings as they read, so that a search finds `ö` where Python wrote `\u00f6`.
    fn searchable<'a>(&self, text: &'a [u8]) -> Cow<'a, [u8]> {
        if memchr::memchr(b'\\', text).is_none() {
            return text.into();
        }
        let mut cursor = Cursor::new(text);
        let mut plain = Vec::new();
        while let Some(ahead) = memchr::memchr(b'"', &text[cursor.at..]) {
            plain.extend(&text[cursor.at..=cursor.at + ahead]);
            cursor.at += ahead;
            let Ok(string) = cursor.string() else { break };
            plain.extend(string.name().bytes().chain(*b"\""));
        }
        plain.extend(&text[cursor.at..]);
        plain.into()
    }

    fn stack(&self, text: &[u8], stack: &mut Stack) -> bool {
        self.flattener.borrow_mut().push(text, stack)
    }

    async fn open(&self, text: &[u8]) -> Result<Node> {
        tree::node(&self.scope, &Json::parse(Bytes::copy_from_slice(text), 1).await?).await
    }
}
