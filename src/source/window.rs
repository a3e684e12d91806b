//! A stretch of another source.

use std::ops::Range;
use std::rc::Rc;

use async_trait::async_trait;
use bytes::Bytes;

use super::{Access, Inputs, Source, SourceRef};
use crate::Result;

pub struct SourceWindow {
    whole: SourceRef,
    start: u64,
    size: u64,
}

impl SourceWindow {
    pub fn over(whole: SourceRef, start: u64, size: u64) -> Result<SourceRef> {
        whole.require(start.saturating_add(size))?;
        Ok(Rc::new(Self { whole, start, size }))
    }
}

#[async_trait(?Send)]
impl Source for SourceWindow {
    fn size(&self) -> u64 {
        self.size
    }

    fn access(&self) -> Access {
        self.whole.access()
    }

    async fn read_within(&self, range: Range<u64>) -> Result<Bytes> {
        self.whole.read_within(self.start + range.start..self.start + range.end).await
    }

    fn inputs(self: Rc<Self>) -> Inputs {
        self.whole.clone().inputs().rearranged()
    }
}
