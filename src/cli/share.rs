//! `ndpeek share`

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use super::input::FieldArgs;
use super::output::{OutputFile, OutputFolder};
use super::published::Published;
use super::{Outcome, site};
use crate::client::{Bundle, Pool};
use crate::engine::jobs::{Describe, PackFile};
use crate::engine::{Location, Place};
use crate::export::Sink;
use crate::export::share::{opening_on, unfit};
use crate::model::FieldPath;
use crate::view::setting::Settings;
use crate::view::{SharedView, headless};
use crate::{Error, Result, link};

const DATA_FOLDER: &str = "data";

#[derive(clap::Args)]
pub struct ShareArgs {
    #[command(flatten)]
    field: FieldArgs,
    /// NAME.html for one self-contained page, or FOLDER/ for a static site
    #[arg(long, short)]
    output: PathBuf,
    /// The view to open on, as it stands in a link: 'path=/loss&view=line'
    #[arg(long, default_value = "", hide_default_value = true)]
    view: String,
}

impl ShareArgs {
    pub async fn run(self, pool: &Pool) -> Result<Outcome> {
        let is_folder = self.output.to_string_lossy().ends_with(std::path::is_separator) || self.output.is_dir();
        let is_html =
            |extension: &std::ffi::OsStr| ["html", "htm"].iter().any(|html| extension.eq_ignore_ascii_case(html));
        if !is_folder && !self.output.extension().is_some_and(is_html) {
            let refusal = "the output must end in .html for one page, or in / for a static site";
            return Err(Error::Request(refusal.to_owned()).within(self.output.display()));
        }
        if is_folder {
            self.write_site(pool).await?
        } else {
            self.write_page(pool).await?
        }
        Ok(Outcome::Success)
    }

    /// Refuses what the recipient could not open, and a folder that would give away more than itself.
    async fn bundle(&self, pool: &Pool) -> Result<Bundle> {
        let place = self.field.place();
        pool.run(&Describe(place.clone())).await?;
        if let Location::Path(folder) = &place.document.location
            && folder.is_dir()
        {
            Published::new(folder)?.files()?;
            let top = folder.canonicalize()?;
            let output = std::path::absolute(&self.output)?;
            if output.ancestors().find_map(|above| above.canonicalize().ok()).is_some_and(|real| real.starts_with(top))
            {
                return Err(Error::Request("the output would be inside the folder that it shares".to_owned()));
            }
        }
        let mut settings = self.field.settings(&self.view);
        let shown = settings
            .0
            .get(link::key::PATH)
            .map_or_else(|| place.clone(), |path| place.document.at(FieldPath::typed(path)));
        let shared = self.shared_view(pool, &shown, &settings).await?;
        settings.change(shared.iter().flat_map(|shared| shared.changes.clone()).collect());
        settings.0.remove(link::key::PATH);
        let has_path = !shown.path.is_root() || link::parse(&self.view).iter().any(|(key, _)| key == link::key::PATH);
        let path = has_path.then(|| (link::key::PATH.to_owned(), shown.path.to_string()));
        let pairs = path.into_iter().chain(settings.0).collect();
        Bundle::new(pool, &[place.document], &place.path, shared.map(|shared| shared.array), pairs).await
    }

    /// With `--expr`, only the value is shared. A part of a file takes the labels of its array along.
    async fn shared_view(&self, pool: &Pool, shown: &Place, settings: &Settings) -> Result<Option<SharedView>> {
        if let Some(value) = self.field.describe_value(pool).await? {
            let snapshot = headless::frame(pool, &self.field.place(), &value, settings).await?;
            return Ok(Some(snapshot.shared_expression()));
        }
        let scope = &self.field.path;
        if scope.is_root() || !shown.path.starts_with(scope) {
            return Ok(None);
        }
        let description = headless::describe(pool, shown, settings).await?;
        if description.derivation.expr.common_ancestor(&shown.path).keys().len() < scope.keys().len() {
            return Err(Error::Request(format!("the view's expression needs fields from outside {scope}")));
        }
        match description.array {
            Some(_) => Ok(Some(headless::frame(pool, shown, &description, settings).await?.shared_field())),
            None => Ok(None),
        }
    }

    async fn write_page(&self, pool: &Pool) -> Result<()> {
        let mut output = OutputFile::create(&self.output, self.field.file.as_ref())?;
        let bundle = self.bundle(pool).await.map_err(|error| self.field.blame(error))?;
        let site = site::load()?;
        let job = bundle.into_page(pool, async |name| site.get(name).cloned().ok_or_else(|| unfit(name))).await;
        let job = job.map_err(|error| self.field.blame(error))?;
        pool.run_on(0, &job, async |bytes| output.write(bytes).await).await.map_err(|error| self.field.blame(error))?;
        output.finish()
    }

    async fn write_site(&self, pool: &Pool) -> Result<()> {
        let bundle = self.bundle(pool).await.map_err(|error| self.field.blame(error))?;
        let output = OutputFolder::create(&self.output)?;
        let mut site = site::load()?;
        let index = opening_on(&site, &bundle.site_view(DATA_FOLDER))?;
        site.insert("index.html".to_owned(), index.into());
        // Without this, GitHub Pages leaves out names that begin with a dot or an underscore.
        site.insert(".nojekyll".to_owned(), "".into());
        for (name, bytes) in &site {
            create(&output.draft().join(name))?.write_all(bytes)?;
        }
        for (name, excerpt) in bundle.files {
            let mut file = create(&output.draft().join(DATA_FOLDER).join(name))?;
            let written = pool.run_on(0, &PackFile(excerpt), async |bytes| Ok(file.write_all(&bytes)?)).await;
            written.map_err(|error| self.field.blame(error))?;
        }
        output.finish()
    }
}

fn create(path: &Path) -> Result<File> {
    fs::create_dir_all(path.parent().unwrap_or(path))?;
    Ok(File::create_new(path)?)
}
