//! A gzip file: any number of deflate streams end to end, each with a header and a checksum.

use super::decoder::{DecodeStep, Decoder};
use super::inflate::Inflate;
use crate::Result;

/// `None` between two streams.
#[derive(Default)]
pub struct Gzip(Option<Inflate>);

impl Decoder for Gzip {
    fn decode(&mut self, input: &[u8], output: &mut [u8]) -> Result<DecodeStep> {
        let padding = input.iter().take_while(|byte| self.0.is_none() && **byte == 0).count();
        let stream = match &mut self.0 {
            Some(stream) => stream,
            None if padding > 0 || input.is_empty() => {
                return Ok(DecodeStep { consumed: padding, produced: 0, ended: input.is_empty() });
            }
            none => none.insert(Inflate::of_gzip()?),
        };
        let step = stream.decode(input, output)?;
        if step.ended {
            self.0 = None;
        }
        Ok(DecodeStep { ended: false, ..step })
    }

    fn fork(&self) -> Option<Box<dyn Decoder>> {
        let stream = if let Some(stream) = &self.0 { Some(stream.copy()?) } else { None };
        Some(Box::new(Self(stream)))
    }

    fn memory_bytes(&self) -> usize {
        self.0.as_ref().map_or(0, Inflate::memory_bytes)
    }
}
