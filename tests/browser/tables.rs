//! The table view.

use std::fs;
use std::path::PathBuf;

use crate::harness::key::ENTER;
use crate::harness::{Page, in_each_browser};
use crate::support::fixture;

const ROW_NUMBERS: &str = "main [role=rowheader]";
const CELLS: &str = "main [role=cell]";
const STATUS: &str = "main .toolbar output";

fn log(page: &Page, rows: u64) -> PathBuf {
    let row = |step: u64| {
        format!("{{\"step\":{step},\"loss\":{},\"a,b\":\"{}\"}}\n", step * 7 % 100, ["x", "y:z"][step as usize % 2])
    };
    let file = page.files().join("log.jsonl");
    fs::write(&file, (0..rows).map(row).collect::<String>()).unwrap();
    file
}

#[track_caller]
fn wait_for_first_cells(page: &Page, cells: &[&str]) {
    page.wait_until(&format!("the cells {cells:?}"), || {
        page.texts(CELLS).get(..cells.len()).filter(|first| *first == cells).map(drop)
    });
}

#[test]
fn sorting_filters_and_hidden_columns_survive_the_link() {
    in_each_browser(|page| {
        page.open(&log(page, 100), "", "");
        wait_for_first_cells(page, &["0", "0", "x", "1", "7", "y:z"]);
        page.click_on("loss");
        page.wait_for_text("[aria-sort=ascending]", "loss");
        page.click_on("loss");
        wait_for_first_cells(page, &["57", "99"]);
        page.fill("Filter a,b", &format!("!y:{ENTER}"));
        wait_for_first_cells(page, &["14", "98"]);
        page.click_on("Hide step");
        wait_for_first_cells(page, &["98", "x"]);
        assert!(page.state().ends_with("desc=1&hide=step&sort=loss&where=a~2b:%21y~3"), "{}", page.state());

        page.reload();
        wait_for_first_cells(page, &["98", "x", "96"]);
        page.wait_for_text(STATUS, "50 of 100 rows");
        page.fill("Find in all columns", &format!("42{ENTER}"));
        page.wait_for_text(STATUS, "2 of 100 rows");
        page.click_on("Clear filters");
        page.fill("Hidden columns", "Show all");
        wait_for_first_cells(page, &["57", "99"]);
    });
}

#[test]
fn any_row_is_reachable_in_a_table_taller_than_a_browser_can_scroll() {
    let page = Page::new();
    let file = page.files().join("tall.jsonl");
    fs::write(&file, "{}\n".repeat(1_499_999) + "{\"last\": true}").unwrap();
    page.open(&file, "", "&row=765432");
    page.wait_for_text(".target [role=rowheader]", "765,432");
    page.eval("document.querySelector('.sheet').scrollTop = 1e9");
    page.wait_until("the last row", || page.texts(ROW_NUMBERS).pop().filter(|last| last == "1,499,999"));
    assert_eq!(page.texts(CELLS).pop().unwrap(), "True");
    page.wait_for_text("[role=columnheader] p", "bool · 1,499,999 missing");
}

#[test]
fn two_clicks_plot_one_column_against_another() {
    let page = Page::new();
    page.open(&log(&page, 100), "", "&where=step:%3C2");
    page.click_on("Plot step as x");
    page.click_on("Plot loss as y");
    page.element("main canvas");
    page.settle();
    // The filter leaves (0, 0) and (1, 7), so there is a dot near two corners and none in the middle.
    let dots = || {
        page.pixels("main canvas")
            .iter()
            .filter(|[red, _, blue, alpha]| *alpha > 99 && blue.saturating_sub(*red) > 99)
            .count()
    };
    let two = dots();
    assert!((20..100).contains(&two), "{two}");
    page.click_on("Clear filters");
    page.wait_until("a hundred dots", || (dots() > 30 * two).then_some(()));
    assert!(page.state().ends_with("x=step&y=loss"), "{}", page.state());
}

#[test]
fn cells_and_columns_open_as_nodes() {
    let page = Page::new();
    page.open(&fixture("zanj/nested-externals.zanj"), "/rows", "");
    page.click_on("i16 256");
    page.settle_on("/rows/0/big");
    page.back();
    page.click_on("Open id as a list");
    page.settle_on("/rows/id");
    assert_eq!(page.stat("max"), "255");
}

#[test]
fn a_bad_row_shows_its_cause_in_place() {
    let page = Page::new();
    page.open(&fixture("damaged/bad-line.jsonl"), "", "");
    page.click_on("1 row not readable");
    page.wait_for_text(".target .failed", "line 4");
    assert_eq!(page.texts(ROW_NUMBERS).len(), 8);
}
