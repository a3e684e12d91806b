//! Tables and arrays that are longer or wider than a browser lets an element or a canvas be.

use crate::arrays::readout_at;
use crate::harness::{Page, escaped, in_each_browser, key};
use crate::support::python;

/// A file with a hole for its zeros, whose last cell is 7.
fn open_vast(page: &Page, name: &str, dtype: &str, shape: &str, view: &str) {
    let cells = format!("np.lib.format.open_memmap('{name}', 'w+', {dtype}, {shape})");
    python(page.files(), &format!("import numpy as np; {cells}.reshape(-1)[-1] = 7"));
    page.visit(&format!("src={}&path={view}", escaped(&page.url_of(&page.files().join(name)))));
}

/// Drags both scroll bars to their ends, and waits until the last cell is wholly in view and holds 7.
fn scroll_to_the_end(page: &Page, last_cell: &str) {
    page.wait_for(&format!(
        "((scroller, cell) => {{
            scroller?.scrollTo(1e9, 1e9);
            const [outer, inner] = [scroller, cell].map(element => element?.getBoundingClientRect());
            return cell?.innerText === '7' && inner.bottom <= outer.bottom + 1 && inner.right <= outer.right + 1;
        }})(document.querySelector('main .scroller'), document.querySelector(`{last_cell}`))"
    ));
}

#[test]
fn a_table_of_ten_million_rows_scrolls_to_its_end_and_row_by_row() {
    in_each_browser(|page| {
        open_vast(page, "rows.npy", "[('n', 'u1')]", "(10_000_000,)", "&row=5000000");
        page.wait_for_text(".target [role=rowheader]", "5,000,000");
        page.wait_for_text("main .toolbar output", "10,000,000 rows");
        let rows =
            || page.eval("[...document.querySelectorAll('main [role=row]')].slice(1).map(row => +row.ariaRowIndex)");
        let before = rows();
        page.eval("document.querySelector('.sheet').focus()");
        page.press(&[key::PAGE_DOWN]);
        let after = page.wait_until("the next page", || Some(rows()).filter(|now| *now != before));
        let shown = before.as_array().unwrap().len() as u64;
        let moved = after[0].as_u64().unwrap() - before[0].as_u64().unwrap();
        assert!((shown / 2..=shown).contains(&moved), "{before} {after}");
        scroll_to_the_end(page, "[aria-rowindex='10000001'] [role=cell]");
    });
}

#[test]
fn a_very_long_and_a_very_wide_array_scroll_and_zoom_to_their_ends() {
    in_each_browser(|page| {
        let arrays = [
            ("long.npy", "(2500000000, 2)", "2499999999,1", "2499999998:2500000000,0:2"),
            ("wide.npy", "(2, 2500000000)", "1,2499999999", "0:2,2499999998:2500000000"),
        ];
        for (name, shape, last, corner) in arrays {
            open_vast(page, name, "'u1'", shape, "&view=values");
            scroll_to_the_end(page, &format!("[data-cell='{last}']"));
            page.visit(&page.state().replace("view=values", &format!("view=heatmap&zoom={corner}")));
            page.settle();
            assert_eq!(readout_at(page, [0.9, 0.9]), [&format!("[{}]", last.replace(',', ", ")), "7"]);
        }
    });
}
