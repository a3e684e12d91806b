//! Rows in the order of one column: numbers, then text, then what is missing. Equal cells keep their order.

use std::cmp::Ordering;
use std::ops::Range;

use crate::model::{Datum, Value};
use crate::{sort, task};

/// The heads of numbers lie below this. A text's head is this, its first bytes and their count.
const TEXT: u64 = 0xFFF1 << 48;
const NESTED: u64 = u64::MAX - 1;
const MISSING: u64 = u64::MAX;
const FIRST_HEAD_BYTES: usize = 5;
const LATER_HEAD_BYTES: usize = 7;

/// Orders numbers exactly: by the nearest float64, then by what that leaves over of an integer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Rank(u64, u32);

/// Kept small, since there is one for each row.
#[derive(Clone, Copy)]
struct SortEntry {
    head: u64,
    /// The rest of a number's rank, or where a text is.
    rest: u32,
    row: u32,
}

/// A row's place in the order, apart from any sorter.
#[derive(Clone)]
pub struct SortBound(SortEntry, Vec<u8>);

/// Finds the first rows after a bound: as many as fit in its memory.
pub struct Sorter {
    descending: bool,
    after: Option<SortBound>,
    /// Set once the memory has been full: later rows are left to another sorter.
    until: Option<SortBound>,
    max_bytes: usize,
    entries: Vec<SortEntry>,
    /// Each with its length in four bytes before it.
    texts: Vec<u8>,
}

impl Rank {
    /// `None` for NaN, and for what is not a number.
    #[inline]
    pub fn of(value: &Value) -> Option<Self> {
        let (nearest, left_over) = match *value {
            Value::Float(number, _) => (number, 0),
            Value::Int(number) if number.unsigned_abs() < 1 << 53 => (number as i64 as f64, 0),
            Value::Int(number) => (number as f64, number - number as f64 as i128),
            Value::DateTime(count, _) | Value::Duration(count, _) => {
                (value.as_f64()?, i128::from(count) - count as f64 as i128)
            }
            _ => (value.as_f64()?, 0),
        };
        // Adding zero makes the two zeros one.
        let key = sort::float_key(nearest + 0.0);
        let left_over = left_over.clamp(i32::MIN.into(), i32::MAX.into()) as i32;
        (!nearest.is_nan()).then_some(Self(key, left_over as u32 ^ 1 << 31))
    }
}

/// Up to `max_bytes` bytes of `text`, then how many there are, or one more if the text goes on.
fn head_of(text: &[u8], max_bytes: usize, descending: bool) -> u64 {
    let padded = (0..max_bytes).fold(0, |head, at| head << 8 | u64::from(text.get(at).copied().unwrap_or(0)));
    let head = padded << 8 | text.len().min(max_bytes + 1) as u64;
    if descending { head ^ u64::MAX >> (56 - 8 * max_bytes) } else { head }
}

fn is_text(entry: &SortEntry) -> bool {
    (TEXT..NESTED).contains(&entry.head)
}

fn text_at(texts: &[u8], start: u32) -> &[u8] {
    let text = texts[start as usize..].split_first_chunk();
    text.map_or(&[], |(length, text)| &text[..u32::from_le_bytes(*length) as usize])
}

fn text_of<'a>(texts: &'a [u8], entry: &SortEntry) -> &'a [u8] {
    if is_text(entry) { text_at(texts, entry.rest) } else { &[] }
}

fn compare(descending: bool, (a, a_text): (&SortEntry, &[u8]), (b, b_text): (&SortEntry, &[u8])) -> Ordering {
    let by_text = || if descending { b_text.cmp(a_text) } else { a_text.cmp(b_text) };
    a.head.cmp(&b.head).then_with(|| if is_text(a) { by_text() } else { a.rest.cmp(&b.rest) }).then(a.row.cmp(&b.row))
}

impl Sorter {
    pub fn new(descending: bool, after: Option<SortBound>, max_bytes: usize, expected_rows: u64) -> Self {
        let room = (expected_rows.saturating_add(expected_rows / 8)).min((max_bytes / size_of::<SortEntry>()) as u64);
        let entries = Vec::with_capacity(room as usize + 2);
        Self { descending, after, until: None, max_bytes, entries, texts: Vec::new() }
    }

    pub fn add(&mut self, row: u32, cell: Option<&Datum>) {
        let of_text = |text| (TEXT | head_of(text, FIRST_HEAD_BYTES, self.descending), 0, text);
        let (head, rest, text) = match cell {
            Some(Datum::Text(text)) => of_text(text.as_bytes()),
            Some(Datum::Scalar(Value::Bytes(bytes))) => of_text(bytes),
            Some(Datum::Nested(_) | Datum::Scalar(Value::Complex(..))) => (NESTED, 0, &[][..]),
            Some(Datum::Scalar(value)) => match Rank::of(value) {
                Some(Rank(head, rest)) if self.descending => (!head, !rest, &[][..]),
                Some(Rank(head, rest)) => (head, rest, &[][..]),
                None => (MISSING, 0, &[][..]),
            },
            None => (MISSING, 0, &[][..]),
        };
        let mut entry = SortEntry { head, rest, row };
        let beside =
            |SortBound(bound, its_text): &SortBound| compare(self.descending, (&entry, text), (bound, its_text));
        if self.after.as_ref().map(beside).is_some_and(Ordering::is_le)
            || self.until.as_ref().map(beside).is_some_and(Ordering::is_gt)
        {
            return;
        }
        if is_text(&entry) {
            entry.rest = keep(&mut self.texts, text);
        }
        self.entries.push(entry);
        if size_of_val(&self.entries[..]) + self.texts.len() > self.max_bytes && self.entries.len() > 1 {
            self.drop_the_last_quarter();
        }
    }

    fn drop_the_last_quarter(&mut self) {
        let descending = self.descending;
        let old_texts = std::mem::take(&mut self.texts);
        let kept = self.entries.len() * 3 / 4;
        let order = |a: &SortEntry, b: &SortEntry| {
            compare(descending, (a, text_of(&old_texts, a)), (b, text_of(&old_texts, b)))
        };
        let last = *self.entries.select_nth_unstable_by(kept - 1, order).1;
        self.until = Some(SortBound(last, text_of(&old_texts, &last).to_vec()));
        self.entries.truncate(kept);
        // In place, from the front, so that no second copy is needed.
        self.entries.sort_unstable_by_key(|entry| if is_text(entry) { entry.rest } else { 0 });
        let mut texts = old_texts;
        let mut end = 0;
        for entry in self.entries.iter_mut().filter(|entry| is_text(entry)) {
            let start = entry.rest as usize;
            let length = 4 + text_at(&texts, entry.rest).len();
            texts.copy_within(start..start + length, end);
            entry.rest = end as u32;
            end += length;
        }
        texts.truncate(end);
        self.texts = texts;
    }

    /// The rows in order and, if there are more to come, the last one's place.
    pub async fn finish(mut self) -> (Vec<u32>, Option<SortBound>) {
        let key = |entry: &SortEntry| (entry.head, if is_text(entry) { 0 } else { entry.rest }, entry.row);
        self.entries.sort_unstable_by_key(key);
        let before = |head: u64| self.entries.partition_point(|entry| entry.head < head);
        self.sort_by_whole_texts(before(TEXT)..before(NESTED)).await;
        (self.entries.iter().map(|entry| entry.row).collect(), self.until)
    }

    /// Sorts texts with equal heads by their next few bytes, and so on. Unlike comparing them, this seldom has to
    /// fetch a text from memory.
    async fn sort_by_whole_texts(&mut self, texts: Range<usize>) {
        let mut pending = vec![(texts, FIRST_HEAD_BYTES)];
        let mut since_pause = 0;
        while let Some((range, depth)) = pending.pop() {
            let mut start = range.start;
            for tied in self.entries[range].chunk_by_mut(|a, b| a.head == b.head) {
                if tied.len() > 1 && text_at(&self.texts, tied[0].rest).len() > depth {
                    for entry in tied.iter_mut() {
                        entry.head =
                            head_of(&text_at(&self.texts, entry.rest)[depth..], LATER_HEAD_BYTES, self.descending);
                    }
                    tied.sort_unstable_by_key(|entry| (entry.head, entry.row));
                    pending.push((start..start + tied.len(), depth + LATER_HEAD_BYTES));
                }
                start += tied.len();
                since_pause += tied.len();
                if since_pause > 1 << 16 {
                    since_pause = 0;
                    task::pace().await;
                }
            }
        }
    }
}

fn keep(texts: &mut Vec<u8>, text: &[u8]) -> u32 {
    let start = texts.len() as u32;
    texts.extend((text.len() as u32).to_le_bytes());
    texts.extend(text);
    start
}
