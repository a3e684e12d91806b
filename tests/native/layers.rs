//! The shape of the source, as `docs/architecture.md` gives it.

use std::fs;

use walkdir::WalkDir;

use crate::support::in_project;

/// Each may import those before it. The crate's root exports what is in `base`.
const LAYERS: [&str; 12] = [
    "base",
    "source",
    "codec",
    "container",
    "model",
    "format",
    "schema",
    "analysis",
    "export",
    "engine",
    "client",
    "view",
];
/// Each with the other front ends that it may import.
const FRONT_ENDS: [(&str, &[&str]); 3] = [("web", &[]), ("ui", &["web"]), ("cli", &[])];

/// The first name of each path from the crate's root, in code.
fn imports(source: &str) -> Vec<String> {
    let code: Vec<_> = source.lines().filter(|line| !line.trim_start().starts_with("//")).collect();
    let first_name = |path: &str| path.trim().chars().take_while(|c| c.is_alphanumeric() || *c == '_').collect();
    let paths = |rest: &str| match rest.strip_prefix('{') {
        Some(list) => list.split(';').next().unwrap().split(',').map(first_name).collect(),
        None => vec![first_name(rest)],
    };
    code.join("\n").split("crate::").skip(1).flat_map(paths).collect()
}

fn may_import(layer: &str, other: &str) -> bool {
    let rank = |name: &str| LAYERS.iter().position(|own| *own == name);
    let front_end = |name: &str| FRONT_ENDS.iter().find(|(own, _)| *own == name);
    match (rank(layer), front_end(layer)) {
        (Some(own), _) => front_end(other).is_none() && rank(other).is_none_or(|other| other <= own),
        (_, Some((_, allowed))) => front_end(other).is_none() || other == layer || allowed.contains(&other),
        _ => panic!("{layer} has no place among the layers"),
    }
}

#[test]
fn a_layer_imports_only_from_those_before_it() {
    let root = in_project("src");
    let mut faults = Vec::new();
    for file in WalkDir::new(&root).into_iter().map(|entry| entry.unwrap().into_path()) {
        let name = file.strip_prefix(&root).unwrap().to_string_lossy();
        let layer = name.split(['/', '.']).next().unwrap();
        if name.ends_with(".rs") && !["lib", "bin"].contains(&layer) {
            let imports = imports(&fs::read_to_string(&file).unwrap());
            let forbidden = imports.iter().filter(|other| !may_import(layer, other));
            faults.extend(forbidden.map(|other| format!("{name} imports {other}")));
        }
    }
    assert_eq!(faults, [""; 0]);
}

#[test]
fn an_import_from_a_later_layer_is_seen_in_any_spelling() {
    for source in ["use crate::engine::Job;", "use crate::{Error,\n engine};", "fn f() { crate::ui::start() }"] {
        assert!(!imports(source).iter().all(|other| may_import("model", other)), "{source}");
    }
}
