//! The rows of JSON Lines: the lines that are not blank. Marks are left on the way through the file, so that a second
//! look at any row reads little.

use std::cell::{Cell, RefCell};
use std::ops::Range;
use std::rc::Rc;

use bytes::Bytes;

use crate::source::SourceRef;
use crate::source::cache::CacheHandle;
use crate::task::{self, Started};
use crate::{Result, limits};

const MARK_SPACING_BYTES: u64 = 32 << 10;
/// Reads grow from what a preview needs to bulk. They end on multiples of the smallest, as the cache's blocks do.
const READ_BYTES: Range<u64> = 64 << 10..2 << 20;
/// How many passes can be under way at once without one making another read anything twice.
const KEPT_BLOCKS: u64 = 4;

pub struct Lines {
    pub source: SourceRef,
    /// Rising. The last is as far as anything has read.
    marks: RefCell<Vec<LineMark>>,
    blocks: CacheHandle<LineBlock>,
    next_slot: Cell<u64>,
}

/// The start of a line.
#[derive(Clone, Copy)]
struct LineMark {
    offset: u64,
    /// How many rows come before it.
    row: u64,
    line: u64,
}

/// Whole lines that have been read together.
pub struct LineBlock {
    start: LineMark,
    end: LineMark,
    /// From `start`, and on into the line at `end`: a decompressor cannot step back for that part.
    text: Bytes,
    /// Each row's place in `text`, and how many lines into the block it is.
    rows: Vec<(Range<u32>, u32)>,
    read_bytes: u64,
    next_read: RefCell<Option<Started<'static, Result<Bytes>>>>,
}

impl LineBlock {
    /// The text and the line number of `row` and of each later row here.
    pub fn rows_from(&self, row: u64) -> impl Iterator<Item = (&[u8], u64)> {
        self.rows[(row - self.start.row) as usize..].iter().map(|(span, line)| {
            (&self.text[span.start as usize..span.end as usize], self.start.line + u64::from(*line))
        })
    }
}

impl Lines {
    /// The first line begins at `offset`.
    pub fn new(source: SourceRef, offset: u64) -> Self {
        let marks = RefCell::new(vec![LineMark { offset, row: 0, line: 1 }]);
        Self { source, marks, blocks: CacheHandle::default(), next_slot: Cell::new(0) }
    }

    fn furthest(&self) -> LineMark {
        let marks = self.marks.borrow();
        marks[marks.len() - 1]
    }

    pub fn rows_seen(&self) -> u64 {
        self.furthest().row
    }

    pub fn known_count(&self) -> Option<u64> {
        Some(self.furthest()).filter(|mark| mark.offset >= self.source.size()).map(|mark| mark.row)
    }

    pub fn estimated_count(&self) -> u64 {
        let LineMark { offset, row, .. } = self.furthest();
        (row as f64 * (self.source.size() as f64 / offset.max(1) as f64)) as u64
    }

    pub async fn count(&self) -> Result<u64> {
        self.block_with(u64::MAX).await?;
        self.source.verify().await?;
        Ok(self.furthest().row)
    }

    /// `None` past the end.
    pub async fn block_with(&self, row: u64) -> Result<Option<Rc<LineBlock>>> {
        let kept = || (0..KEPT_BLOCKS).filter_map(|slot| Some((slot, self.blocks.get(slot)?)));
        if let Some((_, block)) = kept().find(|(_, block)| (block.start.row..block.end.row).contains(&row)) {
            return Ok(Some(block));
        }
        // Held here as well, since the cache may not keep it.
        let mut latest = None;
        loop {
            if self.known_count().is_some_and(|count| row >= count) {
                return Ok(None);
            }
            let start = {
                let marks = self.marks.borrow();
                marks[marks.partition_point(|mark| mark.row <= row) - 1]
            };
            let leads_on = |block: &LineBlock| block.end.row <= row && block.end.offset >= start.offset;
            let before =
                kept().chain(latest).filter(|(_, kept)| leads_on(kept)).max_by_key(|(_, kept)| kept.end.offset);
            let (slot, block) = match before {
                Some((slot, before)) => (slot, self.read_after(&before).await?),
                None => {
                    let slot = self.next_slot.replace((self.next_slot.get() + 1) % KEPT_BLOCKS);
                    (slot, self.read(start, Vec::new(), READ_BYTES.start).await?)
                }
            };
            let block = Rc::new(block);
            let bytes = block.text.len() + size_of_val(&block.rows[..]) + block.read_bytes as usize;
            self.blocks.put(slot, block.clone(), bytes);
            if block.end.row > row {
                return Ok(Some(block));
            }
            task::report("Counting rows", block.end.offset, self.source.size());
            latest = Some((slot, block));
            task::pace().await;
        }
    }

    async fn read_after(&self, before: &LineBlock) -> Result<LineBlock> {
        let begun = &before.text[(before.end.offset - before.start.offset) as usize..];
        let ahead = match before.next_read.take() {
            Some(read) => read.finish().await?,
            None => Bytes::new(),
        };
        self.read(before.end, [begun, &ahead].concat(), (4 * before.read_bytes).min(READ_BYTES.end)).await
    }

    /// At least one line from `start`, where `text` begins.
    async fn read(&self, start: LineMark, mut text: Vec<u8>, read_bytes: u64) -> Result<LineBlock> {
        let read_from = |offset: u64, bytes: u64| {
            let source = self.source.clone();
            async move { source.read_up_to(offset, bytes - offset % READ_BYTES.start).await }
        };
        let mut searched = 0;
        let mut bytes = read_bytes;
        let whole_lines = loop {
            let line_end = memchr::memchr(b'\n', &text[searched..]).map(|found| searched + found);
            let place = |error: crate::Error| error.within(format!("line {}", start.line));
            limits::check_whole("a row", line_end.unwrap_or(text.len()) as u64).map_err(place)?;
            let offset = start.offset + text.len() as u64;
            if offset >= self.source.size() {
                break text.len();
            }
            if line_end.is_some() {
                break memchr::memrchr(b'\n', &text).map_or(0, |last| last + 1);
            }
            searched = text.len();
            text.extend_from_slice(&read_from(offset, bytes).await?);
            bytes = (4 * bytes).min(READ_BYTES.end);
            task::pace().await;
        };
        let next = read_from(start.offset + text.len() as u64, read_bytes);
        let next_read = if read_bytes == READ_BYTES.end { Some(Started::new(next).await) } else { None };
        let (rows, end) = self.split(start, &text[..whole_lines]);
        Ok(LineBlock { start, end, text: text.into(), rows, read_bytes, next_read: RefCell::new(next_read) })
    }

    /// Finds the rows in whole lines, and marks any new ground.
    fn split(&self, start: LineMark, text: &[u8]) -> (Vec<(Range<u32>, u32)>, LineMark) {
        let mut rows = Vec::new();
        let mut here = start;
        let mut marked = self.furthest().offset;
        let unended = text.last().is_some_and(|last| *last != b'\n').then_some(text.len());
        let mut marks = self.marks.borrow_mut();
        for end in memchr::memchr_iter(b'\n', text).map(|found| found + 1).chain(unended) {
            let begin = (here.offset - start.offset) as usize;
            let length = text[begin..end].trim_ascii_end().len();
            if length > 0 {
                rows.push((begin as u32..(begin + length) as u32, (here.line - start.line) as u32));
                here.row += 1;
            }
            here.offset = start.offset + end as u64;
            here.line += 1;
            if here.offset >= marked + MARK_SPACING_BYTES || (end == text.len() && here.offset > marked) {
                marks.push(here);
                marked = here.offset;
            }
        }
        (rows, here)
    }
}
