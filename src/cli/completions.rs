//! `ndpeek completions`

use clap::CommandFactory;
use clap_complete::Shell;

use super::{Outcome, terminal};
use crate::Result;

#[derive(clap::Args)]
pub struct CompletionsArgs {
    shell: Shell,
}

impl CompletionsArgs {
    pub fn run(self) -> Result<Outcome> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut super::Cli::command(), "ndpeek", &mut script);
        terminal::print(String::from_utf8_lossy(&script).trim_end())?;
        Ok(Outcome::Success)
    }
}
