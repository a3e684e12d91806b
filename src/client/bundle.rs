//! The files that a shared view needs, and the link that opens that view on them.

use bytes::Bytes;
use futures::future::try_join_all;

use super::Pool;
use crate::Result;
use crate::engine::Document;
use crate::engine::jobs::{Excerpt, FindReaders, NameSharedFile, PackLink, PackPage, SharedArray};
use crate::export::share::{PART_LIST, page_files};
use crate::link::{self, Pairs};
use crate::model::FieldPath;
use crate::schema::ClassChoice;
use crate::source::address::encode;

pub struct Bundle {
    /// Each with the name that it is shared under. A declaration comes last.
    pub files: Vec<(String, Excerpt)>,
    /// If there is a declaration, what follows its name in the link.
    class: Option<String>,
    settings: Pairs,
}

impl Bundle {
    /// Of the subtree at `scope` in each document. `array` is the one in view, and `settings` the link without its sources.
    pub async fn new(
        pool: &Pool,
        documents: &[Document],
        scope: &FieldPath,
        array: Option<SharedArray>,
        mut settings: Pairs,
    ) -> Result<Self> {
        settings.retain(|(key, _)| !matches!(key.as_str(), link::key::SCHEMA | link::key::SCHEMA_FILE));
        // A whole file travels as it is, with its declaration. A subtree is written as it is seen.
        let bare = |document: &Document| Document { schema: None, unpackings: Vec::new(), ..document.clone() };
        let mut documents = documents.to_vec();
        let mut class = None;
        if let Some(array) = array.as_ref().filter(|array| array.value.is_some()) {
            settings.retain(|(key, _)| key != link::key::PATH && !link::names_other_fields(key));
            settings.insert(0, (link::key::PATH.to_owned(), Excerpt::path_of(array).to_string()));
        } else if scope.is_root() {
            let schema = documents.first().and_then(|document| document.schema.clone());
            class = schema.as_ref().map(|schema| match &schema.class {
                ClassChoice::Named(class) => format!(":{class}"),
                _ => String::new(),
            });
            documents = documents.iter().map(bare).chain(schema.map(|schema| Document::new(schema.location))).collect();
        } else {
            settings.retain(|(key, _)| !link::names_other_fields(key));
        }
        let mut files: Vec<(String, Excerpt)> = Vec::new();
        for document in documents {
            let excerpt = Excerpt { place: document.at(scope.clone()), array: array.clone() };
            let mut name = pool.run(&NameSharedFile(excerpt.clone())).await?;
            while files.iter().any(|(taken, _)| *taken == name) {
                name = format!("{}-{name}", files.len() + 1);
            }
            files.push((name, excerpt));
        }
        Ok(Self { files, class, settings })
    }

    /// The job that writes a page with the files in it. `load` gives a file of the viewer's site.
    pub async fn into_page(self, pool: &Pool, load: impl AsyncFn(&str) -> Result<Bytes>) -> Result<PackPage> {
        let excerpts = self.files.iter().map(|(_, excerpt)| excerpt.clone()).collect();
        let readers = pool.run(&FindReaders { excerpts, has_declaration: self.class.is_some() }).await?;
        let names = page_files(&String::from_utf8_lossy(&load(PART_LIST).await?), readers.as_ref());
        let contents = try_join_all(names.iter().map(|name| load(name))).await?;
        Ok(PackPage { site: names.into_iter().zip(contents).collect(), view: self.page_view(), files: self.files })
    }

    /// For a page that holds the files.
    fn page_view(&self) -> Pairs {
        self.view([link::key::FILE, link::key::SCHEMA_FILE], str::to_owned)
    }

    /// For a site that has the files in `folder`.
    pub fn site_view(&self, folder: &str) -> Pairs {
        self.view([link::key::SRC, link::key::SCHEMA], |name| format!("{folder}/{}", encode(name)))
    }

    /// A link that holds the files, unless they are too large for one.
    pub async fn link_view(&self, pool: &Pool) -> Result<Option<Pairs>> {
        let mut view = Pairs::new();
        for (index, (name, excerpt)) in self.files.iter().enumerate() {
            // The readers look through gzip, but a declaration is read as plain text.
            let job = PackLink { excerpt: excerpt.clone(), is_gzipped: index < self.data_count() };
            let Some(text) = pool.run(&job).await? else { return Ok(None) };
            view.push((link::key::DATA.to_owned(), format!("{name}:{text}")));
        }
        let length: usize = view.iter().map(|(_, text)| text.len()).sum();
        view.extend(self.page_view().into_iter().skip(self.data_count()));
        Ok((length <= link::MAX_DATA_CHARACTERS).then_some(view))
    }

    fn data_count(&self) -> usize {
        self.files.len() - usize::from(self.class.is_some())
    }

    fn view(&self, [data_key, schema_key]: [&str; 2], reference: impl Fn(&str) -> String) -> Pairs {
        let pair = |(index, (name, _)): (usize, &(String, Excerpt))| match &self.class {
            Some(class) if index == self.data_count() => (schema_key.to_owned(), reference(name) + class),
            _ => (data_key.to_owned(), reference(name)),
        };
        self.files.iter().enumerate().map(pair).chain(self.settings.clone()).collect()
    }
}
