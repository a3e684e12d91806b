//! A zip written front to back, and safe names for its members.

use std::collections::HashMap;
use std::io::Write;

use async_trait::async_trait;
use bytes::Bytes;
use zip::write::{SimpleFileOptions, StreamWriter};
use zip::{CompressionMethod, ZipWriter};
use zlib_rs::{DeflateConfig, ReturnCode, compress_slice};

use super::sink::{Outbox, Sink};
use crate::{Error, Result, human, limits};

/// Higher levels take twice as long, and gain next to nothing on numbers.
const DEFLATE_LEVEL: i32 = 2;
/// A member's first bytes are held back until there are this many, to see whether it is worth deflating.
const SAMPLE_BYTES: usize = 256 << 10;
const TRIAL_BYTES: usize = 32 << 10;
const NAME_CHARACTERS: usize = 1000;

/// As a sink, it takes the bytes of the member last started.
pub struct ArchiveWriter<'a> {
    zip: ZipWriter<StreamWriter<Outbox>>,
    outbox: Outbox,
    compresses: bool,
    /// The name and the first bytes of a member whose header is yet to be written.
    held: Option<(String, Vec<u8>)>,
    sink: &'a mut dyn Sink,
}

impl<'a> ArchiveWriter<'a> {
    pub fn stored(sink: &'a mut dyn Sink) -> Self {
        let outbox = Outbox::default();
        Self { zip: ZipWriter::new_stream(outbox.clone()), outbox, compresses: false, held: None, sink }
    }

    pub fn deflated(sink: &'a mut dyn Sink) -> Self {
        Self { compresses: true, ..Self::stored(sink) }
    }

    pub fn start(&mut self, name: &str) -> Result<()> {
        self.release()?;
        self.held = Some((name.to_owned(), Vec::new()));
        Ok(())
    }

    pub async fn finish(mut self) -> Result<()> {
        self.release()?;
        self.zip.finish().map_err(|error| Error::Io(error.to_string()))?;
        self.sink.write(self.outbox.take()).await
    }

    fn release(&mut self) -> Result<()> {
        let Some((name, bytes)) = self.held.take() else { return Ok(()) };
        // Any member may pass 4 GiB, and a header that has gone out cannot be changed.
        let options = SimpleFileOptions::default().large_file(true);
        let options = match self.compresses && !is_noise(&bytes) {
            true => {
                options.compression_method(CompressionMethod::DEFLATE).compression_level(Some(DEFLATE_LEVEL.into()))
            }
            false => options.compression_method(CompressionMethod::STORE),
        };
        self.zip.start_file(name, options).map_err(|error| Error::Io(error.to_string()))?;
        Ok(self.zip.write_all(&bytes)?)
    }
}

/// Whether a large member would shrink by under an eighth, as trained weights do. Storing such a one makes it several
/// times as fast to write and to read.
fn is_noise(beginning: &[u8]) -> bool {
    beginning.len() >= SAMPLE_BYTES && {
        let trial = &beginning[beginning.len() - TRIAL_BYTES..];
        let mut room = vec![0; TRIAL_BYTES / 8 * 7];
        compress_slice(&mut room, trial, DeflateConfig::new(DEFLATE_LEVEL)).1 != ReturnCode::Ok
    }
}

#[async_trait(?Send)]
impl Sink for ArchiveWriter<'_> {
    async fn write(&mut self, bytes: Bytes) -> Result<()> {
        match &mut self.held {
            Some((_, held)) => held.extend_from_slice(&bytes),
            None => self.zip.write_all(&bytes)?,
        }
        if self.held.as_ref().is_some_and(|(_, held)| held.len() >= SAMPLE_BYTES) {
            self.release()?;
        }
        self.sink.write(self.outbox.take()).await
    }
}

/// The names given out so far, each with how often it was asked for.
#[derive(Default)]
pub struct MemberNames(HashMap<String, u64>);

impl MemberNames {
    /// A name like `wanted` that is new, and that no unzipping can lead out of its folder.
    pub fn claim(&mut self, wanted: &str, extension: &str) -> Result<String> {
        let stem = confined(&wanted.chars().take(NAME_CHARACTERS).collect::<String>());
        let mut name = format!("{stem}.{extension}");
        while let Some(uses) = self.0.get_mut(&name) {
            *uses += 1;
            name = format!("{} ({uses}).{extension}", &name[..name.len() - extension.len() - 1]);
        }
        self.0.insert(name.clone(), 1);
        limits::check_members(self.0.len() as u64)?;
        Ok(name)
    }
}

/// As a member's name, it leads out of no folder on any system, and steers no terminal that lists it.
pub fn confined(name: &str) -> String {
    let name = name.replace(|character| human::is_steering(character) || character == '\\', "_").replace("../", "__/");
    let is_absolute = name.starts_with('/') || name.get(1..3) == Some(":/");
    if is_absolute { format!("_{name}") } else { name }
}
