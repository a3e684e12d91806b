//! A zip archive, whose members are read by range.

use std::cell::OnceCell;
use std::collections::HashMap;
use std::ops::Range;
use std::rc::Rc;

use async_trait::async_trait;
use indexmap::IndexMap;
use zip::CompressionMethod;

use super::listings::Listings;
use super::{Container, FileSizes, Folder, FolderEntry, Member, Packing, zip_directory};
use crate::codec::{Compression, Decoded};
use crate::source::{CRC_32, Cached, Checked, SourceRef, SourceWindow};
use crate::{Error, Result};

const LOCAL_HEADER_BYTES: u64 = 30;

struct ZipRecord {
    header_start: u64,
    stored_bytes: u64,
    size: u64,
    crc: u32,
    method: CompressionMethod,
    encrypted: bool,
}

pub struct Zip {
    source: SourceRef,
    /// By name as stored. Of two members with one name, the last wins.
    records: IndexMap<String, ZipRecord>,
    /// Some Windows tools write `\` between folders. These are such names, by their usual spelling.
    respelled: HashMap<String, usize>,
    /// PyTorch can be told to write none, and then leaves each at zero.
    has_checksums: bool,
    listings: OnceCell<Result<Listings>>,
}

impl Zip {
    pub fn is_zip(head: &[u8]) -> bool {
        head.starts_with(b"PK\x03\x04") || head.starts_with(b"PK\x05\x06")
    }

    /// Where each zip is in a file of one or more, laid end to end as in PyTorch's `.distcp`. Anything after the
    /// last is no zip.
    pub async fn find_all(source: &SourceRef) -> Result<Vec<Range<u64>>> {
        zip_directory::find_all(source).await
    }

    pub async fn open(source: SourceRef) -> Result<Folder> {
        let directory = zip_directory::read(&source).await?;
        let mut records = IndexMap::with_capacity(directory.len());
        for index in 0..directory.len() {
            let entry = directory.entry(index).map_err(|error| Error::malformed("zip", error))?;
            // macOS writes UTF-8 without setting the flag that says so.
            let name = match std::str::from_utf8(entry.name_raw()) {
                Ok(name) => name.to_owned(),
                Err(_) => entry.name().map_err(|error| Error::malformed("zip", error))?.into_owned(),
            };
            let record = ZipRecord {
                header_start: entry.header_start(),
                stored_bytes: entry.compressed_size(),
                size: entry.size(),
                crc: entry.crc32(),
                method: entry.compression(),
                encrypted: entry.encrypted(),
            };
            records.insert(name, record);
        }
        let mut respelled = HashMap::new();
        if !records.keys().any(|name| name.contains('/') && !name.ends_with('/')) {
            let backslashed = records.keys().enumerate().filter(|(_, name)| name.contains('\\'));
            respelled.extend(backslashed.map(|(index, name)| (name.replace('\\', "/"), index)));
        }
        let has_checksums = records.values().any(|record| record.crc != 0) || !is_from_pytorch(&records);
        Ok(Folder::new(Self { source, records, respelled, has_checksums, listings: OnceCell::new() }))
    }

    fn record(&self, name: &str) -> Option<&ZipRecord> {
        self.records.get(name).or_else(|| Some(&self.records[*self.respelled.get(name)?]))
    }

    fn build_listings(&self) -> Result<Listings> {
        let mut listings = Listings::default();
        for (name, record) in &self.records {
            let respelled = (!self.respelled.is_empty()).then(|| name.replace('\\', "/"));
            listings.add(respelled.as_ref().unwrap_or(name), record.size)?;
        }
        Ok(listings)
    }

    /// The data follows the local header, whose name and extra field need not be as long as the directory's.
    async fn stored_data(&self, record: &ZipRecord) -> Result<SourceRef> {
        let header_end = record.header_start.saturating_add(LOCAL_HEADER_BYTES);
        let header = self.source.read(record.header_start..header_end).await?;
        if !header.starts_with(b"PK\x03\x04") {
            return Err(Error::malformed("zip", "the member's header is corrupt"));
        }
        let length_at = |at: usize| u64::from(u16::from_le_bytes([header[at], header[at + 1]]));
        SourceWindow::over(self.source.clone(), header_end + length_at(26) + length_at(28), record.stored_bytes)
    }

    async fn member(&self, name: &str, record: &ZipRecord) -> Result<Member> {
        if record.encrypted {
            return Err(Error::Unsupported("the member is encrypted; unzip it with its password first".to_owned()));
        }
        let compression = compression(record.method)?;
        let stored = self.stored_data(record).await.map_err(|error| error.within(name))?;
        let checked = |data| if self.has_checksums { Checked::over(data, name, &CRC_32, record.crc) } else { data };
        let source = match compression {
            None => checked(SourceWindow::over(stored, 0, record.size)?),
            Some(compression) => Cached::over(checked(Rc::new(Decoded::new(stored, compression, record.size)))),
        };
        let packing = Some(Packing { compression, stored_bytes: record.stored_bytes });
        Ok(Member { packing, ..Member::new(name, source) })
    }
}

/// PyTorch writes one folder, with its pickle and its version.
fn is_from_pytorch(records: &IndexMap<String, ZipRecord>) -> bool {
    let folder = records.keys().find_map(|name| name.strip_suffix("/data.pkl"));
    let has_version =
        |folder| ["version", ".data/version"].iter().any(|name| records.contains_key(&format!("{folder}/{name}")));
    folder.is_some_and(has_version)
}

fn compression(method: CompressionMethod) -> Result<Option<Compression>> {
    let known = [
        (CompressionMethod::STORE, None),
        (CompressionMethod::DEFLATE, Some(Compression::Deflate)),
        (CompressionMethod::DEFLATE64, Some(Compression::Deflate64)),
        (CompressionMethod::BZIP2, Some(Compression::Bzip2)),
        (CompressionMethod::LZMA, Some(Compression::Lzma)),
    ];
    let unknown = || Error::Unsupported(format!("the zip method {method} is not supported; zip it again with deflate"));
    known.into_iter().find(|(known, _)| *known == method).map(|(_, compression)| compression).ok_or_else(unknown)
}

#[async_trait(?Send)]
impl Container for Zip {
    async fn list(&self, folder: &str) -> Result<Vec<FolderEntry>> {
        Ok(self.listings.get_or_init(|| self.build_listings()).as_ref().map_err(Clone::clone)?.of(folder))
    }

    async fn open(&self, name: &str) -> Result<Option<Member>> {
        match self.record(name) {
            Some(record) => self.member(name, record).await.map(Some),
            None => Ok(None),
        }
    }

    async fn contains(&self, name: &str) -> Result<bool> {
        Ok(self.record(name).is_some())
    }

    fn all_files(&self) -> Option<FileSizes<'_>> {
        let files = self.records.iter().filter(|(name, _)| !name.is_empty() && !name.ends_with('/'));
        Some(Box::new(files.map(|(name, record)| (name.as_str(), record.size))))
    }

    fn is_remote(&self) -> bool {
        self.source.access().remote
    }

    fn lacks_checksums(&self) -> bool {
        !self.has_checksums
    }
}
