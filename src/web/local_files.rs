//! The files and folders that the user has given the page, by their handles. One that changes on disk is refused.

mod change_detector;
mod dropped;
mod fingerprint;
mod versions;

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;

use js_sys::{Date, Reflect};
use wasm_bindgen::JsCast;
use web_sys::{Blob, DataTransfer, File, FileList, FileSystemDirectoryEntry, FileSystemEntry};

use self::change_detector::ChangeDetector;
pub use self::fingerprint::Fingerprint;
pub use self::versions::{newest, note_versions, take_fingerprint};
use super::question::{About, Question};
use crate::container::FolderEntry;
use crate::engine::Location;
use crate::{Error, Result, sort};

/// Of the files that one local file or folder leads to. A folder may have millions.
const MAX_DETECTORS: usize = 4;

struct LocalFile {
    name: String,
    /// `None` for a folder.
    file: Option<Blob>,
    /// The folder itself, or the files that came along with the file.
    members: LocalMembers,
    /// When it was given, as JavaScript counts time.
    since: f64,
    /// Of the first files that were read.
    detectors: RefCell<Vec<(About, ChangeDetector)>>,
    changed: RefCell<Vec<About>>,
    /// The id under which the user has given it again, rewritten or not.
    successor: Cell<Option<u32>>,
    fingerprint: Cell<Option<Fingerprint>>,
}

impl LocalFile {
    fn note_change(&self, about: About) {
        let mut changed = self.changed.borrow_mut();
        if !changed.contains(&about) {
            changed.push(about);
        }
    }
}

#[derive(Clone)]
enum LocalMembers {
    /// By their names below the folder.
    Listed(Rc<BTreeMap<String, Blob>>),
    Dropped(FileSystemDirectoryEntry),
}

thread_local! {
    /// By id. Closed files stay, so that going back opens them again.
    static FILES: RefCell<Vec<Rc<LocalFile>>> = const { RefCell::new(Vec::new()) };
}

/// The files and folders of that name in the order of giving, each in its newest version.
pub fn named(name: &str) -> Vec<Location> {
    let is_wanted = |local: &LocalFile| local.name == name && local.successor.get().is_none();
    FILES.with_borrow(|all| {
        (0..).zip(all).filter(|(_, local)| is_wanted(local)).map(|(id, _)| location(id, name)).collect()
    })
}

fn location(id: u32, name: &str) -> Location {
    Location::Local { id, name: name.to_owned(), namesakes: 0 }
}

pub fn id(location: &Location) -> Option<u32> {
    if let Location::Local { id, .. } = location { Some(*id) } else { None }
}

/// It takes a read, so only a file that has had to be told from another has one.
pub fn fingerprint(location: &Location) -> Option<Fingerprint> {
    at(location)?.fingerprint.get()
}

fn at(location: &Location) -> Option<Rc<LocalFile>> {
    FILES.with_borrow(|local| local.get(id(location)? as usize).cloned())
}

pub fn is_file(location: &Location) -> bool {
    at(location).is_some_and(|local| local.file.is_some())
}

/// How many of the files that were read from `location` have changed on disk.
pub async fn count_changes(location: &Location) -> usize {
    let Some(local) = at(location) else { return 0 };
    let detectors = local.detectors.borrow().clone();
    for (about, detector) in detectors {
        if !local.changed.borrow().contains(&about) && detector.sees_change().await {
            local.note_change(about);
        }
    }
    local.changed.borrow().len()
}

pub fn hold_blob(name: &str, blob: Blob) -> Location {
    hold(name, Some(blob), LocalMembers::Listed(Rc::default()))
}

fn hold_folder(name: &str, files: BTreeMap<String, Blob>) -> Location {
    hold(name, None, LocalMembers::Listed(Rc::new(files)))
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
                sort::inserted(files.into_iter().filter_map(|file| Some((split(&file)?.1, Blob::from(file))))),
            )]
        }
        None => hold_files(files),
    }
}

pub fn hold_dropped(transfer: &DataTransfer) -> Vec<Location> {
    let items = transfer.items();
    let mut files = Vec::new();
    let mut folders = Vec::new();
    for item in (0..items.length()).filter_map(|index| items.get(index)) {
        match item.webkit_get_as_entry().ok().flatten().filter(FileSystemEntry::is_directory) {
            Some(folder) => folders.push(hold(&folder.name(), None, LocalMembers::Dropped(folder.unchecked_into()))),
            None => files.extend(item.get_as_file().ok().flatten()),
        }
    }
    [folders, hold_files(files)].concat()
}

fn hold_files(files: Vec<File>) -> Vec<Location> {
    let neighbours =
        LocalMembers::Listed(Rc::new(sort::inserted(files.iter().map(|file| (file.name(), Blob::from(file.clone()))))));
    files.into_iter().map(|file| hold(&file.name(), Some(file.into()), neighbours.clone())).collect()
}

fn hold(name: &str, file: Option<Blob>, members: LocalMembers) -> Location {
    let local = LocalFile {
        name: name.to_owned(),
        file,
        members,
        since: Date::now(),
        detectors: RefCell::default(),
        changed: RefCell::default(),
        successor: Cell::default(),
        fingerprint: Cell::default(),
    };
    FILES.with_borrow_mut(|all| {
        all.push(Rc::new(local));
        location(all.len() as u32 - 1, name)
    })
}

pub(super) async fn look_up(Question { id, about }: Question) -> Result<(Vec<FolderEntry>, Option<Blob>)> {
    let local = FILES.with_borrow(|local| local.get(id as usize).cloned()).ok_or(Error::Changed)?;
    let file = match (&about, &local.members) {
        (About::Listing(folder), LocalMembers::Listed(files)) => return Ok((listed_entries(files, folder), None)),
        (About::Listing(folder), LocalMembers::Dropped(top)) => {
            return Ok((dropped::entries(top, folder).await?, None));
        }
        (About::Itself, _) => local.file.clone(),
        (About::Member(name), LocalMembers::Listed(files)) => files.get(name).cloned(),
        (About::Member(name), LocalMembers::Dropped(top)) => {
            let file = dropped::file(top, name).await?;
            // It is handed over as it is now, and must not be mixed with members that were read earlier.
            if file.as_ref().is_some_and(|file| (local.since..Date::now()).contains(&file.last_modified())) {
                local.note_change(about);
                return Err(Error::Changed);
            }
            file.map(Into::into)
        }
    };
    if local.changed.borrow().contains(&about) {
        return Err(Error::Changed);
    }
    let mut detectors = local.detectors.borrow_mut();
    if detectors.len() < MAX_DETECTORS && detectors.iter().all(|(watched, _)| *watched != about) {
        detectors.extend(file.as_ref().map(|file| (about, ChangeDetector::of(file))));
    }
    Ok((Vec::new(), file))
}

fn listed_entries(files: &BTreeMap<String, Blob>, folder: &str) -> Vec<FolderEntry> {
    let mut entries = Vec::new();
    let mut from = folder.to_owned();
    while let Some((path, file)) = files.range(from..).next()
        && let Some(rest) = path.strip_prefix(folder)
    {
        let (name, is_folder) = rest.split_once('/').map_or((rest, false), |(name, _)| (name, true));
        entries.push(FolderEntry { name: name.to_owned(), is_folder, size: (!is_folder).then(|| file.size() as u64) });
        // `0` follows `/`, so this steps over everything in a subfolder.
        from = format!("{folder}{name}{}", if is_folder { '0' } else { '\0' });
    }
    entries
}
