//! The tree, its search, and the views of a group.

use std::path::PathBuf;

use serde_json::json;

use crate::harness::{Page, in_each_browser, key};
use crate::support::python;

const MODEL: &str = "import numpy as np, zanj
fields = {f'blocks.{n}.{part}': np.full((20, 30), n, 'f4') for n in range(4) for part in 'attn.Q attn.K attn.V ln'.split()}
fields['blocks.2.attn.K'][3, 4:6] = np.nan
fields['embed'] = np.arange(640, dtype='i2')
config = {'lr': 0.5, 'betas': [0.9, 0.99], 'data': {'name': '<b>x</b>', 'split': {'train': None}}}
zanj.ZANJ().save({'config': config, 'state': fields}, 'model.zanj')";

fn made(page: &Page, code: &str, name: &str) -> PathBuf {
    python(page.files(), code);
    page.files().join(name)
}

#[track_caller]
fn wait_for_all(page: &Page, selector: &str, wanted: &[&str]) {
    page.wait_until(&format!("{wanted:?} in {selector}"), || (page.texts(selector) == wanted).then_some(()));
}

#[track_caller]
fn wait_for_names(page: &Page, names: &[&str]) {
    wait_for_all(page, "[role=treeitem] .name", names);
}

/// A fold's path ends in a dot.
fn row(path: &str) -> String {
    format!("[role=treeitem]:has(.name[title={}])", json!(path))
}

#[test]
fn rows_gain_a_picture_a_range_and_a_count_of_nan() {
    in_each_browser(|page| {
        page.open(&made(page, MODEL, "model.zanj"), "/state/embed", "&open=/state/blocks.2.attn.");
        page.wait_for_text(&row("/state/blocks.2.attn.K"), "2 NaN");
        page.wait_for_text(&row("/state/blocks.2.attn.Q"), "all 2");
        page.wait_for_text(&row("/state/embed"), "0 … 639");
        page.wait_for_text(&row("/config"), "lr: 0.5");
        let line = page.attribute(&(row("/state/embed") + " path:not([class])"), "d").unwrap();
        assert!(line.starts_with("M0 9") && line.ends_with(" 100 0"), "{line}");

        let script = "const context = new OffscreenCanvas(30, 20).getContext('2d');
            return element.decode().then(() => (context.drawImage(element, 0, 0), [...context.getImageData(4, 3, 1, 1).data]))";
        let image = || page.element(&(row("/state/blocks.2.attn.K") + " img"));
        assert_eq!(page.run_on(image, script), json!(ndpeek::analysis::Mark::NaN.colour()));
    });
}

#[test]
fn dotted_names_fold_with_totals_and_keep_their_paths() {
    let page = Page::new();
    page.open(&made(&page, MODEL, "model.zanj"), "/state/blocks.1.ln", "");
    let revealed = ["model.zanj", "config", "state", "blocks", "0", "1", "attn", "ln", "2", "3", "embed"];
    wait_for_names(&page, &revealed);
    page.wait_for_text(&row("/state/blocks."), "9.6k params · 38 kB");

    page.click(&row("/state/blocks.1.attn."));
    page.click(&row("/state/blocks.1.attn.V"));
    page.settle_on("/state/blocks.1.attn.V");
    page.click(&row("/state/embed"));
    page.settle_on("/state/embed");
    page.reload();
    page.element(&row("/state/blocks.1.attn.V"));

    page.click(&row("/state/blocks."));
    wait_for_names(&page, &["model.zanj", "config", "state", "blocks", "embed"]);
    page.click_on("Fold names");
    page.wait_for_text("[role=treeitem] .name", "blocks.3.attn.Q");
    assert!(page.state().contains("fold=0"));
}

#[test]
fn keys_move_through_fields_and_folds() {
    let page = Page::new();
    page.open(&made(&page, MODEL, "model.zanj"), "", "");
    page.click(&row("/state"));
    page.element(&row("/state/blocks."));
    page.press(&[key::DOWN]);
    page.press(&[key::RIGHT]);
    page.element(&row("/state/blocks.3."));
    page.press(&[key::END]);
    page.settle_on("/state/embed");
    page.press(&[key::LEFT]);
    page.settle_on("/state");
    page.press(&[key::LEFT]);
    wait_for_names(&page, &["model.zanj", "config", "state"]);
}

#[test]
fn search_finds_parts_of_names_dtypes_and_shapes() {
    in_each_browser(|page| {
        page.open(&made(page, MODEL, "model.zanj"), "", "");
        page.press(&["/"]);
        assert_eq!(page.eval("document.activeElement.ariaLabel"), "Search fields");
        let searches: [(&str, &[&str]); 5] = [
            ("2.ATTN.v", &["blocks.2.attn.V"]),
            ("int16", &["embed"]),
            ("(20, 30) 3.l", &["blocks.3.ln"]),
            ("64", &[]),
            ("data tra", &["train"]),
        ];
        for (text, names) in searches {
            page.fill("Search fields", text);
            wait_for_all(page, ".finder [role=status]", &[&format!("{} found", names.len())]);
            wait_for_names(page, names);
        }
        page.press(&[key::ENTER]);
        page.settle_on("/config/data/split/train");
        assert!(page.state().contains("search=data%20tra"));
        page.press(&[key::ESCAPE]);
        page.element(&row("/config/data/name"));
    });
}

#[test]
fn search_and_totals_end_on_a_cycle() {
    let page = Page::new();
    let code = "import numpy, pickle
loop = {'weights': numpy.zeros(50, 'u1')}
loop['again'] = [loop, loop]
pickle.dump(loop, open('loop.pkl', 'wb'))";
    page.open(&made(&page, code, "loop.pkl"), "", "");
    page.wait_for_text(".root", "50 values · 50 B");
    page.fill("Search fields", "weig");
    wait_for_all(&page, ".finder [role=status]", &["1 found"]);
}

#[test]
fn any_of_very_many_rows_is_reachable_and_few_are_drawn() {
    let page = Page::new();
    let code = "import json
json.dump({'list': [0] * 1_000_000, 'keys': {f'k{n}': n for n in range(100_000)}}, open('many.json', 'w'))";
    page.open(&made(&page, code, "many.json"), "/list/999990", "");
    page.wait_for_text("[role=treeitem][aria-selected=true]", "999990");
    page.click(&row("/list/999990"));
    page.press(&[key::END]);
    page.settle_on("/keys");
    page.press(&[key::RIGHT]);
    page.element(&(row("/keys") + "[aria-expanded=true]"));
    page.press(&[key::END]);
    page.settle_on("/keys/k99999");
    assert!(page.texts("[role=treeitem]").len() < 60);
    page.fill("Search fields", "k54321");
    wait_for_names(&page, &["k54321"]);
    page.fill("Search fields", "/list/123456");
    wait_for_names(&page, &["123456"]);
}

#[test]
fn thumbnails_of_a_remote_file_keep_to_their_allowance() {
    let page = Page::new();
    let code = "import numpy as np, safetensors.numpy as st
st.save_file({'big': np.ones(9_000_000, 'u1'), 'a': np.arange(9)} | {f'w{n:02}': np.ones(1_000_000, 'u1') for n in range(18)}, 'w.safetensors')";
    let file = made(&page, code, "w.safetensors");
    page.open(&file, "", "");
    page.wait_for_text(&row("/a"), "0 … 8");
    page.wait_for_text(&row("/w02"), "all 1");
    // The whole file's totals are read last.
    page.wait_for_text(".root", "27M values");
    let log = page.host.log();
    let sent: u64 =
        log.iter().filter(|asked| asked.target.contains("w.safetensors")).map(|asked| asked.sent_bytes).sum();
    assert!(sent < 8 << 20, "{sent} bytes");
    assert!(page.texts(&(row("/big") + " .thumbnail")).is_empty());
}

#[test]
fn a_groups_contents_sort_and_open() {
    let page = Page::new();
    let code = "import numpy as np; np.savez('a.npz', n10=np.arange(50), n9=np.arange(900, dtype='u2'), wide=np.ones((2, 40)))";
    page.open(&made(&page, code, "a.npz"), "", "");
    let names = "main [role=cell] button";
    wait_for_all(&page, names, &["n10", "n9", "wide"]);
    page.wait_for_text("main [role=row]", "0 … 899");
    page.element("main [role=row] img");
    page.click_on("Name");
    wait_for_all(&page, names, &["n9", "n10", "wide"]);
    page.click_on("Bytes");
    page.click_on("Bytes");
    page.wait_for("location.hash.includes('by=bytes:0')");
    page.reload();
    wait_for_all(&page, names, &["n10", "wide", "n9"]);
    page.click(names);
    page.settle_on("/n10");
}

#[test]
fn a_config_reads_as_one_document_that_folds() {
    let page = Page::new();
    page.open(&made(&page, MODEL, "model.zanj"), "/config", "");
    let keys = ".document .link";
    let values = ".document > div > span:not(.label)";
    wait_for_all(&page, keys, &["lr", "betas", "data", "name", "split", "train"]);
    wait_for_all(&page, values, &["0.5", "[0.9, 0.99]", "\"<b>x</b>\"", "None"]);
    page.click_on("Fold data");
    page.wait_for("location.hash.includes('folded=2')");
    page.reload();
    wait_for_all(&page, values, &["0.5", "[0.9, 0.99]", "2 fields"]);
}

#[test]
fn a_held_key_moves_one_row_a_press_however_far_behind_the_worker_is() {
    in_each_browser(|page| {
        let code = "import numpy as np
np.savez('mixed', **{f'w{n:03}': np.ones((n * 37 % 11 * 40 + 1, 300), 'f4') for n in range(120)})";
        page.pick(&[&made(page, code, "mixed.npz")]);
        page.element(&row("/w000"));
        page.settle_on("");
        // Each press comes before any answer to the one before.
        let hold = |key: &str, presses: u32| {
            page.eval(&format!(
                "(async () => {{
                    for (let press = 0; press < {presses}; press++) {{
                        document.querySelector('.tree').dispatchEvent(new KeyboardEvent('keydown', {{key: '{key}'}}));
                        await new Promise(done => press % 10 ? queueMicrotask(done) : setTimeout(done));
                    }}
                }})()"
            ))
        };
        for (key, presses, path) in
            [("ArrowDown", 110, "/w109"), ("ArrowUp", 100, "/w009"), ("ArrowDown", 200, "/w119")]
        {
            hold(key, presses);
            page.settle_on(path);
            page.element(&(row(path) + "[aria-selected=true]"));
        }
        page.wait_for("location.hash.endsWith('path=/w119')");
    });
}

#[test]
fn keys_go_on_from_the_closed_branch_that_hides_the_selection() {
    let page = Page::new();
    page.open(&made(&page, MODEL, "model.zanj"), "/config/lr", "");
    page.click(&(row("/config") + " .twisty"));
    wait_for_names(&page, &["model.zanj", "config", "state"]);
    page.press(&[key::DOWN]);
    page.settle_on("/state");
}
