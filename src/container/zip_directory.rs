//! Reads a zip's central directory. The `zip` crate reads synchronously, so it is run over the ranges fetched so
//! far, and again with each range that it turns out to need.

use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;
use std::sync::Arc;

use bytes::{Buf, Bytes};
use memchr::memmem;
use zip::ZipArchive;
use zip::read::ZipArchiveMetadata;

use crate::source::SourceRef;
use crate::{Error, Result, limits, task};

/// The end record, the longest comment, and the whole directory of about a thousand members.
const TAIL_BYTES: u64 = 128 << 10;
/// The zip64 end record and its locator come just before the end record.
const ZIP64_END_BYTES: usize = 56 + 20;
/// Without its comment.
const END_BYTES: usize = 22;
const MAX_FETCHES: usize = 6;

/// What an end record says.
struct End {
    /// Of its zip, in the file.
    extent: Range<u64>,
    members: u64,
}

pub async fn find_all(source: &SourceRef) -> Result<Vec<Range<u64>>> {
    let tail_start = source.size().saturating_sub(TAIL_BYTES);
    let tail = source.read(tail_start..source.size()).await?;
    // An archive inside this one has an end record too, and after an incomplete download it can be the last.
    for last in end_records(&tail, tail_start) {
        if let Some(extents) = with_those_before(source, last.extent).await? {
            return Ok(extents);
        }
    }
    Err(directory_is_gone())
}

/// `None` unless whole zips lead from the start of the file up to `last`.
async fn with_those_before(source: &SourceRef, last: Range<u64>) -> Result<Option<Vec<Range<u64>>>> {
    let mut start = last.start;
    let mut extents = vec![last];
    while start > 0 {
        let tail_start = start.saturating_sub((ZIP64_END_BYTES + END_BYTES) as u64);
        let tail = source.read(tail_start..start).await?;
        let Some(before) = end_records(&tail, tail_start).find(|end| end.extent.end == start) else { return Ok(None) };
        start = before.extent.start;
        extents.push(before.extent);
        limits::check_members(extents.len() as u64)?;
        task::pace().await;
    }
    extents.reverse();
    Ok(Some(extents))
}

fn directory_is_gone() -> Error {
    Error::CutShort("the zip directory at its end is gone, as after an incomplete download".into())
}

/// `source` is one zip.
pub async fn read(source: &SourceRef) -> Result<Arc<ZipArchiveMetadata>> {
    let size = source.size();
    let tail_start = size.saturating_sub(TAIL_BYTES);
    let tail = source.read(tail_start..size).await?;
    let end = end_records(&tail, tail_start).find(|end| end.extent.start == 0).ok_or_else(directory_is_gone)?;
    limits::check_members(end.members)?;

    let mut fetched = FetchedRanges { ranges: vec![(tail_start, tail)], size, position: 0, wanted: None };
    for _ in 0..MAX_FETCHES {
        let outcome = ZipArchive::new(&mut fetched).map(|archive| archive.metadata());
        let Some(start) = fetched.wanted.take() else {
            let directory = outcome.map_err(|error| Error::malformed("zip", error))?;
            limits::check_members(directory.len() as u64)?;
            return Ok(directory);
        };
        let end = fetched.ranges.iter().map(|(next, _)| *next).filter(|next| *next > start).min().unwrap_or(size);
        limits::check_whole("a zip directory", size - start)?;
        fetched.ranges.push((start, source.read(start..end).await?));
    }
    Err(Error::malformed("zip", "its directory is not where its end record says"))
}

/// From the last, in the bytes of the file from `tail_start` on.
fn end_records(tail: &[u8], tail_start: u64) -> impl Iterator<Item = End> {
    memmem::rfind_iter(tail, b"PK\x05\x06").filter_map(move |at| end_record(tail, at, tail_start + at as u64))
}

/// The record at `at` is at `place` in the file. Its offsets count from the start of its own zip.
fn end_record(tail: &[u8], at: usize, place: u64) -> Option<End> {
    let (before, record) = tail.split_at(at);
    let number = |mut bytes: &[u8]| bytes.get_uint_le(bytes.len());
    let end = place + END_BYTES as u64 + number(record.get(20..END_BYTES)?);
    let (own_place, members) = match before.last_chunk::<ZIP64_END_BYTES>() {
        Some(zip64) if zip64.starts_with(b"PK\x06\x06") => {
            (number(&zip64[64..72]).checked_add(ZIP64_END_BYTES as u64)?, number(&zip64[32..40]))
        }
        _ => (number(&record[12..16]) + number(&record[16..20]), number(&record[10..12])),
    };
    Some(End { extent: place.checked_sub(own_place)?..end, members })
}

struct FetchedRanges {
    ranges: Vec<(u64, Bytes)>,
    size: u64,
    position: u64,
    /// Where the first read that could not be served began.
    wanted: Option<u64>,
}

impl Read for FetchedRanges {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.position >= self.size {
            return Ok(0);
        }
        for (start, bytes) in &self.ranges {
            if (*start..start + bytes.len() as u64).contains(&self.position) {
                let count = (&bytes[(self.position - start) as usize..]).read(buffer)?;
                self.position += count as u64;
                return Ok(count);
            }
        }
        self.wanted.get_or_insert(self.position);
        Err(io::ErrorKind::WouldBlock.into())
    }
}

impl Seek for FetchedRanges {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let position = match to {
            SeekFrom::Start(position) => Some(position),
            SeekFrom::End(offset) => self.size.checked_add_signed(offset),
            SeekFrom::Current(offset) => self.position.checked_add_signed(offset),
        };
        self.position = position.ok_or(io::ErrorKind::InvalidInput)?;
        Ok(self.position)
    }
}
