//! `ndpeek info --stats`

use std::path::Path;

use serde_json::{Value, json};

use crate::support::{fixture, ndpeek, python};

/// `code` fills the dict `model`, which is saved as `model.npz`.
fn overview_of(folder: &Path, code: &str) -> Value {
    python(
        folder,
        &format!("import numpy as np, models\nmodel = models.healthy()\n{code}\nnp.savez('model', **model)"),
    );
    overview(&folder.join("model.npz"))
}

fn overview(file: &Path) -> Value {
    serde_json::from_str(&ndpeek(&[&"info", &file, &"--stats", &"--json"]).success()).unwrap()
}

fn findings(overview: &Value, level: &str) -> Value {
    let all = overview["findings"].as_array().unwrap().iter().filter(|finding| finding["level"] == level);
    all.map(|finding| json!([finding["kind"], finding["path"], finding["index"]])).collect()
}

#[test]
fn each_planted_fault_is_found_and_nothing_else() {
    let found = overview_of(
        tempfile::tempdir().unwrap().path(),
        "model['blocks.17.mlp.w'][3, 40] = np.nan
model['blocks.2.attn.b'][5] = -np.inf
model['blocks.30.attn.w'] *= 300
model['blocks.8.mlp.b'][:] = 0
model['blocks.9.ln.w'][:] = 0.03
model['embed'] = model['unembed'] = np.random.default_rng(1).normal(size=(9, 9)).astype('f4')
model['shuffled'] = model['embed'].T.copy()
model['logits'] = np.float32([1, -7e4])",
    );
    let warnings = json!([
        ["nan", "/blocks.17.mlp.w", [3, 40]],
        ["infinity", "/blocks.2.attn.b", [5]],
        ["scale", "/blocks.30.attn.w", null],
        ["all-zero", "/blocks.8.mlp.b", null],
        ["constant", "/blocks.9.ln.w", null],
        ["beyond-float16", "/logits", [1]],
    ]);
    assert_eq!(findings(&found, "warning"), warnings);
    assert_eq!(findings(&found, "note"), json!([["tied", "/unembed", null]]));
}

#[test]
fn a_fresh_model_with_masks_and_counters_has_no_warnings() {
    let folder = tempfile::tempdir().unwrap();
    let found = overview_of(
        folder.path(),
        "for layer in range(40):
    model[f'blocks.{layer}.attn.b'][:] = 0
    model[f'blocks.{layer}.ln.w'][:] = 1
    model[f'blocks.{layer}.mask'] = np.triu(np.full((8, 8), -np.inf, 'f4'), 1)
    model[f'blocks.{layer}.steps'] = np.float32(1e6)",
    );
    assert_eq!(findings(&found, "warning"), json!([]));
    let text = ndpeek(&[&"info", &folder.path().join("model.npz"), &"--stats"]).success();
    assert!(text.starts_with("Nothing looks wrong in 280 arrays."), "{text}");
    assert!(text.lines().take_while(|line| !line.is_empty()).count() < 40, "{text}");
}

#[test]
fn figures_agree_with_numpy_also_where_workers_share_an_array() {
    let folder = tempfile::tempdir().unwrap();
    let found = overview_of(
        folder.path(),
        "model['large'] = np.random.default_rng(2).normal(3, 2, (1500, 1500)).round(1)
model['large'][1400, 7] = np.nan
model['waves'] = np.array([3 + 4j, 0])",
    );
    std::fs::write(folder.path().join("found.json"), found.to_string()).unwrap();
    python(
        folder.path(),
        "import json, numpy as np
model, rows = np.load('model.npz'), json.load(open('found.json'))['arrays']
assert [row['path'][1:] for row in rows] == list(model)
for row in rows:
    a = model[row['path'][1:]]
    x = (abs(a) if a.dtype.kind == 'c' else a)[np.isfinite(a)].astype('f8')
    want = dict(min=x.min(), max=x.max(), mean=x.mean(), std=x.std(), norm=np.linalg.norm(x), zeros=(x == 0).sum(),
        nan=np.isnan(a).sum(), inf=0)
    assert row['bytes'] == a.nbytes and all(np.isclose(row['stats'][name], want[name], 1e-9, 1e-12) for name in want), row",
    );
    assert_eq!(findings(&found, "warning"), json!([["nan", "/large", [1400, 7]]]));
}

#[test]
fn shared_tensors_are_tied_and_curves_are_arrays() {
    assert_eq!(findings(&overview(&fixture("checkpoints/views.pt")), "note"), json!([["tied", "/tied", null]]));
    let folder = tempfile::tempdir().unwrap();
    let run = format!("{{\"betas\": [0.9, 0.99], \"loss\": [{}NaN]}}", "0.5, ".repeat(20));
    std::fs::write(folder.path().join("run.json"), run).unwrap();
    let found = overview(&folder.path().join("run.json"));
    assert_eq!(found["arrays"].as_array().unwrap().len(), 1);
    assert_eq!(findings(&found, "warning"), json!([["nan", "/loss", [20]]]));
}

#[test]
fn a_corrupt_array_is_a_finding_and_has_no_figures() {
    let folder = tempfile::tempdir().unwrap();
    overview_of(folder.path(), "model['large'] = np.full(3_000_000, 2.0)");
    let file = folder.path().join("model.npz");
    let mut bytes = std::fs::read(&file).unwrap();
    bytes[20_000_000] ^= 1;
    std::fs::write(&file, bytes).unwrap();
    let found = overview(&file);
    assert_eq!(findings(&found, "warning"), json!([["unreadable", "/large", null]]));
    assert!(found["arrays"][200]["stats"].is_null() && found["arrays"][0]["stats"].is_object());
}
