//! Finds the tokenizer that lies beside a model's weights.

use std::rc::Rc;

use super::{Engine, Place, kept};
use crate::Result;
use crate::container::{Folder, Member};
use crate::format::Input;
use crate::format::vocabulary::{FILE_NAMES, tokens};
use crate::model::FieldPath;
use crate::part::call_in;

/// A shorter axis is not worth looking for one.
const MIN_TOKENS: u64 = 100;
/// An embedding may be padded to a round size.
const MAX_PADDING: u64 = 1024;
/// On a host, each look costs a request, and is made only beside these.
const WEIGHTS_ENDINGS: [&str; 5] = [".safetensors", ".bin", ".pt", ".pth", ".index.json"];

pub struct Vocabulary {
    pub file_name: &'static str,
    pub tokens: Vec<String>,
}

impl Vocabulary {
    pub fn could_label(length: u64) -> bool {
        length >= MIN_TOKENS
    }

    pub fn labels(&self, length: u64) -> bool {
        let count = self.tokens.len() as u64;
        (count..=count + MAX_PADDING.min(count / 50)).contains(&length)
    }
}

impl Engine {
    /// In the innermost folder that holds the field.
    pub(super) async fn vocabulary(&self, place: &Place) -> Result<Option<Rc<Vocabulary>>> {
        let Some((path, folder)) = self.folder_of(place).await? else { return Ok(None) };
        kept(&self.vocabularies, &place.document.at(path), read(folder)).await
    }

    async fn folder_of(&self, Place { document, path }: &Place) -> Result<Option<(FieldPath, Folder)>> {
        let is_weights = |name: &str| WEIGHTS_ENDINGS.iter().any(|ending| name.ends_with(ending));
        let mut folder = match self.input(document).await? {
            Input::File(Member { folder, name, .. }) => {
                let folder = folder.filter(|folder| !folder.is_remote() || is_weights(&name));
                return Ok(folder.map(|folder| (FieldPath::default(), folder)));
            }
            Input::Folder(folder) if folder.is_remote() && !path.keys().iter().any(|key| is_weights(key)) => {
                return Ok(None);
            }
            Input::Folder(folder) => folder,
        };
        for name in &self.node(&document.at(FieldPath::default())).await?.enclosing {
            folder = folder.subfolder(name);
        }
        let mut depth = 0;
        while let Some(key) = path.keys().get(depth).filter(|_| depth + 1 < path.keys().len())
            && folder.list().await?.iter().any(|entry| entry.is_folder && entry.name == *key)
        {
            folder = folder.subfolder(key);
            depth += 1;
        }
        Ok(Some((path.ancestor(depth), folder)))
    }
}

async fn read(folder: Folder) -> Result<Option<Rc<Vocabulary>>> {
    for file_name in FILE_NAMES {
        if let Some(file) = &folder.open_whole(file_name).await? {
            let tokens = call_in!(vocabulary, tokens(file: &'a Member) -> Vec<String>).await?;
            return Ok(Some(Rc::new(Vocabulary { file_name, tokens })));
        }
    }
    Ok(None)
}
