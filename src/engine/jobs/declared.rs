//! Jobs about a user's declared fields.

use serde::{Deserialize, Serialize};

use crate::Result;
use crate::engine::{Document, Engine, Job, Location, Place, Updates, declarations};
use crate::schema::{Fault, dataclass_for};

/// Sends every fault of a document that has a schema.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct CheckFields(pub Document);

impl Job for CheckFields {
    const NAME: &str = "check fields";
    type Output = ();
    type Update = Vec<Fault>;

    async fn run(self, engine: &Engine, updates: &Updates<Vec<Fault>>) -> Result<()> {
        declarations::check(engine, self.0, updates).await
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
        declarations::classes(engine, &self.document, &self.declaration).await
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
