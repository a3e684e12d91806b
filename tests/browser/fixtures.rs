//! Opens each case by link, and holds what the page shows against what the format's own reader returns.

use std::collections::BTreeSet;

use crate::harness::{Page, escaped};
use crate::support::cases::{Case, Json, cases, field, parse, stats_agree, text, texts};

#[test]
fn every_case_shows_what_its_own_library_reads() {
    let page = Page::new();
    for case in cases() {
        let has_mean = |check: &&Json| field(check, "stats").and_then(|stats| field(stats, "mean")).is_some();
        let array = case.checks.iter().find(has_mean).or(case.checks.last());
        let refusal = case.checks.iter().find(|check| field(check, "error").is_some());
        for check in array.into_iter().chain(refusal) {
            println!("{} {:?}", case.name, text(check, "path"));
            page.go_to("about:blank");
            look_at(&page, &case, check);
        }
    }
}

fn look_at(page: &Page, case: &Case, check: &Json) {
    let path = text(check, "path").unwrap();
    let schema = case.schema.as_ref().map(|schema| page.url_of(schema).replace("%3A", ":"));
    let schema = schema.map(|url| format!("&schema={}", escaped(&url))).unwrap_or_default();
    page.visit(&format!("src={}&path={}{schema}", escaped(&page.url_of(&case.file)), escaped(path)));
    if field(check, "error").is_some() {
        let alert = page.text("[role=alert]");
        return assert!(case.names_any(&alert, &texts(check, "error")), "{alert}");
    }
    page.settle_on(path);
    page.element("[role=treeitem]");
    if field(check, "faults").is_some() {
        let listed = page.eval("[...document.querySelectorAll('main [data-fault]')].map(e => e.dataset.fault)");
        let listed: BTreeSet<&str> = listed.as_array().unwrap().iter().filter_map(|path| path.as_str()).collect();
        return assert_eq!(listed, texts(check, "faults"));
    }
    assert_eq!(page.texts("main [role=alert]"), [""; 0]);
    let shown = page.eval("[...document.querySelectorAll('main [data-stat]')].map(e => `\"${e.dataset.stat}\": ${e.dataset.value}`).join()");
    let shown = parse(&format!("{{{}}}", shown.as_str().unwrap()));
    assert!(field(check, "stats").is_none_or(|wanted| stats_agree(&shown, wanted)), "{shown:?}");
}
