//! A store that changes while it is read gives an error, never fill values or a mix.

use std::fs;
use std::path::Path;

use futures::executor::block_on;
use ndpeek::Result;
use ndpeek::model::{Array, Region};

use super::{array, at, open, open_url};
use crate::support::Scratch;
use crate::support::host::{Habit, Host};

fn store(version: u8) -> Scratch {
    Scratch::with(&format!(
        "import zarr
root = zarr.open_group('s.zarr', mode='w', zarr_format={version})
root.create_array('x', shape=(40, 4), chunks=(1, 4), dtype='i4')[:] = 1
zarr.consolidate_metadata('s.zarr')"
    ))
}

/// Reads the first rows, lets `meanwhile` happen, and then reads the rest and verifies, as an export does.
fn read_across(array: &Array, meanwhile: impl FnOnce()) -> Result<()> {
    block_on(async {
        array.read(&Region(vec![0..5, 0..4])).await.unwrap();
        meanwhile();
        array.read(&Region(vec![5..40, 0..4])).await?;
        array.verify().await
    })
}

fn on_disk(store: &Path) -> Array {
    array(&at(&open(store).unwrap(), "/x"))
}

#[test]
fn a_folder_that_changes_is_refused() {
    let changes = [
        "os.rename('s.zarr', 'moved.zarr')",
        "shutil.rmtree('s.zarr')",
        "shutil.rmtree('s.zarr/x')",
        "x = zarr.open('s.zarr')['x']; x[:] = 2",
        "x = zarr.open('s.zarr')['x']; x[3:9] = 2",
        // This deletes the chunks.
        "x = zarr.open('s.zarr')['x']; x[3:9] = 0",
        "os.rename('s.zarr', 'old.zarr'); os.rename('next.zarr', 's.zarr')",
    ];
    for (change, version) in changes.into_iter().zip([2, 3].into_iter().cycle()) {
        let scratch = store(version);
        scratch.python("import shutil; shutil.copytree('s.zarr', 'next.zarr')");
        let change = || _ = scratch.python(&format!("import shutil, zarr\n{change}"));
        let refusal = read_across(&on_disk(&scratch.path("s.zarr")), change).unwrap_err();
        assert_eq!(*refusal.cause(), ndpeek::Error::Changed);
    }
}

#[test]
fn a_neighbour_may_change() {
    let scratch = store(3);
    scratch.python("import zarr; zarr.open('s.zarr')['x'][20:] = 0");
    let add = || _ = scratch.python("import zarr; zarr.open('s.zarr').create_array('y', shape=2, dtype='i1')[:] = 1");
    read_across(&on_disk(&scratch.path("s.zarr")), add).unwrap();
}

#[test]
fn a_host_that_stops_serving_gives_no_fill_values() {
    for version in [2, 3] {
        let scratch = store(version);
        for habit in [Habit::Expired, Habit::DeniesAll, Habit::Vanished] {
            let host = Host::serve(&scratch.path(""), &[Habit::DeniesMissing]);
            let array = array(&at(&open_url(&format!("{}/s.zarr/", host.origin)), "/x"));
            host.set_habits(&[habit]);
            assert!(block_on(array.read(&Region(vec![5..6, 0..4]))).is_err());
            // Nothing was remembered as absent.
            host.set_habits(&[]);
            assert_eq!(block_on(array.read(&Region(vec![5..6, 0..1]))).unwrap().bytes(), 1_i32.to_le_bytes());
        }
    }
}

#[test]
fn a_remote_array_that_is_deleted_or_written_over_is_refused() {
    let scratch = store(2);
    let url = format!("{}/s.zarr/", Host::serve(&scratch.path(""), &[]).origin);
    let write_over = || _ = scratch.python("import zarr; zarr.open('s.zarr')['x'][:] = 2");
    assert!(read_across(&array(&at(&open_url(&url), "/x")), write_over).is_err());
    let delete = || fs::remove_dir_all(scratch.path("s.zarr/x")).unwrap();
    assert!(read_across(&array(&at(&open_url(&url), "/x")), delete).is_err());
}
