//! Files one after another, with no lengths or checksums that would shield a parser from the fuzzer.

use std::collections::BTreeMap;

use async_trait::async_trait;
use ndpeek::container::{Container, FileSizes, FolderEntry, Member};
use ndpeek::{Result, source};

/// Before each file, with its name on the rest of the line.
const MARK: &[u8] = b"\n=file=";

pub struct Bundle(pub BTreeMap<String, Vec<u8>>);

impl Bundle {
    pub fn parse(bytes: &[u8]) -> Self {
        let starts: Vec<usize> = memchr::memmem::find_iter(bytes, MARK).chain([bytes.len()]).collect();
        let files = starts.windows(2).filter_map(|ends| {
            let file = &bytes[ends[0] + MARK.len()..ends[1]];
            let (name, content) = file.split_at(memchr::memchr(b'\n', file)?);
            Some((String::from_utf8_lossy(name).into_owned(), content[1..].to_vec()))
        });
        Self(files.collect())
    }
}

#[async_trait(?Send)]
impl Container for Bundle {
    async fn list(&self, folder: &str) -> Result<Vec<FolderEntry>> {
        let entry = |(name, bytes): (&String, &Vec<u8>)| {
            let rest = name.strip_prefix(folder)?;
            let (name, size) = rest.split_once('/').map_or((rest, Some(bytes.len() as u64)), |(name, _)| (name, None));
            Some(FolderEntry { name: name.to_owned(), is_folder: size.is_none(), size })
        };
        let mut entries: Vec<FolderEntry> = self.0.iter().filter_map(entry).collect();
        entries.dedup();
        Ok(entries)
    }

    async fn open(&self, name: &str) -> Result<Option<Member>> {
        Ok(self.0.get(name).map(|bytes| Member::new(name, source::memory(bytes.clone()))))
    }

    fn all_files(&self) -> Option<FileSizes<'_>> {
        Some(Box::new(self.0.iter().map(|(name, bytes)| (name.as_str(), bytes.len() as u64))))
    }
}
