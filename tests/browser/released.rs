//! Links and stored views as version 0.1 wrote them. People keep these, so the texts here must never change.

use std::fs;
use std::process::Command;

use crate::arrays::{in_menu, readout_at};
use crate::harness::{Page, site};
use crate::support::Ran;

/// `{"w": 2 x 2 x 2 numbers from 0, "log": six rows}`, gzipped.
const IN_A_LINK: &str = "data=run.json:H4sIAAAAAAACA6tWKleyio6ONtAxjNWJNtIxjgVS0SY6pkDKTMc8FshVyslPB6qpVkrUSVKyMgDxi4uBjFodqJAhTMgQLmQEEzKCCxljajTB1GiK0BhbCwDQZByAnQAAAA";
const IN_A_PAGE: &str = r#"<script type="text/plain" data-file="my%20run.json">eyJ3IjpbW1swLDFdLFsyLDNdXSxbWzQsNV0sWzYsN11dXSwibG9nIjpbeyJhLGIiOjAsImxvc3MiOjB9LHsiYSxiIjoxLCJsb3NzIjoxfSx7ImEsYiI6MiwibG9zcyI6Mn0seyJhLGIiOjMsImxvc3MiOjB9LHsiYSxiIjo0LCJsb3NzIjoxfSx7ImEsYiI6NSwibG9zcyI6Mn1dfQ==</script>"#;
const VIEW_OF_A_PAGE: &str =
    r##"<meta name="ndpeek-view" content="#file=my%20run.json&amp;path=/w&amp;slice=1&amp;view=values">"##;

#[test]
fn a_link_opens_on_its_view() {
    let page = Page::new();
    let chosen = "[...document.querySelectorAll('main select')].map(menu => menu.value).join()";
    page.visit(&format!("{IN_A_LINK}&path=/w&view=heatmap&slice=1,:,:&axes=at,x,y&colours=magma&scale=symlog&range=4:7&theme=dark&split=40"));
    page.settle_on("/w");
    assert_eq!(in_menu(&page, "Colours", || page.eval(chosen)), "magma,symlog,4:7");
    assert_eq!(readout_at(&page, [0.9, 0.1]), ["[1, 1, 0]", "6"]);
    assert_eq!(
        [page.attribute("html", "data-theme"), page.attribute(".splitter", "aria-valuenow")].map(Option::unwrap),
        ["dark", "40"]
    );

    let views: [(&str, &str, &[&str]); 5] = [
        ("path=/w&view=values&slice=1,:,:&cell=1,1,0&until=1,1,1", "[role=gridcell][aria-selected=true]", &["6", "7"]),
        ("path=/log&sort=a,b&desc=1&where=loss:%3E0,a~2b:%3C5&hide=loss", "main [role=cell]", &["4", "2", "1"]),
        ("path=&view=children&by=name:0", "main .name[role=cell]", &["log", "w"]),
        ("path=&search=lo", "[role=treeitem] .name", &["log"]),
        ("compare=0&field0=/log/0&field1=/log/3&path=/log/0&changes=1", "[data-change=changed] .name", &["a,b"]),
    ];
    for (view, selector, shown) in views {
        page.visit(&format!("{IN_A_LINK}&{view}"));
        page.wait_until(view, || (page.texts(selector) == shown).then_some(()));
    }
}

#[test]
fn a_stored_view_and_its_data_open_in_this_viewer() {
    let page = Page::new();
    fs::write(page.files().join("other.json"), "1").unwrap();
    let mut share = Command::new(env!("CARGO_BIN_EXE_ndpeek"));
    Ran::of(
        share.args(["share", "other.json", "--output", "a.html"]).current_dir(page.files()).env("NDPEEK_SITE", site()),
    )
    .success();
    let file = page.files().join("a.html");
    let mut html = String::new();
    for line in fs::read_to_string(&file).unwrap().lines() {
        html += match line.trim() {
            own if own.starts_with("<meta name=\"ndpeek-view\"") => VIEW_OF_A_PAGE,
            own if own.contains(" data-file=") => IN_A_PAGE,
            _ => line,
        };
        html += "\n";
    }
    fs::write(&file, html).unwrap();
    page.go_to(&format!("file://{}", file.display()));
    page.wait_until("the slice", || (page.texts("[role=gridcell]") == ["4", "5", "6", "7"]).then_some(()));
    page.go_to(&format!("file://{}#path=/log/5/loss", file.display()));
    page.wait_for_text(".value-view", "2");
}

#[test]
fn a_link_that_numbered_its_files_takes_them_under_their_own_names() {
    let page = Page::new();
    let [data, fields] = ["run.json", "fields.py"].map(|name| page.files().join(name));
    fs::write(&data, r#"{"steps": "many"}"#).unwrap();
    fs::write(&fields, "from dataclasses import dataclass\n@dataclass\nclass Run:\n    steps: int\n").unwrap();
    page.visit("file=run.json%20%282%29&path=/steps&schemafile=fields.py%20%282%29:Run");
    page.pick(&[&data, &fields]);
    page.element("main[data-path='/steps'] [data-fault='/steps']");
}
