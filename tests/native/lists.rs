//! Lists and columns as arrays.

use futures::executor::block_on;
use ndpeek::model::{Kind, Node, Region, Value};
use ndpeek::source::cache;
use proptest::prelude::*;

use crate::json::{at, open, seeded};
use crate::support::Scratch;

/// The dtype, the shape and the values.
fn seen(list: &Node) -> Option<String> {
    let array = block_on(list.as_array()).unwrap()?;
    let values: Vec<String> = block_on(array.values(&array.whole())).unwrap().iter().map(Value::to_string).collect();
    assert_eq!(list.kind(), Kind::List);
    Some(format!("{} {:?} {}", array.dtype(), array.shape(), values.join(" ")))
}

#[test]
fn a_list_takes_the_dtype_that_holds_it_exactly() {
    for (list, expected) in [
        ("[1, -2]", "int64 [2] 1 -2"),
        ("[1, 2.5, NaN, null]", "float64 [4] 1.0 2.5 nan nan"),
        ("[1, null]", "float64 [2] 1.0 nan"),
        ("[[true], [false]]", "bool [2, 1] True False"),
        ("[[[1, 2]], [[3, 4.0]]]", "float64 [2, 1, 2] 1.0 2.0 3.0 4.0"),
        ("[1, 18446744073709551615]", "uint64 [2] 1 18446744073709551615"),
        ("[-1, 18446744073709551615]", "object [2] -1 18446744073709551615"),
        ("[0.5, 9007199254740993]", "object [2] 0.5 9007199254740993"),
        ("[null, 9007199254740993]", "object [2] None 9007199254740993"),
        (r#"["a", "b"]"#, "object [2] a b"),
    ] {
        assert_eq!(seen(&open("a.json", list).unwrap()).as_deref(), Some(expected));
    }
}

#[test]
fn an_uneven_or_mixed_list_is_no_array() {
    let deep = "[".repeat(65) + "1" + &"]".repeat(65);
    for list in
        ["[]", "[[]]", "[null]", "[[1], [2, 3]]", "[[1], 2]", "[1, [2]]", "[[1, [2]]]", r#"[1, "a"]"#, "[1, {}]", &deep]
    {
        assert_eq!(seen(&open("a.json", list).unwrap()), None, "{list}");
    }
    assert!(seen(&open("a.json", &deep[1..deep.len() - 1]).unwrap()).is_some());
    assert_eq!(seen(&open("a.jsonl", "1\nx\n3").unwrap()), None);
}

#[test]
fn a_column_has_a_cell_for_every_row() {
    let rows = "{\"a\": 1, \"v\": [1, 2], \"a\": 5}\n{\"v\": [3, 4], \"t\": \"x\"}\n";
    let table = open("a.jsonl", rows).unwrap();
    assert_eq!(seen(&at(&table, "/a").unwrap()).unwrap(), "float64 [2] 5.0 nan");
    assert_eq!(seen(&at(&table, "/v").unwrap()).unwrap(), "int64 [2, 2] 1 2 3 4");
    assert_eq!(seen(&at(&table, "/t").unwrap()).unwrap(), "object [2] None x");
    assert!(at(&table, "/b").is_err());
    let half_written = open("a.jsonl", format!("{rows}{{\"a\": 7, \"cut")).unwrap();
    assert_eq!(seen(&at(&half_written, "/a").unwrap()).unwrap(), "float64 [3] 5.0 nan nan");
    assert_eq!(block_on(half_written.columns()).unwrap().unwrap(), ["a", "v", "t"]);
}

#[test]
fn lists_of_arrays_and_of_numpy_scalars_export_as_numpy_stacks_them() {
    let folder = Scratch::with(
        "import pickle
rng = np.random.default_rng(0)
saved = {
    'small': [rng.integers(0, 9, (2, 3), 'i2') for _ in range(300)],
    'large': [rng.random((80, 70), 'f4') for _ in range(3)],
    'long': [rng.random(6000).tolist(), list(range(6000))],
    'log': [{'loss': np.float32(step / 7)} for step in range(260)],
}
ZANJ().save(saved, 'a.zanj')
pickle.dump(saved, open('a.pkl', 'wb'))
np.savez('stacked.npz', **saved | {'log': [row['loss'] for row in saved['log']]})",
    );
    let mut checks = "stacked = np.load('stacked.npz')\n".to_owned();
    for file in ["a.zanj", "a.pkl"] {
        for (key, path) in [("small", "/small"), ("large", "/large"), ("long", "/long"), ("log", "/log/loss")] {
            let output = format!("{file}-{key}.npy");
            folder.ndpeek(&["export", file, path, "--slice", "1:,...", "--output", &output]).success();
            checks +=
                &format!("np.testing.assert_array_equal(np.load('{output}'), stacked['{key}'][1:], strict=True)\n");
        }
    }
    folder.python(&checks);
}

proptest! {
    #![proptest_config(seeded(6))]

    /// The list has several runs, and only its last item shows that they are floats.
    #[test]
    fn any_region_of_a_long_list_is_right_with_or_without_a_cache(start in 0..30_000_u64, length in 1..20_000_u64, is_cached: bool) {
        cache::set_budget(if is_cached { 64 << 20 } else { 0 });
        let rows: String = (0..50_000).map(|row| format!("[{row}, {}]\n", -row)).collect();
        let array = block_on(open("a.jsonl", rows + "[0.5, 0]").unwrap().as_array()).unwrap().unwrap();
        prop_assert_eq!(array.shape(), [50_001, 2]);
        let values = block_on(array.values(&Region(vec![start..start + length, 0..1]))).unwrap();
        prop_assert!(values.into_iter().eq((start..start + length).map(|row| Value::float(row as f64))));
    }
}
