//! What one choice of data comes to, in each form of sharing.

use crate::analysis::expr::Expr;
use crate::client::Bundle;
use crate::engine::{Document, Location, Operand};
use crate::link::{self, Pairs};
use crate::model::FieldPath;
use crate::schema::ClassChoice;
use crate::ui::reload::served_url;
use crate::ui::state::{State, fingerprints_pair};
use crate::view::setting::Settings;
use crate::view::{SharedView, Snapshot};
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
    /// What goes along of the array in view, unless whole files do.
    view: Option<SharedView>,
    /// Whether the tokens in view come from a file that is not shared.
    loses_labels: bool,
}

/// How much of the data to include.
#[derive(Clone, PartialEq)]
pub enum ShareScope {
    Value,
    Subtree(FieldPath),
}

impl SharePlan {
    pub fn new(state: &State, scope: &ShareScope, snapshot: Option<&Snapshot>) -> Self {
        let (scope, view) = match (scope, snapshot) {
            (ShareScope::Value, Some(snapshot)) => (snapshot.place.path.clone(), Some(snapshot.shared_value())),
            (ShareScope::Value, None) => (FieldPath::default(), None),
            (ShareScope::Subtree(path), _) => {
                (path.clone(), snapshot.filter(|_| !path.is_root()).map(Snapshot::shared_field))
            }
        };
        let mut chosen =
            snapshot.into_iter().flat_map(|own| &own.label_choices).filter_map(|choice| choice.chosen.as_ref());
        let is_one_file = state.document().is_some_and(|document| local_files::is_file(&document.location));
        let loses_labels = view.is_none()
            && is_one_file
            && chosen.any(|source| matches!(source.subject.operand, Operand::Vocabulary(_)));
        let mut settings = state.pairs();
        let is_across =
            settings.iter().any(|(key, text)| key == "compare" || (key == link::key::VIEW && text == "runs"));
        settings.retain(|(key, _)| !link::names_source(key) && (is_across || key != "in"));
        Self {
            documents: if is_across { state.documents() } else { state.document().into_iter().collect() },
            scope,
            settings,
            view,
            loses_labels,
        }
    }

    /// From the narrowest. A comparison of two different fields needs whole files, and an expression all that it names.
    pub fn scopes(state: &State, path: &FieldPath, snapshot: Option<&Snapshot>) -> Vec<ShareScope> {
        let is_across_fields = state.pairs().iter().any(|(key, _)| key.starts_with("field"));
        let deepest =
            snapshot.map_or_else(|| path.clone(), |snapshot| snapshot.framing.derivation.expr.common_ancestor(path));
        let depths = (0..=if is_across_fields { 0 } else { deepest.keys().len() }).rev();
        let value = snapshot.filter(|snapshot| snapshot.framing.value() != Expr::X).map(|_| ShareScope::Value);
        value.into_iter().chain(depths.map(|depth| ShareScope::Subtree(path.ancestor(depth)))).collect()
    }

    fn is_value(&self) -> bool {
        self.view.as_ref().is_some_and(|view| view.array.value.is_some())
    }

    pub fn names(&self) -> String {
        self.documents.iter().map(|document| document.location.label()).collect::<Vec<_>>().join(", ")
    }

    /// Whether others can reach the data where it is.
    pub fn is_by_url(&self) -> bool {
        self.documents.iter().all(|document| public_url(&document.location).is_some())
    }

    pub fn contents(&self) -> String {
        if self.scope.is_root() && !self.is_value() {
            let lost = if self.loses_labels {
                " The tokenizer is another file, and stays behind with its labels."
            } else {
                ""
            };
            return format!("Every field, with all metadata and any declaration.{lost}");
        }
        let what = if self.is_value() { "Only the numbers in view" } else { "These values" };
        let extras =
            self.view.iter().flat_map(|view| &view.extras).map(|extra| format!("; {extra}")).collect::<String>();
        format!(
            "{what} and the keys that lead to them{extras}. Saved as ZANJ, with nothing else from the file. Types that NumPy lacks are widened."
        )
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

    /// For a POSIX shell, in the folder that holds the file. The command takes only one, and whole fields.
    pub fn command(&self) -> Option<String> {
        let ([Document { location, schema, .. }], false) = (self.documents.as_slice(), self.is_value()) else {
            return None;
        };
        let file = |location| public_url(location).map_or_else(|| format!("./{}", location.name()), str::to_owned);
        let schema = schema.as_ref().map_or_else(String::new, |schema| {
            let class = if let ClassChoice::Named(class) = &schema.class { class } else { "" };
            format!(" --schema {}", quoted(format!("{}:{class}", file(&schema.location))))
        });
        let [file, path, view] = [file(location), self.scope.to_string(), link::format(&self.settings)].map(quoted);
        Some(format!("ndpeek share {file} {path}{schema} --view {view} --output site/"))
    }

    async fn bundle(&self) -> Result<Bundle> {
        let mut settings = Settings::from_iter(self.settings.iter().cloned());
        settings.change(self.view.iter().flat_map(|view| view.changes.clone()).collect());
        let array = self.view.as_ref().map(|view| view.array.clone());
        Bundle::new(&pool(), &self.documents, &self.scope, array, settings.0.into_iter().collect()).await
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
