//! `ndpeek figure`

use std::path::PathBuf;

use super::Outcome;
use super::input::FieldArgs;
use super::output::OutputFile;
use crate::client::Pool;
use crate::engine::jobs::FindDefaultPath;
use crate::export::Sink;
use crate::model::FieldPath;
use crate::view::headless;
use crate::{Error, Result, link};

#[derive(clap::Args)]
pub struct FigureArgs {
    #[command(flatten)]
    field: FieldArgs,
    /// The view, as it stands in a link: 'slice=0,3&colours=magma'
    #[arg(long, default_value = "", hide_default_value = true)]
    view: String,
    /// The .svg file to write
    #[arg(long, short)]
    output: PathBuf,
}

impl FigureArgs {
    pub async fn run(self, pool: &Pool) -> Result<Outcome> {
        if !self.output.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("svg")) {
            return Err(Error::Request("the output must end in .svg".to_owned()).within(self.output.display()));
        }
        let mut output = OutputFile::create(&self.output, self.field.file.as_ref())?;
        let svg = self.svg(pool).await.map_err(|error| self.field.blame(error))?;
        output.write(svg.into()).await?;
        output.finish().map(|()| Outcome::Success)
    }

    async fn svg(&self, pool: &Pool) -> Result<String> {
        let settings = self.field.settings(&self.view);
        let mut place = self.field.place();
        if place.path.is_root() {
            place.path = match settings.0.get(link::key::PATH) {
                Some(path) => FieldPath::typed(path),
                None => pool.run(&FindDefaultPath(place.document.clone())).await?,
            };
        }
        Ok(headless::figure(pool, &place, &settings).await.map_err(|error| place.blame(error))?.to_svg())
    }
}
