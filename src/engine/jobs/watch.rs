//! Jobs for following a file that `ndpeek FILE` serves as it is rewritten.

use serde::{Deserialize, Serialize};

use crate::Result;
use crate::engine::{Document, Engine, Job, Updates};
use crate::source::http::{self, Ask, Contact};

/// Text that changes with the file at a URL, or with anything in the folder there. `None` while there is no file.
#[derive(Serialize, Deserialize)]
pub struct Stamp(pub String);

impl Job for Stamp {
    const NAME: &str = "stamp";
    type Output = Option<String>;
    type Update = ();

    async fn run(self, _: &Engine, _: &Updates<()>) -> Result<Option<String>> {
        Ok(http::fetch(&self.0, Ask::Head, Contact::First).await?.header("etag").map(str::to_owned))
    }
}

/// Frees what one worker holds of the file's other revisions.
#[derive(Serialize, Deserialize)]
pub struct Supersede(pub Document);

impl Job for Supersede {
    const NAME: &str = "supersede";
    type Output = ();
    type Update = ();

    async fn run(self, engine: &Engine, _: &Updates<()>) -> Result<()> {
        engine.forget(&|other| other.location == self.0.location && other.revision != self.0.revision);
        Ok(())
    }
}
