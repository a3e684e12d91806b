//! A running `ndpeek FILE...`.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Stdio};

pub struct Server {
    process: Child,
    /// As it was printed.
    pub link: String,
}

impl Server {
    pub fn start(site: &Path, files: &[&Path]) -> Self {
        let mut command = Command::new(env!("CARGO_BIN_EXE_ndpeek"));
        let mut process =
            command.arg("--no-open").args(files).env("NDPEEK_SITE", site).stdout(Stdio::piped()).spawn().unwrap();
        let link = BufReader::new(process.stdout.take().unwrap()).lines().next().expect("no link was printed").unwrap();
        Self { process, link }
    }

    /// The link up to its `#`.
    pub fn page(&self) -> &str {
        self.link.split('#').next().unwrap()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}
