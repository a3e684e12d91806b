//! A pickle's bytes, read forwards and a little ahead.

use bytes::{Buf, Bytes};

use crate::source::SourceRef;
use crate::{Error, Result, limits, task};

/// Reads grow from the first size to the second, and begin again after a skip.
const READ_BYTES: std::ops::Range<u64> = 16 << 10..1 << 20;

pub struct PickleInput<'a> {
    source: &'a SourceRef,
    /// What has been read from `position` on.
    pub ahead: Bytes,
    pub position: u64,
    /// How much of what lies before `position` was not read.
    pub passed_over: u64,
    step: u64,
}

impl<'a> PickleInput<'a> {
    pub fn new(source: &'a SourceRef, start: u64) -> Self {
        Self { source, ahead: Bytes::new(), position: start, passed_over: start, step: READ_BYTES.start }
    }

    /// Reads until at least `count` bytes are ahead.
    pub async fn extend(&mut self, count: u64) -> Result<()> {
        if self.position.saturating_add(count) > self.source.size() {
            return Err(Error::CutShort("the pickle stops before its end".to_owned()));
        }
        limits::check_whole("a pickle, without its arrays,", self.position - self.passed_over + count)?;
        let held = self.ahead.len() as u64;
        let more = self.source.read_up_to(self.position + held, self.step.max(held).max(count - held)).await?;
        self.ahead = if held == 0 { more } else { [&self.ahead[..], &more].concat().into() };
        self.step = (self.step * 4).min(READ_BYTES.end);
        if self.position > 16 * READ_BYTES.end {
            task::report("Reading the pickle", self.position, self.source.size());
        }
        task::pace().await;
        Ok(())
    }

    pub fn advance(&mut self, count: u64) {
        self.ahead.advance(count.min(self.ahead.len() as u64) as usize);
        self.position += count;
    }

    pub fn pass_over(&mut self, count: u64) -> Result<std::ops::Range<u64>> {
        let range = self.position..self.position.saturating_add(count);
        self.source.require(range.end)?;
        self.advance(count);
        self.passed_over += count;
        if count > READ_BYTES.start {
            self.step = READ_BYTES.start;
        }
        Ok(range)
    }
}
