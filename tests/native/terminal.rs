//! Nothing in a file, or in its name, can steer the terminal.

use std::process::Command;

use crate::support::{Ran, Scratch};

const STEERING: [char; 8] = ['\x1b', '\x07', '\r', '\u{9b}', '\u{61c}', '\u{200f}', '\u{202e}', '\u{2067}'];
const NAME: &str = "\x1b[2J\x07\r\u{9b}\u{61c}\u{200f}\u{202e}\u{2067}";
const FILES: &str = r"name = '\x1b[2J\x07\r\x9b\u061c\u200f\u202e\u2067'
json.dump({name: name * 40, 'rows': [{name: 1}]}, open(name + '.json', 'w'))
np.savez('a.npz', **{name: [np.nan, 1], 'records': np.zeros(2, [(name, 'f4')]), 'text': [name]})
open('fields.py', 'w').write('from dataclasses import dataclass\n@dataclass\nclass A:\n    rows: int\n')";

#[test]
fn no_command_prints_a_control_character() {
    let scratch = Scratch::with(FILES);
    let file = &*format!("{NAME}.json");
    let path = &*format!("/{NAME}");
    let commands: [&[&str]; 16] = [
        &["info", file],
        &["info", file, "--json"],
        &["info", file, path],
        &["info", file, path, "--json"],
        &["info", file, path, "--python"],
        &["info", file, "--dataclass"],
        &["info", file, &format!("/absent{NAME}")],
        &["info", "a.npz"],
        &["info", "a.npz", "--stats"],
        &["info", "a.npz", "--stats", "--json"],
        &["diff", file, "a.npz"],
        &["diff", file, "a.npz", "--json"],
        &["check", file, "--schema", "fields.py:A"],
        &["check", file, "--schema", "fields.py:A", "--json"],
        &["export", file, "--output", NAME],
        &["--no-open", NAME],
    ];
    for arguments in commands {
        let ran = scratch.ndpeek(arguments);
        let shown = ran.stdout + &ran.stderr;
        assert!(shown.contains("[2J") && !shown.contains(STEERING), "{arguments:?}: {shown:?}");
    }
    let info: serde_json::Value = serde_json::from_str(&scratch.ndpeek(&["info", file, "--json"]).success()).unwrap();
    assert_eq!(info["keys"][0], NAME);
}

#[test]
fn a_name_that_the_shell_put_in_the_wrong_place_is_quoted_safely() {
    // As on a terminal, where clap strips nothing.
    let mut command = Command::new(env!("CARGO_BIN_EXE_ndpeek"));
    let refusal = Ran::of(command.args(["info", "a.json", NAME]).env("CLICOLOR_FORCE", "1")).refusal();
    assert!(refusal.contains("starts with a slash") && !refusal.contains(STEERING), "{refusal:?}");
}
