//! The files and listings of a dropped folder, which a browser gives one at a time.

use js_sys::{Array, Function, Promise};
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::JsFuture;
use web_sys::{DomException, File, FileSystemDirectoryEntry, FileSystemEntry, FileSystemFileEntry, FileSystemFlags};

use crate::container::FolderEntry;
use crate::{Error, Result, limits};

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

pub async fn file(top: &FileSystemDirectoryEntry, name: &str) -> Result<Option<File>> {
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

pub async fn entries(top: &FileSystemDirectoryEntry, folder: &str) -> Result<Vec<FolderEntry>> {
    let path = Some(folder.trim_end_matches('/'));
    let flags = FileSystemFlags::new();
    let find = |found: &Function, failed: &Function| {
        top.get_directory_with_path_and_options_and_callback_and_callback(path, &flags, found, failed)
    };
    let folder: FileSystemDirectoryEntry =
        if folder.is_empty() { top.clone() } else { called(find).await?.ok_or(Error::Changed)? };
    let reader = folder.create_reader();
    let mut entries = Vec::new();
    loop {
        let batch = called(|found, failed| _ = reader.read_entries_with_callback_and_callback(found, failed));
        let batch: Array = batch.await?.ok_or(Error::Changed)?;
        if batch.length() == 0 {
            return Ok(entries);
        }
        let entry =
            |entry: FileSystemEntry| FolderEntry { name: entry.name(), is_folder: entry.is_directory(), size: None };
        entries.extend(batch.iter().map(JsValue::unchecked_into).map(entry));
        limits::check_members(entries.len() as u64)?;
    }
}
