//! The files and folders that the user has given the page, by their handles. One that changes on disk is refused.

mod dropped;
mod fingerprint;
mod versions;
mod witness;

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;

use js_sys::{Date, Reflect};
use wasm_bindgen::JsCast;
use web_sys::{Blob, DataTransfer, File, FileList, FileSystemDirectoryEntry, FileSystemEntry};

pub use self::fingerprint::Fingerprint;
pub use self::versions::{newest, note_versions, take_fingerprint};
use self::witness::Witness;
use super::question::{About, Question};
use crate::container::Entry;
use crate::engine::Location;
use crate::{Error, Result};

/// Of the files that one held thing leads to. A folder may have millions.
const MOST_WITNESSES: usize = 4;

struct Held {
    name: String,
    /// `None` for a folder.
    file: Option<Blob>,
    /// The folder itself, or the files that came along with the file.
    members: Members,
    /// When it was given, as JavaScript counts time.
    since: f64,
    /// Of the first files that were read.
    witnesses: RefCell<Vec<(About, Witness)>>,
    changed: RefCell<Vec<About>>,
    /// The id under which the user has given it again, rewritten or not.
    successor: Cell<Option<u32>>,
    fingerprint: Cell<Option<Fingerprint>>,
}

impl Held {
    fn note_change(&self, about: About) {
        let mut changed = self.changed.borrow_mut();
        if !changed.contains(&about) {
            changed.push(about);
        }
    }
}

#[derive(Clone)]
enum Members {
    /// By their names below the folder.
    Listed(Rc<BTreeMap<String, Blob>>),
    Dropped(FileSystemDirectoryEntry),
}

thread_local! {
    /// By id. Closed files stay, so that going back opens them again.
    static HELD: RefCell<Vec<Rc<Held>>> = const { RefCell::new(Vec::new()) };
}

/// The files and folders of that name in the order of giving, each in its newest version.
pub fn named(name: &str) -> Vec<Location> {
    let is_wanted = |held: &Held| held.name == name && held.successor.get().is_none();
    HELD.with_borrow(|all| {
        (0..).zip(all).filter(|(_, held)| is_wanted(held)).map(|(id, _)| location(id, name)).collect()
    })
}

fn location(id: u32, name: &str) -> Location {
    Location::Held { id, name: name.to_owned(), namesakes: 0 }
}

pub fn id(location: &Location) -> Option<u32> {
    if let Location::Held { id, .. } = location { Some(*id) } else { None }
}

/// It takes a read, so only a file that has had to be told from another has one.
pub fn fingerprint(location: &Location) -> Option<Fingerprint> {
    at(location)?.fingerprint.get()
}

fn at(location: &Location) -> Option<Rc<Held>> {
    HELD.with_borrow(|held| held.get(id(location)? as usize).cloned())
}

pub fn is_file(location: &Location) -> bool {
    at(location).is_some_and(|held| held.file.is_some())
}

/// How many of the files that were read from `location` have changed on disk.
pub async fn count_changes(location: &Location) -> usize {
    let Some(held) = at(location) else { return 0 };
    let witnesses = held.witnesses.borrow().clone();
    for (about, witness) in witnesses {
        if !held.changed.borrow().contains(&about) && witness.sees_change().await {
            held.note_change(about);
        }
    }
    held.changed.borrow().len()
}

pub fn hold_blob(name: &str, blob: Blob) -> Location {
    hold(name, Some(blob), Members::Listed(Rc::default()))
}

fn hold_folder(name: &str, files: BTreeMap<String, Blob>) -> Location {
    hold(name, None, Members::Listed(Rc::new(files)))
}

/// From a file input, which gives a folder as all of its files with their paths.
pub fn hold_picked(files: &FileList) -> Vec<Location> {
    let files: Vec<File> = (0..files.length()).filter_map(|index| files.get(index)).collect();
    let path = |file: &File| Reflect::get(file, &"webkitRelativePath".into()).ok()?.as_string();
    let split = |file: &File| path(file)?.split_once('/').map(|(folder, name)| (folder.to_owned(), name.to_owned()));
    match files.first().and_then(split) {
        Some((folder, _)) => {
            vec![hold_folder(
                &folder,
                files.into_iter().filter_map(|file| Some((split(&file)?.1, file.into()))).collect(),
            )]
        }
        None => hold_files(files),
    }
}

pub fn hold_dropped(transfer: &DataTransfer) -> Vec<Location> {
    let (items, mut files, mut folders) = (transfer.items(), Vec::new(), Vec::new());
    for item in (0..items.length()).filter_map(|index| items.get(index)) {
        match item.webkit_get_as_entry().ok().flatten().filter(FileSystemEntry::is_directory) {
            Some(folder) => folders.push(hold(&folder.name(), None, Members::Dropped(folder.unchecked_into()))),
            None => files.extend(item.get_as_file().ok().flatten()),
        }
    }
    [folders, hold_files(files)].concat()
}

fn hold_files(files: Vec<File>) -> Vec<Location> {
    let neighbours = Members::Listed(Rc::new(files.iter().map(|file| (file.name(), file.clone().into())).collect()));
    files.into_iter().map(|file| hold(&file.name(), Some(file.into()), neighbours.clone())).collect()
}

fn hold(name: &str, file: Option<Blob>, members: Members) -> Location {
    let held = Held {
        name: name.to_owned(),
        file,
        members,
        since: Date::now(),
        witnesses: RefCell::default(),
        changed: RefCell::default(),
        successor: Cell::default(),
        fingerprint: Cell::default(),
    };
    HELD.with_borrow_mut(|all| {
        all.push(Rc::new(held));
        location(all.len() as u32 - 1, name)
    })
}

pub(super) async fn look_up(Question { id, about }: Question) -> Result<(Vec<Entry>, Option<Blob>)> {
    let held = HELD.with_borrow(|held| held.get(id as usize).cloned()).ok_or(Error::Changed)?;
    let file = match (&about, &held.members) {
        (About::Listing(folder), Members::Listed(files)) => return Ok((listed_entries(files, folder), None)),
        (About::Listing(folder), Members::Dropped(top)) => return Ok((dropped::entries(top, folder).await?, None)),
        (About::Itself, _) => held.file.clone(),
        (About::Member(name), Members::Listed(files)) => files.get(name).cloned(),
        (About::Member(name), Members::Dropped(top)) => {
            let file = dropped::file(top, name).await?;
            // It is handed over as it is now, and must not be mixed with members that were read earlier.
            if file.as_ref().is_some_and(|file| (held.since..Date::now()).contains(&file.last_modified())) {
                held.note_change(about);
                return Err(Error::Changed);
            }
            file.map(Into::into)
        }
    };
    if held.changed.borrow().contains(&about) {
        return Err(Error::Changed);
    }
    let mut witnesses = held.witnesses.borrow_mut();
    if witnesses.len() < MOST_WITNESSES && witnesses.iter().all(|(watched, _)| *watched != about) {
        witnesses.extend(file.as_ref().map(|file| (about, Witness::of(file))));
    }
    Ok((Vec::new(), file))
}

fn listed_entries(files: &BTreeMap<String, Blob>, folder: &str) -> Vec<Entry> {
    let mut entries = Vec::new();
    let mut from = folder.to_owned();
    while let Some((path, file)) = files.range(from..).next()
        && let Some(rest) = path.strip_prefix(folder)
    {
        let (name, is_folder) = rest.split_once('/').map_or((rest, false), |(name, _)| (name, true));
        entries.push(Entry { name: name.to_owned(), is_folder, size: (!is_folder).then(|| file.size() as u64) });
        // `0` follows `/`, so this steps over everything in a subfolder.
        from = format!("{folder}{name}{}", if is_folder { '0' } else { '\0' });
    }
    entries
}
