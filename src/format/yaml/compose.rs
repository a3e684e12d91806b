//! From the parser's events to the arena.

use std::collections::HashMap;
use std::io::BufReader;
use std::ops::Range;

use bytes::Bytes;
use libyaml_safer::{Event, EventData, Parser, ScalarStyle};

use super::binary::Base64;
use super::edits::{self, Edit, EditKind, last_line};
use super::stream::{Id, ItemBody, YamlItem, YamlStream};
use crate::{Error, Result, limits, task};

const BINARY_TAG: &str = "tag:yaml.org,2002:binary";
const EVENTS_A_TURN: usize = 4096;

/// `text` is UTF-8 with no byte order mark.
pub async fn parse(text: &Bytes) -> YamlStream {
    let mut edits = edits::find(text, true);
    loop {
        let Composer { stream, borne_out, .. } = Composer::run(text, &edits).await;
        // A failure also undoes the cuts, so that it names the right line.
        let has_failed = stream.failure.is_some();
        let is_wrong_cut =
            |(edit, is_right): (&Edit, &bool)| matches!(edit.kind, EditKind::Cut(_)) && (has_failed || !is_right);
        if edits.iter().zip(&borne_out).any(is_wrong_cut) {
            edits = edits::find(text, false);
        } else if borne_out.contains(&false) {
            edits = edits.into_iter().zip(borne_out).filter_map(|(edit, is_right)| is_right.then_some(edit)).collect();
        } else {
            return stream;
        }
    }
}

struct Composer<'a> {
    stream: YamlStream,
    anchors: HashMap<String, Id>,
    /// The collections that have not ended, each with where its children begin in `pending`.
    open: Vec<(Id, usize)>,
    pending: Vec<Id>,
    edits: &'a [Edit],
    places: Vec<u64>,
    /// A space is right unless it falls inside a scalar; a cut is wrong until its block is met.
    borne_out: Vec<bool>,
    next_edit: usize,
    /// The end of the text, if a line break had to be put there after something.
    added_break: Option<u64>,
}

impl<'a> Composer<'a> {
    async fn run(text: &[u8], edits: &'a [Edit]) -> Self {
        let (edited, places) = edits::apply(text, edits);
        let mut composer = Self {
            stream: YamlStream::default(),
            anchors: HashMap::new(),
            open: Vec::new(),
            pending: Vec::new(),
            edits,
            places,
            borne_out: edits.iter().map(|edit| matches!(edit.kind, EditKind::Space)).collect(),
            next_edit: 0,
            added_break: (!last_line(text).trim_ascii().is_empty()).then_some(edited.len() as u64),
        };
        composer.stream.failure = composer.compose(&edited).await.err();
        composer
    }

    async fn compose(&mut self, text: &[u8]) -> Result<()> {
        let mut parser = Parser::new();
        // The parser widens all that it is offered to four bytes a character, so it is offered a little at a time.
        parser.set_input(BufReader::new(text));
        for (count, event) in parser.enumerate() {
            let event = event.map_err(|error| malformed(&error))?;
            let start = event.start_mark;
            self.take(event).map_err(|error| error.within(format!("line {}", start.line + 1)))?;
            if count % EVENTS_A_TURN == 0 {
                limits::reserve(&mut self.stream.items, EVENTS_A_TURN)?;
                task::report("Parsing YAML", start.index, text.len() as u64);
                task::pace().await;
            }
        }
        Ok(())
    }

    fn take(&mut self, event: Event) -> Result<()> {
        match event.data {
            EventData::Scalar { anchor, tag, value, style, .. } => {
                let body = self.scalar(&value, tag.as_deref(), style, event.start_mark.index..event.end_mark.index);
                self.add(body, anchor, tag);
            }
            EventData::Alias { anchor } => {
                let unknown = || Error::malformed("YAML", format!("the alias *{anchor} has no anchor"));
                self.add(ItemBody::Alias(*self.anchors.get(&anchor).ok_or_else(unknown)?), None, None);
            }
            EventData::SequenceStart { anchor, tag, .. } => self.begin(ItemBody::Sequence(0..0), anchor, tag)?,
            EventData::MappingStart { anchor, tag, .. } => self.begin(ItemBody::Mapping(0..0), anchor, tag)?,
            EventData::SequenceEnd | EventData::MappingEnd => self.end(),
            EventData::DocumentEnd { .. } => {
                self.stream.documents.append(&mut self.pending);
                self.anchors = HashMap::new();
            }
            _ => {}
        }
        Ok(())
    }

    fn scalar(&mut self, mut text: &str, tag: Option<&str>, style: ScalarStyle, span: Range<u64>) -> ItemBody {
        let is_binary = tag == Some(BINARY_TAG);
        let whole_block = self.judge_edits(&span, (is_binary && style == ScalarStyle::Literal).then_some(text));
        if is_binary {
            self.stream.binaries.push(whole_block.unwrap_or_else(|| Base64::new(text)));
            return ItemBody::Binary(self.stream.binaries.len() as u32 - 1);
        }
        if self.added_break == Some(span.end) {
            text = text.strip_suffix('\n').unwrap_or(text);
        }
        let start = self.stream.text.len() as u32;
        self.stream.text.push_str(text);
        self.stream.has_merges |= text == "<<";
        let span = start..self.stream.text.len() as u32;
        if style == ScalarStyle::Plain { ItemBody::Plain(span) } else { ItemBody::Quoted(span) }
    }

    /// Settles the edits inside a scalar. If it is a `block` of base64 that was cut, gives all of that block.
    fn judge_edits(&mut self, span: &Range<u64>, block: Option<&str>) -> Option<Base64> {
        let mut whole_block = None;
        while let Some(place) = self.places.get(self.next_edit).filter(|place| **place < span.end) {
            if *place > span.start {
                whole_block = match (&self.edits[self.next_edit].kind, block) {
                    (EditKind::Cut(whole), Some(text)) if text.trim_end().as_bytes() == whole.first_line() => {
                        Some(whole.clone())
                    }
                    _ => None,
                };
                self.borne_out[self.next_edit] = whole_block.is_some();
            }
            self.next_edit += 1;
        }
        whole_block
    }

    fn add(&mut self, body: ItemBody, anchor: Option<String>, tag: Option<String>) -> Id {
        let id = self.stream.items.len() as Id;
        let parent = self.open.last().map_or(id, |(parent, _)| *parent);
        let tag = tag.map_or(u32::MAX, |tag| self.stream.tags.insert_full(tag).0 as u32);
        self.stream.items.push(YamlItem { body, parent, tag, is_anchored: anchor.is_some() });
        self.anchors.extend(anchor.map(|anchor| (anchor, id)));
        self.pending.push(id);
        id
    }

    fn begin(&mut self, body: ItemBody, anchor: Option<String>, tag: Option<String>) -> Result<()> {
        let id = self.add(body, anchor, tag);
        self.open.push((id, self.pending.len()));
        limits::check_nesting(self.open.len())
    }

    fn end(&mut self) {
        let Some((id, first)) = self.open.pop() else { return };
        let start = self.stream.children.len() as u32;
        self.stream.children.extend(self.pending.drain(first..));
        if let ItemBody::Sequence(span) | ItemBody::Mapping(span) = &mut self.stream.items[id as usize].body {
            *span = start..self.stream.children.len() as u32;
        }
    }
}

fn malformed(error: &libyaml_safer::Error) -> Error {
    let cause = [Some(error.problem()), error.context()].into_iter().flatten().collect::<Vec<_>>().join(" ");
    match error.problem_mark() {
        Some(mark) => Error::malformed("YAML", format!("{cause}, at {mark}")),
        None => Error::malformed("YAML", cause),
    }
}
