//! The Python lines for what is on a host, run where none of its files are.

use std::fs;

use tempfile::tempdir;

use crate::support::host::Habit::*;
use crate::support::host::{Host, Service};
use crate::support::{Scratch, fixture, ndpeek, python, python_with_torch};

const FILES: &str = r#"import zarr, zipfile, safetensors.numpy
os.makedirs('a "b" {c}/inner'); os.chdir('a "b" {c}')
cells = np.array([0, 1, 2])
np.save('inner/x #1%"\\n.npy', cells); np.savez('both.npz', x=cells)
safetensors.numpy.save_file({'x': cells}, 'w.safetensors')
ZANJ(external_array_threshold=1).save({'x': cells}, 'run.zanj'); zipfile.ZipFile('run.zanj').extractall('unzipped')
with zarr.storage.ZipStore('z.zip', mode='w') as store: zarr.create_array(store, data=cells)
for version, options in [(2, {}), (3, {'shards': (2,)})]:
    group = zarr.open_group(f'v{version}.zarr', zarr_format=version)
    group.create_array('deep/x', shape=(3,), chunks=(1,), dtype='i8', **options)[1:] = [1, 2]"#;
const FOLDER: &str = "a%20%22b%22%20%7Bc%7D";

fn lines(url: &str, path: &str) -> String {
    ndpeek(&[&"info", &url, &path, &"--python"]).success()
}

fn run(lines: &str) -> String {
    python(tempdir().unwrap().path(), lines)
}

#[track_caller]
fn assert_loads(url: &str, path: &str) {
    assert_eq!(run(&format!("{}\nprint(value.tolist())", lines(url, path))), "[0, 1, 2]\n", "{url} {path}");
}

#[test]
fn the_lines_download_what_they_read() {
    let scratch = Scratch::with(FILES);
    let host = Host::serve(&scratch.path(""), &[Index]);
    for path in [
        "/inner/x #1%\"\\n.npy",
        "/both.npz/x",
        "/w.safetensors/x",
        "/run.zanj/x",
        "/unzipped/x",
        "/z.zip",
        "/v3.zarr/deep/x",
    ] {
        assert_loads(&host.url("a \"b\" {c}/"), path);
    }
    assert_loads(&host.url(&format!("{FOLDER}/both.npz")), "/x");

    host.set_habits(&[DeniesMissing]);
    let asked = host.log().len();
    assert_loads(&host.url(&format!("{FOLDER}/v2.zarr?signature=a%2Fb\"+'")), "/deep/x");
    let log = host.log();
    let mut for_files = log[asked..].iter().filter(|request| !request.target.contains("list-type"));
    assert!(for_files.all(|request| request.target.ends_with("?signature=a%2Fb%22+'")));
}

#[test]
fn the_lines_know_the_urls_of_an_api() {
    let scratch = Scratch::with(FILES);
    for (service, folder) in
        [(Service::Zenodo, "api/records/12/files/"), (Service::Google, "storage/v1/b/bucket/o/?alt=media")]
    {
        let host = Host::serve(&scratch.path("a \"b\" {c}"), &[Imitates(service)]);
        assert_loads(&host.url(folder), "/unzipped/x");
    }
}

#[test]
fn the_lines_take_no_refusal_for_an_absent_chunk() {
    let scratch = Scratch::with(FILES);
    let host = Host::serve(&scratch.path(""), &[]);
    for (before, after) in [(&[][..], DeniesMissing), (&[DeniesMissing], Expired)] {
        host.set_habits(before);
        let lines = lines(&host.url(&format!("{FOLDER}/v2.zarr/")), "/deep/x");
        host.set_habits(&[after]);
        assert_eq!(run(&format!("try: exec({lines:?})\nexcept HTTPError as error: print(error.code)")), "403\n");
    }
}

/// TensorFlow opens files by itself, so they must be there beforehand. It is too large to install for this, and the
/// lines are run only up to it.
#[test]
fn the_lines_fetch_the_files_beside_a_checkpoint() {
    let host = Host::serve(&fixture("tensorflow"), &[Index]);
    let lines = lines(&host.url("keras_export/saved_model.pb"), "/signatures");
    let before: Vec<&str> =
        lines.lines().filter(|line| !line.contains("tensorflow")).take_while(|line| !line.contains("tf.")).collect();
    let listing = "\nprint(sorted(file.name for file in value.copies.rglob('*.*')))";
    assert_eq!(
        run(&(before.join("\n") + listing)),
        "['saved_model.pb', 'variables.data-00000-of-00001', 'variables.index']\n"
    );
}

#[test]
fn the_lines_fetch_the_shards_of_an_index() {
    let scratch =
        Scratch::with("import safetensors.numpy; safetensors.numpy.save_file({'x': np.arange(3)}, 'one.safetensors')");
    fs::write(scratch.path("m.safetensors.index.json"), r#"{"weight_map": {"x": "one.safetensors"}}"#).unwrap();
    let host = Host::serve(&scratch.path(""), &[]);
    let lines = lines(&host.url("m.safetensors.index.json"), "/x");
    assert_eq!(python_with_torch(tempdir().unwrap().path(), &format!("{lines}\nprint(value.tolist())")), "[0, 1, 2]\n");
}
