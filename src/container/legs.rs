//! A deflate stream as a [`Relay`].
//!
//! A guess starts at what looks like a block's header, with a window of zeros. Bytes copied from that window are
//! wrong, but in data with few repeats, such as weights, they soon die out. With the baton the leg is decoded again
//! until a whole window agrees with the guess. Inflate has no other memory, so from there on the guess is right.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::ops::Range;
use std::rc::Rc;

use async_trait::async_trait;
use bytes::{Buf, Bytes};

use super::inflate::{Inflate, WINDOW_BYTES};
use super::stored::{Stored, Stretch};
use crate::source::cache::Shelf;
use crate::source::{Baton, Relay};
use crate::task;

/// About how much output a leg has. The first is shorter, so that a picture starts soon.
const LEG_BYTES: u64 = 9 << 20;
const FIRST_LEG_SHARE: u64 = 8;
/// A leg that has this much ends with its block. One that has twice this is given up.
const FULL_LEG_BYTES: usize = 11 << 20;
/// In data that compresses better than this, wrong bytes are copied on for ever.
const MOST_GUESSABLE_RATIO: f64 = 1.6;
const SEARCHED_BYTES: u64 = 192 << 10;
/// Read along with a leg, for its last block and for the tile that straddles its end.
const OVERRUN_BYTES: u64 = 640 << 10;
const INPUT_STEP_BYTES: u64 = 1 << 20;
const OUTPUT_STEP_BYTES: Range<usize> = 64 << 10..1 << 20;
const MOST_BATONS: usize = 1024;
const SLOT: u64 = 0;

pub struct Legs {
    stored: Rc<Stored>,
    size: u64,
    /// By position.
    batons: RefCell<BTreeMap<u64, Baton>>,
    guessed: Shelf<Leg>,
    /// Of the latest leg.
    pub output: Stretch,
}

struct Leg {
    bits: Range<u64>,
    output: Vec<u8>,
}

impl Legs {
    pub fn new(stored: Rc<Stored>, size: u64) -> Self {
        Self { stored, size, batons: RefCell::default(), guessed: Shelf::default(), output: Stretch::default() }
    }

    pub fn baton_before(&self, position: u64) -> Option<Baton> {
        self.batons.borrow().range(..=position).next_back().map(|(_, baton)| baton.clone())
    }

    /// The stored byte after which a leg ends with its block.
    fn end_of(&self, leg: u64) -> u64 {
        let output = u128::from(leg * LEG_BYTES + LEG_BYTES / FIRST_LEG_SHARE);
        (output * u128::from(self.stored.size()) / u128::from(self.size.max(1))).min(self.stored.size().into()) as u64
    }

    async fn decode(&self, bit: u64, window: &[u8], end: u64, mut guess: Option<Leg>) -> Option<Leg> {
        let (mut inflate, mut consumed) = Inflate::resume(&self.stored, bit, window).await.ok()?;
        let (mut input, mut output) =
            (Bytes::new(), Vec::with_capacity(if guess.is_some() { 0 } else { FULL_LEG_BYTES }));
        loop {
            if input.is_empty() {
                input = self.stored.next(consumed, INPUT_STEP_BYTES).await.ok()?;
            }
            let room = (output.len() / 2).clamp(OUTPUT_STEP_BYTES.start, OUTPUT_STEP_BYTES.end);
            let is_ending = consumed >= end || output.len() >= FULL_LEG_BYTES;
            let offered = if is_ending { input.len() } else { (end - consumed).min(input.len() as u64) as usize };
            let step = inflate.append(&input[..offered], &mut output, room, is_ending).ok()?;
            input.advance(step.consumed);
            consumed += step.consumed as u64;

            let filled = output.len();
            let window = filled.saturating_sub(WINDOW_BYTES)..filled;
            let agrees = |guess: &mut Leg| {
                window.len() == WINDOW_BYTES && guess.output.get(window.clone()) == Some(&output[window])
            };
            if let Some(mut guess) = guess.take_if(agrees) {
                guess.output[..filled].copy_from_slice(&output);
                return Some(guess);
            }
            if let Some(unused) = if step.ended { Some(0) } else { inflate.bits_past_block().filter(|_| is_ending) } {
                return Some(Leg { bits: bit..8 * consumed - unused, output });
            }
            if step.consumed + step.produced == 0 || filled > 2 * FULL_LEG_BYTES {
                return None;
            }
            task::pace().await;
        }
    }
}

#[async_trait(?Send)]
impl Relay for Legs {
    fn length(&self) -> u64 {
        self.size
    }

    async fn guess(&self, leg: u64) {
        self.output.clear();
        let start = leg.checked_sub(1).map_or(0, |before| self.end_of(before));
        self.stored.hold(start..self.end_of(leg) + OVERRUN_BYTES).await;
        if leg == 0 || self.size as f64 > self.stored.size() as f64 * MOST_GUESSABLE_RATIO {
            return;
        }
        let bytes = self.stored.next(start, SEARCHED_BYTES).await.unwrap_or_default();
        for bit in (0..8 * bytes.len()).filter(|bit| could_start_block(&bytes[bit / 8..], bit % 8)) {
            // Most false starts fail at once, before they are worth a leg's memory.
            if !survives(&self.stored, 8 * start + bit as u64).await {
                continue;
            }
            if let Some(guess) = self.decode(8 * start + bit as u64, &[0; WINDOW_BYTES], self.end_of(leg), None).await {
                let bytes = guess.output.capacity();
                return self.guessed.put(SLOT, Rc::new(guess), bytes);
            }
        }
    }

    async fn run(&self, leg: u64, baton: Baton) -> Option<Baton> {
        self.output.clear();
        self.keep(baton.clone());
        if leg == 0 {
            self.guess(leg).await;
        }
        let guess = self.guessed.take(SLOT).and_then(Rc::into_inner).filter(|guess| guess.bits.start == baton.bit);
        let Leg { bits, output } = self.decode(baton.bit, &baton.window, self.end_of(leg), guess).await?;
        let recent = [&baton.window, &output[output.len().saturating_sub(WINDOW_BYTES)..]].concat();
        let window = Bytes::copy_from_slice(&recent[recent.len().saturating_sub(WINDOW_BYTES)..]);
        let next = Baton { bit: bits.end, position: baton.position + output.len() as u64, window };
        self.output.put(baton.position, output.into());
        self.keep(next.clone());
        // A stream that ends before its stated size would be passed on for ever.
        (next.position >= self.size || next.bit < 8 * self.stored.size().saturating_sub(1))
            .then_some(next)
            .filter(|next| next.bit > baton.bit)
    }

    fn keep(&self, baton: Baton) {
        let mut batons = self.batons.borrow_mut();
        if batons.len() == MOST_BATONS {
            *batons = std::mem::take(&mut *batons).into_iter().step_by(2).collect();
        }
        batons.insert(baton.position, baton);
    }
}

async fn survives(stored: &Stored, bit: u64) -> bool {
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
