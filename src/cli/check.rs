//! `ndpeek check`

use std::ffi::OsString;

use clap::ValueHint;

use super::{Outcome, input, terminal};
use crate::client::Pool;
use crate::engine::jobs::CheckFields;
use crate::engine::{Document, Location, Schema};
use crate::schema::Fault;
use crate::{Result, human};

#[derive(clap::Args)]
pub struct CheckArgs {
    /// A file, a folder or a URL
    #[arg(value_hint = ValueHint::AnyPath)]
    file: OsString,
    /// A dataclass, xtructure_dataclass or ExtensionType in a Python file, which is parsed and never run
    #[arg(long, value_name = "DECL.py:Class", value_parser = input::schema, value_hint = ValueHint::FilePath)]
    schema: Schema,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

impl CheckArgs {
    /// Faults are printed as they are found, since a long table can have more than fit in memory.
    pub async fn run(self, pool: &Pool) -> Result<Outcome> {
        let job =
            CheckFields(Document { schema: Some(self.schema.clone()), ..Document::new(Location::parse(&self.file)) });
        let mut count = 0;
        let print = async |faults: Vec<Fault>| {
            let lines: Vec<String> =
                faults.iter().zip(count..).map(|(fault, number)| self.line(fault, number)).collect();
            count += faults.len() as u64;
            terminal::print(&lines.join("\n"))
        };
        pool.run_on(0, &job, print).await.map_err(|error| error.within(self.file.display()))?;
        terminal::print(&match (self.json, count) {
            (true, 0) => r#"{"faults": []}"#.to_owned(),
            (true, _) => "]}".to_owned(),
            (false, 0) => "No faults".to_owned(),
            (false, _) => human::counted(count, "fault"),
        })?;
        Ok(if count == 0 { Outcome::Success } else { Outcome::Found })
    }

    fn line(&self, Fault { path, message, .. }: &Fault, number: u64) -> String {
        if !self.json {
            return terminal::safe(format!("{}: {message}", path.name()));
        }
        let fault =
            terminal::safe_json(&serde_json::json!({ "path": path.to_string(), "message": message }).to_string());
        format!("{}{fault}", if number == 0 { "{\"faults\": [\n  " } else { ", " })
    }
}
