//! `ndpeek share`

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use super::input::Field;
use super::output::{OutputFile, OutputFolder};
use super::published::Published;
use super::{Outcome, site};
use crate::engine::jobs::{Describe, NameParcel, PackFile, PackPage};
use crate::engine::{Location, Pool};
use crate::export::Sink;
use crate::export::share::opening_on;
use crate::source::address::encode;
use crate::{Error, Result, link};

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    field: Field,
    /// NAME.html for one self-contained page, or FOLDER/ for a static site
    #[arg(long, short)]
    output: PathBuf,
    /// The view to open on, as it stands in a link: 'path=/loss&view=line'
    #[arg(long, default_value = "", hide_default_value = true)]
    view: String,
}

impl Arguments {
    pub async fn run(self, pool: &Pool) -> Result<Outcome> {
        let is_folder = self.output.to_string_lossy().ends_with(std::path::is_separator) || self.output.is_dir();
        let is_html =
            |extension: &std::ffi::OsStr| ["html", "htm"].iter().any(|html| extension.eq_ignore_ascii_case(html));
        if !is_folder && !self.output.extension().is_some_and(is_html) {
            let refusal = "the output must end in .html for one page, or in / for a static site";
            return Err(Error::Request(refusal.to_owned()).within(self.output.display()));
        }
        let name = self.checked_name(pool).await.map_err(|error| self.field.blame(error))?;
        if is_folder {
            self.write_site(pool, &name).await?
        } else {
            self.write_page(pool, &name).await?
        }
        Ok(Outcome::Success)
    }

    /// Refuses what the recipient could not open, and a folder that would give away more than itself.
    async fn checked_name(&self, pool: &Pool) -> Result<String> {
        let place = self.field.place();
        pool.run(&Describe(place.clone())).await?;
        if let Location::Path(folder) = &place.document.location
            && folder.is_dir()
        {
            Published::new(folder)?.files()?;
            let (top, output) = (folder.canonicalize()?, std::path::absolute(&self.output)?);
            if output.ancestors().find_map(|above| above.canonicalize().ok()).is_some_and(|real| real.starts_with(top))
            {
                return Err(Error::Request("the output would be inside the folder that it shares".to_owned()));
            }
        }
        pool.run(&NameParcel(place)).await
    }

    fn view(&self, key: &str, source: String) -> Vec<(String, String)> {
        let mut view = link::parse(&self.view);
        view.retain(|(key, _)| !link::names_source(key));
        if !self.field.path.is_root() && view.iter().all(|(key, _)| key != "path") {
            view.insert(0, ("path".to_owned(), self.field.path.to_string()));
        }
        view.insert(0, (key.to_owned(), source));
        view
    }

    async fn write_page(&self, pool: &Pool, name: &str) -> Result<()> {
        let mut output = OutputFile::create(&self.output, &[&self.field.file])?;
        let files = vec![(name.to_owned(), self.field.place())];
        let job = PackPage { site: site::load()?, files, view: self.view("file", name.to_owned()) };
        pool.run_on(0, &job, async |bytes| output.write(bytes).await).await.map_err(|error| self.field.blame(error))?;
        output.finish()
    }

    async fn write_site(&self, pool: &Pool, name: &str) -> Result<()> {
        let (output, mut site) = (OutputFolder::create(&self.output)?, site::load()?);
        let index = opening_on(&site, &self.view("src", format!("data/{}", encode(name))))?;
        site.insert("index.html".to_owned(), index.into());
        // Without this, GitHub Pages leaves out names that begin with a dot or an underscore.
        site.insert(".nojekyll".to_owned(), "".into());
        for (name, bytes) in &site {
            create(&output.draft().join(name))?.write_all(bytes)?;
        }
        let mut data = create(&output.draft().join("data").join(name))?;
        let written = pool.run_on(0, &PackFile(self.field.place()), async |bytes| Ok(data.write_all(&bytes)?)).await;
        written.map_err(|error| self.field.blame(error))?;
        drop(data);
        output.finish()
    }
}

fn create(path: &Path) -> Result<File> {
    fs::create_dir_all(path.parent().unwrap_or(path))?;
    Ok(File::create_new(path)?)
}
