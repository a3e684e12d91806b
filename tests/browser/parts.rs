//! Code loads when it is needed. Only a final build is cut into parts, so on any other site these tests are passed over.

use std::collections::BTreeSet;
use std::fs;
use std::io::Read;
use std::path::Path;
use std::process::Command;

use flate2::Compression;
use flate2::read::GzEncoder;
use serde_json::json;

use crate::harness::{Page, in_each_browser, key, site};
use crate::support::{Ran, in_project, python};

/// Just above what is measured, so that growth is noticed. The goals are 1,000 and 1,100.
const MAX_ZANJ_KB: usize = 1090;
const MAX_SAFETENSORS_KB: usize = 1115;
const FILES: &str = "import numpy as np, pickle, safetensors.numpy, zipfile
w = np.arange(4096, dtype='f4').reshape(64, 64)
safetensors.numpy.save_file({'w': w}, 'model.safetensors')
open('config.yaml', 'w').write('rate: 0.125')
with zipfile.ZipFile('run.zip', 'w') as archive:
    archive.write('model.safetensors')
    archive.writestr('deep/down/log.pkl', pickle.dumps({'w': w + 1}))";

const NOTE_FIRST_PICTURE: &str = "new MutationObserver(() => {
    if (document.querySelector('main[aria-busy=false] .picture canvas')) window.picturedAt ??= performance.now();
}).observe(document.body, {subtree: true, childList: true, attributes: true})";

fn is_in_parts() -> bool {
    let is_in_parts = !fs::read(site().join("parts.tsv")).unwrap().is_empty();
    if !is_in_parts {
        eprintln!("passed over, since the site is not a final build");
    }
    is_in_parts
}

/// The viewer's own files that the page and its workers have asked for. Samples are data.
fn fetched(page: &Page) -> BTreeSet<String> {
    let names = page.host.log().into_iter().filter_map(|request| {
        let name = request.target.strip_prefix("/any/where/")?;
        Some(if name.is_empty() { "index.html" } else { name }.to_owned())
    });
    names.filter(|name| !name.starts_with("samples/")).collect()
}

/// At the level that most hosts use.
fn gzipped_bytes(name: &str) -> usize {
    let mut gzipped = Vec::new();
    GzEncoder::new(fs::File::open(site().join(name)).unwrap(), Compression::new(6)).read_to_end(&mut gzipped).unwrap()
}

#[track_caller]
fn assert_first_picture_within(page: &Page, file: &Path, path: &str, max_kb: usize) {
    page.eval(NOTE_FIRST_PICTURE);
    page.open(file, path, "");
    // Thumbnails are read only once the picture is complete.
    let later =
        "window.picturedAt && performance.getEntriesByType('resource').filter(entry => entry.startTime > picturedAt)";
    let mut names = fetched(page);
    for url in page.wait_for(&format!("({later})?.map(entry => entry.name)")).as_array().unwrap() {
        names.retain(|name| !url.as_str().unwrap().ends_with(name));
    }
    let sizes: Vec<_> = names.into_iter().map(|name| (gzipped_bytes(&name), name)).collect();
    let kb = sizes.iter().map(|(bytes, _)| bytes).sum::<usize>().div_ceil(1000);
    println!("{}: {kb} kB in {} files", file.display(), sizes.len());
    assert!(kb <= max_kb, "{kb} kB: {sizes:#?}");
}

#[test]
fn a_first_picture_of_a_zanj_keeps_to_its_download() {
    if is_in_parts() {
        let page = Page::new();
        let file = page.files().join("run.zanj");
        fs::copy(in_project("www/samples/training-run.zanj"), &file).unwrap();
        assert_first_picture_within(&page, &file, "/attention/pattern", MAX_ZANJ_KB);
    }
}

#[test]
fn a_first_picture_of_safetensors_keeps_to_its_download() {
    if is_in_parts() {
        let page = Page::new();
        python(page.files(), FILES);
        assert_first_picture_within(&page, &page.files().join("model.safetensors"), "/w", MAX_SAFETENSORS_KB);
    }
}

fn block(page: &Page, patterns: &[&str]) {
    page.driver.devtools("Network.enable", json!({}));
    page.driver.devtools("Network.setBlockedURLs", json!({ "urls": patterns }));
}

#[test]
fn a_part_that_does_not_arrive_is_named_and_can_be_tried_again() {
    if !is_in_parts() {
        return;
    }
    let page = Page::new();
    python(page.files(), FILES);
    let fails_then_works = |action: &dyn Fn(), wanted: &str| {
        block(&page, &["*/parts/*"]);
        action();
        page.wait_for_text("main [role=alert]", "part of the viewer could not be loaded: check the connection");
        block(&page, &[]);
        page.click("main [role=alert] button");
        page.element(wanted);
        page.settle();
        assert_eq!(page.texts("[role=alert]"), [""; 0]);
    };
    // A part of the worker, and then one of the page.
    fails_then_works(&|| page.pick(&[&page.files().join("model.safetensors")]), "[data-stat=max][data-value^='4095']");
    fails_then_works(&|| page.click_on("Values"), "main [role=gridcell]");
}

#[test]
fn loading_a_part_keeps_what_the_worker_has_read() {
    if !is_in_parts() {
        return;
    }
    let page = Page::new();
    python(page.files(), "import numpy as np; np.save('noise', np.random.default_rng(0).random((500, 500)))");
    let file = page.files().join("noise.npy");
    page.open(&file, "", "");
    let before = fetched(&page);
    page.click_on("Export");
    page.click_on(".npz");
    page.download("noise.npz");

    assert!(fetched(&page).difference(&before).any(|name| name.contains("/worker-")));
    let log = page.host.log();
    let of_data = log.iter().filter(|request| request.target.ends_with("noise.npy"));
    assert!(of_data.map(|request| request.sent_bytes).sum::<u64>() < file.metadata().unwrap().len() * 3 / 2);
}

#[test]
fn a_shared_page_carries_only_the_readers_that_its_file_needs() {
    if !is_in_parts() {
        return;
    }
    in_each_browser(|page| {
        python(page.files(), FILES);
        let mut share = Command::new(env!("CARGO_BIN_EXE_ndpeek"));
        share.args(["share", "run.zip", "--output", "shared.html"]);
        Ran::of(share.current_dir(page.files()).env("NDPEEK_SITE", site())).success();
        let shared = page.files().join("shared.html");
        let html = fs::read_to_string(&shared).unwrap();
        let mut readers: Vec<_> = html.split("split_read_").skip(1).filter_map(|rest| rest.split('.').next()).collect();
        readers.sort_unstable();
        assert_eq!(readers, ["pickle", "safetensors"]);

        page.go_to(&format!("file://{}#path=/deep/down/log.pkl/w", shared.display()));
        page.element("[data-stat=max][data-value^='4096']");
        page.click_on("Values");
        page.element("main [role=gridcell]");
        page.click_on("Export");
        page.click_on(".csv");
        let saved = page.download("run.deep.down.log.pkl.w.csv");
        assert!(fs::read_to_string(saved).unwrap().contains("4096"));
        page.press(&[key::ESCAPE]);

        page.pick(&[&page.files().join("config.yaml")]);
        page.wait_for_text("main [role=alert]", "carries only the readers for its own data");
    });
}
