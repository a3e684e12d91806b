//! Raw inflate that can be copied in mid-stream. Only zlib-rs's C interface offers the copy, hence `unsafe`.
#![allow(unsafe_code)]

use libz_rs_sys as zlib;

use super::decoder::{Decoder, Step, corrupt};
use crate::{Error, Result};

/// Negative for a stream with no header.
const WINDOW_BITS: i32 = -15;
/// 16 more than the window's, for a gzip header and checksum.
const GZIP_WINDOW_BITS: i32 = 31;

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
}

impl Decoder for Inflate {
    fn decode(&mut self, input: &[u8], output: &mut [u8]) -> Result<Step> {
        let clamped = |length: usize| u32::try_from(length).unwrap_or(u32::MAX);
        let (available_in, available_out) = (clamped(input.len()), clamped(output.len()));
        (self.0.next_in, self.0.avail_in) = (input.as_ptr(), available_in);
        (self.0.next_out, self.0.avail_out) = (output.as_mut_ptr(), available_out);
        // SAFETY: the stream is initialised, and both pointers were just set from live slices of those lengths.
        let code = unsafe { zlib::inflate(&mut *self.0, zlib::Z_NO_FLUSH) };
        if !matches!(code, zlib::Z_OK | zlib::Z_STREAM_END | zlib::Z_BUF_ERROR) {
            return Err(corrupt("deflate"));
        }
        Ok(Step {
            consumed: (available_in - self.0.avail_in) as usize,
            produced: (available_out - self.0.avail_out) as usize,
            ended: code == zlib::Z_STREAM_END,
        })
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
