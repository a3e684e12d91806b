//! How a thread of the command line gets at files.

use async_trait::async_trait;

use super::{Host, Location};
use crate::container::{Directory, Folder, Member};
use crate::format::Input;
use crate::source::FileSource;
use crate::{Error, Result};

pub struct Disk;

#[async_trait(?Send)]
impl Host for Disk {
    async fn open(&self, location: &Location) -> Result<Input> {
        match location {
            Location::Path(path) if path.is_dir() => Ok(Input::Folder(Folder::new(Directory::new(path.clone())))),
            Location::Path(path) => {
                let folder =
                    path.parent().map(|parent| Folder::new(Directory::new(std::path::Path::new(".").join(parent))));
                Ok(Input::File(Member { folder, ..Member::new(&location.name(), FileSource::open(path)?) }))
            }
            Location::Url(url) => Input::from_url(url).await,
            Location::Local { .. } => Err(Error::Request("only the page can open this".to_owned())),
        }
    }
}
