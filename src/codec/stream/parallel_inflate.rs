//! A deflate stream as a [`ParallelStream`].
//!
//! A guess starts at what looks like a block's header, with a window of zeros. Bytes copied from that window are
//! wrong, but in data with few repeats, such as weights, they soon die out. With the resume point the segment is decoded again
//! until a whole window agrees with the guess. Inflate has no other memory, so from there on the guess is right.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::ops::Range;
use std::rc::Rc;

use async_trait::async_trait;
use bytes::{Buf, Bytes};

use super::inflate::{Inflate, WINDOW_BYTES};
use super::input::{CachedRange, CompressedInput};
use crate::source::cache::CacheHandle;
use crate::source::{ParallelStream, ResumePoint};
use crate::{sort, task};

/// About how much output a segment has. The first is shorter, so that a picture starts soon.
const SEGMENT_BYTES: u64 = 9 << 20;
const FIRST_SEGMENT_SHARE: u64 = 8;
/// A segment that has this much ends with its block. One that has twice this is given up.
const FULL_SEGMENT_BYTES: usize = 11 << 20;
/// In data that compresses better than this, wrong bytes are copied on for ever.
const MAX_GUESSABLE_RATIO: f64 = 1.6;
const SEARCHED_BYTES: u64 = 192 << 10;
/// Read along with a segment, for its last block and for the tile that straddles its end.
const OVERRUN_BYTES: u64 = 640 << 10;
const INPUT_STEP_BYTES: u64 = 1 << 20;
const OUTPUT_STEP_BYTES: Range<usize> = 64 << 10..1 << 20;
const MAX_RESUME_POINTS: usize = 1024;
const SLOT: u64 = 0;

pub struct ParallelInflate {
    stored: Rc<CompressedInput>,
    size: u64,
    /// By position.
    resume_points: RefCell<BTreeMap<u64, ResumePoint>>,
    guessed: CacheHandle<Segment>,
    /// Of the latest segment.
    pub output: CachedRange,
}

struct Segment {
    bits: Range<u64>,
    output: Vec<u8>,
}

impl ParallelInflate {
    pub fn new(stored: Rc<CompressedInput>, size: u64) -> Self {
        Self {
            stored,
            size,
            resume_points: RefCell::default(),
            guessed: CacheHandle::default(),
            output: CachedRange::default(),
        }
    }

    pub fn resume_point_before(&self, position: u64) -> Option<ResumePoint> {
        self.resume_points.borrow().range(..=position).next_back().map(|(_, resume_point)| resume_point.clone())
    }

    /// The stored byte after which a segment ends with its block.
    fn end_of(&self, segment: u64) -> u64 {
        let output = u128::from(segment * SEGMENT_BYTES + SEGMENT_BYTES / FIRST_SEGMENT_SHARE);
        (output * u128::from(self.stored.size()) / u128::from(self.size.max(1))).min(self.stored.size().into()) as u64
    }

    async fn decode(&self, bit: u64, window: &[u8], end: u64, mut guess: Option<Segment>) -> Option<Segment> {
        let (mut inflate, mut consumed) = Inflate::resume(&self.stored, bit, window).await.ok()?;
        let mut input = Bytes::new();
        let mut output = Vec::with_capacity(if guess.is_some() { 0 } else { FULL_SEGMENT_BYTES });
        loop {
            if input.is_empty() {
                input = self.stored.next(consumed, INPUT_STEP_BYTES).await.ok()?;
            }
            let room = (output.len() / 2).clamp(OUTPUT_STEP_BYTES.start, OUTPUT_STEP_BYTES.end);
            let is_ending = consumed >= end || output.len() >= FULL_SEGMENT_BYTES;
            let offered = if is_ending { input.len() } else { (end - consumed).min(input.len() as u64) as usize };
            let step = inflate.append(&input[..offered], &mut output, room, is_ending).ok()?;
            input.advance(step.consumed);
            consumed += step.consumed as u64;

            let filled = output.len();
            let window = filled.saturating_sub(WINDOW_BYTES)..filled;
            let agrees = |guess: &mut Segment| {
                window.len() == WINDOW_BYTES && guess.output.get(window.clone()) == Some(&output[window])
            };
            if let Some(mut guess) = guess.take_if(agrees) {
                guess.output[..filled].copy_from_slice(&output);
                return Some(guess);
            }
            if let Some(unused) = if step.ended { Some(0) } else { inflate.bits_past_block().filter(|_| is_ending) } {
                return Some(Segment { bits: bit..8 * consumed - unused, output });
            }
            if step.consumed + step.produced == 0 || filled > 2 * FULL_SEGMENT_BYTES {
                return None;
            }
            task::pace().await;
        }
    }
}

#[async_trait(?Send)]
impl ParallelStream for ParallelInflate {
    fn length(&self) -> u64 {
        self.size
    }

    async fn guess(&self, segment: u64) {
        self.output.clear();
        let start = segment.checked_sub(1).map_or(0, |before| self.end_of(before));
        self.stored.hold(start..self.end_of(segment) + OVERRUN_BYTES).await;
        if segment == 0 || self.size as f64 > self.stored.size() as f64 * MAX_GUESSABLE_RATIO {
            return;
        }
        let bytes = self.stored.next(start, SEARCHED_BYTES).await.unwrap_or_default();
        for bit in (0..8 * bytes.len()).filter(|bit| could_start_block(&bytes[bit / 8..], bit % 8)) {
            // Most false starts fail at once, before they are worth a segment's memory.
            if !survives(&self.stored, 8 * start + bit as u64).await {
                continue;
            }
            if let Some(guess) =
                self.decode(8 * start + bit as u64, &[0; WINDOW_BYTES], self.end_of(segment), None).await
            {
                let bytes = guess.output.capacity();
                return self.guessed.put(SLOT, Rc::new(guess), bytes);
            }
        }
    }

    async fn run(&self, segment: u64, resume_point: ResumePoint) -> Option<ResumePoint> {
        self.output.clear();
        self.keep(resume_point.clone());
        if segment == 0 {
            self.guess(segment).await;
        }
        let guess =
            self.guessed.take(SLOT).and_then(Rc::into_inner).filter(|guess| guess.bits.start == resume_point.bit);
        let Segment { bits, output } =
            self.decode(resume_point.bit, &resume_point.window, self.end_of(segment), guess).await?;
        let recent = [&resume_point.window, &output[output.len().saturating_sub(WINDOW_BYTES)..]].concat();
        let window = Bytes::copy_from_slice(&recent[recent.len().saturating_sub(WINDOW_BYTES)..]);
        let next = ResumePoint { bit: bits.end, position: resume_point.position + output.len() as u64, window };
        self.output.put(resume_point.position, output.into());
        self.keep(next.clone());
        // A stream that ends before its stated size would be passed on for ever.
        (next.position >= self.size || next.bit < 8 * self.stored.size().saturating_sub(1))
            .then_some(next)
            .filter(|next| next.bit > resume_point.bit)
    }

    fn keep(&self, resume_point: ResumePoint) {
        let mut resume_points = self.resume_points.borrow_mut();
        if resume_points.len() == MAX_RESUME_POINTS {
            *resume_points = sort::inserted(std::mem::take(&mut *resume_points).into_iter().step_by(2));
        }
        resume_points.insert(resume_point.position, resume_point);
    }
}

async fn survives(stored: &CompressedInput, bit: u64) -> bool {
    let Ok((mut inflate, next)) = Inflate::resume(stored, bit, &[0; WINDOW_BYTES]).await else { return false };
    let input = stored.next(next, 1024).await.unwrap_or_default();
    inflate.append(&input, &mut Vec::new(), 512, true).is_ok()
}

/// Whether a block with its own codes, and not the last, could begin this many bits in (RFC 1951, 3.2.7).
fn could_start_block(bytes: &[u8], skipped_bits: usize) -> bool {
    let Some(bytes) = bytes.first_chunk::<10>() else { return false };
    let [header, lengths] =
        [0, 2].map(|at| bytes[at..].first_chunk().map_or(0, |word| u64::from_le_bytes(*word)) >> skipped_bits);
    if header % 8 != 0b100 || (header >> 3) % 32 > 29 || (header >> 8) % 32 > 29 {
        return false;
    }
    // The code in which the other codes are written must be complete. Its 19th length can lie beyond `lengths`.
    let count = (header >> 13) % 16 + 4;
    let shares: u64 = (0..count.min(18)).map(|symbol| (128 >> ((lengths >> (1 + 3 * symbol)) % 8)) % 128).sum();
    shares == 128 || (count == 19 && shares < 128 && (128 - shares).is_power_of_two())
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use futures::executor::block_on;

    use super::*;
    use crate::source;

    /// Results are right without a guess too, only no sooner than on one worker. So the guess is marked.
    #[test]
    fn a_segment_of_noise_is_taken_from_its_guess() {
        let mut state = 1_u64;
        let mut next_byte = || {
            state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            (state >> 57) as u8
        };
        let plain: Vec<u8> = (0..3 << 20).map(|_| next_byte()).collect();
        let mut encoder = flate2::write::DeflateEncoder::new(Vec::new(), flate2::Compression::default());
        encoder.write_all(&plain).unwrap();
        let input = CompressedInput::new(source::memory(encoder.finish().unwrap()));
        let inflate = ParallelInflate::new(Rc::new(input), plain.len() as u64);

        let resume_point = block_on(inflate.run(0, ResumePoint::default())).unwrap();
        let start = resume_point.position;
        block_on(inflate.guess(1));
        let mut guess = Rc::into_inner(inflate.guessed.take(SLOT).unwrap()).unwrap();
        *guess.output.last_mut().unwrap() = u8::MAX;
        inflate.guessed.put(SLOT, Rc::new(guess), 0);
        block_on(inflate.run(1, resume_point));

        let expected = [&plain[start as usize..plain.len() - 1], &[u8::MAX]].concat();
        assert!(inflate.output.get(&(start..plain.len() as u64)) == expected);
    }
}
