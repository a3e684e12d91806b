//! YAML beyond the fixtures: as people save it, with aliases that would never end, and with what trips the parser.

use std::fs;

use futures::executor::block_on;
use ndpeek::container::Member;
use ndpeek::format::{Input, Readers};
use ndpeek::model::{Content, FieldPath, Node, Walk};
use ndpeek::{Error, Result, limits, source};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use tempfile::tempdir;

use crate::support::{fixture, ndpeek, python};

fn open_as(name: &str, text: impl Into<Vec<u8>>) -> Result<Node> {
    block_on(Readers::default().open(Input::File(Member::new(name, source::memory(text.into())))))
}

fn open(text: impl Into<Vec<u8>>) -> Result<Node> {
    open_as("a.yaml", text)
}

/// A line for each leaf, with all of its values. A node that is met again shows where it was first met.
fn leaves(root: Node) -> Vec<String> {
    let mut walk = Walk::new(FieldPath::default(), root);
    let mut lines = Vec::new();
    while let Some(visit) = block_on(walk.next()) {
        let text = match (visit.node.as_ref().map(|node| &node.content), &visit.first_seen) {
            (Ok(Content::Value(value)), _) => Some(value.to_json()),
            (_, Some(first)) => Some(format!("-> {first}")),
            (Ok(Content::Array(array)), _) => Some(format!("{:?}", block_on(array.values(&array.whole())))),
            (Err(error), _) => Some(error.to_string()),
            _ => None,
        };
        lines.extend(text.map(|text| format!("{} {text}", visit.path)));
        walk.enter(&visit);
    }
    lines
}

#[track_caller]
fn assert_reads(text: &str, wanted: &[&str]) {
    assert_eq!(leaves(open(text).unwrap()), wanted);
}

/// 400 bytes that count up, in Myia's layout.
fn long_array(indent: &str) -> String {
    use base64::prelude::*;
    let data = BASE64_STANDARD.encode(Vec::from_iter((0..400).map(|byte| byte as u8)));
    let lines = data.as_bytes().chunks(76).map(|line| format!("{indent}  {}\n", str::from_utf8(line).unwrap()));
    format!("{indent}data: !!binary |\n{}{indent}dtype: '|u1'\n{indent}shape: [400]\n", lines.collect::<String>())
}

#[test]
fn it_reads_the_same_however_it_was_saved() {
    let clean =
        format!("long: !<arraydata>\n{}{}", long_array("  "), fs::read_to_string(fixture("myia/values.yaml")).unwrap());
    let clean = clean.replace("dense", "dénsé 😀");
    let wanted = leaves(open(&*clean).unwrap());
    let utf16 = |bytes: fn(u16) -> [u8; 2]| Vec::from_iter(format!("\u{feff}{clean}").encode_utf16().flat_map(bytes));
    let saved = [
        ("A.YML", format!("\u{feff}{}", clean.replace('\n', "\r\n")).into_bytes()),
        ("a.yaml", utf16(u16::to_le_bytes)),
        ("a.yaml", utf16(u16::to_be_bytes)),
        ("a.yaml.txt", format!("\n# A comment\n\n{clean}\n\n").into_bytes()),
        ("dump", clean.trim_end_matches(['.', '\n']).as_bytes().to_vec()),
    ];
    for (name, bytes) in saved {
        assert_eq!(leaves(open_as(name, bytes).unwrap()), wanted, "{name}");
    }
    assert!(open(*b"caf\xe9: 1\n").err().unwrap().to_string().contains("not valid UTF-8"));
}

#[test]
fn a_last_block_keeps_the_line_break_that_it_has() {
    assert_reads("a: |\n  x", &["/a \"x\""]);
    for text in ["a: |\n  x\n", "a: |\r  x\r", "a: |\r\n  x\r\n  ", "a: >\n  x\n "] {
        assert_reads(text, &["/a \"x\\n\""]);
    }
}

#[test]
fn plain_scalars_follow_the_core_schema() {
    let text = "[yes, Off, True, ~, 1e-3, .5, -.INF, 0x1F, 0o17, 007, +12, 1_000, inf, 1.2.3, -00123456789012345678901234567890123456789012, !!str 5, !!float 5, ! 5]";
    let values: Vec<String> =
        leaves(open(text).unwrap()).iter().map(|line| line.split_once(' ').unwrap().1.to_owned()).collect();
    let wanted = r#""yes" "Off" true null 0.001 0.5 -Infinity 31 15 7 12 "1_000" "inf" "1.2.3" -123456789012345678901234567890123456789012 "5" 5.0 "5""#;
    assert_eq!(values.join(" "), wanted);
}

#[test]
fn keys_need_not_be_strings() {
    let text = "1: a\n'1': b\n? !<tuple> [1, x]\n: c\n2.5: d\n!<TYPE> '': e\n2.5: f\n";
    assert_reads(text, &[r#"/1 "a""#, r#"/1 (#1) "b""#, r#"/(1, 'x') "c""#, r#"/2.5 "f""#, r#"/TYPE "e""#]);
}

#[test]
fn merges_yield_to_own_keys_and_to_earlier_merges() {
    let text = "a: &a {x: 1, y: [1]}\nb: &b {x: 2, z: 2, <<: *b}\nc: {<<: [*a, *b], z: 3, '<<': 4}\n";
    assert_reads(text, &["/a/x 1", "/a/y/0 1", "/b/x 2", "/b/z 2", "/c/z 3", "/c/<< 4", "/c/x 1", "/c/y -> /a/y"]);
    let diamond = "b: &b {k: 1}\nc: &c {k: 2}\na: &a {<<: [*b, *c]}\nd: {<<: [*a, *b]}\n";
    assert_reads(diamond, &["/b/k 1", "/c/k 2", "/a/k 1", "/d/k 1"]);
}

#[test]
fn an_alias_leads_to_its_anchor() {
    let root = open("--- 1\n--- &top\nloop: {back: *top, list: [0, &x [1]]}\nagain: *x\n&key k: *key\n").unwrap();
    let anchor = |path: &str| {
        let (up, down) = block_on(root.resolve(&path.parse().unwrap())).unwrap().shared?.anchor?;
        Some((up, down.to_string()))
    };
    assert_eq!(anchor("/1/loop/back/loop/back/again"), Some((5, "/loop/list/1".to_owned())));
    assert_eq!(anchor("/1/loop/back"), Some((2, String::new())));
    assert_eq!([anchor("/1/loop/list/1"), anchor("/1/k")], [None, None]);
}

#[test]
fn nested_aliases_cost_no_more_than_their_size() {
    let mut text = "l0: &l0 [1, 2]\nm0: &m0 {p: [1]}\n".to_owned();
    for (level, below) in (1..80).zip(0..) {
        text += &format!("l{level}: &l{level} [*l{below}, *l{below}]\n");
        text += &format!("m{level}: &m{level} {{p: {{<<: *m{below}}}, q: {{<<: *m{below}}}}}\n");
    }
    text += "? *l79\n: a key of 2^80 numbers\n";
    assert!(leaves(open(&*text).unwrap()).len() < 600);

    let folder = tempdir().unwrap();
    let [file, declaration] = ["a.yaml", "a.py"].map(|name| folder.path().join(name));
    fs::write(&file, text).unwrap();
    fs::write(&declaration, ndpeek(&[&"info", &file, &"--dataclass"]).success()).unwrap();
    ndpeek(&[&"check", &file, &"--schema", &format!("{}:Data", declaration.display())]).success();
    ndpeek(&[&"info", &file, &"--all"]).success();
    ndpeek(&[&"diff", &file, &file]).success();
    for (path, output) in [("", "a.zanj"), ("", "a.json"), ("/l79", "a.npy")] {
        let output = folder.path().join(output);
        let ran = ndpeek(&[&"export", &file, &path, &"--output", &output]);
        assert!(ran.code == Some(2) || fs::metadata(output).unwrap().len() < 20 << 20, "{ran:?}");
    }
}

#[test]
fn nesting_has_its_limit() {
    let nested = |depth| open(format!("{}{}", "[".repeat(depth), "]".repeat(depth)));
    assert!(nested(limits::NESTING).is_ok());
    for depth in [limits::NESTING + 1, 1_000_000] {
        assert!(matches!(nested(depth).err().unwrap().cause(), Error::Limit { .. }));
    }
}

#[test]
fn a_fault_spoils_only_its_own_part() {
    let text = "a: !<int8> 300\nb: !<arraydata> {data: !!binary AAAA, dtype: <i2, shape: [1]}\n--- 5\n--- [cut\n";
    let lines = leaves(open(text).unwrap());
    let wanted = [r#"/0/a not valid int8: "300""#, "it has 3 bytes", "/1 5", "/2 not valid YAML"];
    assert!(lines.len() == 4 && lines.iter().zip(wanted).all(|(line, wanted)| line.contains(wanted)), "{lines:?}");

    let after_a_block = format!("a: !<arraydata>\n{}b: *nowhere\n", long_array("  "));
    assert_eq!(
        open(after_a_block).err().unwrap().to_string(),
        "line 13: not valid YAML: the alias *nowhere has no anchor"
    );
}

#[test]
fn text_that_only_looks_like_a_tag_stays_as_it_is() {
    assert_reads(
        "[!<i64>, !a,b, 'no!, no', {k: !<x>, l: yes!}]",
        &[r#"/0 "i64""#, r#"/1 "a""#, r#"/2 "b""#, r#"/3 "no!, no""#, r#"/4/k "x""#, r#"/4/l "yes!""#],
    );
    assert_reads("a: |\n  no break at the end", &[r#"/a "no break at the end""#]);
    let quoted = serde_json::json!(long_array(""));
    assert_reads(&format!("a: |\n{}", long_array("  ")), &[&format!("/a {quoted}")]);
}

#[test]
fn among_other_files_only_sure_signs_make_text_yaml() {
    let format = |name: &str, text: &'static str| {
        let node = block_on(Readers::default().open_file(Member::new(name, source::memory(text)))).unwrap();
        node.attributes.iter().any(|attribute| attribute.value.as_str() == Some("YAML"))
    };
    assert!(!format("notes.txt", "Warning: a: b: c\n") && !format("README.md", "---\ntitle: x\n---\n"));
    assert!(!format("a.json", r#"["!<tuple>"]"#));
    assert!(format("dump", "size: !<tuple> [2]\n") && format("dump", "{a: 1}\n...\n"));
}

#[test]
fn any_slice_of_a_long_array_is_what_pyyaml_wrote() {
    let folder = tempdir().unwrap();
    let write = "import numpy as np, yaml
dense = np.random.default_rng(0).random((37, 53)).astype('>f4')
np.save('dense.npy', dense)
open('a.yaml', 'w').write('!<arraydata>\\n' + yaml.dump({'data': dense.tobytes(), 'dtype': '>f4', 'shape': [37, 53]}))";
    python(folder.path(), write);
    let mut check = "import numpy as np\ndense = np.load('dense.npy')\n".to_owned();
    for (number, slice) in [":", "5", "-1, -2:", "3:30, 7", "::5, 1:4"].into_iter().enumerate() {
        let output = folder.path().join(format!("{number}.npy"));
        ndpeek(&[&"export", &folder.path().join("a.yaml"), &format!("--slice={slice}"), &"--output", &output])
            .success();
        check += &format!("assert np.array_equal(np.load('{number}.npy'), dense[{slice}])\n");
    }
    python(folder.path(), &check);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 5000, rng_seed: RngSeed::Fixed(6), failure_persistence: None, ..Default::default() })]

    #[test]
    fn no_jumble_of_indicators_panics(text in r#"(\[|\]|\{|\}|,|: ?|- |\? |\n| |  |!|!<|>|!!binary |\||a|é|&a|\*a|<<|"|'|\\|#|%|---|\r|\t){0,14}"#) {
        if let Ok(root) = open(text) {
            prop_assert!(leaves(root).len() < 100);
        }
    }
}
