//! Inflate that can be copied or resumed in mid-stream. Only zlib-rs's C interface offers that, hence `unsafe`.
#![allow(unsafe_code)]

use libz_rs_sys as zlib;

use super::decoder::{DecodeStep, Decoder, corrupt};
use super::input::CompressedInput;
use crate::{Error, Result};

/// Negative for a stream with no header.
const WINDOW_BITS: i32 = -15;
/// 16 more than the window's, for a gzip header and checksum.
const GZIP_WINDOW_BITS: i32 = 31;

pub const WINDOW_BYTES: usize = 32 << 10;

/// Boxed, since zlib forbids moving a stream.
pub struct Inflate(Box<zlib::z_stream>);

impl Inflate {
    pub fn new() -> Result<Self> {
        Self::with_window(WINDOW_BITS)
    }

    pub fn of_gzip() -> Result<Self> {
        Self::with_window(GZIP_WINDOW_BITS)
    }

    fn with_window(bits: i32) -> Result<Self> {
        let mut stream = Box::<zlib::z_stream>::default();
        let size = size_of::<zlib::z_stream>() as i32;
        // SAFETY: the stream is fresh, and the version and size are the library's own.
        let code = unsafe { zlib::inflateInit2_(&mut *stream, bits, zlib::zlibVersion(), size) };
        if code == zlib::Z_OK { Ok(Self(stream)) } else { Err(Error::Io("out of memory".to_owned())) }
    }

    pub fn copy(&self) -> Option<Self> {
        let mut copy = Box::<zlib::z_stream>::default();
        // SAFETY: the source is initialised and distinct from the copy. Its stale buffer pointers are copied but
        // never followed, since `decode` sets them afresh.
        let code = unsafe { zlib::inflateCopy(&mut *copy, &*self.0) };
        (code == zlib::Z_OK).then(|| Self(copy))
    }

    /// One that starts at the block at `bit` of a raw stream, after the output `window`, and where its input begins.
    pub async fn resume(stored: &CompressedInput, bit: u64, window: &[u8]) -> Result<(Self, u64)> {
        let mut inflate = Self::new()?;
        let skipped = (bit % 8) as i32;
        let first = i32::from(*stored.next(bit / 8, 1).await?.first().ok_or_else(|| corrupt("deflate"))?);
        let window = &window[window.len().saturating_sub(WINDOW_BYTES)..];
        // SAFETY: the stream is initialised, and the pointer and length are those of a live slice, which is copied.
        let codes = unsafe {
            let stream = &raw mut *inflate.0;
            [
                zlib::inflateSetDictionary(stream, window.as_ptr(), window.len() as u32),
                zlib::inflatePrime(stream, 8 - skipped, first >> skipped),
            ]
        };
        if codes == [zlib::Z_OK; 2] { Ok((inflate, bit / 8 + 1)) } else { Err(corrupt("deflate")) }
    }

    /// If it has stopped between two blocks, how many bits it has consumed of the second.
    pub fn bits_past_block(&self) -> Option<u64> {
        const AFTER_LAST_BLOCK: i32 = 64;
        const BETWEEN_BLOCKS: i32 = 128;
        let state = self.0.data_type;
        (state & (BETWEEN_BLOCKS | AFTER_LAST_BLOCK) == BETWEEN_BLOCKS).then_some((state % 64) as u64)
    }

    /// Appends up to `limit` bytes to `output` without zeroing them first, and can stop at the end of a block.
    pub fn append(&mut self, input: &[u8], output: &mut Vec<u8>, limit: usize, block_end: bool) -> Result<DecodeStep> {
        output.reserve(limit);
        let flush = if block_end { zlib::Z_BLOCK } else { zlib::Z_NO_FLUSH };
        // SAFETY: `limit` bytes of spare capacity were just reserved, and inflate writes all that it says it produced.
        unsafe {
            let step = self.inflate(input, output.as_mut_ptr().add(output.len()), limit, flush)?;
            output.set_len(output.len() + step.produced);
            Ok(step)
        }
    }

    /// # Safety
    /// `output` must be valid for writing `room` bytes.
    unsafe fn inflate(&mut self, input: &[u8], output: *mut u8, room: usize, flush: i32) -> Result<DecodeStep> {
        let clamped = |length: usize| u32::try_from(length).unwrap_or(u32::MAX);
        let available_in = clamped(input.len());
        let available_out = clamped(room);
        (self.0.next_in, self.0.avail_in) = (input.as_ptr(), available_in);
        (self.0.next_out, self.0.avail_out) = (output, available_out);
        // SAFETY: the stream is initialised, and both pointers were just set, each with no more than its length.
        let code = unsafe { zlib::inflate(&mut *self.0, flush) };
        if !matches!(code, zlib::Z_OK | zlib::Z_STREAM_END | zlib::Z_BUF_ERROR) {
            return Err(corrupt("deflate"));
        }
        Ok(DecodeStep {
            consumed: (available_in - self.0.avail_in) as usize,
            produced: (available_out - self.0.avail_out) as usize,
            ended: code == zlib::Z_STREAM_END,
        })
    }
}

impl Decoder for Inflate {
    fn decode(&mut self, input: &[u8], output: &mut [u8]) -> Result<DecodeStep> {
        // SAFETY: the pointer and length are those of a live slice.
        unsafe { self.inflate(input, output.as_mut_ptr(), output.len(), zlib::Z_NO_FLUSH) }
    }

    fn fork(&self) -> Option<Box<dyn Decoder>> {
        Some(Box::new(self.copy()?))
    }

    fn memory_bytes(&self) -> usize {
        48 << 10
    }
}

impl Drop for Inflate {
    fn drop(&mut self) {
        // SAFETY: the stream is initialised, and is not used again.
        unsafe { zlib::inflateEnd(&mut *self.0) };
    }
}
