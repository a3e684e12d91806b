//! A zip of `KEY.npy` members. Keys are flat: `a/b` is one key.

use async_trait::async_trait;
use indexmap::IndexMap;

use super::npy::{self, Header};
use crate::container::{Folder, is_system_file};
use crate::format::{FolderReader, with_member_details};
use crate::model::{Array, Content, Kind, Members, Node, Outline, PythonStep};
use crate::{Error, Result};

const SUFFIX: &str = ".npy";
const CHEAP_DOWNLOAD_BYTES: u64 = 4 << 20;
const ALLOW_PICKLE: &str = "def allowing_pickles(npz):\n    npz.allow_pickle = True\n    return npz";

pub const READER: FolderReader = FolderReader {
    claims: |folder| Box::pin(async move { Ok(wrapping(folder).await?.is_some()) }),
    open: |_, folder| Box::pin(async move { Npz::list(folder).await?.open().await }),
};

pub struct Npz {
    folder: Folder,
    /// What comes before each key in the name of its member.
    wrapping: String,
    /// The size of each, by key, in stored order.
    members: IndexMap<String, u64>,
    /// Of all the members, decompressed.
    bytes: u64,
}

/// The folder that zipping an npz again has put around its members, or else nothing.
/// `None` unless `folder` is a whole zip of nothing but `.npy` members.
async fn wrapping(folder: &Folder) -> Result<Option<&str>> {
    let Some(files) = folder.all_files().filter(|_| folder.prefix().is_empty()) else { return Ok(None) };
    let mut around = None;
    let mut has_system_file = false;
    let mut is_flat = true;
    for (name, _) in files {
        match is_member(name) {
            true => {
                let own = &name[..name.rfind('/').map_or(0, |slash| slash + 1)];
                is_flat &= own == *around.get_or_insert(own);
            }
            false if is_system_file(name) => has_system_file = true,
            false => return Ok(None),
        }
    }
    let Some(around) = around else { return Ok(None) };
    // NumPy writes neither system files nor entries for folders, so with those a slash does mark a folder.
    let is_rezipped = has_system_file || (!around.is_empty() && folder.contains(around).await?);
    Ok(if is_rezipped { is_flat.then_some(around) } else { Some("") })
}

fn is_member(name: &str) -> bool {
    name.ends_with(SUFFIX) && !name.starts_with("__MACOSX/")
}

impl Npz {
    /// Whether `folder` is an npz with this key.
    pub async fn has(folder: &Folder, key: &str) -> Result<bool> {
        let Some(wrapping) = wrapping(folder).await? else { return Ok(false) };
        folder.contains(&[wrapping, key, SUFFIX].concat()).await
    }

    pub async fn list(folder: Folder) -> Result<Self> {
        let wrapping = wrapping(&folder).await?.unwrap_or_default().to_owned();
        let files = || folder.all_files().into_iter().flatten().filter(|(name, _)| is_member(name));
        let key = |name: &str| Some(name.strip_prefix(&wrapping)?.strip_suffix(SUFFIX)?.to_owned());
        let mut members = IndexMap::with_capacity(files().count());
        members.extend(files().filter_map(|(name, size)| Some((key(name)?, size))));
        let bytes = members.values().copied().fold(0, u64::saturating_add);
        Ok(Self { folder, wrapping, members, bytes })
    }

    pub fn keys(&self) -> impl Iterator<Item = &str> {
        self.members.keys().map(String::as_str)
    }

    /// From a path to the `NpzFile`, where the steps of its members begin.
    pub fn load_step() -> PythonStep {
        npy::load_step(false)
    }

    pub async fn array(&self, key: &str) -> Result<Array> {
        match self.find(key).await.map_err(|error| error.within(key))?.map(|node| node.content) {
            Some(Content::Array(array)) => Ok(array),
            _ => Err(Error::MissingMember(format!("the array {key}"))),
        }
    }

    async fn open(self) -> Result<Node> {
        if let Some(sparse) = super::scipy::open(&self).await? {
            return Ok(sparse);
        }
        Ok(Node::group(self).in_format("npz").reached_by(Self::load_step()))
    }
}

#[async_trait(?Send)]
impl Members for Npz {
    fn count(&self) -> usize {
        self.members.len()
    }

    fn key(&self, index: usize) -> String {
        self.members.get_index(index).map(|(key, _)| key.clone()).unwrap_or_default()
    }

    async fn get(&self, index: usize) -> Result<Node> {
        let stem = self.wrapping.clone() + &self.key(index);
        let member = self.folder.require(&[&stem, SUFFIX].concat()).await?;
        let header = Header::read(&member.source).await?;
        let is_pickled = header.descr.holds_objects();
        let node = with_member_details(header.open_for_python(member.source.clone()).await?, &member);
        let node = node.reached_by(PythonStep::key(&stem));
        let allow = || PythonStep { unpickles: true, ..PythonStep::new(&[ALLOW_PICKLE], "allowing_pickles(", ")") };
        Ok(if is_pickled { node.reached_by(allow()) } else { node })
    }

    fn index_of(&self, key: &str) -> Option<usize> {
        self.members.get_index_of(key)
    }

    /// Only a member's header has its shape, and a long download is not started just to fill in a row.
    fn hint(&self, index: usize) -> Option<Outline> {
        let bytes = Some(self.members[index]);
        (self.folder.is_remote() && self.bytes > CHEAP_DOWNLOAD_BYTES).then(|| Outline {
            kind: Kind::Array,
            bytes,
            ..Outline::default()
        })
    }
}
