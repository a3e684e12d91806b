//! Jobs that pack a file, or a subtree of one, for sharing.

mod excerpt;

use bytes::Bytes;
use futures::future::try_join_all;
use serde::{Deserialize, Serialize};

pub use self::excerpt::{Excerpt, SharedArray, SharedLabels};
use crate::Result;
use crate::container::Member;
use crate::engine::{Engine, Job, Place, Updates};
use crate::export::share::{self, Contents, SharedFile, Site};
use crate::format::folder::is_plain;
use crate::format::{Input, Readers};
use crate::link::Pairs;
use crate::model::{FieldPath, Kind, Walk};
use crate::part::{self, PartNames};

/// Past this, carrying every reader costs less than finding out which are needed.
const MAX_VISITED_NODES: usize = 20_000;
/// The part that `declarations` loads.
const PYTHON_READER: &str = "read_python";

async fn shared_file(engine: &Engine, excerpt: &Excerpt) -> Result<SharedFile> {
    let place = &excerpt.place;
    let location = &place.document.location;
    let contents = if excerpt.is_whole_file() {
        match engine.input(&place.document).await? {
            Input::Folder(folder) => {
                let root = engine.node(&place.document.as_stored().at(FieldPath::default())).await?;
                Some(Contents::Folder { is_plain: is_plain(Readers::default(), &folder, &root).await?, folder })
            }
            Input::File(file) => (!needs_neighbours(engine, place, &file).await).then_some(Contents::File(file.source)),
        }
    } else {
        None
    };
    let contents = match contents {
        Some(whole) => whole,
        None => Contents::Subtree(Box::new(excerpt.tree(engine).await?)),
    };
    Ok(SharedFile::new(&location.name(), contents))
}

/// As the index of a checkpoint does. A copy of such a file would show nothing.
async fn needs_neighbours(engine: &Engine, place: &Place, file: &Member) -> bool {
    let alone = Input::File(Member { folder: None, ..file.clone() });
    Readers::default().open(alone).await.is_err() && engine.node(place).await.is_ok()
}

/// The name that the shared file will have.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct NameSharedFile(pub Excerpt);

impl Job for NameSharedFile {
    const NAME: &str = "name shared file";
    type Output = String;
    type Update = ();

    async fn run(self, engine: &Engine, _: &Updates<()>) -> Result<String> {
        Ok(shared_file(engine, &self.0).await?.name)
    }
}

/// The parts of the worker that reading the shared files takes. `None` if that cannot be told.
#[derive(Serialize, Deserialize)]
pub struct FindReaders {
    pub excerpts: Vec<Excerpt>,
    pub has_declaration: bool,
}

impl Job for FindReaders {
    const NAME: &str = "find readers";
    type Output = Option<PartNames>;
    type Update = ();

    async fn run(self, engine: &Engine, _: &Updates<()>) -> Result<Option<PartNames>> {
        let mut all = PartNames::from_iter(self.has_declaration.then(|| PYTHON_READER.to_owned()));
        for excerpt in &self.excerpts {
            let Some(readers) = readers_of(shared_file(engine, excerpt).await?).await else { return Ok(None) };
            all.extend(readers);
        }
        Ok(Some(all))
    }
}

/// Opens the shared file afresh, as its recipient will, since a member's reader is chosen only once it is reached.
async fn readers_of(SharedFile { name, contents }: SharedFile) -> Option<PartNames> {
    let input = match contents {
        Contents::File(source) => Input::File(Member::new(&name, source)),
        Contents::Folder { folder, .. } => Input::Folder(folder),
        // A ZANJ of plain arrays.
        Contents::Subtree(..) => return Some(PartNames::new()),
    };
    let walk = async {
        let mut walk = match Readers::default().open(input).await {
            Ok(root) => Walk::new(FieldPath::default(), root),
            Err(error) => return error.is_about_one_item(),
        };
        for _ in 0..MAX_VISITED_NODES {
            let Some(visit) = walk.next().await else { return true };
            match &visit.node {
                Ok(node) if matches!(node.outline().kind, Kind::Group | Kind::List) => walk.enter(&visit),
                Err(error) if !error.is_about_one_item() => return false,
                _ => {}
            }
        }
        false
    };
    let (is_complete, readers) = part::recording(walk).await;
    is_complete.then_some(readers)
}

/// The shared file comes as updates.
#[derive(Serialize, Deserialize)]
pub struct PackFile(pub Excerpt);

impl Job for PackFile {
    const NAME: &str = "pack file";
    type Output = ();
    type Update = Bytes;

    async fn run(self, engine: &Engine, mut updates: &Updates<Bytes>) -> Result<()> {
        shared_file(engine, &self.0).await?.write(&mut updates).await
    }
}

/// The shared file as the text that a link can carry, if it is short enough.
#[derive(Serialize, Deserialize)]
pub struct PackLink {
    pub excerpt: Excerpt,
    pub is_gzipped: bool,
}

impl Job for PackLink {
    const NAME: &str = "pack link";
    type Output = Option<String>;
    type Update = ();

    async fn run(self, engine: &Engine, _: &Updates<()>) -> Result<Option<String>> {
        shared_file(engine, &self.excerpt).await?.link_text(self.is_gzipped).await
    }
}

/// A self-contained web page, which comes as updates.
#[derive(Serialize, Deserialize)]
pub struct PackPage {
    pub site: Site,
    /// Each with the name by which the view knows it.
    pub files: Vec<(String, Excerpt)>,
    pub view: Pairs,
}

impl Job for PackPage {
    const NAME: &str = "pack page";
    type Output = ();
    type Update = Bytes;

    async fn run(self, engine: &Engine, mut updates: &Updates<Bytes>) -> Result<()> {
        let named = async |(name, excerpt): (String, Excerpt)| {
            Result::<_>::Ok(SharedFile { name, ..shared_file(engine, &excerpt).await? })
        };
        let shared_files = try_join_all(self.files.into_iter().map(named)).await?;
        share::write_page(&self.site, &shared_files, &self.view, &mut updates).await
    }
}
