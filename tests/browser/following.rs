//! Under `ndpeek FILE`, a write changes what is shown but not where the user is.

use std::fs::{self, File};
use std::io::Write;
use std::ops::Range;
use std::path::Path;

use crate::harness::{Page, in_each_browser, site};
use crate::support::python;
use crate::support::server::Server;

fn serve(page: &Page, arguments: &[&Path], view: &str) -> Server {
    let server = Server::start(&site(), arguments);
    page.go_to(&format!("{}{view}", server.link));
    page.settle();
    server
}

/// Adds rows to the log, and waits until the table has them.
fn append(page: &Page, log: &Path, steps: Range<u64>) {
    let rows: String = steps.clone().map(|step| format!("{{\"step\":{step}}}\n")).collect();
    File::options().append(true).open(log).unwrap().write_all(rows.as_bytes()).unwrap();
    page.wait_for_text("main .toolbar output", &format!("{} rows", steps.end));
    page.settle();
}

/// Gives how far the element has scrolled once the page has drawn that.
fn scroll(page: &Page, selector: &str, top: u64) -> u64 {
    page.eval(&format!("void (document.querySelector('{selector}').scrollTop = {top})"));
    page.settle();
    scrolled(page, selector)
}

fn scrolled(page: &Page, selector: &str) -> u64 {
    page.eval(&format!("Math.round(document.querySelector('{selector}').scrollTop)")).as_u64().unwrap()
}

#[test]
fn a_growing_table_stays_where_it_is_or_follows_its_end() {
    in_each_browser(|page| {
        let log = page.files().join("log.jsonl");
        fs::write(&log, "{\"step\":0}\n{\"step\":1}\n").unwrap();
        let _server = serve(page, &[&log], "");
        let last_cell = || page.texts("main [role=cell]").pop().unwrap();
        append(page, &log, 2..300);
        assert_eq!(last_cell(), "299");

        page.fill("Go to row", "20\u{e007}");
        page.wait_for_text(".target", "20");
        scroll(page, ".sheet", 2400);
        page.fill("Filter step", "> half typed");
        let before = page.texts("main [role=cell]");
        append(page, &log, 300..400);
        assert_eq!(before[0], "100");
        assert_eq!(page.texts("main [role=cell]"), before);
        assert_eq!(page.eval("document.activeElement.value"), "> half typed");

        scroll(page, ".sheet", 1_000_000);
        for steps in [400..401, 401..600] {
            append(page, &log, steps.clone());
            assert_eq!(last_cell(), (steps.end - 1).to_string());
        }
    });
}

#[test]
fn a_short_table_with_its_newest_row_first_stays_at_its_top() {
    let page = Page::new();
    let log = page.files().join("log.jsonl");
    fs::write(&log, "{\"step\":0}\n{\"step\":1}\n").unwrap();
    let _server = serve(&page, &[&log], "&path=&sort=step&desc=1");
    append(&page, &log, 2..300);
    assert_eq!(page.text("main [role=cell]"), "299");
}

#[test]
fn an_overview_and_the_tree_stay_where_they_are() {
    let page = Page::new();
    let save = |count: u64| {
        let arrays = format!("{{f'group.w{{n}}': np.arange(5.) + n for n in range({count})}}");
        python(
            page.files(),
            &format!("import numpy as np, os; np.savez('new', **{arrays}); os.rename('new.npz', 'a.npz')"),
        );
    };
    let grow = |count: u64| {
        save(count);
        page.element(&format!(".virtual-table[aria-rowcount='{}']", count + 1));
        page.element("[role=tree][aria-busy=false]");
        page.settle();
    };
    save(150);
    let _server = serve(&page, &[&page.files().join("a.npz")], "&path=&view=overview");
    page.element("[role=tree][aria-busy=false]");
    [".virtual-table", ".tree"].iter().for_each(|list| assert_eq!(scroll(&page, list, 1300), 1300));
    grow(160);
    assert_eq!([".virtual-table", ".tree"].map(|list| scrolled(&page, list)), [1300; 2]);

    scroll(&page, ".virtual-table", 1_000_000);
    grow(220);
    assert_eq!(page.texts(".virtual-table [role=cell].name").pop().unwrap(), "group.w219");
}

#[test]
fn a_lone_store_keeps_its_path_when_a_second_entry_appears() {
    let page = Page::new();
    python(page.files(), "import zarr; zarr.open_group('run/a.zarr').create_array('x', shape=(3,), dtype='i4')[:] = 5");
    let _server = serve(&page, &[&page.files().join("run")], "");
    page.settle_on("/a.zarr/x");
    fs::write(page.files().join("run/notes.json"), "{}").unwrap();
    page.wait_for_text("[role=treeitem]", "notes.json");
    page.settle_on("/a.zarr/x");
    assert_eq!(page.stat("max"), "5");
}

#[test]
fn a_declaration_that_is_edited_is_checked_again() {
    let page = Page::new();
    let [data, fields] = ["run.json", "fields.py"].map(|name| page.files().join(name));
    let declare = |kind| {
        fs::write(&fields, format!("from dataclasses import dataclass\n@dataclass\nclass Run:\n    steps: {kind}\n"))
    };
    fs::write(&data, r#"{"steps": 3}"#).unwrap();
    declare("int").unwrap();
    let _server = serve(&page, &[&data, Path::new("--schema"), &fields], "");
    page.wait_for_text("main [role=status]", "No faults");
    declare("str").unwrap();
    page.element("[data-fault='/steps']");
    declare("(").unwrap();
    page.wait_for_text("main [role=status]", "Not checked");
    declare("int").unwrap();
    page.wait_for_text("main [role=status]", "No faults");
}

#[test]
fn a_comparison_stays_where_it_is() {
    let page = Page::new();
    let [a, b] = ["a.json", "b.json"].map(|name| page.files().join(name));
    let save = |file: &Path, value: u64| {
        let fields: serde_json::Map<_, _> = (0..150).map(|number| (format!("w{number}"), value.into())).collect();
        fs::write(file, serde_json::json!(fields).to_string()).unwrap();
    };
    save(&a, 1);
    save(&b, 2);
    let _server = serve(&page, &[&a, &b], "&compare=1");
    let lists = [".virtual-table", "[role=tree]"];
    lists.iter().for_each(|list| assert_eq!(scroll(&page, list, 1300), 1300));
    save(&b, 30);
    page.wait_for_text(".virtual-table", "1 → 30");
    page.settle();
    assert_eq!(lists.map(|list| scrolled(&page, list)), [1300; 2]);
}
