//! The page around the views: opening files, the link, and what happens when things go wrong.

use std::fs;

use crate::harness::{Page, in_each_browser, key, site};
use crate::support::{fixture, python};

#[test]
fn every_sample_opens() {
    in_each_browser(|page| {
        for number in 1..=page.texts(".samples li").len() {
            page.click(&format!(".samples li:nth-child({number}) a"));
            page.element("main[aria-busy=false] .view");
            assert_eq!(page.texts("[role=alert]"), [""; 0]);
            page.back();
        }
        assert!(page.texts(".samples li").len() >= 3);
    });
}

#[test]
fn dropped_files_open_side_by_side_with_their_metadata() {
    in_each_browser(|page| {
        page.drop_files("body", &[&fixture("zanj/torch-model.zanj"), &fixture("json/bom-crlf.json")]);
        page.settle_on("");
        page.wait_for_text(".metadata", "2024");
        page.wait_for_text("[role=tree]", "bom-crlf.json");
        page.click_on("note");
        page.settle_on("/note");
        assert_eq!(page.text(".value-view pre"), "温度 🙂");
    });
}

#[test]
fn an_unzipped_archive_opens_as_a_folder() {
    let page = Page::new();
    python(
        page.files(),
        &format!("import zipfile; zipfile.ZipFile({:?}).extractall('run')", fixture("zanj/root-array.zanj")),
    );
    page.pick(&[&page.files().join("run")]);
    page.settle_on("");
    page.wait_for_text(".subtitle", "float64 · 20 × 15");
}

#[test]
fn a_link_to_a_local_file_waits_for_that_file() {
    in_each_browser(|page| {
        page.visit("file=bom-crlf.json&path=/layers/1");
        page.wait_for_text("h1", "Drop bom-crlf.json");
        page.pick(&[&fixture("json/bom-crlf.json")]);
        page.settle_on("/layers/1");
        assert_eq!(page.text(".value-view pre"), "2");
    });
}

#[test]
fn a_worker_that_dies_is_replaced_and_the_files_stay_open() {
    in_each_browser(|page| {
        page.pick(&[&fixture("numpy/layouts.npz"), &fixture("json/bom-crlf.json")]);
        page.settle_on("");
        // The next request to describe a field is answered with last words, as when a worker runs out of memory.
        page.eval(
            "void (post => Worker.prototype.postMessage = function (message, transfer) {
            const isFatal = message.byteLength && /describe.*large_mean/s.test(new TextDecoder().decode(message));
            if (!isFatal) return post.call(this, message, transfer);
            Worker.prototype.postMessage = post;
            this.dispatchEvent(new MessageEvent('message', {data: 'out of memory'}));
        })(Worker.prototype.postMessage)",
        );
        page.click_on("large_mean");
        page.wait_for_text("main [role=alert]", "stopped unexpectedly (out of memory) and was restarted");
        page.click_on("one");
        page.settle_on("/one");
        assert_eq!(page.stat("max"), "7");
        page.click_on("note");
        page.wait_for_text(".value-view", "温度");
    });
}

#[test]
fn the_theme_the_split_and_the_shortcuts_work() {
    let page = Page::new();
    page.open(&fixture("numpy/layouts.npz"), "/large_mean", "&theme=light");
    let background = || page.eval("getComputedStyle(document.body).backgroundColor");
    let light = background();
    page.click_on("Switch between light and dark");
    assert_ne!(background(), light);
    let width = || page.eval("document.querySelector('.sidebar').clientWidth").as_u64().unwrap();
    let narrow = width();
    page.drag(".splitter", [0.5, 0.5], [20.0, 0.5]);
    assert!(width() > narrow + 100);
    page.press(&["?"]);
    page.wait_for_text("dialog[open]", "Switch between views");
    page.press(&[key::ESCAPE]);
    page.press(&["2"]);
    page.element(".view[data-view=histogram]");
}

#[test]
fn the_selected_row_is_scrolled_wholly_into_view() {
    let page = Page::new();
    let file = page.files().join("wide.json");
    let fields: serde_json::Map<_, _> = (0..100).map(|number| (format!("field{number}"), number.into())).collect();
    fs::write(&file, serde_json::json!(fields).to_string()).unwrap();
    page.open(&file, "/field99", "");
    page.wait_for(
        "document.querySelector('[role=treeitem][aria-selected=true]')?.getBoundingClientRect().bottom
            <= document.querySelector('[role=tree]').getBoundingClientRect().bottom + 1",
    );
}

#[test]
fn a_phone_needs_no_sideways_scrolling() {
    let page = Page::new();
    page.resize(390, 800);
    page.open(&fixture("numpy/layouts.npz"), "/fortran_3d", "");
    assert_eq!(
        page.eval(
            "[document.documentElement, document.querySelector('main')].some(box => box.scrollWidth > box.clientWidth)"
        ),
        false
    );
    assert!(page.eval("document.querySelector('.picture canvas').clientHeight").as_u64().unwrap() > 150);
}

#[test]
fn the_site_says_that_it_needs_a_server_when_it_is_opened_from_disk() {
    in_each_browser(|page| {
        page.go_to(&format!("file://{}/index.html", site().canonicalize().unwrap().display()));
        page.wait_for_text("[role=alert]", "needs a web server");
        // Chromium logs its refusal to fetch.
        assert!(page.driver.errors().iter().all(|error| error.contains("page.wasm") || error.contains("parts.tsv")));
    });
}
