//! `ndpeek export`

use std::path::PathBuf;

use super::input::FieldArgs;
use super::output::OutputFile;
use super::{Outcome, terminal};
use crate::Result;
use crate::analysis::expr::{Expr, Step};
use crate::client::{self, Pool};
use crate::engine::jobs::{Export, ListCaveats};
use crate::export::{Colours, Format, Sink};
use crate::model::Slice;
use crate::view::setting::Setting;
use crate::view::{ViewKind, headless, keys};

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
        let job = self.job(pool, format).await.map_err(|error| self.field.blame(error))?;
        let written = pool.run_on(0, &job, async |bytes| output.write(bytes).await).await;
        written.map_err(|error| self.field.blame(error))?;
        let caveats = pool.run(&ListCaveats(job.subject)).await?;
        output.finish()?;
        terminal::mention(&self.field.file, &caveats);
        Ok(Outcome::Success)
    }

    async fn job(&self, pool: &Pool, format: Format) -> Result<Export> {
        let place = self.field.place();
        let value = self.field.describe_value(pool).await?;
        let slice = self.slice.clone().unwrap_or_default();
        let expr = value.as_ref().map_or(Expr::X, |value| value.derivation.expr.clone());
        let subject = place.through(if slice.0.is_empty() { expr } else { expr.then(Step::Index(slice)) });
        client::prepare(pool, &subject).await?;
        let colours = if format == Format::Png { self.colours(pool).await? } else { Colours::default() };
        Ok(Export { subject, query: None, format, colours })
    }

    /// As in the page, where a slice has those of its whole array.
    async fn colours(&self, pool: &Pool) -> Result<Colours> {
        let place = self.field.place();
        let mut settings = self.field.settings("");
        let description = headless::describe(pool, &place, &settings).await?;
        let Some(array) = description.array.as_ref().filter(|array| array.has_numbers() && !array.shape.contains(&0))
        else {
            return Ok(Colours::default());
        };
        let spans = self.slice.clone().unwrap_or_default().resolve(&array.shape).map_err(|error| place.blame(error))?;
        let has_channels = spans.iter().filter(|span| span.keeps_axis && span.count > 1).count() > 2;
        let kind = if has_channels { ViewKind::Image } else { ViewKind::Heatmap };
        settings.change(vec![keys::VIEW.to(kind.to_text()), keys::SLICE.to(self.slice.clone()), keys::FILL.to(true)]);
        Ok(headless::frame(pool, &place, &description, &settings).await?.coloured(pool).await?.colours())
    }
}
