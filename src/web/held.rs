//! The files and folders that the user has given the page. Only handles are held; nothing is read here.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use js_sys::{Array, Function, Promise, Reflect};
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::JsFuture;
use web_sys::{
    Blob, DataTransfer, DomException, File, FileList, FileSystemDirectoryEntry, FileSystemEntry, FileSystemFileEntry,
    FileSystemFlags,
};

use super::question::{About, Question};
use crate::container::Entry;
use crate::engine::Location;
use crate::{Error, Result, limits};

struct Held {
    name: String,
    /// `None` for a folder.
    file: Option<Blob>,
    /// The folder itself, or the files that came along with the file.
    members: Members,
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

pub fn named(name: &str) -> Option<Location> {
    let id = HELD.with_borrow(|held| held.iter().position(|held| held.name == name))?;
    Some(Location::Held { id: id as u32, name: name.to_owned() })
}

/// The held file at `location`, unless it is a folder.
pub fn blob(location: &Location) -> Option<Blob> {
    let Location::Held { id, .. } = location else { return None };
    HELD.with_borrow(|held| held.get(*id as usize)?.file.clone())
}

pub fn hold_blob(name: &str, blob: Blob) -> Location {
    hold(name, Some(blob), Members::Listed(Rc::default()))
}

pub fn hold_folder(name: &str, files: BTreeMap<String, Blob>) -> Location {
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

/// A link tells held files apart by name, so a second one of the same name is numbered.
fn hold(name: &str, file: Option<Blob>, members: Members) -> Location {
    let mut names = std::iter::once(name.to_owned()).chain((2..).map(|number| format!("{name} ({number})")));
    let name = names.find(|name| named(name).is_none()).unwrap_or_default();
    HELD.with_borrow_mut(|held| {
        held.push(Rc::new(Held { name: name.clone(), file, members }));
        Location::Held { id: held.len() as u32 - 1, name }
    })
}

pub(super) async fn look_up(Question { id, about }: Question) -> Result<(Vec<Entry>, Option<Blob>)> {
    let held = HELD.with_borrow(|held| held.get(id as usize).cloned()).ok_or(Error::Changed)?;
    Ok(match (about, &held.members) {
        (About::Itself, _) => (Vec::new(), held.file.clone()),
        (About::Member(name), Members::Listed(files)) => (Vec::new(), files.get(&name).cloned()),
        (About::Member(name), Members::Dropped(top)) => (Vec::new(), dropped_file(top, &name).await?),
        (About::Listing(folder), Members::Listed(files)) => (listed_entries(files, &folder), None),
        (About::Listing(folder), Members::Dropped(top)) => (dropped_entries(top, &folder).await?, None),
    })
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

/// Awaits a call of the callback-based entries API. `None` means that there is no such entry.
async fn called<T: JsCast>(mut call: impl FnMut(&Function, &Function)) -> Result<Option<T>> {
    match JsFuture::from(Promise::new(&mut |resolve, reject| call(&resolve, &reject))).await {
        Ok(found) => Ok(Some(JsValue::unchecked_into(found))),
        Err(error) => match error.unchecked_ref::<DomException>().name().as_str() {
            "NotFoundError" | "TypeMismatchError" => Ok(None),
            other => Err(Error::Io(format!("the browser could not read the dropped folder ({other})"))),
        },
    }
}

async fn dropped_file(top: &FileSystemDirectoryEntry, name: &str) -> Result<Option<Blob>> {
    // Names come from the data, so one that would lead out of the folder names nothing.
    if name.starts_with('/') || name.split('/').any(|part| part == "..") {
        return Ok(None);
    }
    let flags = FileSystemFlags::new();
    let entry = called(|found, failed| {
        top.get_file_with_path_and_options_and_callback_and_callback(Some(name), &flags, found, failed)
    });
    let Some(entry): Option<FileSystemFileEntry> = entry.await? else { return Ok(None) };
    called(|found, failed| entry.file_with_callback_and_callback(found, failed)).await?.ok_or(Error::Changed).map(Some)
}

async fn dropped_entries(top: &FileSystemDirectoryEntry, folder: &str) -> Result<Vec<Entry>> {
    let (path, flags) = (Some(folder.trim_end_matches('/')), FileSystemFlags::new());
    let find = |found: &Function, failed: &Function| {
        top.get_directory_with_path_and_options_and_callback_and_callback(path, &flags, found, failed)
    };
    let folder: FileSystemDirectoryEntry =
        if folder.is_empty() { top.clone() } else { called(find).await?.ok_or(Error::Changed)? };
    let (reader, mut entries) = (folder.create_reader(), Vec::new());
    loop {
        let batch = called(|found, failed| drop(reader.read_entries_with_callback_and_callback(found, failed)));
        let batch: Array = batch.await?.ok_or(Error::Changed)?;
        if batch.length() == 0 {
            entries.sort_by(|a: &Entry, b| a.name.cmp(&b.name));
            return Ok(entries);
        }
        let entry = |entry: FileSystemEntry| Entry { name: entry.name(), is_folder: entry.is_directory(), size: None };
        entries.extend(batch.iter().map(JsValue::unchecked_into).map(entry));
        limits::check_members(entries.len() as u64)?;
    }
}
