//! Files and links from strangers: their text stays text, and their settings cannot break the page.

use std::fs;
use std::process::Command;

use serde_json::json;

use crate::harness::{Page, escaped, site};
use crate::support::{Ran, in_project, python};

const MARKUP: &str = "</script><img src=x onerror=alert(1)><a href=javascript:alert(1)>&path=#\"'../";
const DATA: &str = "import numpy as np, zanj
text = open('text').read()
for name, shift in [('<b>a', 0), ('b', 1)]:
    zanj.ZANJ().save({
        text: text, 'w': np.arange(24.).reshape(2, 3, 4) + shift, 'labels': [text] * 3, 'points': np.ones((30, 2)),
        'rows': [{text: text, 'n': n} for n in range(300)], 'net': {text: np.array([np.nan, shift]), 'config': {text: text}},
    }, name + '.zanj')";

/// The sources of a link to two files.
fn sources(page: &Page) -> String {
    fs::write(page.files().join("text"), MARKUP).unwrap();
    python(page.files(), DATA);
    ["<b>a.zanj", "b.zanj"].map(|name| format!("src={}", escaped(&page.url_of(&page.files().join(name))))).join("&")
}

#[test]
fn markup_in_names_and_values_stays_text_in_every_view() {
    let page = Page::new();
    let sources = sources(&page);
    let markup = escaped(MARKUP);
    let views = [
        format!("path=/{}", escaped(&MARKUP.replace('/', "~1"))),
        "path=/net".to_owned(),
        "path=/net/config".to_owned(),
        "path=/net&view=overview".to_owned(),
        "path=/net&compare=1".to_owned(),
        "path=/rows".to_owned(),
        "path=/w&view=values&labels1=labels".to_owned(),
        "path=/labels&view=categories".to_owned(),
        format!("path=/{markup}&search={markup}&{markup}={markup}"),
    ];
    for view in views {
        page.visit(&format!("{sources}&{view}"));
        page.settle();
        page.wait_for_text("main", "script>");
        assert_eq!(page.texts("body :is(script, img:not(.thumbnail), a[href^=javascript], b:not(:empty))"), [""; 0]);
    }
}

#[test]
fn no_value_of_any_key_stops_the_page_or_leads_to_another_host() {
    let page = Page::new();
    let sources = sources(&page);
    let keys = fs::read_to_string(in_project("src/ui/keys.rs")).unwrap();
    let names = keys.lines().filter_map(|line| line.split_once(" = \"")?.1.split('"').next());
    let names: Vec<&str> =
        names.filter(|name| !name.starts_with("schema") && !["view", "compare"].contains(name)).collect();
    let views = [
        "/w&view=heatmap",
        "/w&view=line",
        "/w&view=values",
        "/w&view=histogram",
        "/points&view=scatter",
        "/rows",
        "/net",
    ];
    let largest = u64::MAX;
    let values = [
        format!("{largest}"),
        format!("{largest},{largest},{largest}"),
        "-1e308:1e308".to_owned(),
        "-1e308:1e308,0:5e-324".to_owned(),
        format!("{0}:{0}:{1},::{0}", i64::MIN, i64::MAX),
        format!("32:{largest},{largest}:/w"),
        "http://example.invalid/".to_owned(),
    ];
    for value in values {
        let settings: String = names.iter().map(|name| format!("&{name}={value}&{name}0={value}")).collect();
        for view in views {
            page.visit(&format!("{sources}&path={view}{settings}&in={value}"));
            page.settle();
            assert_eq!(page.driver.errors(), [""; 0], "{view} with {value}");
            assert!(!page.text("body").contains("stopped"), "{view} with {value}");
        }
    }
    assert_eq!(page.contacts(), [page.host.origin.clone()].into());
}

#[test]
fn the_offered_command_is_safe_to_paste() {
    let page = Page::new();
    let name = "a'; touch ran; '.json";
    let key = "\x1b[201~\x15touch ran\n\\'$(touch ran)\u{9b}";
    fs::write(page.files().join(name), json!({ key: 1 }).to_string()).unwrap();
    page.pick(&[&page.files().join(name)]);
    page.settle_on("");
    let path = format!("/{}", key.replace('~', "~0"));
    page.visit(&format!("file={}&path={}", escaped(name), escaped(&path)));
    page.settle_on(&path);
    page.click_on("Share");
    // Until then, the buttons may still move.
    page.wait_for_text("dialog", "Holds the data itself");
    let command = page.copied_by(|| page.click_on("Copy command"));
    assert!(!command.contains(char::is_control), "{command:?}");
    let command = command.replacen("ndpeek", env!("CARGO_BIN_EXE_ndpeek"), 1);
    Ran::of(Command::new("bash").args(["-c", &command]).current_dir(page.files()).env("NDPEEK_SITE", site())).success();
    assert!(page.files().join("site/index.html").exists() && !page.files().join("ran").exists());
}
