//! JSON, JSON Lines and ZANJ as people really have them, files that are not what they seem, and the limits.

use std::fs;
use std::io::Write;

use futures::executor::block_on;
use ndpeek::container::Member;
use ndpeek::format::{Input, Readers, json};
use ndpeek::model::{Content, Node, Value};
use ndpeek::{limits, source};
use proptest::prelude::*;

use crate::support::{Scratch, fixture, ndpeek};

pub fn open(name: &str, text: impl Into<Vec<u8>>) -> ndpeek::Result<Node> {
    block_on(Readers::default().open(Input::File(Member::new(name, source::memory(text.into())))))
}

pub fn at(node: &Node, path: &str) -> ndpeek::Result<Node> {
    block_on(node.resolve(&path.parse().unwrap()))
}

#[track_caller]
fn value(node: &Node, path: &str) -> Value {
    let Content::Value(value) = at(node, path).unwrap().content else { panic!("{path} is not a value") };
    value
}

#[track_caller]
fn assert_fails(outcome: ndpeek::Result<Node>, cause: &str) {
    let message = outcome.err().expect("it was read").to_string();
    assert!(message.contains(cause), "{message}");
}

#[track_caller]
fn assert_holds(text: &str, part: &str) {
    assert!(text.contains(part), "{part:?} is not in {text}");
}

fn any_json() -> impl Strategy<Value = serde_json::Value> {
    let float = any::<f64>().prop_map(serde_json::Value::from);
    let leaf = prop_oneof![
        float,
        any::<i64>().prop_map(Into::into),
        any::<bool>().prop_map(Into::into),
        ".{0,80}".prop_map(Into::into)
    ];
    leaf.prop_recursive(4, 200, 40, |inner| {
        let object = prop::collection::vec((".{0,4}", inner.clone()), 0..8).prop_map(serde_json::Value::from_iter);
        prop_oneof![prop::collection::vec(inner, 0..40).prop_map(Into::into), object]
    })
}

fn rebuilt(json: &json::Json) -> serde_json::Value {
    match json.value() {
        Ok(value) => serde_json::from_str(&value.to_json()).unwrap(),
        Err(_) if json.is_list() => json.items().map(|item| rebuilt(&item)).collect(),
        Err(_) => json.entries().iter().map(|(key, value)| (key.clone(), rebuilt(value))).collect(),
    }
}

pub fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: prop::test_runner::RngSeed::Fixed(0),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

proptest! {
    #![proptest_config(seeded(64))]

    #[test]
    fn any_document_reads_back_and_any_part_of_one_is_cut_short(value in any_json(), cut in any::<prop::sample::Index>()) {
        let value = serde_json::json!([value]);
        for text in [value.to_string(), format!("{value:#}")] {
            prop_assert_eq!(&rebuilt(&block_on(json::parse(text.clone().into())).unwrap()), &value);
            let part = text.as_bytes()[..cut.index(text.len())].to_vec();
            prop_assert!(matches!(block_on(json::parse(part.into())), Err(ndpeek::Error::CutShort(_))));
        }
    }

    #[test]
    fn any_row_is_found_from_anywhere(
        lengths in prop::collection::vec(prop_oneof![0..40_usize, 0..150_000_usize], 2..40),
        visits in prop::collection::vec(any::<prop::sample::Index>(), 12),
    ) {
        let row = |(index, length): (usize, &usize)| format!("[{index}, \"{}\"]\n{}", "x".repeat(*length), " \r\n".repeat(length % 3));
        let rows = open("rows.jsonl", lengths.iter().enumerate().map(row).collect::<String>()).unwrap();
        for index in visits.iter().map(|visit| visit.index(lengths.len())) {
            prop_assert_eq!(value(&rows, &format!("/{index}/0")), Value::Int(index as i128));
        }
        prop_assert_eq!(block_on(rows.child_count()), Ok(lengths.len() as u64));
    }
}

#[test]
fn a_fault_is_placed_by_line_and_column() {
    assert_fails(open("a.json", "{\n \"é\": [1,]\n}"), "there is a trailing comma at line 2, column 10");
    assert_fails(open("a.json", "// note\n{}"), "there is a comment at line 1, column 1");
    assert_fails(open("a.json", "1\r2"), "a row ends in CR");
    assert_fails(open("a.json", "{a: 1}"), "a key in double quotes is expected at line 1, column 2");
    assert_fails(open("a.json", "{\"a\":\n1} 2"), "more text follows the value at line 2, column 4");
    let rows = open("a.jsonl", "{\"a\": 1}\n\n{\"a\": 01}\n{\"a\": 3}").unwrap();
    assert_fails(at(&rows, "/1"), "line 3, column 7");
    assert_eq!(value(&rows, "/2/a"), Value::Int(3));
}

#[test]
fn a_bad_string_spoils_only_itself() {
    let document =
        open("a.json", b"{\"lone\": \"\\ud83d\", \"latin\": \"\xe9\", \"\\udc00\": 1, \"pair\": \"\\ud83d\\ude42\"}")
            .unwrap();
    assert_fails(at(&document, "/lone"), "lone surrogate");
    assert_fails(at(&document, "/latin"), "save the file as UTF-8");
    assert_eq!(value(&document, "/\\udc00"), Value::Int(1));
    assert_eq!(value(&document, "/pair"), Value::Text("🙂".to_owned()));
}

#[test]
fn integers_have_any_size() {
    let digits = "9".repeat(5000);
    assert_eq!(value(&open("a.json", format!("[-{digits}]")).unwrap(), "/0").to_string(), format!("-{digits}"));
}

#[test]
fn content_decides_between_rows_and_a_document() {
    let long = "x".repeat(100_000);
    let rows = ["{\"a\": 1}\n{\"a\": 2}\n".to_owned(), format!("{{\"a\": \"{long}\"}}\n{{\"a\": 2}}")];
    let documents = ["[\n  {\"a\": 1},\n  {\"a\": 2}\n]\n".to_owned(), "[{\"a\": 1},\n{\"a\": 2}]".to_owned()];
    for text in rows.iter().chain(&documents) {
        let utf16: Vec<u8> = "\u{feff}".encode_utf16().chain(text.encode_utf16()).flat_map(u16::to_be_bytes).collect();
        for name in ["a.json", "A.JSONL", "a.txt"] {
            for bytes in [text.as_bytes(), &utf16] {
                assert_eq!(value(&open(name, bytes).unwrap(), "/1/a"), Value::Int(2), "{name}");
            }
        }
    }
    // As `tail` leaves it.
    assert_eq!(value(&open("a.jsonl", "1}\n{\"a\": 2}\n").unwrap(), "/1/a"), Value::Int(2));
    assert_eq!(value(&open("a.jsonl", "{\"a\":\n{\"a\": 2}\n{\"a\": 3}\n").unwrap(), "/1/a"), Value::Int(2));
}

#[test]
fn nesting_is_limited() {
    let nested = |depth| "[".repeat(depth) + "7" + &"]".repeat(depth);
    assert_eq!(value(&open("a.json", nested(limits::NESTING)).unwrap(), &"/0".repeat(limits::NESTING)), Value::Int(7));
    assert_fails(open("a.json", nested(limits::NESTING + 1)), "the limit of 500 levels");
    let rows = open("a.jsonl", format!("1\n{}\n3", nested(100_000))).unwrap();
    assert_fails(at(&rows, "/1"), "the limit of 500 levels");
    assert_eq!(value(&rows, "/2"), Value::Int(3));
}

#[test]
fn a_document_or_a_row_past_the_limit_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    for (name, cause) in [("a.json", "a JSON document of"), ("a.jsonl", "a row of")] {
        let mut file = fs::File::create(folder.path().join(name)).unwrap();
        file.write_all(b"[\"").unwrap();
        file.set_len(limits::WHOLE_BYTES + 1).unwrap();
        let message = ndpeek(&[&"info", &folder.path().join(name)]).refusal();
        assert!(message.contains(cause) && message.contains("512 MiB"), "{message}");
    }
}

#[test]
fn gzipped_files_read_as_what_they_hold() {
    let folder = Scratch::with(
        "import gzip, io
for part in range(3):
    with gzip.open('log.jsonl.gz', 'at') as file:
        file.writelines(json.dumps({'step': step, 'pad': 'x' * 90}) + '\\n' for step in range(part * 9000, part * 9000 + 9000))
with gzip.open('w.NPY.GZ', 'wb') as file:
    np.save(file, np.arange(600_000))
whole = open('w.NPY.GZ', 'rb').read()
open('cut.npy.gz', 'wb').write(whole[:-3])
open('crc.npy.gz', 'wb').write(whole[:-8] + bytes(4) + whole[-4:])",
    );
    assert_holds(&folder.ndpeek(&["info", "log.jsonl.gz", "/step", "--json"]).success(), "\"max\":26999");
    assert_holds(&folder.ndpeek(&["info", "w.NPY.GZ", "--json"]).success(), "\"max\":599999");
    assert_holds(&folder.ndpeek(&["info", "cut.npy.gz"]).refusal(), "cut short");
    assert_holds(&folder.ndpeek(&["info", "crc.npy.gz"]).refusal(), "corrupt");
    for (name, path) in [("log.jsonl.gz", "/step"), ("w.NPY.GZ", "")] {
        let lines = folder.ndpeek(&["info", name, path, "--python"]).success();
        let variable = lines.lines().last().unwrap().split(' ').next().unwrap();
        assert_eq!(folder.python(&format!("{lines}\nprint({variable}[26999])")).trim(), "26999");
    }
}

#[test]
fn foreign_files_are_named_alone_and_listed_in_a_folder() {
    let folder = Scratch::with(
        "import pickle, tarfile
os.mkdir('run')
open('run/a.npy', 'wb').write(b'\\x89HDF\\r\\n\\x1a\\n' + bytes(99))
open('run/b', 'wb').write(b'PAR1\\x15\\4' + bytes(99))
open('run/c', 'wb').write(b'GGUF\\3' + bytes(99))
open('run/d.pt', 'wb').write(pickle.dumps(0x1950A86A20F9469CFC6C, 2) + pickle.dumps(1001, 2))
open('run/e.json', 'w').write('version https://git-lfs.github.com/spec/v1\\n')
open('run/notes.txt', 'w').write('größe\\n')
with tarfile.open('run/f', 'w') as tar: tar.add('run/notes.txt')",
    );
    let listing = folder.ndpeek(&["info", "run"]).success();
    for (name, kind) in [
        ("a.npy", "HDF5"),
        ("b", "Parquet"),
        ("c", "GGUF"),
        ("d.pt", "legacy torch"),
        ("e.json", "Git LFS"),
        ("f", "tar"),
    ] {
        assert_holds(&folder.ndpeek(&["info", &format!("run/{name}")]).refusal(), kind);
        assert_holds(&listing, kind);
    }
    assert!(!listing.contains("error"), "{listing}");
    assert_holds(&folder.ndpeek(&["info", "run", "/notes.txt", "--json"]).success(), "\"value\":\"größe\\n\"");
}

#[test]
fn an_archive_says_how_it_was_written() {
    let text = ndpeek(&[&"info", &fixture("zanj/version-0.6.0.zanj")]).success();
    for part in ["2024-01-01 00:00:00 UTC", "3.11.17", "array_list_meta", "NetConfig", "pandas.DataFrame"] {
        assert_holds(&text, part);
    }
}

#[test]
fn an_unzipped_archive_opens_without_its_metadata_and_names_a_lost_member() {
    let folder = Scratch::with(
        "import zipfile
ZANJ().save({'a': np.arange(300), 'b': np.arange(300), 'log': list(range(400))}, 'run.zanj')
zipfile.ZipFile('run.zanj').extractall('run')
os.remove('run/__zanj_meta__.json')
open('run/b.npy', 'w').write('version https://git-lfs.github.com/spec/v1\\n')",
    );
    assert_holds(&folder.ndpeek(&["info", "run", "/a", "--json"]).success(), "\"max\":299");
    assert_holds(&folder.ndpeek(&["info", "run", "/log", "--json"]).success(), "\"len\":400");
    assert_holds(&folder.ndpeek(&["info", "run", "/b"]).refusal(), "b.npy: this is a Git LFS pointer");
    assert_holds(&folder.ndpeek(&["info", "run/__zanj__.json", "/a"]).refusal(), "open the whole archive");
}

#[test]
fn stubs_that_lead_round_in_circles_or_multiply_cost_no_more_than_the_file() {
    let folder = Scratch::with(
        "import zipfile
stub = lambda name: json.dumps({'__format__': 'list:external', '$ref': f'{name}.jsonl'})
with zipfile.ZipFile('a.zanj', 'w') as archive:
    archive.writestr('__zanj__.json', f'[{stub(\"self\")}, {stub(0)}]')
    archive.writestr('self.jsonl', stub('self'))
    for level in range(50):
        archive.writestr(f'{level}.jsonl', (stub(level + 1) + '\\n') * 2)
    archive.writestr('50.jsonl', '1')",
    );
    assert_holds(&folder.ndpeek(&["info", "a.zanj", "/0/0"]).refusal(), "self.jsonl refers to itself");
    assert!(folder.ndpeek(&["info", "a.zanj", "/1", "--all"]).success().lines().count() < 200);
}

#[test]
fn inline_times_and_records_come_back_as_they_were() {
    let folder = Scratch::with(
        "saved = {unit: np.array([-400, 0, 1234567 % 7000, 'NaT'], unit) for unit in
    ['M8[Y]', 'M8[M]', 'M8[W]', 'M8[15m]', 'M8[us]', 'm8[M]', 'm8[D]', 'm8[s]', 'm8[ms]']}
saved |= {'c8': np.array([1e-5 - 2e20j, -1j, np.nan], 'c8'), 'rec': np.array([(1, b'ab', (2.5,))], [('a', '>i4'), ('b', 'S3'), ('c', [('d', 'f4')])])}
ZANJ().save(saved, 'a.zanj')
np.savez('saved.npz', **saved)",
    );
    folder.ndpeek(&["diff", "a.zanj", "saved.npz"]).success();
}

#[test]
fn an_inline_array_that_does_not_fill_its_shape_is_refused() {
    let refusal = |mode: &str, data: &str, shape: &str| {
        let marked = format!(
            r#"{{"__format__": "numpy.ndarray:array_{mode}_meta", "data": {data}, "shape": {shape}, "dtype": "int8"}}"#
        );
        let Content::Array(array) = open("a.json", marked).unwrap().content else { panic!("not an array") };
        let corner = ndpeek::model::Region::cell(&vec![0; array.shape().len()]);
        block_on(array.read(&corner)).unwrap_err().to_string()
    };
    assert_holds(&refusal("list", "[[1, 2], [3]]", "[2, 2]"), "does not fill an axis of 2");
    assert_holds(&refusal("list", "[[1], [2], [3]]", "[2, 1]"), "does not fill an axis of 2");
    assert_holds(&refusal("list", "[300]", "[1]"), "300 does not fit");
    assert_holds(&refusal("hex", "\"0102\"", "[3]"), "has 2 bytes, but its shape needs 3");
    assert_holds(&refusal("list", "[]", "[1000000000000]"), "512 MiB");
}
