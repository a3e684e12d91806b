//! TensorFlow's files when they are damaged, parted from each other, or among other files.

use std::fs;
use std::path::Path;

use tempfile::{TempDir, tempdir};

use crate::support::{Ran, fixture, ndpeek};

const DATA: &str = "ckpt-1.data-00000-of-00001";

fn copy_into(folder: &Path, case: &str) {
    for file in fs::read_dir(fixture("tensorflow").join(case)).unwrap().map(Result::unwrap) {
        fs::copy(file.path(), folder.join(file.file_name())).unwrap();
    }
}

fn copy_of(case: &str) -> TempDir {
    let folder = tempdir().unwrap();
    copy_into(folder.path(), case);
    folder
}

fn edit(file: &Path, change: impl FnOnce(&mut Vec<u8>)) {
    let mut bytes = fs::read(file).unwrap();
    change(&mut bytes);
    fs::write(file, bytes).unwrap();
}

fn info(file: &Path, path: &str) -> Ran {
    ndpeek(&[&"info", &file, &path, &"--json"])
}

#[track_caller]
fn assert_refused(ran: Ran, cause: &str) {
    let message = ran.refusal();
    assert!(message.contains(cause), "{message}");
}

#[test]
fn a_changed_byte_fails_the_checksum_of_its_tensor() {
    let folder = copy_of("training_checkpoint");
    edit(&folder.path().join(DATA), |bytes| {
        bytes.iter_mut().filter(|byte| matches!(**byte, b'a' | 0x40)).for_each(|byte| *byte ^= 4)
    });
    assert_refused(info(folder.path(), "/typed~1float64"), "bad checksum");
    assert_refused(info(folder.path(), "/typed~1string"), "bad checksum");
    info(folder.path(), "/typed~1bool").success();

    let folder = copy_of("sliced_checkpoint");
    edit(&folder.path().join("ckpt.data-00001-of-00003"), |bytes| bytes[9] ^= 1);
    assert!(ndpeek(&[&"info", &folder.path(), &"--stats"]).stdout.contains("bad checksum"));
}

#[test]
fn missing_data_is_named_and_the_tree_still_shows() {
    let folder = copy_of("training_checkpoint");
    let index = folder.path().join("ckpt-1.index");
    edit(&folder.path().join(DATA), |bytes| bytes.truncate(2));
    assert_refused(info(&index, "/model~1kernel"), "cut short");
    fs::remove_file(folder.path().join(DATA)).unwrap();
    assert_refused(info(&index, "/model~1kernel"), &format!("{DATA} is missing"));
    assert!(info(&index, "").success().contains("model/kernel"));
}

#[test]
fn a_damaged_index_is_refused() {
    let folder = copy_of("training_checkpoint");
    edit(&folder.path().join("ckpt-1.index"), |bytes| bytes[100] ^= 1);
    assert_refused(info(folder.path(), ""), "ckpt-1.index: bad checksum");
    edit(&folder.path().join("ckpt-1.index"), |bytes| bytes.truncate(700));
    assert_refused(info(folder.path(), ""), "cut short");
}

#[test]
fn a_checkpoint_among_other_files_hides_none_of_them() {
    let folder = copy_of("training_checkpoint");
    copy_into(folder.path(), "sliced_checkpoint");
    assert!(info(folder.path(), "").success().contains("ckpt.index"));
    assert!(info(folder.path(), "/ckpt-1.index/model~1kernel").success().contains("[3,2]"));
}

#[test]
fn a_saved_model_opens_by_its_graph_even_without_its_variables() {
    let graph = fixture("tensorflow/keras_export/saved_model.pb");
    info(&graph, "/variables/variables~10").success();
    let folder = tempdir().unwrap();
    fs::copy(graph, folder.path().join("saved_model.pb")).unwrap();
    assert!(info(folder.path(), "/signatures/serve/inputs/x/dtype").success().contains("float32"));
    assert_refused(info(folder.path(), "/variables"), "variables.index is missing");
}
