//! A zip written front to back, and safe names for its members.

use std::collections::HashMap;
use std::io::Write;

use async_trait::async_trait;
use bytes::Bytes;
use zip::write::{SimpleFileOptions, StreamWriter};
use zip::{CompressionMethod, ZipWriter};

use super::sink::{Outbox, Sink};
use crate::{Error, Result, limits};

/// Higher levels take twice as long, and gain next to nothing on numbers.
const DEFLATE_LEVEL: i64 = 2;
const NAME_CHARACTERS: usize = 1000;

/// As a sink, it takes the bytes of the member last started.
pub struct Archive<'a> {
    zip: ZipWriter<StreamWriter<Outbox>>,
    outbox: Outbox,
    options: SimpleFileOptions,
    sink: &'a mut dyn Sink,
}

impl<'a> Archive<'a> {
    pub fn new(method: CompressionMethod, sink: &'a mut dyn Sink) -> Self {
        let level = (method == CompressionMethod::DEFLATE).then_some(DEFLATE_LEVEL);
        // Any member may pass 4 GiB, and a header that has gone out cannot be changed.
        let options = SimpleFileOptions::default().compression_method(method).compression_level(level).large_file(true);
        let outbox = Outbox::default();
        Self { zip: ZipWriter::new_stream(outbox.clone()), outbox, options, sink }
    }

    pub fn start(&mut self, name: &str) -> Result<()> {
        self.zip.start_file(name, self.options).map_err(|error| Error::Io(error.to_string()))
    }

    pub async fn finish(self) -> Result<()> {
        self.zip.finish().map_err(|error| Error::Io(error.to_string()))?;
        self.sink.write(self.outbox.take()).await
    }
}

#[async_trait(?Send)]
impl Sink for Archive<'_> {
    async fn write(&mut self, bytes: Bytes) -> Result<()> {
        self.zip.write_all(&bytes)?;
        self.sink.write(self.outbox.take()).await
    }
}

/// The names given out so far, each with how often it was asked for.
#[derive(Default)]
pub struct Names(HashMap<String, u64>);

impl Names {
    /// A name like `wanted` that is new, and that no unzipping can lead out of its folder.
    pub fn claim(&mut self, wanted: &str, extension: &str) -> Result<String> {
        let stem = confined(wanted);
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

fn confined(name: &str) -> String {
    let harmless = |character: char| if character.is_control() || character == '\\' { '_' } else { character };
    let name: String = name.chars().take(NAME_CHARACTERS).map(harmless).collect();
    let name = name.replace("../", "__/");
    let is_absolute = name.starts_with('/') || name.get(1..3) == Some(":/");
    if is_absolute { format!("_{name}") } else { name }
}
