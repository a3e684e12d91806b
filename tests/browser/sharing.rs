//! The recipient sees what the sender saw, and the page talks to nobody else.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use serde_json::{Value, json};

use crate::harness::{Page, in_each_browser, key, site};
use crate::support::host::{Habit, Host};
use crate::support::{Ran, python};

const VIEW: &str = "path=/model/w&theme=dark&meta=0";

/// Drops a file on the page and moves to [`VIEW`].
fn sender(page: &Page) -> PathBuf {
    let data = "{'model': {'w': np.arange(1200).reshape(3, 20, 20) ** 2, 'b': 1}, 'noise': np.random.default_rng(0).random(9000)}";
    python(page.files(), &format!("import numpy as np, zanj; zanj.ZANJ().save({data}, 'run.zanj')"));
    let file = page.files().join("run.zanj");
    page.pick(&[&file]);
    page.wait_for_text("[role=treeitem]", "noise");
    page.visit(&format!("file=run.zanj&{VIEW}"));
    file
}

/// The figures, the picture, and the link without its source.
fn seen(page: &Page) -> (String, Vec<[u8; 4]>, String) {
    page.settle_on("/model/w");
    (page.stat("mean"), page.pixels("main canvas"), page.state().split_once('&').unwrap().1.to_owned())
}

fn tree_shows(page: &Page, key: &str) -> bool {
    page.wait_for_text("[role=treeitem]", "model");
    page.texts("[role=treeitem]").iter().any(|row| row.contains(key))
}

/// Not by its place on the screen, since the dialog's text changes as its choices become ready.
fn press(page: &Page, button: &str) {
    let found =
        format!("[...document.querySelectorAll('button:enabled')].find(b => b.innerText === {})", json!(button));
    page.wait_for(&format!("(found => found && (found.click(), true))({found})"));
}

pub fn copied(page: &Page, button: &str) -> String {
    page.eval("void (navigator.clipboard.writeText = async text => { window.copied = text }, window.copied = null)");
    press(page, button);
    page.wait_for("window.copied").as_str().unwrap().to_owned()
}

#[test]
fn a_link_carries_the_selected_field() {
    in_each_browser(|page| {
        sender(page);
        let sent = seen(page);
        page.click_on("Share");
        let link = copied(page, "Copy link with data");
        page.fill("Data to include", "All");
        page.wait_for_text("dialog", "too much data for a link");

        page.go_to("about:blank");
        page.go_to(&link);
        assert!(seen(page) == sent);
        assert!(!tree_shows(page, "noise"));
        page.reload();
        assert!(seen(page) == sent);
        page.go_to(&format!("{}&{VIEW}", &link[..link.len() / 2]));
        page.element("main [role=alert]");
    });
}

#[test]
fn a_saved_page_opens_from_disk_and_can_be_shared_again() {
    in_each_browser(|page| {
        sender(page);
        let sent = seen(page);
        page.click_on("Share");
        page.fill("Data to include", "All");
        press(page, "Save web page");
        let saved = page.download("run.html");
        page.press(&[key::ESCAPE]);
        page.go_to("about:blank");
        let requests = page.host.log().len();

        page.go_to(&format!("file://{}", saved.display()));
        assert!(seen(page) == sent && tree_shows(page, "noise"));
        page.click_on("Share");
        press(page, "Save web page");
        page.go_to(&format!("file://{}", page.download("run.part.html").display()));
        assert!(seen(page) == sent && !tree_shows(page, "noise"));
        assert_eq!(page.host.log().len(), requests);
    });
}

#[test]
fn the_offered_command_makes_a_site_for_any_host() {
    let page = Page::new();
    sender(&page);
    let sent = seen(&page);
    page.click_on("Share");
    let command = copied(&page, "Copy command").replacen("ndpeek", env!("CARGO_BIN_EXE_ndpeek"), 1);
    Ran::of(Command::new("sh").args(["-c", &command]).current_dir(page.files()).env("NDPEEK_SITE", site())).success();
    let host = Host::serve(page.files(), &[Habit::NoRanges, Habit::NoCors]);
    page.go_to(&host.url("site/index.html"));
    assert!(seen(&page) == sent && !tree_shows(&page, "noise"));
}

fn write_page(page: &Page, file: &std::path::Path) -> String {
    let output = page.files().join("shared.html");
    let mut command = Command::new(env!("CARGO_BIN_EXE_ndpeek"));
    Ran::of(command.arg("share").arg(file).args(["--view", VIEW, "--output"]).arg(&output).env("NDPEEK_SITE", site()))
        .success();
    format!("file://{}", output.display())
}

#[test]
fn only_our_own_scripts_run() {
    let page = Page::new();
    let shared = write_page(&page, &sender(&page));
    fs::write(page.files().join("foreign.js"), "window.ran = true").unwrap();
    let foreign = Host::serve(page.files(), &[]);
    for url in [format!("{}/any/where/", page.host.origin), shared] {
        page.go_to(&url);
        page.element("main");
        for script in [json!({ "text": "window.ran = true" }), json!({ "src": foreign.url("foreign.js") })] {
            let inject = format!("document.head.append(Object.assign(document.createElement('script'), {script}))");
            let blocked = page.eval(&format!("new Promise(done => {{ addEventListener('securitypolicyviolation', event => done(event.effectiveDirective)); {inject} }})"));
            assert_eq!((blocked, page.eval("window.ran")), (json!("script-src-elem"), Value::Null));
        }
        assert!(page.driver.errors().iter().all(|error| error.contains("Content Security Policy")));
    }
    assert!(foreign.log().is_empty());
}

#[test]
fn the_page_contacts_only_its_own_origin_and_its_sources() {
    let page = Page::new();
    let shared = write_page(&page, &sender(&page));
    let source = Host::serve(page.files(), &[]);
    page.visit(&format!("src={}&{VIEW}", source.url("run.zanj")));
    page.settle_on("/model/w");
    page.click_on("Share");
    press(&page, "Save web page");
    page.download("run.part.html");
    page.go_to(&shared);
    page.settle_on("/model/w");

    assert_eq!(page.contacts(), [page.host.origin.clone(), source.origin.clone()].into());
    assert!(
        page.host
            .log()
            .iter()
            .chain(&source.log())
            .all(|request| request.method == "GET" && !request.target.contains('?'))
    );
}

#[test]
fn a_declaration_travels_with_the_whole_file() {
    let page = Page::new();
    let [data, fields] = ["run.json", "fields.py"].map(|name| page.files().join(name));
    fs::write(&data, r#"{"steps": "many"}"#).unwrap();
    fs::write(&fields, "from dataclasses import dataclass\n@dataclass\nclass Run:\n    steps: int\n").unwrap();
    page.pick(&[&data, &fields]);
    page.element("[data-fault='/steps']");
    page.click_on("Share");
    let link = copied(&page, "Copy link with data");
    press(&page, "Save web page");
    for url in [link, format!("file://{}", page.download("run.html").display())] {
        page.go_to("about:blank");
        page.go_to(&url);
        page.element("[data-fault='/steps']");
        page.reload();
        page.element("[data-fault='/steps']");
    }
}
