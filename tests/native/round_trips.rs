//! Every case leaves ndpeek in both ways, as a `.zanj` and as generated Python, and real Python must get its values.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use crate::support::cases::{Case, cases, field, text};
use crate::support::{fixture, ndpeek, python, python_with_torch};

/// Those with nothing wrong in them, and read without a declaration.
fn sound_cases() -> impl Iterator<Item = (Case, String)> {
    let is_sound =
        |case: &Case| case.schema.is_none() && case.checks.iter().all(|check| field(check, "error").is_none());
    cases().into_iter().filter(is_sound).map(|case| {
        let expectation = fixture(&format!("{}.expect.json", case.name));
        (case, expectation.display().to_string())
    })
}

#[test]
fn zanj_reads_back_every_case() {
    let folder = tempfile::tempdir().unwrap();
    let mut exports = Vec::new();
    for (number, (case, expectation)) in sound_cases().enumerate() {
        let output = folder.path().join(format!("{number}.zanj"));
        let ran = ndpeek(&[&"export", &case.file, &"--output", &output]);
        if ran.stderr.contains("not a kind of file that ndpeek reads") {
            continue;
        }
        ran.success();
        exports.push(json!([number, expectation]));
        // And so does ndpeek.
        assert!(!ndpeek(&[&"info", &output, &"--all"]).success().contains("error:"), "{}", case.name);
    }
    fs::write(folder.path().join("exports.json"), json!(exports).to_string()).unwrap();
    let faults = python(folder.path(), "import expected; expected.print_export_faults()");
    assert!(faults.is_empty(), "{faults}");
}

#[test]
fn generated_python_loads_every_field() {
    let folder = tempfile::tempdir().unwrap();
    let mut scripts = Vec::new();
    for (case, expectation) in sound_cases() {
        for path in case.checks.iter().filter_map(|check| text(check, "path")) {
            scripts.push(json!([ndpeek(&[&"info", &case.file, &path, &"--python"]).success(), expectation, path]));
        }
    }
    let (with_torch, others): (Vec<_>, Vec<_>) = scripts.into_iter().partition(needs_torch);
    assert!(with_torch.len() > 50);
    for (scripts, python) in [(others, python as fn(&Path, &str) -> String), (with_torch, python_with_torch)] {
        fs::write(folder.path().join("scripts.json"), json!(scripts).to_string()).unwrap();
        let faults = python(folder.path(), "import expected; expected.print_script_faults()");
        assert!(faults.is_empty(), "{faults}");
    }
}

/// A pickle of tensors needs it too, and the checkpoints' folder holds those.
fn needs_torch(entry: &Value) -> bool {
    let script = entry[0].as_str().unwrap();
    ["import torch", "safetensors.torch", "checkpoints/"].iter().any(|sign| script.contains(sign))
}
