//! Holds the binary against what each format's own reader returns, as recorded in `tests/fixtures/*/*.expect.json`.
//! `CASES=zanj/values cargo test --test native fixtures` runs only the cases whose names hold that text.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};

use jiter::JsonValue;

use crate::support::{Ran, fixture, ndpeek, python};

const SUFFIX: &str = ".expect.json";

type Json = JsonValue<'static>;

pub struct Case {
    pub name: String,
    pub file: PathBuf,
    /// `decl.py:Class`
    pub schema: Option<PathBuf>,
    checks: Vec<Json>,
}

pub fn cases() -> Vec<Case> {
    let list = |folder: &Path| fs::read_dir(folder).into_iter().flatten().map(|entry| entry.unwrap().path());
    let wanted = std::env::var("CASES").unwrap_or_default();
    let files: BTreeSet<PathBuf> = list(&fixture("")).flat_map(|folder| list(&folder)).collect();
    let cases = files.iter().filter_map(|file| Case::read(file)).filter(|case| case.name.contains(&wanted));
    let cases: Vec<Case> = cases.collect();
    assert!(!cases.is_empty(), "there are no cases");
    cases
}

#[test]
fn every_case_reads_as_its_own_library_reads_it() {
    let exports = tempfile::tempdir().unwrap();
    let mut faults = Vec::new();
    let mut digests = Vec::new();
    for case in cases() {
        for check in &case.checks {
            let place = format!("{} {:?}", case.name, text(check, "path").unwrap());
            faults.extend(case.faults(check).iter().map(|fault| format!("{place}: {fault}")));
            if let Some(digest) = text(check, "digest") {
                let output = exports.path().join(format!("{}.npy", digests.len()));
                let ran = case.run("export", &[&text(check, "path").unwrap(), &"--output", &output]);
                faults.extend((ran.code != Some(0)).then(|| format!("{place}: {}", ran.stderr)));
                let shape = items(check, "shape").iter().map(|length| number(length).unwrap() as u64);
                digests.push((place, shape.collect::<Vec<_>>(), digest.to_owned()));
            }
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
    fs::write(exports.path().join("digests.json"), serde_json::to_vec(&digests).unwrap()).unwrap();
    let differing = python(exports.path(), "import digests; digests.print_differing()");
    assert!(differing.is_empty(), "the exported values differ at:\n{differing}");
}

impl Case {
    fn read(expectation: &Path) -> Option<Self> {
        let name = expectation.strip_prefix(fixture("")).ok()?.to_str()?.strip_suffix(SUFFIX)?;
        let fields = parse(&fs::read_to_string(expectation).unwrap());
        let beside = |key| text(&fields, key).map(|name| expectation.with_file_name(name));
        Some(Self {
            name: name.to_owned(),
            file: beside("file").unwrap_or_else(|| fixture(name)),
            schema: beside("schema"),
            checks: items(&fields, "checks").to_vec(),
        })
    }

    fn run(&self, command: &str, arguments: &[&dyn AsRef<OsStr>]) -> Ran {
        let mut all: Vec<&dyn AsRef<OsStr>> = [&[&command as _, &self.file as _], arguments].concat();
        if let Some(schema) = &self.schema {
            all.extend([&"--schema" as &dyn AsRef<OsStr>, schema]);
        }
        ndpeek(&all)
    }

    fn faults(&self, check: &Json) -> Vec<String> {
        if field(check, "faults").is_some() {
            return self.conformance_fault(&texts(check, "faults")).into_iter().collect();
        }
        let ran = self.run("info", &[&text(check, "path").unwrap(), &"--json"]);
        let words = texts(check, "error");
        match ran.code {
            Some(0) if words.is_empty() => info_faults(&parse(&ran.stdout), check),
            Some(2) if self.names_any(&ran.stderr, &words) => Vec::new(),
            _ if words.is_empty() => vec![format!("{ran:?}")],
            _ => vec![format!("wanted a refusal that names one of {words:?}: {ran:?}")],
        }
    }

    /// The file's own name does not count.
    fn names_any(&self, message: &str, words: &BTreeSet<&str>) -> bool {
        let name = self.file.file_name().unwrap().to_str().unwrap();
        let message = message.replace(self.file.to_str().unwrap(), "").replace(name, "").to_lowercase();
        words.iter().any(|word| message.contains(&word.to_lowercase()))
    }

    fn conformance_fault(&self, wanted: &BTreeSet<&str>) -> Option<String> {
        let ran = self.run("check", &[&"--json"]);
        let right = ran.code == Some(i32::from(!wanted.is_empty())) && {
            let report = parse(&ran.stdout);
            *wanted == items(&report, "faults").iter().filter_map(|fault| text(fault, "path")).collect()
        };
        (!right).then(|| format!("wanted faults at {wanted:?}: {ran:?}"))
    }
}

fn info_faults(info: &Json, check: &Json) -> Vec<String> {
    // As text, so that NaN equals NaN, and -0.0 differs from 0.0.
    let differs = |name| format!("{:?}", field(info, name)) != format!("{:?}", field(check, name));
    let mut wrong: Vec<&str> = ["kind", "dtype", "shape", "len", "columns", "value"].into();
    wrong.retain(|name| field(check, name).is_some() && differs(name));
    // A list of records may be shown as a table.
    wrong.retain(|name| *name != "kind" || (text(info, name), text(check, name)) != (Some("table"), Some("list")));
    wrong.extend((field(check, "keys").is_some() && texts(info, "keys") != texts(check, "keys")).then_some("keys"));
    let stats = field(info, "stats").unwrap_or(&JsonValue::Null);
    wrong.extend(field(check, "stats").filter(|wanted| !stats_agree(stats, wanted)).map(|_| "stats"));
    wrong.iter().map(|name| format!("{name} is {:?}, not {:?}", field(info, name), field(check, name))).collect()
}

fn stats_agree(found: &Json, wanted: &Json) -> bool {
    let size = |name| field(wanted, name).and_then(number).map_or(0.0, f64::abs);
    let close = |name| match (field(found, name).and_then(number), field(wanted, name).and_then(number)) {
        (Some(found), Some(wanted)) => {
            (found - wanted).abs() <= (1e-7 * size(name)).max(1e-7 * size("std") + 1e-14 * size("mean"))
        }
        (_, wanted) => wanted.is_none(),
    };
    let exact = |name| field(wanted, name).is_none_or(|value| field(found, name) == Some(value));
    ["mean", "std"].into_iter().all(close) && ["min", "max", "nan", "inf"].into_iter().all(exact)
}

fn parse(json: &str) -> Json {
    JsonValue::parse_owned(json.as_bytes(), true, jiter::PartialMode::Off)
        .unwrap_or_else(|error| panic!("{error}: {json}"))
}

fn field<'a>(object: &'a Json, name: &str) -> Option<&'a Json> {
    let JsonValue::Object(fields) = object else { return None };
    fields.iter().find(|(key, _)| key == name).map(|(_, value)| value)
}

fn items<'a>(object: &'a Json, name: &str) -> &'a [Json] {
    if let Some(JsonValue::Array(items)) = field(object, name) { items } else { &[] }
}

fn string(value: &Json) -> Option<&str> {
    if let JsonValue::Str(text) = value { Some(text) } else { None }
}

fn text<'a>(object: &'a Json, name: &str) -> Option<&'a str> {
    field(object, name).and_then(string)
}

fn texts<'a>(object: &'a Json, name: &str) -> BTreeSet<&'a str> {
    items(object, name).iter().filter_map(string).collect()
}

fn number(value: &Json) -> Option<f64> {
    match value {
        JsonValue::Int(number) => Some(*number as f64),
        JsonValue::Float(number) => Some(*number),
        _ => None,
    }
}
