//! One module a format, each building the model. The tables in `readers` pick one by content.

mod cf;
mod detect;
pub mod folder;
mod foreign;
mod gzip;
pub mod json;
pub mod numpy;
mod pickle;
mod readers;
mod safetensors;
mod shards;
mod sparse;
pub mod tensorflow;
pub mod text;
mod torch;
pub mod vocabulary;
pub mod xtructure;
mod yaml;
mod zanj;
mod zarr;
mod zip;

use bytes::Bytes;
use futures::future::LocalBoxFuture;

use self::foreign::Foreign;
use crate::container::{Folder, Member, web};
use crate::model::Node;
use crate::{Result, human, limits};

/// How much of a file's beginning the readers see before one is chosen.
const HEAD_BYTES: u64 = 16 << 10;
const FILE_SIZE: &str = "File size";

/// What the user gave.
#[derive(Clone)]
pub enum Input {
    File(Member),
    Folder(Folder),
}

impl Input {
    /// Opens an absolute URL, or the file behind a page that people paste.
    pub async fn from_url(url: &str) -> Result<Self> {
        let is_claimed = async |folder: &Folder| matches!(Readers::default().folder_reader(folder).await, Ok(Some(_)));
        Ok(match web::open(url, is_claimed).await? {
            web::WebTarget::File(member) => Self::File(member),
            web::WebTarget::Folder(folder) => Self::Folder(folder),
        })
    }
}

pub struct Probe<'a> {
    /// Without its folders. Only a hint, for formats that have no signature.
    pub name: &'a str,
    pub head: Bytes,
    pub size: u64,
    /// The user gave this very file, and so a guess at its format is better than a refusal.
    pub is_alone: bool,
}

pub type Opening = LocalBoxFuture<'static, Result<Node>>;

pub struct FileReader {
    pub claims: fn(&Probe) -> bool,
    pub open: fn(Readers, Member) -> Opening,
}

pub struct FolderReader {
    pub claims: fn(&Folder) -> LocalBoxFuture<'_, Result<bool>>,
    pub open: fn(Readers, Folder) -> Opening,
}

/// The way to the readers. The first to claim something opens it.
#[derive(Clone, Copy, Default)]
pub struct Readers {
    /// How many containers are open around this point.
    depth: usize,
}

impl Readers {
    pub async fn open(self, input: Input) -> Result<Node> {
        match input {
            Input::Folder(folder) => self.open_archive(folder).await,
            Input::File(member) => self.open_member(member, true).await,
        }
    }

    /// A file among others. If no reader claims it, it is text or opaque.
    pub async fn open_file(self, member: Member) -> Result<Node> {
        self.open_member(member, false).await
    }

    /// A file that `is_alone` must be one that can be read.
    async fn open_member(self, member: Member, is_alone: bool) -> Result<Node> {
        let size = member.source.size();
        let probe =
            Probe { name: member.file_name(), head: member.source.read_up_to(0, HEAD_BYTES).await?, size, is_alone };
        let reader =
            readers::FILES.iter().find(|reader| (reader.claims)(&probe)).filter(|_| !foreign::is_blank(&probe));
        let node = match (Foreign::of(&probe), reader) {
            (Some(foreign), _) if is_alone => return Err(foreign.refusal()),
            (Some(foreign), _) => foreign.node(member.source.clone()),
            _ if gzip::is_gzip(&probe) => {
                gzip::wrapped(Box::pin(self.deeper()?.open_member(gzip::unpacked(&member).await?, is_alone)).await?)
            }
            (_, Some(reader)) => (reader.open)(self.deeper()?, member.clone()).await?,
            _ if is_alone => return Err(foreign::refusal(&probe)),
            _ => foreign::unclaimed(&member, &probe).await?,
        };
        Ok(with_member_details(node, &member))
    }

    /// A folder that no reader claims is a group of what it holds.
    pub async fn open_folder(self, folder: Folder) -> Result<Node> {
        match self.folder_reader(&folder).await? {
            Some(reader) => (reader.open)(self.deeper()?, folder).await,
            None => folder::open(self.deeper()?, folder).await,
        }
    }

    /// As [`Self::open_folder`], but looks through the enclosing folders that unzipping and zipping again add.
    async fn open_archive(self, top: Folder) -> Result<Node> {
        let mut folder = top.clone();
        let mut names = Vec::new();
        loop {
            if let Some(reader) = self.folder_reader(&folder).await? {
                let node = (reader.open)(self.deeper()?, folder).await?;
                return Ok(folder::reached_through(node, &top, &names));
            }
            match folder.list().await?.as_slice() {
                // A watched folder may gain a second entry, and its paths must not change then.
                [only] if only.is_folder && names.len() < 4 && !top.is_watched() => {
                    if detect::zarr::is_implicit_group(&folder, &only.name).await {
                        return folder::open(self.deeper()?, top).await;
                    }
                    folder = folder.subfolder(&only.name);
                    names.push(only.name.clone());
                }
                _ => return folder::open(self.deeper()?, top).await,
            }
        }
    }

    async fn folder_reader(self, folder: &Folder) -> Result<Option<&'static FolderReader>> {
        for reader in readers::FOLDERS {
            if (reader.claims)(folder).await? {
                return Ok(Some(reader));
            }
        }
        Ok(None)
    }

    fn deeper(self) -> Result<Self> {
        limits::check_nesting(self.depth)?;
        Ok(Self { depth: self.depth + 1 })
    }
}

/// Says which file holds the node, and how that file is packed.
pub fn with_member_details(node: Node, member: &Member) -> Node {
    let node = Node { is_file_root: true, ..node };
    let size = member.source.size();
    let Some(packing) = member.packing else { return node.with_storage_detail(FILE_SIZE, human::bytes(size)) };
    let compression = packing.compression.map_or_else(
        || format!("none, {}", human::bytes(size)),
        |method| {
            let stored = packing.stored_bytes;
            let ratio = size as f64 / packing.stored_bytes.max(1) as f64;
            format!("{}, {} to {} ({ratio:.2}×)", method.name(), human::bytes(size), human::bytes(stored))
        },
    );
    node.with_storage_detail("Member", &member.name).with_storage_detail("Compression", compression)
}
