//! `ndpeek share` gives away what was chosen, and nothing else. The browser tests open what it writes.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

use base64::Engine;
use ndpeek::export::share::page_files;
use tempfile::{TempDir, tempdir};

use crate::support::{Ran, fixture, in_project, ndpeek, python};

/// A folder with `run.npz`, and with a site that has the real index but no built code.
struct Desk(TempDir);

impl Desk {
    fn new() -> Self {
        let desk = Self(tempdir().unwrap());
        fs::create_dir(desk.at("viewer")).unwrap();
        page_files("", None).iter().for_each(|name| fs::write(desk.at("viewer").join(name), "").unwrap());
        fs::copy(in_project("index.html"), desk.at("viewer/index.html")).unwrap();
        python(
            desk.0.path(),
            "import numpy as np; np.savez('run.npz', shown=np.arange(500.), private=np.array(['hush']))",
        );
        desk
    }

    fn at(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn share(&self, arguments: &[&str]) -> Ran {
        let mut command = Command::new(env!("CARGO_BIN_EXE_ndpeek"));
        Ran::of(command.arg("share").args(arguments).current_dir(self.0.path()).env("NDPEEK_SITE", self.at("viewer")))
    }

    fn names(&self) -> Vec<String> {
        let mut names: Vec<_> = fs::read_dir(self.0.path())
            .unwrap()
            .map(|entry| entry.unwrap().file_name().into_string().unwrap())
            .collect();
        names.sort();
        names
    }
}

fn data_in_page(page: &Path) -> Vec<u8> {
    let page = fs::read_to_string(page).unwrap();
    let blocks =
        page.lines().filter(|line| line.contains(" data-file=")).map(|line| line.split(['<', '>']).nth(2).unwrap());
    blocks.flat_map(|text| base64::prelude::BASE64_STANDARD.decode(text).unwrap()).collect()
}

#[test]
fn a_whole_file_is_shared_byte_for_byte() {
    let desk = Desk::new();
    python(desk.0.path(), "import numpy as np; np.save('large.npy', np.arange(1_300_000))");
    desk.share(&["large.npy", "--output", "page.html"]).success();
    desk.share(&["large.npy", "--output", "new/site/"]).success();
    let original = fs::read(desk.at("large.npy")).unwrap();
    assert!(data_in_page(&desk.at("page.html")) == original);
    assert!(fs::read(desk.at("new/site/data/large.npy")).unwrap() == original);
    assert!(fs::read_to_string(desk.at("new/site/index.html")).unwrap().contains("\"#src=data/large.npy\""));
}

#[test]
fn a_subtree_keeps_its_path_and_takes_nothing_else() {
    let desk = Desk::new();
    desk.share(&["run.npz", "/shown", "--output", "page.html"]).success();
    desk.share(&["run.npz", "/shown", "--output", "site/"]).success();
    fs::write(desk.at("in-page.zanj"), data_in_page(&desk.at("page.html"))).unwrap();
    let check = "
import numpy as np, zanj, zipfile
for name in ['in-page.zanj', 'site/data/run.part.zanj']:
    np.testing.assert_equal(zanj.ZANJ().read(name), {'shown': np.arange(500.)})
    archive = zipfile.ZipFile(name)
    assert not any(b'private' in archive.read(member) for member in archive.namelist())";
    python(desk.0.path(), check);
    assert_eq!(fs::read_dir(desk.at("site/data")).unwrap().count(), 1);
}

#[test]
fn a_folder_and_an_index_open_as_they_did() {
    let sharded = fixture("checkpoints/sharded");
    let cases = [
        (sharded.clone(), "sharded.zip"),
        (sharded.join("model.safetensors.index.json"), "model.safetensors.index.part.zanj"),
    ];
    for (original, shared) in cases {
        let desk = Desk::new();
        desk.share(&[original.to_str().unwrap(), "--output", "site/"]).success();
        let keys = |file: &Path| {
            serde_json::from_str::<serde_json::Value>(&ndpeek(&[&"info", &file, &"--json"]).success()).unwrap()["keys"]
                .clone()
        };
        assert!(keys(&original).as_array().unwrap().len() > 1);
        assert_eq!(keys(&desk.at("site/data").join(shared)), keys(&original));
    }
}

#[test]
fn a_shared_folder_has_the_paths_of_the_folder() {
    let desk = Desk::new();
    let folders = "import numpy as np, os, zarr
for store in ('wrapped/a.zarr', 'bare/inner', 'spaced/a.zarr'):
    zarr.open_group(store).create_array('x', shape=(3,), dtype='i4')[:] = 5
for folder in ('one', 'two', 'deep/down', 'spaced/empty', 'nothing'):
    os.makedirs(folder)
for name in ('one/a', 'two/a', 'two/b', 'deep/down/a'):
    np.save(name, [1])";
    python(desk.0.path(), folders);
    let cases: [(&str, &[&str]); 7] = [
        ("one", &["/a.npy"]),
        ("two", &["/b.npy"]),
        ("deep", &["/down/a.npy"]),
        ("wrapped", &["/x", "/a.zarr/x"]),
        ("bare", &["/inner/x"]),
        ("spaced", &["/a.zarr/x", "/empty"]),
        ("nothing", &[]),
    ];
    for (folder, paths) in cases {
        desk.share(&[folder, "--output", &format!("{folder}-site/")]).success();
        for path in [""].iter().chain(paths) {
            let [original, shared] = [folder.to_owned(), format!("{folder}-site/data/{folder}.zip")].map(|file| {
                let info = ndpeek(&[&"info", &desk.at(&file), path, &"--json"]).success();
                let info: serde_json::Value = serde_json::from_str(&info).unwrap();
                ["kind", "keys", "shape"].map(|key| info[key].clone())
            });
            assert_eq!(shared, original, "{folder}{path}");
        }
    }
}

#[test]
fn names_cannot_become_markup() {
    let desk = Desk::new();
    let name = "\"><img src=x>.json";
    fs::write(desk.at(name), r#"{"</script><img src=x>": 1}"#).unwrap();
    desk.share(&[name, "/<~1script><img src=x>", "--view", "view=\"><img src=x>", "--output", "page.html"]).success();
    assert!(!fs::read_to_string(desk.at("page.html")).unwrap().contains("<img"));
}

#[test]
fn no_name_makes_the_data_a_page_of_the_site_or_leads_out_of_its_zip() {
    let desk = Desk::new();
    let names =
        [("a.HTML", "a_HTML.bin"), ("a.svg.json", "a_svg_json.bin"), (".htaccess", "htaccess"), ("\u{202e}a", "_a")];
    for (number, (name, shared)) in names.into_iter().enumerate() {
        fs::write(desk.at(name), r#"{"a": "<script>alert(1)</script>"}"#).unwrap();
        desk.share(&[name, "--output", &format!("{number}/")]).success();
        let info = ndpeek(&[&"info", &desk.at(&format!("{number}/data/{shared}")), &"/a"]).success();
        assert!(info.contains("<script>"), "{info}");
    }
    fs::create_dir(desk.at("run")).unwrap();
    fs::write(desk.at("run/..\\..\\up.json"), "1").unwrap();
    desk.share(&["run", "--output", "site/"]).success();
    let members = python(desk.0.path(), "import zipfile; print(*zipfile.ZipFile('site/data/run.zip').namelist())");
    assert_eq!(members, ".ndpeek-folder .._.._up.json\n");
}

#[test]
fn a_refusal_leaves_nothing_behind() {
    let desk = Desk::new();
    let before = desk.names();
    let refused = [
        (&["run.npz", "/absent", "--output", "site/"][..], "absent"),
        (&["run.npz", "--output", "page.txt"], ".html"),
        (&["run.npz", "--output", "viewer/"], "not empty"),
        (&["viewer", "--output", "viewer/page.html"], "inside the folder"),
    ];
    for (arguments, cause) in refused {
        let refusal = desk.share(arguments).refusal();
        assert!(refusal.contains(cause), "{refusal}");
    }
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink("../run.npz", desk.at("viewer/out.npz")).unwrap();
        assert!(desk.share(&["viewer", "--output", "page.html"]).refusal().contains("leads out of the folder"));
    }
    assert_eq!(desk.names(), before);
}

#[test]
fn a_page_holds_data_up_to_its_limit() {
    let desk = Desk::new();
    python(
        desk.0.path(),
        "import numpy as np; np.lib.format.open_memmap('full.npy', 'w+', 'u1', ((256 << 20) - 128,))",
    );
    desk.share(&["full.npy", "--output", "page.html"]).success();
    File::options().write(true).open(desk.at("full.npy")).unwrap().set_len((256 << 20) + 1).unwrap();
    assert!(desk.share(&["full.npy", "--output", "more.html"]).refusal().contains("256 MiB"));
    assert!(!desk.at("more.html").exists());
}
