//! `ndpeek export`

use std::path::PathBuf;

use super::Outcome;
use super::input::Field;
use super::output::OutputFile;
use crate::Result;
use crate::export::npy;
use crate::format::Readers;
use crate::model::Slice;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    field: Field,
    /// Part of an array, as NumPy indexes it: '3, :, 10:20'
    #[arg(long, allow_hyphen_values = true)]
    slice: Option<Slice>,
    /// The file to write
    #[arg(long, short)]
    output: PathBuf,
}

impl Arguments {
    pub async fn run(self, readers: Readers) -> Result<Outcome> {
        let mut output = OutputFile::create(&self.output, &[&self.field.file])?;
        let node = self.field.open(readers).await?;
        let written = async {
            let array = node.as_array().await?.ok_or(crate::Error::Request("this is not an array".to_owned()))?;
            npy::Npy::of(array.slice(&self.slice.unwrap_or_default())?).await?.write(&mut output).await
        };
        written.await.map_err(|error| self.field.blame(error))?;
        output.finish()?;
        Ok(Outcome::Success)
    }
}
