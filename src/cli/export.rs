//! `ndpeek export`

use std::path::PathBuf;

use super::input::FieldArgs;
use super::output::OutputFile;
use super::{Outcome, terminal};
use crate::Result;
use crate::analysis::Expression;
use crate::client::Pool;
use crate::engine::jobs::{Export, ListCaveats};
use crate::export::{Colours, Format, Sink};
use crate::model::Slice;

#[derive(clap::Args)]
pub struct ExportArgs {
    #[command(flatten)]
    field: FieldArgs,
    /// Part of an array, as NumPy indexes it ('3, :, 10:20'), or some rows of a table (':1000')
    #[arg(long, allow_hyphen_values = true)]
    slice: Option<Slice>,
    /// The file to write: .npy, .npz, .zanj, .csv, .json, .jsonl or .png
    #[arg(long, short)]
    output: PathBuf,
}

impl ExportArgs {
    pub async fn run(self, pool: &Pool) -> Result<Outcome> {
        let extension = self.output.extension().unwrap_or_default().to_string_lossy();
        let format = extension.parse::<Format>().map_err(|error| error.within(self.output.display()))?;
        let mut output = OutputFile::create(&self.output, self.field.file.as_ref())?;
        let expression = Expression { slice: self.slice.unwrap_or_default(), ..Expression::default() };
        let job = Export {
            subject: self.field.place().through(expression),
            query: None,
            format,
            colours: Colours::default(),
        };
        let written = pool.run_on(0, &job, async |bytes| output.write(bytes).await).await;
        written.map_err(|error| self.field.blame(error))?;
        let caveats = pool.run(&ListCaveats(job.subject)).await?;
        output.finish()?;
        terminal::mention(&self.field.file, &caveats);
        Ok(Outcome::Success)
    }
}
