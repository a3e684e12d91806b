//! The FILE and PATH that commands take.

use std::path::Path;

use clap::ValueHint;

use crate::container::{Directory, Folder};
use crate::format::{Input, Readers};
use crate::model::{FieldPath, Node};
use crate::source::Address;
use crate::{Error, Result};

#[derive(clap::Args)]
pub struct Field {
    /// A file, a folder or a URL
    #[arg(value_hint = ValueHint::AnyPath)]
    pub file: String,
    /// A field in it, as a JSON Pointer such as /state_dict/ln.bias [default: the root]
    #[arg(default_value = "", hide_default_value = true)]
    pub path: FieldPath,
}

impl Field {
    pub async fn open(&self, readers: Readers) -> Result<Node> {
        let node = async { readers.open(locate(&self.file).await?).await?.resolve(&self.path).await };
        node.await.map_err(|error| error.within(&self.file))
    }

    /// Names this file and field as the place of `error`.
    pub fn blame(&self, error: Error) -> Error {
        if self.path.is_root() { error } else { error.within(&self.path) }.within(&self.file)
    }
}

async fn locate(file: &str) -> Result<Input> {
    if Address::is_url(file) {
        return Input::from_url(file).await;
    }
    let path = Path::new(file);
    if path.metadata()?.is_dir() {
        return Ok(Input::Folder(Folder::new(Directory(path.to_owned()))));
    }
    let neighbours = Folder::new(Directory(Path::new(".").join(path.parent().unwrap_or(path))));
    neighbours.require(&path.file_name().unwrap_or_default().to_string_lossy()).await.map(Input::File)
}
