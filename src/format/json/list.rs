//! A JSON list, or the rows of JSON Lines, as the items of a list or a table.

use std::ops::Range;
use std::rc::Rc;

use async_trait::async_trait;
use bytes::Bytes;

use super::cells::NestedJson;
use super::flatten::Flattener;
use super::lines::Lines;
use super::marker::is_record;
use super::records::RecordReader;
use super::scope::StubScope;
use super::{Json, tree};
use crate::model::{ColumnType, Content, Items, Node, Outline, Projection, RecordBatch, Stack, TableSchema};
use crate::source::Access;
use crate::{Result, task};

/// In a document, the place of every item with a multiple of this index is kept.
const MARK_SPACING_ITEMS: u64 = 16;
/// One step of a pass over a list in a document.
const STEP_BYTES: usize = 1 << 20;
/// A list is a table if this many items at its start are records, or all of them if there are fewer.
const DECIDING_ITEMS: u64 = 16;

/// Where the items are written.
pub enum Texts {
    Inline { list: Json, marks: Vec<u32>, count: u64 },
    Lines(Box<Lines>),
}

pub struct List {
    scope: Rc<StubScope>,
    texts: Texts,
    /// What an archive says, which stands until the rows have been counted.
    pub stated_count: Option<u64>,
    pub columns: Vec<String>,
}

impl Texts {
    pub async fn inline(list: &Json) -> Self {
        let mut marks = Vec::new();
        let mut count = 0_u64;
        for item in list.items() {
            marks.extend(count.is_multiple_of(MARK_SPACING_ITEMS).then(|| item.offset()));
            count += 1;
            if count.is_multiple_of(1 << 16) {
                task::pace().await;
            }
        }
        Self::Inline { list: list.clone(), marks, count }
    }

    /// The items of a list in a document, from `start` on.
    fn inline_from(&self, start: u64) -> Option<impl Iterator<Item = Json> + use<>> {
        let Self::Inline { list, marks, .. } = self else { return None };
        let mark = marks.get(usize::try_from(start / MARK_SPACING_ITEMS).ok()?)?;
        Some(list.at_offset(*mark).and_following().skip((start % MARK_SPACING_ITEMS) as usize))
    }

    pub async fn get(&self, index: u64) -> Result<Option<Json>> {
        let Self::Lines(lines) = self else { return Ok(self.inline_from(index).and_then(|mut items| items.next())) };
        let block = lines.block_with(index).await?;
        // A copy, so that one row does not keep all its neighbours in memory.
        match block
            .and_then(|rows| rows.rows_from(index).next().map(|(text, line)| (Bytes::copy_from_slice(text), line)))
        {
            Some((text, line)) => Json::parse(text, line).await.map(Some),
            None => Ok(None),
        }
    }

    /// One step of a pass: gives `visit` the text of items from `start`, while it says yes.
    async fn step(&self, start: u64, visit: &mut dyn FnMut(&[u8]) -> bool) -> Result<()> {
        if let Self::Lines(lines) = self {
            if let Some(block) = lines.block_with(start).await? {
                block.rows_from(start).all(|(text, _)| visit(text));
            }
            return Ok(());
        }
        let mut bytes = 0;
        self.inline_from(start).into_iter().flatten().all(|item| {
            let text = item.text();
            bytes += text.len();
            visit(text) && bytes < STEP_BYTES
        });
        Ok(())
    }
}

impl List {
    pub fn new(scope: &Rc<StubScope>, texts: Texts) -> Self {
        Self { scope: scope.clone(), texts, stated_count: None, columns: Vec::new() }
    }

    pub async fn into_node(self, is_frame: bool) -> Result<Node> {
        // The first step reports a member that cannot be read at all; after it, a failure is one row's own.
        let mut at_hand = 0;
        let mut count = |_: &[u8]| {
            at_hand += 1;
            at_hand < DECIDING_ITEMS
        };
        self.texts.step(0, &mut count).await?;
        let mut is_table = false;
        for index in 0..at_hand {
            if let Ok(Some(item)) = self.texts.get(index).await {
                is_table = is_record(&item);
                if !is_table {
                    break;
                }
            }
        }
        Ok(if is_table || is_frame { Content::Table(Rc::new(self)).into() } else { Node::list(self) })
    }
}

#[async_trait(?Send)]
impl Items for List {
    fn known_count(&self) -> Option<u64> {
        match &self.texts {
            Texts::Inline { count, .. } => Some(*count),
            Texts::Lines(lines) => {
                lines.known_count().or(self.stated_count.filter(|stated| *stated > lines.rows_seen()))
            }
        }
    }

    fn estimated_count(&self) -> u64 {
        let guess = if let Texts::Lines(lines) = &self.texts { lines.estimated_count() } else { 0 };
        self.known_count().unwrap_or(guess)
    }

    async fn count(&self) -> Result<u64> {
        match &self.texts {
            Texts::Inline { count, .. } => Ok(*count),
            Texts::Lines(lines) => lines.count().await,
        }
    }

    async fn get(&self, index: u64) -> Result<Option<Node>> {
        match self.texts.get(index).await? {
            Some(json) => tree::node(&self.scope, &json).await.map(Some),
            None => Ok(None),
        }
    }

    fn hint(&self, index: u64) -> Option<Outline> {
        tree::hint(&self.scope, &self.scope.is_archive().then(|| self.texts.inline_from(index)?.next())??)
    }

    fn access(&self) -> Access {
        match &self.texts {
            Texts::Inline { .. } => Access { in_memory: true, remote: self.scope.is_remote(), sequential: false },
            Texts::Lines(lines) => lines.source.access(),
        }
    }

    fn pass_bytes(&self) -> u64 {
        if let Texts::Lines(lines) = &self.texts { lines.source.size() } else { 0 }
    }

    fn stated_schema(&self) -> TableSchema {
        let columns = self.columns.iter().map(|name| (name.clone(), ColumnType::Dynamic)).collect();
        TableSchema { columns, is_complete: false }
    }

    async fn read_batch(&self, rows: Range<u64>, projection: &Projection) -> Result<RecordBatch> {
        let mut reader = RecordReader::new(rows.start, projection);
        let mut visit = |text: &[u8]| {
            reader.push_row(text);
            reader.next_index() < rows.end
        };
        if !rows.is_empty() {
            self.texts.step(rows.start, &mut visit).await?;
        }
        Ok(RecordBatch { decoder: Some(Rc::new(NestedJson::new(&self.scope))), ..reader.finish() })
    }

    async fn stack(&self, start: u64, stack: &mut Stack) -> Result<()> {
        let mut flattener = Flattener::default();
        self.texts.step(start, &mut |text| flattener.push(text, stack) && stack.has_room()).await
    }
}
