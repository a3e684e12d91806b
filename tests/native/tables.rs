//! Summaries, sorting and filters, through the jobs that the page sends.

mod batches;
mod wide;

use std::cmp::Ordering;

use futures::executor::block_on;
use ndpeek::analysis::table::{CellKind, ColumnSummary, Query, Series, Sort, Spread, Table, TableSummary};
use ndpeek::client::Pool;
use ndpeek::engine::jobs::{ReadCells, ReadRows, SummariseTable};
use ndpeek::engine::{Document, Job, Location, Place, Subject};
use ndpeek::export::{self, Colours, Format};
use ndpeek::model::{Items, Node, Value};
use proptest::prelude::*;

use crate::json::{open, seeded};
use crate::support::{Scratch, fixture};

const ROWS: &str = r#"{"n": 3, "t": "Train", "ok": true, "x": {"k": "gr\u00f6\u00dfe"}}
{"n": 9007199254740993, "t": "test"}
{"n": NaN, "t": "3", "ok": false}
not a row
{"n": 9007199254740992.0, "t": null}
{"n": -0.5, "t": "ÄB"}
"#;

fn rows(text: &str) -> std::rc::Rc<dyn Items> {
    block_on(open("a.jsonl", text).unwrap().rows()).unwrap().unwrap()
}

fn selected(table: &Table, query: &Query) -> Vec<u64> {
    block_on(table.indices(query, 0..u64::MAX)).unwrap()
}

fn sorted(column: &str, descending: bool) -> Query {
    Query { sort: Some(Sort { column: column.to_owned(), descending }), ..Query::default() }
}

fn filtered(column: &str, condition: &str) -> Query {
    Query { filters: vec![(column.to_owned(), condition.to_owned())], ..Query::default() }
}

fn exported(format: Format, node: Node) -> ndpeek::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    block_on(export::write(format, node, "data", &Colours::default(), &mut bytes))?;
    Ok(bytes)
}

fn run<J: Job>(job: &J) -> J::Output {
    block_on(Pool::of_threads().run(job)).unwrap()
}

fn place(file: std::path::PathBuf) -> Place {
    Document::new(Location::Path(file)).at(Default::default())
}

#[test]
fn conditions_select_what_they_say() {
    let table = Table::new(rows(ROWS));
    for (column, condition, expected) in [
        ("n", "> 9007199254740992", &[1][..]),
        ("n", "<=3", &[0, 5]),
        ("n", "-1..3", &[0, 5]),
        ("n", "3", &[0]),
        ("n", "missing", &[2, 3]),
        ("n", "!missing", &[0, 1, 4, 5]),
        ("t", "T", &[0, 1]),
        ("t", "äb", &[5]),
        ("t", "=test", &[1]),
        ("t", "=3", &[2]),
        ("t", "!=test", &[0, 2, 3, 4, 5]),
        ("t", "\"missing\"", &[]),
        ("ok", "True", &[0]),
        ("absent", "1", &[]),
    ] {
        assert_eq!(selected(&table, &filtered(column, condition)), expected, "{column} {condition}");
    }
    let find = |text: &str| selected(&table, &Query { find: text.to_owned(), ..Query::default() });
    assert_eq!((find("3"), find("GRÖß")), (vec![0, 2], vec![0]));
    assert_eq!(find("null"), [4]);
}

#[test]
fn numbers_sort_exactly_and_what_is_missing_comes_last() {
    let table = Table::new(rows(ROWS));
    assert_eq!(selected(&table, &sorted("n", false)), [5, 0, 4, 1, 2, 3]);
    assert_eq!(selected(&table, &sorted("n", true)), [1, 4, 0, 5, 2, 3]);
}

fn any_cell() -> impl Strategy<Value = serde_json::Value> {
    prop_oneof![
        (-3..3).prop_map(Into::into),
        any::<f64>().prop_map(Into::into),
        "(a{5}|a{12})?[ab\u{0}é]{0,3}".prop_map(Into::into),
        Just(serde_json::Value::Null),
    ]
}

proptest! {
    #![proptest_config(seeded(128))]

    #[test]
    fn sorting_agrees_with_a_plain_sort_in_any_memory(
        cells in prop::collection::vec(any_cell(), 1..120),
        descending: bool,
        bytes in prop_oneof![0..900_usize, Just(1 << 20)],
    ) {
        let text: String = cells.iter().map(|cell| format!("{{\"a\": {cell}}}\n")).collect();
        let mut expected: Vec<u64> = (0..cells.len() as u64).collect();
        expected.sort_by(|a, b| {
            let a = &cells[*a as usize];
            let b = &cells[*b as usize];
            let within = a.as_f64().partial_cmp(&b.as_f64()).unwrap_or(Ordering::Equal).then(a.as_str().cmp(&b.as_str()));
            (a.is_null(), a.is_string()).cmp(&(b.is_null(), b.is_string())).then(if descending { within.reverse() } else { within })
        });
        let table = Table::sorting_within(rows(&text), bytes);
        let query = sorted("a", descending);
        let last = cells.len() as u64 - 1;
        prop_assert_eq!(block_on(table.indices(&query, last..last + 9)).unwrap(), [expected[last as usize]]);
        prop_assert_eq!(selected(&table, &query), expected);
    }
}

#[test]
fn a_summary_covers_every_row() {
    let TableSummary { rows, bad_rows, columns } = run(&SummariseTable(place(fixture("json/late-column.jsonl"))));
    let brief = |(name, summary): &(String, Option<ColumnSummary>)| {
        let ColumnSummary { types, missing, .. } = summary.as_ref().unwrap();
        format!("{name} {} {missing}", Vec::from_iter(types.iter().map(|cell_type| cell_type.name())).join("+"))
    };
    assert_eq!((rows, bad_rows), (3001, None));
    assert_eq!(Vec::from_iter(columns.iter().map(brief)), ["i int 0", "x float 2", "file str 1", "late str 3000"]);
    let bars = [vec![128; 23], vec![57]].concat();
    assert_eq!(
        columns[0].1.clone().unwrap().spread,
        Spread::Numbers { min: Value::Int(0), max: Value::Int(3000), bars }
    );
    assert_eq!(
        columns[2].1.clone().unwrap().spread,
        Spread::Categories(vec![(Value::Text("img/é.png".to_owned()), 3000)])
    );
    assert_eq!(run(&SummariseTable(place(fixture("damaged/bad-line.jsonl")))).bad_rows, Some((1, 3)));
}

#[test]
fn every_kind_of_table_answers_alike() {
    let folder = Scratch::with(
        "import pickle, pandas
rows = [{'step': step, 'loss': np.float32((step * 7 % 300) / 10), 'v': np.zeros(2)} for step in range(300)]
ZANJ().save(rows, 'scalars.zanj')
ZANJ().save([row | {'loss': np.array(row['loss'])} for row in rows], 'tensors.zanj')
pickle.dump(rows, open('rows.pkl', 'wb'))
np.save('records.npy', np.array([tuple(row.values()) for row in rows], [('step', '>i2'), ('loss', 'f4'), ('v', 'f8', 2)]))",
    );
    for name in ["scalars.zanj", "tensors.zanj", "rows.pkl", "records.npy"] {
        let place = place(folder.path(name));
        let query = Query { sort: sorted("loss", true).sort, ..filtered("loss", "<=0.2") };
        let columns = ["loss", "step", "v"].map(str::to_owned).into();
        let shown = run(&ReadRows { place: place.clone(), query: query.clone(), range: 0..9, columns });
        assert_eq!(Vec::from_iter(shown.iter().map(|row| row.index)), [86, 43, 0], "{name}");
        let first = shown[0].cells.clone().unwrap().into_iter().map(|cell| (cell.kind, cell.text));
        let expected = [(CellKind::Number, "0.2"), (CellKind::Number, "86"), (CellKind::Nested, "[0.0, 0.0]")];
        assert_eq!(Vec::from_iter(first), expected.map(|(kind, text)| (kind, text.to_owned())), "{name}");

        let operand = ndpeek::engine::Operand::Series(Series { column: Some("step".to_owned()), query });
        let (_, steps) = run(&ReadCells(Subject { operand, ..place.into() }));
        assert_eq!(steps.bytes(), [0.0, 43.0, 86.0].map(f64::to_le_bytes).concat(), "{name}");
    }
}
