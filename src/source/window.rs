//! A stretch of another source.

use std::ops::Range;
use std::rc::Rc;

use async_trait::async_trait;
use bytes::Bytes;

use super::{Access, Piece, Source, SourceRef};
use crate::Result;

pub struct Window {
    whole: SourceRef,
    start: u64,
    size: u64,
}

impl Window {
    pub fn over(whole: SourceRef, start: u64, size: u64) -> Result<SourceRef> {
        whole.require(start.saturating_add(size))?;
        Ok(Rc::new(Self { whole, start, size }))
    }
}

#[async_trait(?Send)]
impl Source for Window {
    fn size(&self) -> u64 {
        self.size
    }

    fn access(&self) -> Access {
        self.whole.access()
    }

    async fn read_within(&self, range: Range<u64>) -> Result<Bytes> {
        self.whole.read_within(self.start + range.start..self.start + range.end).await
    }

    fn pieces(&self) -> Vec<Piece> {
        self.whole.pieces()
    }

    async fn check_unchanged(&self) -> Result<()> {
        self.whole.check_unchanged().await
    }

    async fn verify(&self, others: &[Piece]) -> Result<()> {
        self.whole.verify(others).await
    }
}
