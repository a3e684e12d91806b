//! A checked JSON document, kept as its own text. Values are decoded when they are asked for.

use std::fmt;
use std::ops::Range;
use std::rc::Rc;

use bytes::Bytes;
use indexmap::IndexMap;

use super::cursor::{Cursor, Quoted};
use super::fault::SyntaxFault;
use crate::model::{AttributeValue, Value};
use crate::{Error, Result, limits, sort, task};

/// A shorter list or object is skipped by reading it again.
const MIN_INDEXED_BYTES: usize = 512;
const STEP_BYTES: usize = 2 << 20;

struct JsonDocument {
    text: Bytes,
    /// The long lists and objects, by their starts.
    index: Vec<Range<u32>>,
}

/// One value in a document.
#[derive(Clone)]
pub struct Json {
    document: Rc<JsonDocument>,
    start: u32,
}

impl Json {
    /// `text` is UTF-8, and begins on line `first_line` of its file.
    pub(super) async fn parse(text: Bytes, first_line: u64) -> Result<Self> {
        limits::check_whole("a JSON document", text.len() as u64)?;
        let mut cursor = Cursor::new(&text);
        let mut index = Vec::new();
        let explain = |fault: SyntaxFault| fault.explain(&text, first_line);
        let mut note = |span: Range<usize>| {
            index.extend((span.len() >= MIN_INDEXED_BYTES).then_some(span.start as u32..span.end as u32));
        };
        cursor.peek().map_err(explain)?;
        let start = cursor.at as u32;
        while !cursor.skip_until(cursor.at + STEP_BYTES, &mut note).map_err(explain)? {
            task::report("Reading JSON", cursor.at as u64, text.len() as u64);
            task::pace().await;
        }
        cursor.finish().map_err(explain)?;
        sort::by_key(&mut index, |span| span.start as u64);
        Ok(Self { document: Rc::new(JsonDocument { text, index }), start })
    }

    /// From a short text that a cursor has skipped over.
    pub(super) fn of_checked(text: &[u8]) -> Self {
        Self { document: Rc::new(JsonDocument { text: Bytes::copy_from_slice(text), index: Vec::new() }), start: 0 }
    }

    /// Where it begins in its document.
    pub(super) fn offset(&self) -> u32 {
        self.start
    }

    /// The value at another's [`offset`](Self::offset) in the same document.
    pub(super) fn at_offset(&self, start: u32) -> Self {
        Self { document: self.document.clone(), start }
    }

    pub(super) fn cursor(&self) -> Cursor<'_> {
        Cursor::new(&self.document.text[self.start as usize..])
    }

    /// As it is written.
    pub fn text(&self) -> &[u8] {
        self.document.value_at(self.start as usize)
    }

    pub fn is_list(&self) -> bool {
        self.document.text[self.start as usize] == b'['
    }

    pub fn is_object(&self) -> bool {
        self.document.text[self.start as usize] == b'{'
    }

    /// A list's items. Anything else has none.
    pub fn items(&self) -> impl Iterator<Item = Self> + use<> {
        let mut cursor = self.cursor();
        let has_any = self.is_list() && cursor.enter(b']').unwrap_or(false);
        has_any.then(|| self.at_offset(self.start + cursor.at as u32)).into_iter().flat_map(Self::and_following)
    }

    /// This item of a list, and those after it.
    pub(super) fn and_following(self) -> impl Iterator<Item = Self> {
        std::iter::successors(Some(self), |item| {
            let mut cursor = item.cursor();
            cursor.at = item.text().len();
            let has_next = cursor.another(b']').ok()? && cursor.peek().is_ok();
            has_next.then(|| item.at_offset(item.start + cursor.at as u32))
        })
    }

    /// An object's keys and values as they are written. Anything else has none.
    pub(super) fn pairs(&self) -> impl Iterator<Item = (Quoted<'_>, Self)> {
        let mut cursor = self.cursor();
        let mut has_next = self.is_object() && cursor.enter(b'}').unwrap_or(false);
        std::iter::from_fn(move || {
            let key = has_next.then(|| cursor.key().ok())??;
            cursor.peek().ok()?;
            let value = self.at_offset(self.start + cursor.at as u32);
            cursor.at += value.text().len();
            has_next = cursor.another(b'}').ok()?;
            Some((key, value))
        })
    }

    /// A repeated key keeps its first place and its last value, as in Python.
    pub fn entries(&self) -> IndexMap<String, Self> {
        self.pairs().map(|(key, value)| (key.name().into_owned(), value)).collect()
    }

    /// This looks through the whole object; for many keys of a large one, use [`Self::entries`].
    pub fn get(&self, key: &str) -> Option<Self> {
        self.pairs().filter(|(own, _)| own.is(key)).last().map(|(_, value)| value)
    }

    /// Refuses a list or an object.
    pub fn value(&self) -> Result<Value> {
        let mut cursor = self.cursor();
        let not_a_scalar = |_| Error::malformed("here", "a single value is expected");
        match cursor.peek() {
            Ok(b'"') => Ok(Value::Text(cursor.string().map_err(not_a_scalar)?.decode()?.into_owned())),
            _ => cursor.word().map_err(not_a_scalar),
        }
    }

    /// The characters of a string as they are written, with any escapes.
    pub(super) fn written_string(&self) -> Option<&[u8]> {
        self.text().strip_prefix(b"\"")?.strip_suffix(b"\"")
    }

    pub fn as_string(&self) -> Option<String> {
        if let Ok(Value::Text(text)) = self.value() { Some(text) } else { None }
    }

    /// A string's own text, and anything else as it is written.
    pub fn as_plain_text(&self) -> String {
        self.as_string().unwrap_or_else(|| self.to_string())
    }

    /// What cannot be decoded stays as it is written.
    pub fn as_attribute(&self) -> AttributeValue {
        if self.is_list() {
            return AttributeValue::List(self.items().map(|item| item.as_attribute()).collect());
        }
        if self.is_object() {
            let entries = self.entries().into_iter().map(|(key, value)| (key, value.as_attribute()));
            return AttributeValue::Object(entries.collect());
        }
        self.value().unwrap_or_else(|_| Value::Text(self.to_string())).into()
    }

    /// A list of lengths or offsets.
    pub fn as_counts(&self) -> Option<Vec<u64>> {
        self.is_list().then(|| self.items().map(|count| count.as_u64()).collect())?
    }

    pub fn as_u64(&self) -> Option<u64> {
        if let Ok(Value::Int(number)) = self.value() { number.try_into().ok() } else { None }
    }
}

impl JsonDocument {
    fn value_at(&self, start: usize) -> &[u8] {
        let is_nested = matches!(self.text[start], b'[' | b'{');
        match is_nested.then(|| self.index.binary_search_by_key(&start, |span| span.start as usize)) {
            Some(Ok(found)) => &self.text[start..self.index[found].end as usize],
            _ => Cursor::new(&self.text[start..]).skip().unwrap_or_default(),
        }
    }
}

/// On one line.
impl fmt::Display for Json {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let text = String::from_utf8_lossy(self.text());
        text.lines()
            .map(str::trim)
            .try_for_each(|line| write!(f, "{line}{}", if line.ends_with(',') { " " } else { "" }))
    }
}
