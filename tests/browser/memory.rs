//! A page that stays open does not grow with the files that it has closed.

use std::fs;

use serde_json::json;

use crate::harness::Page;
use crate::support::python;

const FILE_COUNT: usize = 150;
/// By then each reader has been loaded, and each worker has had its share of a pass.
const SETTLED_AFTER: usize = 30;
const MAX_GROWTH_BYTES: u64 = 8 << 20;
const ENDINGS: [&str; 5] = ["npy", "npz", "zanj", "safetensors", "jsonl"];
const FILES: &str = "import json, numpy as np, safetensors.numpy, zanj
w = np.random.default_rng(0).random((400, 400), dtype='f4')
np.save('a', w[:150]); np.savez_compressed('a', w=w); zanj.ZANJ().save({'w': w}, 'a.zanj')
safetensors.numpy.save_file({'w': w}, 'a.safetensors')
open('a.jsonl', 'w').writelines(json.dumps({'step': n, 'loss': 1 / (n + 1)}) + '\\n' for n in range(5000))";

const PICK: &str = "async (url, name) => {
    const held = new DataTransfer(), input = document.querySelector('input[type=file]:not([webkitdirectory])');
    held.items.add(new File([await (await fetch(url)).blob()], name));
    input.files = held.files;
    input.dispatchEvent(new Event('change', {bubbles: true}));
}";

/// Stands in for `worker.js`, and tells the size of its memory on request.
const WORKER_PROBE: &str = "importScripts('/any/where/worker.js');
const probe = new BroadcastChannel('probe');
probe.onmessage = ({data}) => data === 'size' && probe.postMessage(parts.program.exports.memory.buffer.byteLength);";
const PAGE_PROBE: &str = "let workerCount = 0;
Worker = class extends Worker { constructor() { super('/files/probe.js'); workerCount++ } };
window.memorySizes = () => new Promise(done => {
    const sizes = [parts.program.exports.memory.buffer.byteLength], probe = new BroadcastChannel('probe');
    probe.onmessage = ({data}) => sizes.push(data) > workerCount && (probe.close(), done(sizes));
    probe.postMessage('size');
})";

/// The bytes of each WebAssembly memory and of each of the page's heaps, and the number of DOM nodes.
fn usage(page: &Page) -> (Vec<u64>, u64) {
    page.driver.devtools("HeapProfiler.collectGarbage", json!({}));
    let mut sizes: Vec<u64> = serde_json::from_value(page.eval("memorySizes()")).unwrap();
    let heaps = page.driver.devtools("Runtime.getHeapUsage", json!({}));
    sizes.extend(["usedSize", "embedderHeapUsedSize", "backingStorageSize"].map(|heap| heaps[heap].as_u64().unwrap()));
    (sizes, page.driver.devtools("Memory.getDOMCounters", json!({}))["nodes"].as_u64().unwrap())
}

#[test]
fn closed_files_leave_nothing_behind() {
    let page = Page::new();
    python(page.files(), FILES);
    fs::write(page.files().join("probe.js"), WORKER_PROBE).unwrap();
    page.driver.devtools("Page.addScriptToEvaluateOnNewDocument", json!({ "source": PAGE_PROBE }));
    page.reload();
    page.wait_for("!!document.querySelector('main h1')");
    // WebDriver keeps each element that it is handed, so none is.
    let open_and_close = |number: usize| {
        let ending = ENDINGS[number % ENDINGS.len()];
        page.eval(&format!("({PICK})('/files/a.{ending}', '{number}.{ending}')"));
        let content = "main[data-path][aria-busy=false] :is(.picture canvas, [role=gridcell], [role=cell])";
        page.wait_for(&format!("!!document.querySelector('{content}')"));
        page.eval("void (location.hash = '')");
        page.wait_for("!!document.querySelector('main:not([data-path]) h1')");
    };
    (0..SETTLED_AFTER).for_each(open_and_close);
    let (sizes_before, nodes_before) = usage(&page);
    (SETTLED_AFTER..FILE_COUNT).for_each(open_and_close);
    let (sizes, nodes) = usage(&page);

    println!("bytes {sizes_before:?} to {sizes:?}; nodes {nodes_before} to {nodes}");
    assert!(sizes.iter().sum::<u64>() < sizes_before.iter().sum::<u64>() + MAX_GROWTH_BYTES);
    assert!(nodes < nodes_before + (FILE_COUNT - SETTLED_AFTER) as u64);
}
