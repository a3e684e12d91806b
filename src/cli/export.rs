//! `ndpeek export`

use std::path::PathBuf;

use super::Outcome;
use super::input::Field;
use super::output::OutputFile;
use crate::Result;
use crate::export::{self, Format};
use crate::format::Readers;
use crate::model::Slice;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    field: Field,
    /// Part of an array, as NumPy indexes it: '3, :, 10:20'
    #[arg(long, allow_hyphen_values = true)]
    slice: Option<Slice>,
    /// The file to write: .npy, .npz, .zanj, .csv, .json or .jsonl
    #[arg(long, short)]
    output: PathBuf,
}

impl Arguments {
    pub async fn run(self, readers: Readers) -> Result<Outcome> {
        let extension = self.output.extension().unwrap_or_default().to_string_lossy();
        let format = extension.parse::<Format>().map_err(|error| error.within(self.output.display()))?;
        let mut output = OutputFile::create(&self.output, &[&self.field.file])?;
        let node = self.field.open(readers).await?;
        let (slice, name) = (self.slice.unwrap_or_default(), self.field.path.last().unwrap_or("data"));
        let written = export::write(format, &node, &slice, name, &mut output);
        written.await.map_err(|error| self.field.blame(error))?;
        output.finish()?;
        Ok(Outcome::Success)
    }
}
