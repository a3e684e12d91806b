//! What the native tests and the browser tests share.
#![allow(dead_code, reason = "each test binary uses a part")]

pub mod cases;
pub mod host;
pub mod server;

use std::env;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;

/// A path from the top of the repository.
pub fn in_project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// `name` reads like "zanj/values.zanj".
pub fn fixture(name: &str) -> PathBuf {
    in_project("tests/fixtures").join(name)
}

/// Where `scripts/setup` installs.
pub fn cache() -> PathBuf {
    env::var_os("XDG_CACHE_HOME").map_or_else(|| env::home_dir().unwrap().join(".cache"), PathBuf::from).join("ndpeek")
}

/// How a program ended.
#[derive(Debug)]
pub struct Ran {
    /// `None` if a signal ended it.
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Ran {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
        let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
        Self { code: output.status.code(), stdout: text(&output.stdout), stderr: text(&output.stderr) }
    }

    /// What it printed, given that it succeeded.
    #[track_caller]
    pub fn success(self) -> String {
        assert_eq!(self.code, Some(0), "{}{}", self.stdout, self.stderr);
        self.stdout
    }

    /// The cause that it gave, given that it refused.
    #[track_caller]
    pub fn refusal(self) -> String {
        assert_eq!(self.code, Some(2), "{}{}", self.stdout, self.stderr);
        self.stderr
    }
}

/// Runs the built binary: `ndpeek(&[&"info", &path])`.
pub fn ndpeek(arguments: &[&dyn AsRef<OsStr>]) -> Ran {
    Ran::of(Command::new(env!("CARGO_BIN_EXE_ndpeek")).args(arguments))
}

/// Runs `code`, which must succeed, in `folder`, and gives what it printed.
/// The interpreter is the one that `scripts/setup` makes, and can import what `tests/python` holds.
#[track_caller]
pub fn python(folder: &Path, code: &str) -> String {
    python_in("test", folder, code)
}

/// As [`python`], with the packages of `tests/requirements-torch.txt`.
#[track_caller]
pub fn python_with_torch(folder: &Path, code: &str) -> String {
    python_in("torch", folder, code)
}

#[track_caller]
fn python_in(environment: &str, folder: &Path, code: &str) -> String {
    let modules = env::join_paths([in_project("tests/python"), fixture("make")]).unwrap();
    let mut command = Command::new(cache().join(format!("python/{environment}/bin/python")));
    Ran::of(command.args(["-B", "-c", code]).current_dir(folder).env("PYTHONPATH", modules)).success()
}

/// Waits for what another thread or process is about to bring about.
#[track_caller]
pub fn eventually(mut holds: impl FnMut() -> bool) {
    for _ in 0..3000 {
        if holds() {
            return;
        }
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
    panic!("it did not happen within 30 s");
}

/// A temporary folder in which both ndpeek and Python run.
pub struct Scratch(tempfile::TempDir);

impl Scratch {
    /// Holding the files that some [`Self::python`] writes.
    #[track_caller]
    pub fn with(code: &str) -> Self {
        let scratch = Self(tempfile::tempdir().unwrap());
        scratch.python(code);
        scratch
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// With `json`, `os` and `np` at hand, and `ZANJ` if the code names it.
    #[track_caller]
    pub fn python(&self, code: &str) -> String {
        let zanj = if code.contains("ZANJ") { "from zanj import ZANJ" } else { "" };
        python(self.0.path(), &format!("import json, os, numpy as np\n{zanj}\n{code}"))
    }

    pub fn ndpeek(&self, arguments: &[&str]) -> Ran {
        Ran::of(Command::new(env!("CARGO_BIN_EXE_ndpeek")).args(arguments).current_dir(self.0.path()))
    }

    /// Each file at any depth, with its bytes.
    pub fn contents(&self) -> Vec<(PathBuf, Option<Vec<u8>>)> {
        let entries = walkdir::WalkDir::new(self.0.path()).sort_by_file_name().into_iter().flatten();
        entries.map(|entry| (entry.path().to_owned(), std::fs::read(entry.path()).ok())).collect()
    }
}
