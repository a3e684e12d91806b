//! A source that sums its checksum over whatever is read, in any order, so that checking costs no second pass.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::ops::Range;
use std::rc::Rc;

use async_trait::async_trait;
use bytes::Bytes;
use serde::{Deserialize, Serialize};

use super::{Access, Checksum, Inputs, Source, SourceRef};
use crate::{Error, Result, sort, task};

const STEP_BYTES: u64 = 2 << 20;
/// Less is not worth a progress bar.
const REPORTED_BYTES: u64 = 32 << 20;
/// Past this many separate stretches, scattered reads are no longer summed.
const MAX_PARTIAL_CRCS: usize = 4096;

pub struct Crc {
    pub name: &'static str,
    pub of: fn(&[u8]) -> u32,
    /// The checksum of two stretches joined, from theirs and the length of the second.
    pub combine: fn(u32, u32, u64) -> u32,
}

/// The checksum of one stretch of a source.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PartialCrc {
    range: Range<u64>,
    sum: u32,
}

pub struct Checked {
    inner: SourceRef,
    name: Box<str>,
    crc: &'static Crc,
    expected: u32,
    /// By start. They neither overlap nor touch.
    partial_crcs: RefCell<BTreeMap<u64, PartialCrc>>,
}

impl Checked {
    pub fn over(inner: SourceRef, name: &str, crc: &'static Crc, expected: u32) -> SourceRef {
        Rc::new(Self { inner, name: name.into(), crc, expected, partial_crcs: RefCell::default() })
    }

    fn first_gap(&self, within: Range<u64>) -> Option<Range<u64>> {
        let partial_crcs = self.partial_crcs.borrow();
        let covered_to =
            partial_crcs.range(..=within.start).next_back().map_or(0, |(_, partial_crc)| partial_crc.range.end);
        let start = within.start.max(covered_to);
        let end = partial_crcs.range(start..).next().map_or(within.end, |(next, _)| within.end.min(*next));
        (start < end).then_some(start..end)
    }

    /// `partial_crc` must lie in a gap.
    fn add(&self, mut partial_crc: PartialCrc) {
        let join = |first: PartialCrc, second: PartialCrc| PartialCrc {
            sum: (self.crc.combine)(first.sum, second.sum, second.range.end - second.range.start),
            range: first.range.start..second.range.end,
        };
        let mut partial_crcs = self.partial_crcs.borrow_mut();
        if let Some(after) = partial_crcs.remove(&partial_crc.range.end) {
            partial_crc = join(partial_crc, after);
        }
        if let Some((_, before)) = partial_crcs.range(..partial_crc.range.start).next_back()
            && before.range.end == partial_crc.range.start
        {
            partial_crc = join(before.clone(), partial_crc);
        }
        if partial_crcs.len() < MAX_PARTIAL_CRCS
            || partial_crc.range.start == 0
            || partial_crcs.contains_key(&partial_crc.range.start)
        {
            partial_crcs.insert(partial_crc.range.start, partial_crc);
        }
    }

    async fn read_and_sum(&self, range: Range<u64>) -> Result<Bytes> {
        let bytes = self.inner.read_within(range.clone()).await?;
        let mut summed_to = range.start;
        while let Some(gap) = self.first_gap(summed_to..range.end) {
            summed_to = gap.end;
            let sum = (self.crc.of)(&bytes[(gap.start - range.start) as usize..(gap.end - range.start) as usize]);
            self.add(PartialCrc { range: gap, sum });
        }
        self.check_if_complete()?;
        Ok(bytes)
    }

    async fn sum_gaps(&self, within: Range<u64>, stage: &str) -> Result<()> {
        let mut summed_to = within.start;
        while let Some(gap) = self.first_gap(summed_to..within.end) {
            summed_to = gap.end.min(gap.start + STEP_BYTES);
            self.read_and_sum(gap.start..summed_to).await?;
            if within.end - within.start > REPORTED_BYTES {
                task::report(stage, summed_to - within.start, within.end - within.start);
            }
            task::pace().await;
        }
        Ok(())
    }

    fn check_if_complete(&self) -> Result<()> {
        match self.partial_crcs.borrow().get(&0) {
            Some(whole) if whole.range.end == self.size() && whole.sum != self.expected => {
                let Self { name, crc, expected, .. } = self;
                let kind = crc.name;
                let found = whole.sum;
                Err(Error::Checksum(format!("{name} is corrupt; its {kind} is {found:08x}, not {expected:08x}")))
            }
            _ => Ok(()),
        }
    }
}

#[async_trait(?Send)]
impl Source for Checked {
    fn size(&self) -> u64 {
        self.inner.size()
    }

    fn access(&self) -> Access {
        self.inner.access()
    }

    async fn read_within(&self, range: Range<u64>) -> Result<Bytes> {
        // What is decoded on the way is summed too, or verifying would decode it again.
        self.sum_gaps(self.inner.approach(range.start)..range.start, "Decompressing").await?;
        self.read_and_sum(range).await
    }

    fn inputs(self: Rc<Self>) -> Inputs {
        self.inner.clone().inputs().covered_by(self.clone(), self.access().remote)
    }
}

#[async_trait(?Send)]
impl Checksum for Checked {
    fn partial_crcs(&self) -> Vec<PartialCrc> {
        self.partial_crcs.borrow().values().cloned().collect()
    }

    async fn verify(&self, others: &[PartialCrc]) -> Result<()> {
        if !others.is_empty() {
            // Where two workers read the same bytes the longer partial CRC wins, and the rest is read again below.
            let mut all = [others, &self.partial_crcs()].concat();
            sort::by_key(&mut all, |partial_crc| u64::MAX - (partial_crc.range.end - partial_crc.range.start));
            self.partial_crcs.borrow_mut().clear();
            for partial_crc in all {
                if self.first_gap(partial_crc.range.clone()).as_ref() == Some(&partial_crc.range) {
                    self.add(partial_crc);
                }
            }
        }
        // Again if another call has set partial CRCs aside meanwhile.
        while self.first_gap(0..self.size()).is_some() {
            self.sum_gaps(0..self.size(), "Verifying the checksum").await?;
        }
        self.check_if_complete()
    }
}
