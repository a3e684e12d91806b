//! A checkpoint split over several files, with an index whose `weight_map` says which file holds each tensor.

use std::cell::RefCell;
use std::collections::HashMap;

use async_trait::async_trait;
use indexmap::IndexMap;

use super::json::{self, Json};
use super::safetensors::with_metadata;
use super::{FileReader, FolderReader, Readers, torch};
use crate::container::{Folder, Member};
use crate::model::{Kind, Members, Node, Outline, PythonStep};
use crate::{Error, Result, human, limits};

const USUAL_INDEX: &str = "model.safetensors.index.json";
const INDEX_ENDINGS: [&str; 2] = [".safetensors.index.json", ".bin.index.json"];
const LOAD_SHARDS: &str = "def load_shards(index, load):
    names = sorted(set(json.loads(index.read_text())[\"weight_map\"].values()))
    return {key: tensor for name in names for key, tensor in load(index.parent / name).items()}";

pub const FOLDER: FolderReader = FolderReader {
    claims: |folder| Box::pin(async move { Ok(index_name(folder).await?.is_some()) }),
    open: |readers, folder| {
        Box::pin(async move {
            let name = index_name(&folder).await?.unwrap_or_else(|| USUAL_INDEX.to_owned());
            Ok(open(readers, folder.require(&name).await?).await?.reached_by(PythonStep::member(&name)))
        })
    },
};

pub const INDEX: FileReader =
    FileReader { claims: |probe| is_index(probe.name), open: |readers, member| Box::pin(open(readers, member)) };

struct Shards {
    readers: Readers,
    folder: Folder,
    shard_of: IndexMap<String, String>,
    opened: RefCell<HashMap<String, Node>>,
}

fn is_index(name: &str) -> bool {
    INDEX_ENDINGS.iter().any(|ending| name.ends_with(ending))
}

async fn index_name(folder: &Folder) -> Result<Option<String>> {
    if folder.contains(USUAL_INDEX).await? {
        return Ok(Some(USUAL_INDEX.to_owned()));
    }
    let entries = if folder.is_remote() { Vec::new() } else { folder.list().await? };
    let mut indexes = entries.into_iter().filter(|entry| !entry.is_folder && is_index(&entry.name));
    Ok(indexes.next().filter(|_| indexes.next().is_none()).map(|entry| entry.name))
}

async fn open(readers: Readers, index: Member) -> Result<Node> {
    let alone =
        || Error::Request("this is the index of a sharded checkpoint; open the folder that holds it".to_owned());
    let folder = index.folder.ok_or_else(alone)?;
    limits::check_header(index.source.size())?;
    let json = json::parse(index.source.read_whole("an index").await?).await?;
    let names = |map: Json| map.entries().into_iter().map(|(key, shard)| Some((key, shard.as_string()?))).collect();
    let shard_of: Option<IndexMap<_, _>> = json.get("weight_map").filter(Json::is_object).and_then(names);
    let mut shard_of =
        shard_of.ok_or_else(|| Error::malformed("as a checkpoint's index", "it has no weight_map of file names"))?;
    shard_of.sort_by_cached_key(|key, _| human::natural_key(key));

    let shards = Shards { readers, folder, shard_of, opened: RefCell::default() };
    let load = match index.name.ends_with(INDEX_ENDINGS[0]) {
        true => PythonStep::new(&["import safetensors.torch"], "safetensors.torch.load_file(", ")"),
        false => shards.first_load_step().await.unwrap_or_else(|| torch::load_step(true)),
    };
    let after = format!(", lambda file: {}file{})", load.before, load.after);
    let setup = [vec!["import json".to_owned()], load.setup, vec![LOAD_SHARDS.to_owned()]].concat();
    let step = PythonStep { setup, before: "load_shards(".to_owned(), after, steps_forward_only: true, ..load };
    let node = Node::group(shards).in_format("sharded checkpoint");
    Ok(with_metadata(node, json.get("metadata")).reached_by(step.reading_neighbours(Vec::new())))
}

impl Shards {
    /// The shards are all saved alike, but none is downloaded just to see how.
    async fn first_load_step(&self) -> Option<PythonStep> {
        let name = self.shard_of.values().next().filter(|_| !self.folder.is_remote())?;
        self.shard(name).await.ok()?.python.into_iter().next()
    }

    async fn shard(&self, name: &str) -> Result<Node> {
        if let Some(shard) = self.opened.borrow().get(name) {
            return Ok(shard.clone());
        }
        let member = self.folder.open(name).await?.filter(|_| !is_index(name));
        let member = member.ok_or_else(|| Error::MissingMember(format!("the shard {name}")))?;
        let shard = self.readers.open(super::Input::File(member)).await.map_err(|error| error.within(name))?;
        self.opened.borrow_mut().insert(name.to_owned(), shard.clone());
        Ok(shard)
    }
}

#[async_trait(?Send)]
impl Members for Shards {
    fn count(&self) -> usize {
        self.shard_of.len()
    }

    fn key(&self, index: usize) -> String {
        self.shard_of.get_index(index).map(|(key, _)| key.clone()).unwrap_or_default()
    }

    async fn get(&self, index: usize) -> Result<Node> {
        let key = self.key(index);
        let name = &self.shard_of[index];
        let shard = self.shard(name).await?;
        let tensor = shard.child(&key).await?;
        let tensor = tensor.ok_or_else(|| Error::MissingMember(format!("the tensor in {name}")))?;
        Ok(Node { caveats: shard.caveats, ..tensor }.with_storage_detail("Shard", name))
    }

    fn index_of(&self, key: &str) -> Option<usize> {
        self.shard_of.get_index_of(key)
    }

    /// A shard is not opened over the network just to fill in a row.
    fn hint(&self, index: usize) -> Option<Outline> {
        let costs_a_download = self.folder.is_remote() && !self.opened.borrow().contains_key(&self.shard_of[index]);
        costs_a_download.then(|| Outline { kind: Kind::Array, ..Outline::default() })
    }
}
