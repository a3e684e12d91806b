//! A compressed stream as a source that can be read anywhere.
//!
//! A read goes on from the nearest decoder that has not passed its start: one parked by an earlier read, a
//! checkpoint left on the way or a parallel inflate's resume point (deflate only), or else a fresh one.

mod decoder;
mod gzip;
mod inflate;
mod input;
mod parallel_inflate;

use std::cell::{Cell, RefCell};
use std::ops::Range;
use std::rc::Rc;

use async_trait::async_trait;
use bytes::{Buf, Bytes};

pub use self::decoder::Compression;
use self::decoder::{DecodeStep, Decoder};
use self::inflate::Inflate;
use self::input::CompressedInput;
use self::parallel_inflate::ParallelInflate;
use crate::source::cache::{self, CacheHandle};
use crate::source::{Access, Inputs, ResumePoint, Source, SourceRef};
use crate::task::{self, Started};
use crate::{Error, Result, human};

const MIN_CHECKPOINT_SPACING_BYTES: u64 = 1 << 20;
const MAX_CHECKPOINTS: u64 = 1024;
const MAX_PARKED: usize = 4;
/// Input is read in growing steps, so that a look at a header reads little and a pass reads in bulk.
const INPUT_STEP_BYTES: Range<u64> = 2 << 10..2 << 20;
const OUTPUT_STEP_BYTES: u64 = 1 << 20;
/// For a stream whose size is not known, or not to be trusted.
const USUAL_RATIO: u64 = 4;
/// Shorter skips and reads are not worth a progress bar.
const REPORTED_BYTES: u64 = 32 << 20;

pub struct Decoded {
    stored: Rc<CompressedInput>,
    compression: Compression,
    size: u64,
    checkpoint_spacing: u64,
    /// Slot n is at n times the spacing.
    checkpoints: CacheHandle<DecoderCursor>,
    /// By position.
    parked: CacheHandle<DecoderCursor>,
    parked_at: RefCell<Vec<u64>>,
    parallel: Rc<ParallelInflate>,
    latest_start: Cell<u64>,
}

struct DecoderCursor {
    decoder: Box<dyn Decoder>,
    position: u64,
    input: Bytes,
    /// Where in the stored bytes `input` ends.
    input_end: u64,
    input_step: u64,
    next_input: Option<Started<'static, Result<Bytes>>>,
}

impl DecoderCursor {
    fn new(decoder: Box<dyn Decoder>, position: u64, input_end: u64) -> Self {
        Self { decoder, position, input: Bytes::new(), input_end, input_step: INPUT_STEP_BYTES.start, next_input: None }
    }

    fn fork(&self) -> Option<Self> {
        Some(Self::new(self.decoder.fork()?, self.position, self.input_end - self.input.len() as u64))
    }

    async fn refill(&mut self, stored: &Rc<CompressedInput>) -> Result<()> {
        let read = |start: u64, count: u64| {
            let stored = stored.clone();
            async move { stored.next_copy(start, count).await }
        };
        self.input = match self.next_input.take() {
            Some(next) => next.finish().await?,
            None => read(self.input_end, self.input_step).await?,
        };
        self.input_end += self.input.len() as u64;
        if self.input_step == INPUT_STEP_BYTES.end {
            self.next_input = Some(Started::new(read(self.input_end, self.input_step)).await);
        }
        self.input_step = (self.input_step * 4).min(INPUT_STEP_BYTES.end);
        Ok(())
    }
}

impl Decoded {
    /// `size` is the length that `stored` is said to decompress to.
    pub fn new(stored: SourceRef, compression: Compression, size: u64) -> Self {
        let stored = Rc::new(CompressedInput::new(stored));
        Self {
            parallel: Rc::new(ParallelInflate::new(stored.clone(), size)),
            stored,
            compression,
            size,
            checkpoint_spacing: (size / MAX_CHECKPOINTS).max(MIN_CHECKPOINT_SPACING_BYTES),
            checkpoints: CacheHandle::default(),
            parked: CacheHandle::default(),
            parked_at: RefCell::default(),
            latest_start: Cell::new(0),
        }
    }

    /// A gzip file states only the size of its last stream, modulo 4 GiB, so the true size takes a pass.
    /// That pass also verifies the checksums and leaves the checkpoints.
    pub async fn of_gzip(stored: SourceRef) -> Result<Self> {
        let decoded = Self::new(stored.clone(), Compression::Gzip, stored.size().saturating_mul(USUAL_RATIO));
        let mut cursor = decoded.cursor_before(0).await?;
        let mut output = vec![0; OUTPUT_STEP_BYTES as usize];
        loop {
            match decoded.step(&mut cursor, &mut output).await? {
                DecodeStep { ended: true, .. } => return Ok(Self { size: cursor.position, ..decoded }),
                DecodeStep { consumed: 0, produced: 0, .. } => {
                    return Err(Error::CutShort("the gzip data stops before its end".to_owned()));
                }
                _ => task::report("Decompressing", cursor.input_end, stored.size()),
            }
            task::pace().await;
        }
    }

    /// The nearest of each kind of place to go on from, where it is nearer than the kind before.
    fn places_before(&self, position: u64) -> (Option<Rc<DecoderCursor>>, Option<ResumePoint>, Option<u64>) {
        let checkpoint = (1..=position / self.checkpoint_spacing).rev().find_map(|slot| self.checkpoints.get(slot));
        let passed = checkpoint.as_ref().map_or(0, |checkpoint| checkpoint.position);
        let resume_point =
            self.parallel.resume_point_before(position).filter(|resume_point| resume_point.position > passed);
        let useful = resume_point.as_ref().map_or(passed, |resume_point| resume_point.position)..=position;
        let parked = self.parked_at.borrow().iter().copied().filter(|at| useful.contains(at)).max();
        (checkpoint, resume_point, parked)
    }

    async fn cursor_before(&self, position: u64) -> Result<DecoderCursor> {
        let (checkpoint, resume_point, nearest) = self.places_before(position);
        self.parked_at.borrow_mut().retain(|at| Some(*at) != nearest);
        let parked = nearest.and_then(|at| Rc::into_inner(self.parked.take(at)?));
        match (parked.or_else(|| checkpoint.filter(|_| resume_point.is_none())?.fork()), resume_point) {
            (Some(cursor), _) => Ok(cursor),
            (None, Some(resume_point)) => {
                let (inflate, input_start) =
                    Inflate::resume(&self.stored, resume_point.bit, &resume_point.window).await?;
                Ok(DecoderCursor::new(Box::new(inflate), resume_point.position, input_start))
            }
            (None, None) => {
                let (decoder, input_start) = self.compression.start(&self.stored.source, self.size).await?;
                Ok(DecoderCursor::new(decoder, 0, input_start))
            }
        }
    }

    fn park(&self, cursor: DecoderCursor) {
        let mut parked_at = self.parked_at.borrow_mut();
        if parked_at.len() == MAX_PARKED {
            self.parked.take(parked_at.remove(0));
        }
        parked_at.push(cursor.position);
        let bytes = cursor.decoder.memory_bytes() + 2 * cursor.input_step.min(self.stored.size()) as usize;
        self.parked.put(cursor.position, Rc::new(cursor), bytes);
    }

    /// Decodes into the start of `output`, as far as the next checkpoint at most.
    async fn step(&self, cursor: &mut DecoderCursor, output: &mut [u8]) -> Result<DecodeStep> {
        if cursor.input.is_empty() && cursor.input_end < self.stored.size() {
            cursor.refill(&self.stored).await?;
        }
        let to_checkpoint = self.checkpoint_spacing - cursor.position % self.checkpoint_spacing;
        let room = to_checkpoint.min(output.len() as u64) as usize;
        let step = cursor.decoder.decode(&cursor.input, &mut output[..room])?;
        cursor.input.advance(step.consumed);
        cursor.position += step.produced as u64;
        if step.produced as u64 == to_checkpoint
            && let Some(checkpoint) = cursor.fork()
        {
            let bytes = checkpoint.decoder.memory_bytes();
            self.checkpoints.put(cursor.position / self.checkpoint_spacing, Rc::new(checkpoint), bytes);
        }
        Ok(step)
    }

    /// `held`, followed by the bytes of `range`.
    async fn decode(&self, held: &[u8], range: Range<u64>) -> Result<Bytes> {
        let mut cursor = self.cursor_before(range.start).await?;
        let from = cursor.position;
        // Beyond what is usual, room is added only as data arrives, since the stated size may be a lie.
        let usual = (range.end - range.start).min(self.stored.size().saturating_mul(2 * USUAL_RATIO));
        let mut output = Vec::with_capacity(held.len() + usual as usize);
        output.extend_from_slice(held);
        while cursor.position < range.end {
            let skipping = cursor.position < range.start;
            let step = (if skipping { range.start } else { range.end } - cursor.position).min(OUTPUT_STEP_BYTES);
            let filled = output.len();
            output.resize(filled + step as usize, 0);
            self.fill(&mut cursor, &mut output[filled..]).await?;
            if skipping {
                output.truncate(filled);
            }
            if range.end - from > REPORTED_BYTES {
                task::report("Decompressing", cursor.position - from, range.end - from);
                task::pace().await;
            }
        }
        if cursor.position < self.size {
            self.park(cursor);
        }
        output.shrink_to_fit();
        Ok(output.into())
    }

    async fn fill(&self, cursor: &mut DecoderCursor, mut output: &mut [u8]) -> Result<()> {
        while !output.is_empty() {
            let step = self.step(cursor, output).await?;
            output = &mut output[step.produced..];
            if step.produced == 0 && (step.ended || step.consumed == 0) {
                let found = human::count(cursor.position);
                let size = human::count(self.size);
                return Err(Error::CutShort(format!("the compressed data ends after {found} of {size} bytes")));
            }
        }
        Ok(())
    }
}

#[async_trait(?Send)]
impl Source for Decoded {
    fn size(&self) -> u64 {
        self.size
    }

    fn access(&self) -> Access {
        Access { sequential: true, ..self.stored.source.access() }
    }

    fn approach(&self, position: u64) -> u64 {
        if !self.parallel.output.get(&(position..position + 1)).is_empty() {
            return position;
        }
        let (checkpoint, resume_point, parked) = self.places_before(position);
        parked
            .or(resume_point.map(|resume_point| resume_point.position))
            .or(checkpoint.map(|checkpoint| checkpoint.position))
            .unwrap_or(0)
    }

    fn inputs(self: Rc<Self>) -> Inputs {
        let stream = (self.compression == Compression::Deflate).then(|| self.parallel.clone() as _);
        self.stored.source.clone().inputs().decoded_by(stream)
    }

    async fn read_within(&self, range: Range<u64>) -> Result<Bytes> {
        let goes_back = range.start < self.latest_start.replace(range.start);
        let held = self.parallel.output.get(&range);
        let rest = range.start + held.len() as u64..range.end;
        if rest.is_empty() {
            return Ok(held);
        }
        if !goes_back || !held.is_empty() || self.compression.can_fork() {
            return self.decode(&held, rest).await;
        }
        // Each step back means decoding from the start, so what the next steps will want is kept from this one.
        let start = range.start.saturating_sub(cache::budget() as u64 / 2);
        let bytes = self.decode(&[], start..range.end).await?;
        self.parallel.output.put(start, bytes.clone());
        Ok(Bytes::copy_from_slice(&bytes[(range.start - start) as usize..]))
    }
}
