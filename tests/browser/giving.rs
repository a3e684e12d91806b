//! Local files that are given in any order, given again, or given under one name.

use std::fs::{self, File};
use std::path::PathBuf;
use std::time::{Duration, UNIX_EPOCH};

use crate::harness::{Page, in_each_browser};
use crate::support::python;

/// A file that holds one number. Files of one size get one time, as they may from an archive.
fn write(page: &Page, name: &str, value: u64) -> PathBuf {
    let file = page.files().join(name);
    fs::create_dir_all(file.parent().unwrap()).unwrap();
    fs::write(&file, format!("{{\"n\": {value}}}")).unwrap();
    File::open(&file)
        .unwrap()
        .set_modified(UNIX_EPOCH + Duration::from_secs(1_000_000 + u64::from(value.ilog10())))
        .unwrap();
    file
}

#[track_caller]
fn wait_for_change(page: &Page, from_a_to_b: &str) {
    page.wait_for_text(".virtual-table", from_a_to_b);
}

#[track_caller]
fn wait_for_files(page: &Page, names: &[&str]) {
    page.wait_until(&format!("{names:?}"), || (page.texts(".root .name") == names).then_some(()));
}

#[test]
fn the_files_of_a_link_keep_their_sides_in_any_order_of_dropping() {
    in_each_browser(|page| {
        let [a, b] = [("a.json", 1), ("b.json", 2)].map(|(name, value)| write(page, name, value));
        page.visit("file=a.json&file=b.json&compare=1");
        page.pick(&[&b]);
        page.wait_for_text("h1", "Drop a.json to");
        assert!(page.state().starts_with("file=a.json&file=b.json&"));
        page.reload();
        page.pick(&[&b, &a]);
        wait_for_change(page, "1 → 2");

        page.go_to("about:blank");
        page.visit(&format!("file=a.json&src={}&compare=1", page.url_of(&b)));
        page.reload();
        page.pick(&[&a]);
        wait_for_change(page, "1 → 2");
    });
}

#[test]
fn a_side_that_is_rewritten_and_dropped_again_stays_that_side() {
    in_each_browser(|page| {
        for names in [["a.json", "b.json"], ["a/run.json", "b/run.json"]] {
            page.visit("");
            page.pick(&[&write(page, names[0], 1)]);
            page.settle_on("");
            page.drop_files(".header .compare", &[&write(page, names[1], 2)]);
            wait_for_change(page, "1 → 2");
            let b = write(page, names[1], 30);
            page.drop_files("body", &[&b]);
            wait_for_change(page, "1 → 30");
            let a = write(page, names[0], 400);
            page.drop_files("body", &[&b, &a]);
            wait_for_change(page, "400 → 30");
            assert_eq!(page.texts("[aria-label='File B'] option").len(), 2);
        }
    });
}

#[test]
fn files_of_one_name_keep_their_sides_through_a_reload() {
    let page = Page::new();
    let [a, b] = [("a/run.json", 1), ("b/run.json", 2)].map(|(name, value)| write(&page, name, value));
    page.pick(&[&a]);
    page.settle_on("");
    page.drop_files(".header .compare", &[&b]);
    wait_for_change(&page, "1 → 2");
    assert_eq!(page.texts("[aria-label='File B'] option"), ["run.json", "run.json (2)"]);
    // B comes first, whether as it was or rewritten.
    for value in [2, 30] {
        page.reload();
        page.wait_for_text("h1", "Drop run.json (2 files)");
        page.pick(&[&write(&page, "b/run.json", value)]);
        page.wait_for_text("h1", "Drop run.json to");
        page.pick(&[&a]);
        wait_for_change(&page, &format!("1 → {value}"));
    }
}

#[test]
fn large_files_of_one_name_that_differ_in_one_cell_keep_their_sides() {
    let page = Page::new();
    let code = "import numpy as np, os
for value in (1, 2):
    os.mkdir(f'{value}'); w = np.zeros(1_000_000, 'u1'); w[30_000] = value
    np.save(f'{value}/w', w); os.utime(f'{value}/w.npy', (value, value))";
    python(page.files(), code);
    let [a, b] = ["1/w.npy", "2/w.npy"].map(|name| page.files().join(name));
    page.pick(&[&a, &b]);
    wait_for_files(&page, &["w.npy", "w.npy (2)"]);
    page.reload();
    page.pick(&[&b, &a]);
    page.settle_on("");
    assert_eq!(page.stat("max"), "1");
}

#[test]
fn a_file_keeps_its_own_name_however_often_it_is_opened() {
    let page = Page::new();
    let [file, namesake] = [("a/run.json", 1), ("b/run.json", 2)].map(|(name, value)| write(&page, name, value));
    page.pick(&[&file]);
    page.click_on("Close this file");
    page.element(".welcome");
    page.pick(&[&file]);
    page.settle_on("");
    page.pick(&[&file]);
    assert_eq!(page.state(), "file=run.json&path=");

    page.pick(&[&namesake]);
    wait_for_files(&page, &["run.json", "run.json (2)"]);
    page.settle_on("");
    let script = page.copied_by(|| page.click_on("Copy as Python"));
    assert!(script.contains("\"run.json\""), "{script}");
    page.click_on("Share");
    page.wait_for_text("dialog code", "ndpeek share './run.json'");
    page.click_on("Save web page");
    assert!(fs::read_to_string(page.download("run.html")).unwrap().contains("\"#file=run.json&amp;path=\""));
    page.click("dialog form button");

    page.click_on("Close this file");
    wait_for_files(&page, &["run.json"]);
    page.back();
    wait_for_files(&page, &["run.json", "run.json (2)"]);
    page.driver.post("forward", serde_json::json!({}));
    wait_for_files(&page, &["run.json"]);
    page.wait_for_text(".document .number", "2");
}

#[test]
fn a_file_that_a_link_does_not_await_opens_on_its_own() {
    let page = Page::new();
    page.visit("file=a.json&file=b.json&compare=1&path=/n");
    page.pick(&[&write(&page, "c.json", 3)]);
    page.settle_on("");
    assert_eq!(page.state(), "file=c.json&path=");
}

#[test]
fn an_edited_declaration_loses_its_verdict_and_keeps_its_class() {
    in_each_browser(|page| {
        let data = write(page, "run.json", 1);
        let fields = page.files().join("decl.py");
        let declare = |own: &str, other: &str| {
            let classes = format!("@dataclass\nclass Run:\n    {own}\n@dataclass\nclass Other:\n    {other}\n");
            fs::write(&fields, format!("from dataclasses import dataclass\n{classes}")).unwrap();
        };
        declare("n: int", "m: int");
        page.pick(&[&data, &fields]);
        page.wait_for_text("main [role=status]", "No faults");

        // Now the other class is the one most like the data.
        declare("count: int", "n: int");
        page.wait_for_text("main [role=status]", "changed while it was open");
        page.pick(&[&fields]);
        page.element("[data-fault='/count']");
        declare("another_count: int", "n: int");
        page.pick(&[&fields]);
        page.element("[data-fault='/another_count']");
        assert!(page.state().ends_with("schemafile=decl.py:Run"), "{}", page.state());
    });
}
