//! Text on its way to the terminal.

use std::ffi::OsStr;
use std::io::{self, ErrorKind, Write};

use crate::{Error, Result, human};

/// `text` on one line, with anything that could steer a terminal or reorder its line spelled out as an escape.
pub fn safe(text: impl ToString) -> String {
    escaping(&text.to_string(), |character| character.escape_default().to_string())
}

/// The same JSON, with nothing in its strings that could steer a terminal.
pub fn safe_json(json: &str) -> String {
    escaping(json, |character| format!("\\u{:04x}", u32::from(character)))
}

fn escaping(text: &str, escape: fn(char) -> String) -> String {
    let mut escaped = String::with_capacity(text.len());
    for character in text.chars() {
        if human::is_steering(character) {
            escaped += &escape(character);
        } else {
            escaped.push(character);
        }
    }
    escaped
}

/// Prints a line. Whatever in it comes from a file must have gone through [`safe`] or [`safe_json`].
pub fn print(line: &str) -> Result<()> {
    super::progress::clear();
    match writeln!(io::stdout(), "{line}") {
        // A reader such as `head` has seen enough. The exit code must still tell the outcome.
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        written => Ok(written?),
    }
}

pub fn complain(error: &Error) {
    let _ = writeln!(io::stderr(), "ndpeek: {}", safe(error));
}

/// For a command whose output has no room for them.
pub fn mention(file: &OsStr, caveats: &[String]) {
    super::progress::clear();
    for caveat in caveats {
        let _ = writeln!(io::stderr(), "ndpeek: note: {}", safe(format!("{}: {caveat}", file.display())));
    }
}

/// Prints clap's help or complaint, and exits. An argument that it quotes may be a stranger's name for a file.
pub fn exit_with(usage: &clap::Error) -> ! {
    let is_steering = |argument: std::ffi::OsString| argument.to_string_lossy().contains(human::is_steering);
    if !std::env::args_os().any(is_steering) {
        usage.exit();
    }
    usage.to_string().lines().for_each(|line| _ = writeln!(io::stderr(), "{}", safe(line)));
    std::process::exit(usage.exit_code())
}
