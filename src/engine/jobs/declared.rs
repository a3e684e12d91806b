//! Jobs about a user's declared fields, and the way in which the engine lays them over a document.

use std::rc::Rc;

use futures::future::LocalBoxFuture;
use serde::{Deserialize, Serialize};

#[cfg(feature = "full")]
use crate::engine::declarations;
use crate::engine::{Document, Engine, Host, Job, Location, Place, Schema, Updates};
use crate::model::Node;
use crate::schema::{Fault, dataclass_for};
use crate::{Error, Result};

pub type Overlay = fn(Rc<dyn Host>, Schema, Node) -> LocalBoxFuture<'static, Result<Node>>;

pub const NO_OVERLAY: Overlay = |_, _, _| Box::pin(async { Err(Error::NeedsFullWorker) });

/// A build without the Python parser, such as the page's, can send these jobs but not run them.
macro_rules! with_parser {
    ($work:expr, $($unused:expr),*) => {{
        #[cfg(feature = "full")]
        return $work;
        #[cfg(not(feature = "full"))]
        {
            let _ = ($($unused),*);
            Err(Error::NeedsFullWorker)
        }
    }};
}

/// Sends every fault of a document that has a schema.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct CheckFields(pub Document);

impl Job for CheckFields {
    const NAME: &str = "check fields";
    type Output = ();
    type Update = Vec<Fault>;

    async fn run(self, engine: &Engine, updates: &Updates<Vec<Fault>>) -> Result<()> {
        with_parser!(declarations::check(engine, self.0, updates).await, engine, updates)
    }
}

/// The classes in a Python file, and the one most likely to describe the document.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct ListClasses {
    pub document: Document,
    pub declaration: Location,
}

impl Job for ListClasses {
    const NAME: &str = "list classes";
    type Output = (Vec<String>, String);
    type Update = ();

    async fn run(self, engine: &Engine, _: &Updates<()>) -> Result<Self::Output> {
        with_parser!(declarations::classes(engine, &self.document, &self.declaration).await, engine)
    }
}

/// The source of dataclasses that a node passes.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct WriteDataclass(pub Place);

impl Job for WriteDataclass {
    const NAME: &str = "write dataclass";
    type Output = String;
    type Update = ();

    async fn run(self, engine: &Engine, _: &Updates<()>) -> Result<String> {
        dataclass_for(&engine.node(&self.0).await?).await.map_err(|error| self.0.blame(error))
    }
}
