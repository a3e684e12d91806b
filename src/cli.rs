//! The command line. Each subcommand is a file with its arguments and their `run`.

mod check;
mod completions;
mod diff;
mod export;
mod figure;
mod info;
mod input;
mod json;
mod output;
mod progress;
mod published;
mod serve;
mod share;
mod signals;
mod site;
mod terminal;

use std::process::ExitCode;

use clap::{Parser, Subcommand};
use futures::executor::block_on;

use crate::Result;
use crate::client::Pool;

#[derive(Parser)]
#[command(version, about, after_help = "Exit codes: 0 success, 1 faults or differences found, 2 refused.")]
#[command(args_conflicts_with_subcommands = true, arg_required_else_help = true)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    serve: serve::ServeArgs,
}

#[derive(Subcommand)]
enum Command {
    /// Show the tree, or one field
    Info(info::InfoArgs),
    /// Save a field in another format
    Export(export::ExportArgs),
    /// Save a view as an SVG figure
    Figure(figure::FigureArgs),
    /// List every way in which a file departs from its declared fields
    Check(check::CheckArgs),
    /// Show what differs between two files, or two fields
    Diff(diff::DiffArgs),
    /// Save the viewer with the data, as one web page or a static site
    Share(share::ShareArgs),
    /// Print a script that completes ndpeek's commands in a shell
    Completions(completions::CompletionsArgs),
}

/// How a command ended. The number is the exit code.
#[derive(Clone, Copy)]
pub enum Outcome {
    Success = 0,
    /// Faults or differences.
    Found = 1,
    Refused = 2,
}

pub fn main() -> ExitCode {
    let Cli { command, serve } = Cli::try_parse().unwrap_or_else(|usage| terminal::exit_with(&usage));
    let outcome = match command {
        Some(command) => {
            let pool = Pool::of_threads();
            pool.on_wait(progress::announce);
            block_on(progress::shown(command.run(&pool)))
        }
        None => serve.run(),
    };
    let outcome = outcome.unwrap_or_else(|error| {
        terminal::complain(&error);
        Outcome::Refused
    });
    ExitCode::from(outcome as u8)
}

impl Command {
    async fn run(self, pool: &Pool) -> Result<Outcome> {
        match self {
            Self::Info(arguments) => arguments.run(pool).await,
            Self::Export(arguments) => arguments.run(pool).await,
            Self::Figure(arguments) => arguments.run(pool).await,
            Self::Check(arguments) => arguments.run(pool).await,
            Self::Diff(arguments) => arguments.run(pool).await,
            Self::Share(arguments) => arguments.run(pool).await,
            Self::Completions(arguments) => arguments.run(),
        }
    }
}
