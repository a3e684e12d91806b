//! Declarations beyond the fixtures: what each library refuses, how faults read, and classes written from data.

use std::fs;
use std::path::Path;

use ndpeek::limits;
use tempfile::tempdir;

use crate::support::cases::{cases, field, text};
use crate::support::{Ran, fixture, ndpeek, python};

/// One line, so that a declaration starts on line 2.
const IMPORTS: &str = "from dataclasses import *; from typing import *; import numpy as np, jax.numpy as jnp, tensorflow as tf; \
    from xtructure import FieldDescriptor as F, xtructure_dataclass; from muutils.json_serialize import *\n";
const EXTENSION: &str = "class A(tf.experimental.ExtensionType):\n";

fn run(command: &str, declaration: &str, data: &Path, more: &[&str]) -> Ran {
    let folder = tempdir().unwrap();
    let file = folder.path().join("fields.py");
    fs::write(&file, format!("{IMPORTS}{declaration}")).unwrap();
    let schema = format!("--schema={}:A", file.display());
    let more = more.iter().map(|argument| argument as _);
    ndpeek(&[&command as _, &data as _, &schema as _].into_iter().chain(more).collect::<Vec<_>>())
}

/// Checks the class `A` against YAML, which most JSON also is.
fn check(declaration: &str, yaml: &str) -> Ran {
    let folder = tempdir().unwrap();
    fs::write(folder.path().join("data.yaml"), yaml).unwrap();
    run("check", declaration, &folder.path().join("data.yaml"), &[])
}

#[track_caller]
fn assert_faults(ran: Ran, wanted: &[&str]) {
    let lines: Vec<&str> = ran.stdout.lines().collect();
    assert_eq!(
        (ran.code, &lines[..lines.len().max(1) - 1]),
        (Some(i32::from(!wanted.is_empty())), wanted),
        "{}",
        ran.stderr
    );
}

#[test]
fn every_fault_says_what_was_expected_and_what_was_found() {
    let declaration = "@dataclass
class B:
    n: int
@dataclass
class A:
    rate: float
    pair: tuple[int, str]
    mode: Literal['a', 2]
    names: dict[int, list[str]]
    inner: B | None
    weights: np.ndarray
    absent: bytes
    free: Sequence[int]";
    let data =
        "{rate: 1, pair: [1], mode: b, names: {1: [x, 2], k: []}, inner: {n: 1.5}, weights: [1], free: 1, more: []}";
    let wanted = [
        "/rate: expected float, found int 1",
        "/pair: expected tuple[int, str], found 1 item, not 2",
        r#"/mode: expected Literal["a", 2], found str "b""#,
        "/names/1/1: expected str, found int 2",
        r#"/names/k: expected a key of int, found str "k""#,
        "/inner: expected B | None, found no option that fits; at /inner/n, expected int, found float 1.5",
        "/weights: expected np.ndarray, found a list of 1 item",
        "/absent: missing field: expected bytes, found nothing",
        "/more: unexpected field: A declares none of this name, found a list of 0 items",
    ];
    assert_faults(check(declaration, data), &wanted);
}

#[test]
fn a_refusal_gives_the_line_and_the_field() {
    let dataclass = "@dataclass\nclass A:\n";
    let xtructure = "@xtructure_dataclass\nclass A:\n";
    let refused = [
        (EXTENSION, "x: Tuple", "line 3: A.x: an ExtensionType cannot hold Tuple"),
        (EXTENSION, "x: Optional[Mapping[str, np.ndarray]]", "line 3: A.x: an ExtensionType cannot hold numpy.ndarray"),
        (EXTENSION, "x: Mapping[Tuple[int, 'A'], int]", "line 3: A.x: a mapping's key"),
        (EXTENSION, "x: Tuple[int, ...] = (1, 2.0)", "line 3: A.x: its default/1 does not fit: expected int"),
        (EXTENSION, "x: tf.DType = 'f4'", "line 3: A.x: its default does not fit"),
        (EXTENSION, "def _serialize(self): ...", "line 3: A._serialize: TensorFlow reserves"),
        (EXTENSION, "Spec: int", "line 3: A.Spec: TensorFlow reserves"),
        (dataclass, "x: int = 1\n  y: int", "line 5: A.y: it has no default"),
        (dataclass, "x: list = []", "line 4: A.x: a list or dict default"),
        (dataclass, "x: = 1", "line 4: not valid Python"),
        (xtructure, "x: int", "line 4: A.x: its annotation must be a FieldDescriptor"),
        (xtructure, "x: F.scalar(jnp.uint32, bits=33)", "line 4: A.x: its bits must be"),
        (xtructure, "x: F.packed_tensor(shape=(2,), packed_bits=0)", "line 4: A.x: its bits must be"),
        (xtructure, "x: F(jnp.uint8, (size(),))", "line 4: A.x: its shape"),
        (xtructure, "x: F(A)", "line 4: A.x: a nested class"),
        ("@xtructure_dataclass(bitpack='aggregate')\nclass A:\n", "x: F(jnp.uint8)", "line 4: A.x: bitpack"),
        ("@dataclass\nclass B:\n", "x: int", "it declares no class A, only B"),
    ];
    for (head, body, cause) in refused {
        let message = check(&format!("{head}  {body}"), "{}").refusal();
        assert!(message.contains(&format!("fields.py: {cause}")), "{body}: {message}");
    }
}

#[test]
fn extension_types_convert_as_tensorflow_does() {
    let accepted = [
        ("Tuple[str, ...]", "word"),
        ("tf.Tensor", "[[], []]"),
        ("tf.Tensor = 'unchecked', None", "[[1, 2.5], [3, 4]]"),
        ("tf.TensorShape = tf.TensorShape([None])", "3"),
        ("tf.DType = tf.half", "19"),
        ("Mapping[int, bytes] = {1: b'a'}", "{2: !!binary AA==}"),
    ];
    let refused = [
        ("Tuple[str, str]", "word"),
        ("tf.Tensor", "[1, a]"),
        ("tf.Tensor", "[1, [2]]"),
        ("tf.Tensor", "9223372036854775808"),
        ("tf.Tensor", "&loop [*loop]"),
        ("tf.TensorShape", "[-1]"),
        ("tf.DType", "int"),
        ("tf.RaggedTensor", "[[1], [2, 3]]"),
        ("bool", "1"),
    ];
    for (code, examples) in [(0, &accepted[..]), (1, &refused)] {
        for (annotation, value) in examples {
            let ran = check(&format!("{EXTENSION}  x: {annotation}"), &format!("x: {value}"));
            assert_eq!(ran.code, Some(code), "{annotation} {value}: {ran:?}");
        }
    }
}

#[test]
fn dataclasses_leave_out_what_python_and_muutils_do() {
    let declaration = "class Plain:
    lent: int
@dataclass
class Base(Plain):
    late: Later = None
    count: ClassVar[int] = 0
    _: KW_ONLY
    needed: int
@serializable_dataclass(kw_only=True)
class A(Base):
    loaded: int = serializable_field(deserialize_fn=int)
    tree: Tree
Later = Optional[str]
Tree = Union[int, list['Tree']]";
    let data = "{late: 1, needed: 1, loaded: text, tree: [1, [2]], saved: 1}";
    assert_faults(check(declaration, data), &["/late: expected str | None, found int 1"]);
}

#[test]
fn descriptors_follow_constants_and_restore_lost_dtypes() {
    let folder = tempdir().unwrap();
    let write = "import numpy as np, ml_dtypes
part = 'level.__xtructure_bitpack__.'
np.savez('a.npz', __xtructure_class_name__='A', __xtructure_class_module__='m', **{
    'cells.xy': np.zeros((2, 4, 6, 3), 'f4'), 'half': np.array([1.5, 2.5], ml_dtypes.bfloat16), 'tiles': np.zeros((2, 4), 'u1'),
    part + 'data': np.array([254, 3], 'u1'), part + 'shape': np.array([2], 'i4'), part + 'bits': np.array([8], 'u1')})";
    python(folder.path(), write);
    let declaration = "ROWS, SIDE = 2**2, 3
GRID = (ROWS,) + (SIDE * 2,)
@xtructure_dataclass
class Cell:
    xy: F[jnp.float32, (len(GRID) + 1,)]
@xtructure_dataclass
class A:
    cells: F.tensor(Cell, (*GRID,))
    half: F(jnp.bfloat16)
    level: F.scalar(jnp.int8, bits=8, default=jnp.iinfo(jnp.int8).min)
    tiles: F.packed_tensor(shape=(9,), packed_bits=3)";
    let file = folder.path().join("a.npz");
    assert_faults(
        run("check", declaration, &file, &[]),
        &["/tiles: expected shape [2, 6] (batch [2], then [6]), found [2, 4]"],
    );
    assert!(run("info", declaration, &file, &["/level", "--json"]).success().contains(r#""min":-2,"max":3"#));
    assert!(run("info", declaration, &file, &["/half", "--json"]).success().contains(r#""min":1.5,"max":2.5"#));
}

#[test]
fn a_saved_model_with_no_spec_of_the_class_does_not_pass() {
    let ran = run("check", &format!("{EXTENSION}  x: int"), &fixture("tensorflow/extension_types"), &[]);
    assert_faults(ran, &["the root: expected a spec of A, found none"]);
}

#[test]
fn a_class_describes_each_row_of_a_table() {
    let folder = tempdir().unwrap();
    let file = folder.path().join("rows.jsonl");
    fs::write(&file, "{\"step\": 0.5}\n".repeat(1000)).unwrap();
    let declaration = "@dataclass\nclass A:\n  step: int\n  rate: float = 2.0";
    let report: serde_json::Value =
        serde_json::from_str(&run("check", declaration, &file, &["--json"]).stdout).unwrap();
    assert_eq!(
        (report["faults"].as_array().unwrap().len(), &report["faults"][999]["path"]),
        (1000, &"/999/step".into())
    );
    assert!(run("info", declaration, &file, &["/rate", "--json"]).success().contains(r#""mean":2.0"#));
}

#[test]
fn cycles_and_nested_unions_come_to_an_end() {
    let linked = "@dataclass\nclass A:\n  next: 'A'\n  twin: 'A'\n  n: int";
    let wanted = ["/next/n: expected int, found str \"x\"", "/twin: expected A, found /next again, with its faults"];
    assert_faults(check(linked, "&a {next: &b {next: *a, twin: *a, n: x}, twin: *b, n: 1}"), &wanted);

    let either = "@dataclass\nclass B:\n  next: 'A | B'\n@dataclass\nclass A:\n  next: 'A | B'";
    let depth = limits::NESTING - 1;
    let ran = check(either, &format!("{}1{}", "{next: ".repeat(depth), "}".repeat(depth)));
    assert!(ran.stdout.starts_with("/next: expected A | B") && ran.stdout.ends_with("1 fault\n"), "{ran:?}");
}

#[test]
fn a_declaration_cannot_exhaust_the_stack_or_the_memory() {
    let class = "\n@dataclass\nclass A:\n  x: T";
    let nested = |depth| format!("T = {}int{}{class}", "list[".repeat(depth), "]".repeat(depth));
    assert_faults(check(&nested(limits::NESTING / 2 - 1), "x: []"), &[]);
    for source in [
        nested(limits::NESTING / 2),
        format!("T = {}1{class}", "lambda a, b: ".repeat(9999)),
        nested(100_000),
        format!("T = 1{}{class}", " + 1".repeat(200_000)),
    ] {
        assert!(check(&source, "x: []").refusal().contains("limit of 500"));
    }
    assert_faults(check(&format!("T = int{}{class}", "\nT = Union[T, T]".repeat(200)), "x: 1"), &[]);
}

#[test]
fn nothing_in_a_declaration_is_run() {
    let folder = tempdir().unwrap();
    let call = format!("open({:?}, 'w')", folder.path().join("ran"));
    let declaration = format!("{call}\n@dataclass\nclass A:\n  extra: int = {call}");
    let shown = run("info", &declaration, &fixture("schemas/tf_ok_scalars.json"), &["/extra", "--json"]).success();
    assert!(shown.contains("code, not run") && !folder.path().join("ran").exists(), "{shown}");
}

#[test]
fn every_case_passes_the_dataclass_written_from_it() {
    let folder = tempdir().unwrap();
    let mut written = 0;
    for case in cases().iter().filter(|case| case.checks.iter().all(|check| field(check, "error").is_none())) {
        if text(&case.checks[0], "path") != Some("") || text(&case.checks[0], "kind") != Some("group") {
            continue;
        }
        let source = ndpeek(&[&"info", &case.file, &"--dataclass"]).success();
        let root = source.rsplit("\nclass ").next().unwrap().split([':', '(']).next().unwrap();
        let file = folder.path().join(format!("case{written}.py"));
        fs::write(&file, &source).unwrap();
        let ran = ndpeek(&[&"check", &case.file, &"--schema", &format!("{}:{root}", file.display())]);
        assert_eq!(ran.stdout, "No faults\n", "{}: {}\n{source}", case.name, ran.stderr);
        written += 1;
    }
    assert!(written > 20);
    python(folder.path(), &format!("for number in range({written}): __import__(f'case{{number}}')"));
}
