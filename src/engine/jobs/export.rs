//! Jobs that take data away: as a file, or as the Python that loads it.

use async_trait::async_trait;
use bytes::Bytes;
use serde::{Deserialize, Serialize};

use crate::Result;
use crate::analysis::expr::Expr;
use crate::analysis::table::Query;
use crate::engine::{Document, Engine, Job, Location, Place, Subject, Updates, matches};
use crate::export::python::{NumpyInputs, Origin, Script};
use crate::export::{self, Colours, Format, Sink};
use crate::format::Input;

/// Each message is copied on its way, which is cheapest while it is in cache.
const MESSAGE_BYTES: usize = 1 << 20;

/// The file comes as updates. If the job fails, they are to be thrown away.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Export {
    pub subject: Subject,
    /// Where the subject is a table, which of its rows are written, and in what order.
    pub query: Option<Query>,
    pub format: Format,
    pub colours: Colours,
}

impl Job for Export {
    const NAME: &str = "export";
    type Output = ();
    type Update = Bytes;

    async fn run(self, engine: &Engine, mut updates: &Updates<Bytes>) -> Result<()> {
        let Subject { place, expr, .. } = &self.subject;
        let mut node = engine.node(place).await?;
        if let Some(query) = self.query {
            node = export::selection(&node, engine.table(place).await?, query).await?;
        }
        let name = place.path.last().unwrap_or("data");
        let written = async {
            let value = match expr.as_slice() {
                Some(slice) => export::part(&node, &slice).await?,
                None => engine.value(&self.subject).await?.array.into(),
            };
            export::write(self.format, value, name, &self.colours, &mut updates).await
        };
        written.await.map_err(|error| export::placed_under(&place.path, error))
    }
}

#[async_trait(?Send)]
impl Sink for &Updates<Bytes> {
    async fn write(&mut self, mut bytes: Bytes) -> Result<()> {
        while !bytes.is_empty() {
            self.send(&bytes.split_to(bytes.len().min(MESSAGE_BYTES))).await?;
        }
        Ok(())
    }
}

/// The lines of Python that compute a subject.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct WritePython(pub Subject);

impl Job for WritePython {
    const NAME: &str = "write python";
    type Output = String;
    type Update = ();

    async fn run(self, engine: &Engine, _: &Updates<()>) -> Result<String> {
        let Subject { place, expr, .. } = &self.0;
        if let Some(slice) = expr.as_slice() {
            return Ok(loading(engine, place).await?.finish(&slice));
        }
        let mut inputs = NumpyInputs::default();
        for node in expr.nodes() {
            inputs.dtypes.insert(node.clone(), engine.value(&place.through(node.clone())).await?.array.dtype().clone());
            let paths = match node {
                Expr::X => vec![place.path.clone()],
                Expr::Field(pattern) => matches::find(engine, &place.document.at(pattern.clone())).await?,
                _ => continue,
            };
            let mut scripts = Vec::new();
            for path in paths {
                scripts.push(loading(engine, &place.document.at(path)).await?);
            }
            inputs.scripts.insert(node.clone(), scripts);
        }
        Ok(inputs.lines(expr))
    }
}

async fn loading(engine: &Engine, Place { document, path }: &Place) -> Result<Script> {
    let root = engine.node(&document.at(path.ancestor(0))).await?;
    let mut script = Script::new(origin(engine, document).await?, &root);
    for (depth, key) in (1..).zip(path.keys()) {
        script.descend(key, &engine.node(&document.at(path.ancestor(depth))).await?);
    }
    Ok(script)
}

async fn origin(engine: &Engine, document: &Document) -> Result<Origin> {
    let (folder, file_name) = match engine.input(document).await? {
        Input::File(member) => (member.folder, Some(member.name)),
        Input::Folder(folder) => (Some(folder), None),
    };
    Ok(match (folder.and_then(|folder| folder.urls()), &document.location) {
        (Some(urls), _) => Origin::Web { urls, file_name },
        (_, Location::Path(path)) => Origin::Path(path.to_string_lossy().into_owned()),
        (_, location) => Origin::Path(location.name()),
    })
}
