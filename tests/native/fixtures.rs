//! Holds the binary against what each format's own reader returns.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::fs;

use jiter::JsonValue;

use crate::support::cases::{Case, Json, cases, field, items, number, parse, stats_agree, text, texts};
use crate::support::{Ran, ndpeek, python};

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
