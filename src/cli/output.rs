//! A file that appears whole or not at all, and never in the place of an input.

use std::io::Write;
use std::path::{Path, PathBuf};

use async_trait::async_trait;
use bytes::Bytes;
use tempfile::NamedTempFile;

use crate::export::Sink;
use crate::{Error, Result};

pub struct OutputFile {
    draft: NamedTempFile,
    path: PathBuf,
}

impl OutputFile {
    /// `inputs` are the files and folders that the command reads.
    pub fn create(path: &Path, inputs: &[&str]) -> Result<Self> {
        refuse_to_replace(path, inputs)?;
        let mut builder = tempfile::Builder::new();
        // The umask then decides, as for any new file. A temporary file would be private to its owner.
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
        let folder = Path::new(".").join(path.parent().unwrap_or(path));
        let draft = folder.metadata().and_then(|_| builder.prefix(".ndpeek-").tempfile_in(folder));
        Ok(Self { draft: draft.map_err(|error| Error::from(error).within(path.display()))?, path: path.to_owned() })
    }

    /// Without this, dropping it leaves nothing behind.
    pub fn finish(self) -> Result<()> {
        self.draft.persist(&self.path).map_err(|failure| Error::from(failure.error).within(self.path.display()))?;
        Ok(())
    }
}

#[async_trait(?Send)]
impl Sink for OutputFile {
    async fn write(&mut self, bytes: Bytes) -> Result<()> {
        self.draft.as_file_mut().write_all(&bytes).map_err(|error| Error::from(error).within(self.path.display()))
    }
}

fn refuse_to_replace(path: &Path, inputs: &[&str]) -> Result<()> {
    let Ok(existing) = path.canonicalize() else { return Ok(()) };
    let refusal = |cause: &str| Err(Error::Request(format!("{cause}; choose another name")).within(path.display()));
    if inputs.iter().filter_map(|input| Path::new(input).canonicalize().ok()).any(|input| existing.starts_with(input)) {
        return refusal("the output would replace an input");
    }
    if existing.is_file() { Ok(()) } else { refusal("this exists and is not a regular file") }
}
