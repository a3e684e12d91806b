//! What one choice of data comes to, in each form of sharing.

use crate::client::Bundle;
use crate::engine::{Document, Location};
use crate::link::{self, Pairs};
use crate::model::FieldPath;
use crate::schema::ClassChoice;
use crate::ui::reload::served_url;
use crate::ui::state::{State, fingerprints_pair};
use crate::web::{download, embedded, local_files, pool};
use crate::{Result, human};

#[derive(Clone, PartialEq)]
pub struct SharePlan {
    /// The files that the view shows. Others that are open are left out.
    documents: Vec<Document>,
    /// The subtree to include.
    scope: FieldPath,
    /// The link, without its sources.
    settings: Pairs,
}

impl SharePlan {
    pub fn new(state: &State, scope: FieldPath) -> Self {
        let mut settings = state.pairs();
        let is_across =
            settings.iter().any(|(key, text)| key == "compare" || (key == link::key::VIEW && text == "runs"));
        settings.retain(|(key, _)| !link::names_source(key) && (is_across || key != "in"));
        Self {
            documents: if is_across { state.documents() } else { state.document().into_iter().collect() },
            scope,
            settings,
        }
    }

    /// How many keys of `path` the narrowest scope has. A comparison of two different fields needs whole files.
    pub fn deepest(state: &State, path: &FieldPath) -> usize {
        if state.pairs().iter().any(|(key, _)| key.starts_with("field")) { 0 } else { path.keys().len() }
    }

    pub fn names(&self) -> String {
        self.documents.iter().map(|document| document.location.label()).collect::<Vec<_>>().join(", ")
    }

    /// Whether others can reach the data where it is.
    pub fn is_by_url(&self) -> bool {
        self.documents.iter().all(|document| public_url(&document.location).is_some())
    }

    pub fn contents(&self) -> &'static str {
        match self.scope.is_root() {
            true => "Every field, with all metadata and any declaration.",
            false => {
                "These values and the keys that lead to them, saved as ZANJ. Nothing else: no file metadata, and no \
                 axis labels from outside. Types that NumPy lacks are widened."
            }
        }
    }

    pub fn link(&self) -> String {
        let source = |Document { location, .. }: &Document| match public_url(location) {
            Some(url) => (link::key::SRC.to_owned(), url.to_owned()),
            None => (link::key::FILE.to_owned(), location.name()),
        };
        let locations = || self.documents.iter().map(|document| &document.location);
        let fingerprint = |location: &Location| {
            let has_namesake = locations().any(|other| other != location && other.name() == location.name());
            local_files::fingerprint(location).filter(|_| has_namesake)
        };
        let fingerprints: Vec<_> =
            locations().filter(|location| public_url(location).is_none()).map(fingerprint).collect();
        let sources = self.documents.iter().map(source).chain(fingerprints_pair(&fingerprints));
        on_this_viewer(sources.chain(self.settings.clone()).collect())
    }

    pub async fn link_with_data(self) -> Result<Option<String>> {
        Ok(self.bundle().await?.link_view(&pool()).await?.map(on_this_viewer))
    }

    /// Gives the size of the page, as `on_growth` does on the way.
    pub async fn save_page(self, on_growth: impl Fn(u64)) -> Result<u64> {
        let job = self.bundle().await?.into_page(&pool(), embedded::site_file).await?;
        let name = job.files.first().map_or("view", |(name, _)| name.rsplit_once('.').map_or(name, |(stem, _)| stem));
        download::save(&job, &format!("{name}.html"), &on_growth).await
    }

    /// For a POSIX shell, in the folder that holds the file. The command takes only one.
    pub fn command(&self) -> Option<String> {
        let [Document { location, schema, .. }] = self.documents.as_slice() else { return None };
        let file = |location| public_url(location).map_or_else(|| format!("./{}", location.name()), str::to_owned);
        let schema = schema.as_ref().map_or_else(String::new, |schema| {
            let class = if let ClassChoice::Named(class) = &schema.class { class } else { "" };
            format!(" --schema {}", quoted(format!("{}:{class}", file(&schema.location))))
        });
        let [file, path, view] = [file(location), self.scope.to_string(), link::format(&self.settings)].map(quoted);
        Some(format!("ndpeek share {file} {path}{schema} --view {view} --output site/"))
    }

    async fn bundle(&self) -> Result<Bundle> {
        Bundle::new(&pool(), &self.documents, &self.scope, self.settings.clone()).await
    }
}

/// One word of a shell's command. A pasted control character would act as a key, even in quotes, so it is spelled out.
fn quoted(text: String) -> String {
    let spelled = |letter: char| match letter {
        // Inside quotes, fish takes a backslash as an escape.
        '\'' | '\\' => format!(r"'\{letter}'"),
        _ if human::is_steering(letter) => format!("'$'{}''", letter.to_string().as_bytes().escape_ascii()),
        _ => letter.to_string(),
    };
    format!("'{}'", text.chars().map(spelled).collect::<String>())
}

fn public_url(location: &Location) -> Option<&str> {
    match location {
        Location::Url(url) if served_url(location).is_none() => Some(url),
        _ => None,
    }
}

fn on_this_viewer(view: Pairs) -> String {
    let page = gloo::utils::window().location().href().unwrap_or_default();
    format!("{}{}", page.split(['?', '#']).next().unwrap_or_default(), link::format(&view))
}
