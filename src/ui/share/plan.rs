//! What one choice of data comes to, in each form of sharing.

use std::cell::Cell;

use crate::engine::jobs::{NameParcel, PackLink, PackPage};
use crate::engine::{Location, Place};
use crate::ui::reload::served_url;
use crate::ui::state::State;
use crate::web::download::Download;
use crate::web::{carried, pool};
use crate::{Result, link};

type Pairs = Vec<(String, String)>;

#[derive(Clone, PartialEq)]
pub struct Plan {
    /// The subtree to include.
    scope: Place,
    /// The link, without its sources.
    view: Pairs,
}

impl Plan {
    pub fn new(state: &State, scope: Place) -> Self {
        let mut view = state.pairs();
        view.retain(|(key, _)| !link::names_source(key));
        Self { scope, view }
    }

    fn url(&self) -> Option<&str> {
        match &self.scope.document.location {
            location @ Location::Url(url) if served_url(location).is_none() => Some(url),
            _ => None,
        }
    }

    /// Whether others can reach the data where it is.
    pub fn is_by_url(&self) -> bool {
        self.url().is_some()
    }

    pub fn contents(&self) -> &'static str {
        match self.scope.path.is_root() {
            true => "Every field, with all of the file's metadata.",
            false => "This field and the names that lead to it, as ZANJ. Types that NumPy lacks are widened.",
        }
    }

    /// Other open files are left out.
    pub fn link(&self) -> String {
        let name = self.scope.document.location.name();
        on_this_viewer(
            &self.url().map_or_else(|| self.view_of("file", name), |url| self.view_of("src", url.to_owned())),
        )
    }

    pub async fn link_with_data(self) -> Result<Option<String>> {
        let Some(text) = pool().run(&PackLink(self.scope.clone())).await? else { return Ok(None) };
        let name = pool().run(&NameParcel(self.scope.clone())).await?;
        Ok(Some(on_this_viewer(&self.view_of("data", format!("{name}:{text}")))))
    }

    /// Gives the size of the page, as `on_growth` does on the way.
    pub async fn save_page(self, on_growth: impl Fn(u64)) -> Result<u64> {
        let name = pool().run(&NameParcel(self.scope.clone())).await?;
        let (view, files) = (self.view_of("file", name.clone()), vec![(name.clone(), self.scope)]);
        let (download, size) = (Download::default(), Cell::new(0));
        let gather = async |bytes: bytes::Bytes| {
            size.set(size.get() + bytes.len() as u64);
            on_growth(size.get());
            download.push(&bytes)
        };
        pool().run_on(0, &PackPage { site: carried::site().await?, files, view }, gather).await?;
        download.save(&format!("{}.html", name.rsplit_once('.').map_or(&*name, |(stem, _)| stem)))?;
        Ok(size.get())
    }

    /// For a POSIX shell, in the folder that holds the file.
    pub fn command(&self) -> String {
        let quoted = |text: &str| format!("'{}'", text.replace('\'', r"'\''"));
        let file = self.url().map_or_else(|| format!("./{}", self.scope.document.location.name()), str::to_owned);
        let (path, view) = (self.scope.path.to_string(), link::format(&self.view));
        format!("ndpeek share {} {} --view {} --output site/", quoted(&file), quoted(&path), quoted(&view[1..]))
    }

    fn view_of(&self, key: &str, source: String) -> Pairs {
        std::iter::once((key.to_owned(), source)).chain(self.view.clone()).collect()
    }
}

fn on_this_viewer(view: &Pairs) -> String {
    let page = gloo::utils::window().location().href().unwrap_or_default();
    format!("{}{}", page.split(['?', '#']).next().unwrap_or_default(), link::format(view))
}
