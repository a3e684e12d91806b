//! The cases in `tests/fixtures`: `NAME.expect.json` records what the format's own reader returns for `NAME`.
//! `CASES=zanj/values` in the environment keeps only the cases whose names hold that text.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use jiter::JsonValue;

use super::fixture;

const SUFFIX: &str = ".expect.json";

pub type Json = JsonValue<'static>;

pub struct Case {
    pub name: String,
    pub file: PathBuf,
    /// `decl.py:Class`
    pub schema: Option<PathBuf>,
    pub checks: Vec<Json>,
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

    /// The file's own name does not count.
    pub fn names_any(&self, message: &str, words: &BTreeSet<&str>) -> bool {
        let name = self.file.file_name().unwrap().to_str().unwrap();
        let message = message.replace(self.file.to_str().unwrap(), "").replace(name, "").to_lowercase();
        words.iter().any(|word| message.contains(&word.to_lowercase()))
    }
}

pub fn stats_agree(found: &Json, wanted: &Json) -> bool {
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

pub fn parse(json: &str) -> Json {
    JsonValue::parse_owned(json.as_bytes(), true, jiter::PartialMode::Off)
        .unwrap_or_else(|error| panic!("{error}: {json}"))
}

pub fn field<'a>(object: &'a Json, name: &str) -> Option<&'a Json> {
    let JsonValue::Object(fields) = object else { return None };
    fields.iter().find(|(key, _)| key == name).map(|(_, value)| value)
}

pub fn items<'a>(object: &'a Json, name: &str) -> &'a [Json] {
    if let Some(JsonValue::Array(items)) = field(object, name) { items } else { &[] }
}

fn string(value: &Json) -> Option<&str> {
    if let JsonValue::Str(text) = value { Some(text) } else { None }
}

pub fn text<'a>(object: &'a Json, name: &str) -> Option<&'a str> {
    field(object, name).and_then(string)
}

pub fn texts<'a>(object: &'a Json, name: &str) -> BTreeSet<&'a str> {
    items(object, name).iter().filter_map(string).collect()
}

pub fn number(value: &Json) -> Option<f64> {
    match value {
        JsonValue::Int(number) => Some(*number as f64),
        JsonValue::Float(number) => Some(*number),
        _ => None,
    }
}
