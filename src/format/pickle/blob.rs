//! A run of bytes in a pickle. A long one stays in the source, to be read by range.

use std::cell::RefCell;
use std::ops::Range;
use std::rc::Rc;

use async_trait::async_trait;
use bytes::Bytes;

use super::malformed;
use crate::source::{self, Access, Inputs, Source, SourceRef, SourceWindow};
use crate::{Error, Result, task};

const STEP_BYTES: u64 = 256 << 10;

#[derive(Clone)]
pub enum Blob {
    InMemory(Box<[u8]>),
    Stored(Range<u64>),
    /// Protocol 2 has no bytes, so it stores UTF-8 with a character for each.
    StoredAsText(Range<u64>),
}

impl Blob {
    pub fn held(&self) -> Option<&[u8]> {
        if let Self::InMemory(bytes) = self { Some(bytes) } else { None }
    }

    /// `size` is how many bytes it should hold, which spares a pass to count those stored as text.
    pub async fn open(&self, pickle: &SourceRef, size: Option<u64>) -> Result<SourceRef> {
        let window = |range: &Range<u64>| SourceWindow::over(pickle.clone(), range.start, range.end - range.start);
        match self {
            Self::InMemory(bytes) => Ok(source::memory(bytes.clone())),
            Self::Stored(range) => window(range),
            Self::StoredAsText(range) => {
                let mut text = Latin1 { utf8: window(range)?, size: 0, starts: RefCell::new(vec![0]) };
                text.size = match size {
                    Some(size) => size.min(text.utf8.size()),
                    None => text.count().await?,
                };
                Ok(Rc::new(text))
            }
        }
    }

    pub async fn read(&self, pickle: &SourceRef) -> Result<Vec<u8>> {
        if let Self::InMemory(bytes) = self {
            return Ok(bytes.to_vec());
        }
        let source = self.open(pickle, None).await?;
        Ok(source.read(0..source.size()).await?.into())
    }
}

pub fn latin1(text: &str) -> Result<Box<[u8]>> {
    text.chars().map(|character| u8::try_from(character).map_err(|_| not_latin1())).collect()
}

fn not_latin1() -> Error {
    malformed("bytes that are stored as text are not Latin-1")
}

/// The Latin-1 bytes of UTF-8 text.
struct Latin1 {
    utf8: SourceRef,
    size: u64,
    /// Where the bytes from each step of the text begin, as far as it has been read.
    starts: RefCell<Vec<u64>>,
}

impl Latin1 {
    /// The characters that begin in one step of the text. Every earlier step must have been read.
    async fn step(&self, step: usize) -> Result<Vec<u8>> {
        let mut text = Vec::from(self.utf8.read_up_to(step as u64 * STEP_BYTES, STEP_BYTES + 1).await?);
        if text.iter().fold(0, |limit, byte| limit.max(*byte)) > 0xC3 {
            return Err(not_latin1());
        }
        text.resize(text.len().min(STEP_BYTES as usize) + 1, 0);
        // Without branches, since the bytes of numbers are as good as random.
        let mut count = 0;
        for at in 0..text.len() - 1 {
            let byte = text[at];
            let next = text[at + 1];
            text[count] = std::hint::select_unpredictable(byte < 0x80, byte, (byte << 6) | (next & 0x3F));
            count += usize::from(byte & 0xC0 != 0x80);
        }
        text.truncate(count);
        let mut starts = self.starts.borrow_mut();
        if starts.len() == step + 1 {
            let end = starts[step] + count as u64;
            starts.push(end);
        }
        Ok(text)
    }

    fn steps(&self) -> usize {
        self.utf8.size().div_ceil(STEP_BYTES) as usize
    }

    async fn count(&self) -> Result<u64> {
        let mut count = 0;
        for step in 0..self.steps() {
            count += self.step(step).await?.len() as u64;
            task::pace().await;
        }
        Ok(count)
    }
}

#[async_trait(?Send)]
impl Source for Latin1 {
    fn size(&self) -> u64 {
        self.size
    }

    fn access(&self) -> Access {
        Access { sequential: true, ..self.utf8.access() }
    }

    async fn read_within(&self, range: Range<u64>) -> Result<Bytes> {
        let first = self.starts.borrow().partition_point(|start| *start <= range.start) - 1;
        let mut wanted = Vec::new();
        for step in first..self.steps() {
            let bytes = self.step(step).await?;
            let start = self.starts.borrow()[step];
            let within = |at: u64| at.saturating_sub(start).min(bytes.len() as u64) as usize;
            wanted.extend_from_slice(&bytes[within(range.start)..within(range.end)]);
            if start + bytes.len() as u64 >= range.end {
                return Ok(wanted.into());
            }
            task::pace().await;
        }
        Err(Error::CutShort("an array has fewer bytes than its shape needs".to_owned()))
    }

    fn inputs(self: Rc<Self>) -> Inputs {
        self.utf8.clone().inputs().rearranged()
    }
}
