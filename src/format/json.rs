//! JSON and JSON Lines as Python writes them: bare `NaN`, integers of any size, keys in order, and the arrays and
//! classes that muutils marks. <https://docs.python.org/3/library/json.html>, <https://jsonlines.org>

pub mod annotations;
mod cells;
mod cursor;
mod document;
mod fallback;
mod fault;
mod flatten;
mod inline;
mod lines;
mod list;
mod marker;
mod records;
mod scope;
mod sequence;
mod tree;

use std::rc::Rc;

use bytes::Bytes;

use self::cursor::Cursor;
pub use self::document::Json;
use self::fault::Cause;
use self::lines::Lines;
use self::list::{List, Texts};
pub(super) use self::scope::StubScope;
use super::text::{UTF8_MARK, as_utf8, is_utf16, refuse_other_encodings};
use super::{FileReader, Probe};
use crate::container::Member;
use crate::model::{Node, PythonStep};
use crate::source::{self, SourceRef};
use crate::{Result, limits};

/// How much is read to tell rows from a document.
const PROBE_BYTES: u64 = 64 << 10;
/// The same, for a file that is too large to be a document.
const LONG_PROBE_BYTES: u64 = 32 << 20;
/// A file this small is counted as it opens, so that the tree can say how many rows it has.
const COUNTED_AT_ONCE_BYTES: u64 = 256 << 10;
/// Python that turns what muutils marks back into values, as this module does.
pub(super) const PYTHON_DECODER: &str = include_str!("json/decode.py");

pub const READER: FileReader = FileReader { claims, open: |_, member| Box::pin(open(member)) };

/// Reads a whole document, in UTF-8 or, after a byte order mark, in UTF-16.
pub async fn parse(bytes: Bytes) -> Result<Json> {
    Json::parse(as_utf8(bytes)?, 1).await
}

impl Json {
    /// The value as a lazy node, with no Python steps.
    pub async fn node(&self) -> Result<Node> {
        self.node_in(&Rc::default()).await
    }

    pub(super) async fn node_in(&self, scope: &Rc<StubScope>) -> Result<Node> {
        tree::node(scope, self).await
    }
}

fn is_named_as_lines(name: &str) -> bool {
    [".jsonl", ".ndjson", ".jsonlines"].iter().any(|ending| name.to_lowercase().ends_with(ending))
}

/// JSON has no signature, so a file with another name must begin as a sound list or object.
fn claims(probe: &Probe) -> bool {
    let name = probe.name.to_lowercase();
    if name.ends_with(".json") || is_named_as_lines(&name) {
        return probe.size > 0 || is_named_as_lines(&name);
    }
    let head = as_utf8(probe.head.clone()).unwrap_or_default();
    let mut cursor = Cursor::new(&head);
    let is_whole = probe.head.len() as u64 == probe.size;
    let is_nested = matches!(cursor.peek(), Ok(b'[' | b'{'));
    let is_object = matches!(cursor.peek(), Ok(b'{'));
    let is_sound = match cursor.skip().and_then(|_| cursor.finish()) {
        Ok(()) => true,
        Err(fault) if fault.cause == Cause::Ended && !is_whole => true,
        Err(_) => head.starts_with(b"{\"") || begins_with_rows(&head) || (is_object && sequence::is_sequence(&head)),
    };
    is_nested && is_sound
}

/// Whether the first line is a whole value, and more follows it.
fn begins_with_rows(text: &[u8]) -> bool {
    let text = text.trim_ascii();
    memchr::memchr(b'\n', text).is_some_and(|end| {
        let mut cursor = Cursor::new(&text[..end]);
        cursor.skip().and_then(|_| cursor.finish()).is_ok()
    })
}

/// Whether the first value runs soundly over several lines, and not merely from a broken line into a whole one.
fn begins_with_document(text: &[u8]) -> bool {
    let text = text.trim_ascii();
    let is_sound = Cursor::new(text).skip().map_or_else(|fault| fault.cause == Cause::Ended, |_| true);
    let second_line = text.split(|byte| *byte == b'\n').nth(1);
    is_sound
        && second_line.is_some_and(|line| !line.starts_with(b"{") || text.starts_with(b"["))
        && !begins_with_rows(text)
}

async fn open(member: Member) -> Result<Node> {
    let mut source = member.source.clone();
    let is_utf16 = is_utf16(&source.read_up_to(0, 2).await?);
    if is_utf16 {
        source = source::memory(as_utf8(source.read_whole("a file in UTF-16").await?)?);
    }
    let fits = source.size() <= limits::WHOLE_BYTES;
    let mut head = source.read_up_to(0, PROBE_BYTES).await?;
    if !fits && !head.contains(&b'\n') {
        head = source.read_up_to(0, LONG_PROBE_BYTES).await?;
    }
    refuse_other_encodings(&head)?;
    let start = if head.starts_with(UTF8_MARK) { UTF8_MARK.len() } else { 0 };
    let head = &head[start..];
    if begins_with_rows(head) || (is_named_as_lines(&member.name) && !begins_with_document(head)) {
        return Ok(open_lines(source, start).await?.reached_by(load_lines(head, is_utf16)));
    }
    let text = source.read_whole("a JSON document").await?.slice(start..);
    if begins_with_rows(&text) {
        let step = load_lines(&text, is_utf16);
        return Ok(open_lines(source::memory(text), 0).await?.reached_by(step));
    }
    let (setup, hook) = python_hook(&text);
    let step = PythonStep::new(&setup, "json.load(", &format!(".open(\"rb\"){hook})"));
    match Json::parse(text.clone(), 1).await {
        Err(_) if sequence::is_sequence(&text) => {
            let lines = source::memory(sequence::as_lines(&text).await?);
            Ok(open_lines(lines, 0).await?.reached_by(sequence::load_step(&text, is_utf16)))
        }
        document => Ok(document?.node().await?.in_format("JSON").reached_by(step)),
    }
}

async fn open_lines(source: SourceRef, start: usize) -> Result<Node> {
    let lines = Lines::new(source, start as u64);
    if lines.source.size() <= COUNTED_AT_ONCE_BYTES {
        lines.count().await?;
    }
    let rows = List::new(&Rc::default(), Texts::Lines(Box::new(lines)));
    Ok(rows.into_node(false).await?.in_format("JSON Lines"))
}

fn load_lines(text: &[u8], is_utf16: bool) -> PythonStep {
    let (setup, hook) = python_hook(text);
    let lines = if is_utf16 { ".open(\"rb\").read().decode(\"utf-16\").split(\"\\n\")" } else { ".open(\"rb\")" };
    PythonStep::new(&setup, &format!("[json.loads(line{hook}) for line in "), &format!("{lines} if line.strip()]"))
}

/// The set-up and the argument with which Python's `json` decodes any marked objects in `text`.
fn python_hook(text: &[u8]) -> (Vec<&'static str>, &'static str) {
    let holds = |needle: &str| memchr::memmem::find(text, needle.as_bytes()).is_some();
    match holds("_format__\"") || holds("\"sourcefile\"") {
        true => (python_setup(&[PYTHON_DECODER]), ", object_hook=decode"),
        false => (vec!["import json"], ""),
    }
}

/// The imports and the functions of Python modules, as the set-up of a step.
pub(super) fn python_setup(modules: &[&'static str]) -> Vec<&'static str> {
    let parts = modules.iter().flat_map(|module| module.split("\n\n\n")).map(str::trim);
    let (functions, headers): (Vec<_>, Vec<_>) = parts.partition(|part| part.starts_with("def "));
    let imports = headers.into_iter().flat_map(str::lines).filter(|line| line.contains("import "));
    ["import json"].into_iter().chain(imports).chain(functions).collect()
}
