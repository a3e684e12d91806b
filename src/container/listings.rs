//! The folders that a flat list of names implies.

use std::collections::HashMap;

use super::FolderEntry;
use crate::{Result, limits};

/// Folders are numbered from the top, which is 0. By their whole paths, deep ones would take quadratic memory.
#[derive(Default)]
pub struct Listings {
    /// By the number of the parent, and the name.
    numbers: HashMap<(usize, String), usize>,
    entries: Vec<Vec<FolderEntry>>,
}

impl Listings {
    /// A name that ends in `/` is a folder's.
    pub fn add(&mut self, path: &str, size: u64) -> Result<()> {
        let mut folder = 0;
        let mut rest = path;
        while let Some((name, inside)) = rest.split_once('/') {
            let next = self.numbers.len() + 1;
            let number = *self.numbers.entry((folder, name.to_owned())).or_insert(next);
            if number == next {
                limits::check_members(number as u64)?;
                self.push(folder, FolderEntry { name: name.to_owned(), is_folder: true, size: None });
            }
            (folder, rest) = (number, inside);
        }
        if !rest.is_empty() {
            self.push(folder, FolderEntry { name: rest.to_owned(), is_folder: false, size: Some(size) });
        }
        Ok(())
    }

    fn push(&mut self, folder: usize, entry: FolderEntry) {
        self.entries.resize(self.entries.len().max(folder + 1), Vec::new());
        self.entries[folder].push(entry);
    }

    /// In the order in which they were added. `folder` is empty or ends in `/`.
    pub fn of(&self, folder: &str) -> Vec<FolderEntry> {
        let inner = |outer, name: &str| self.numbers.get(&(outer, name.to_owned())).copied();
        folder
            .split_terminator('/')
            .try_fold(0, inner)
            .and_then(|number| self.entries.get(number).cloned())
            .unwrap_or_default()
    }
}
