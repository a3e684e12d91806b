//! The main screens, at three sizes and in both themes: no text overlaps or is cut off, and axe-core finds no fault.

use std::fs;

use serde_json::json;

use crate::harness::Page;
use crate::support::cache;

const LAYOUT_FAULTS: &str = include_str!("layout.js");
const AXE_FAULTS: &str =
    "axe.run().then(({violations}) => violations.map(({id, nodes}) => `${id}: ${nodes[0].html.slice(0, 200)}`))";
const SIZES: [(u32, u32); 3] = [(1440, 900), (1366, 650), (390, 844)];
const SCREENS: [&str; 10] = [
    "",
    "src=samples/training-run.zanj&path=/attention/pattern",
    "src=samples/training-run.zanj&path=/state_dict&view=overview",
    "src=samples/training-run.zanj&path=/state_dict&view=children&search=weight",
    "src=samples/training-run.zanj&path=/config",
    "src=samples/training-run.zanj&path=/attention/pattern&expr=x*1e-300/3&view=top",
    "src=samples/measurements.npz&path=/sea_temperature&view=values",
    "src=samples/measurements.npz&path=/embedding",
    "src=samples/sweep.jsonl&x=step&y=loss",
    "src=samples/training-run.zanj&src=samples/measurements.npz&compare=1",
];

fn faults(page: &Page, script: &str) -> Vec<String> {
    let run = json!({ "expression": script, "awaitPromise": true, "returnByValue": true });
    serde_json::from_value(page.driver.devtools("Runtime.evaluate", run)["result"]["value"].take()).unwrap()
}

#[test]
fn no_screen_has_overlapping_or_clipped_text_or_an_accessibility_fault() {
    let page = Page::new();
    let axe = fs::read_to_string(cache().join("node/node_modules/axe-core/axe.min.js")).unwrap();
    page.driver.devtools("Runtime.evaluate", json!({ "expression": axe }));
    let mut found = Vec::new();
    for screen in SCREENS {
        for theme in ["light", "dark"] {
            page.visit(&format!("{screen}&theme={theme}"));
            for (width, height) in SIZES {
                let size = json!({ "width": width, "height": height, "deviceScaleFactor": 1, "mobile": false });
                page.driver.devtools("Emulation.setDeviceMetricsOverride", size);
                page.element(if screen.is_empty() { ".welcome" } else { "main[aria-busy=false]" });
                page.eval("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))");
                let mut own = faults(&page, LAYOUT_FAULTS);
                own.extend(if width == SIZES[0].0 { faults(&page, AXE_FAULTS) } else { Vec::new() });
                found.extend(own.into_iter().map(|fault| format!("{screen}, {theme}, {width} px: {fault}")));
            }
        }
    }
    assert!(found.is_empty(), "{}", found.join("\n"));
}

#[test]
fn the_check_of_the_layout_sees_both_faults() {
    let page = Page::new();
    page.element(".welcome");
    page.eval(
        "void (document.body.innerHTML = '<p>under</p><p style=\"margin-top: -19px\">over</p><p style=\"width: 9px; overflow: hidden\">long</p>')",
    );
    assert_eq!(faults(&page, LAYOUT_FAULTS), ["cut off: long", "under lies over over"]);
}
