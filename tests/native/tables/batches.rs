//! What a batch holds, and that everything can be asked of a source that has only batches.

use std::ops::Range;
use std::rc::Rc;

use async_trait::async_trait;
use futures::executor::block_on;
use ndpeek::analysis::table::{Query, Table};
use ndpeek::export::{self, Format};
use ndpeek::model::{
    BatchColumn, ColumnType, ColumnValues, Content, DType, Datum, IntType, Items, Node, Projection, RecordBatch,
    TableSchema, Value,
};
use ndpeek::{Error, Result};

use super::{exported, filtered, rows, selected, sorted};
use crate::json::{at, open};
use crate::support::Scratch;

fn batch(text: &str, projection: &Projection) -> RecordBatch {
    block_on(rows(text).read_batch(0..u64::MAX, projection)).unwrap()
}

fn names(batch: &RecordBatch) -> Vec<&str> {
    batch.columns.keys().map(String::as_str).collect()
}

#[test]
fn a_batch_tells_absent_from_null_from_nan() {
    let batch = batch("{\"a\": 0.5}\n{}\n{\"a\": null}\n{\"a\": NaN}", &Projection::All);
    let BatchColumn { values: ColumnValues::Float(numbers, _), valid_rows, null_rows } = batch.column("a") else {
        panic!("the column is not of floats");
    };
    assert!(numbers[0] == 0.5 && numbers[1].is_nan());
    assert_eq!((&valid_rows[..], &null_rows[..]), (&[0, 3][..], &[2][..]));
    assert_eq!(Vec::from_iter(batch.cells("a").skip(1).take(2)), [None, Some(Datum::NULL)]);
}

#[test]
fn a_mixed_column_converts_nothing() {
    let cells = ["9007199254740993", "1.0", "18446744073709551616", "true", "\"1\"", "[1]"];
    let batch = batch(&cells.map(|cell| format!("{{\"a\": {cell}}}\n")).concat(), &Projection::All);
    let scalars = [Value::Int((1 << 53) + 1), Value::float(1.0), Value::Int(1 << 64), Value::Bool(true)];
    let expected = scalars.map(Datum::Scalar).into_iter().chain([Datum::Text("1"), Datum::Nested(b"[1]")]);
    assert_eq!(Vec::from_iter(batch.column("a").values.iter()), Vec::from_iter(expected));
}

#[test]
fn an_unreadable_row_leaves_no_cell_and_no_column() {
    let text = "{\"t\": \"x\"}\n{\"t\": \"lost\", \"new\": 1, \"cut\n{\"n\": 2, \"t\": \"y\"}";
    let batch = batch(text, &Projection::All);
    assert_eq!((names(&batch), &batch.unreadable_rows[..]), (vec!["t", "n"], &[1][..]));
    assert_eq!(Vec::from_iter(batch.cells("t")), [Some(Datum::Text("x")), None, Some(Datum::Text("y"))]);
    for format in [Format::Npz, Format::Zanj, Format::Csv, Format::Json, Format::JsonLines] {
        let error = exported(format, open("a.jsonl", text).unwrap()).unwrap_err();
        assert!(error.to_string().contains("line 2"), "{format:?}: {error}");
    }
}

#[test]
fn a_batch_has_only_the_chosen_rows_and_columns() {
    let text = "{\"a\": 1, \"b\": 2}\n".repeat(9);
    let only_b = block_on(rows(&text).read_batch(2..5, &Projection::Only(["b".to_owned()].into()))).unwrap();
    assert_eq!((only_b.start, only_b.row_count, names(&only_b)), (2, 3, vec!["b"]));
    let bare = batch(&text, &Projection::NamesOnly);
    assert_eq!((names(&bare), bare.column("a").values.len()), (vec!["a", "b"], 0));
}

#[test]
fn rows_with_keys_of_their_own_take_room_for_their_cells_alone() {
    let text: String = (0..4000).map(|row| format!("{{\"k{row}\": 1}}\n")).collect();
    let batch = batch(&text, &Projection::All);
    assert_eq!((batch.row_count, batch.columns.len()), (4000, 4000));
    assert!(batch.memory_bytes() < 4000 * 256, "{}", batch.memory_bytes());
}

#[test]
fn exported_rows_keep_their_own_keys_in_their_own_order() {
    let text = "{\"a\": 1, \"b\": null}\n{\"b\": \"x\", \"a\": 2.0}\n{}\n{\"c\": NaN}\n";
    let table = open("a.jsonl", format!("{text}{{\"b\": null, \"a\": 1, \"b\": 3}}")).unwrap();
    let as_text = |format, node| String::from_utf8(exported(format, node).unwrap()).unwrap();
    assert_eq!(as_text(Format::JsonLines, table.clone()), format!("{text}{{\"b\": 3, \"a\": 1}}\n"));
    let slice = "1:3".parse().unwrap();
    assert_eq!(as_text(Format::Csv, block_on(export::part(&table, &slice)).unwrap()), "b,a\nx,2.0\n,\n");
}

/// Stored by column, two rows to a batch, and with no rows as nodes.
struct Columnar;

const CELLS: [Option<i64>; 5] = [Some(7), Some(-2), None, Some(4), Some(0)];

#[async_trait(?Send)]
impl Items for Columnar {
    fn known_count(&self) -> Option<u64> {
        Some(CELLS.len() as u64)
    }

    async fn count(&self) -> Result<u64> {
        Ok(CELLS.len() as u64)
    }

    async fn get(&self, index: u64) -> Result<Option<Node>> {
        if index < CELLS.len() as u64 { Err(Error::Io("a row was read as a node".to_owned())) } else { Ok(None) }
    }

    fn pass_bytes(&self) -> u64 {
        size_of_val(&CELLS) as u64
    }

    fn stated_schema(&self) -> TableSchema {
        let column = |name: &str| (name.to_owned(), ColumnType::Scalar(DType::Int(IntType::I16)));
        TableSchema { columns: [column("row"), column("n")].into(), is_complete: true }
    }

    async fn read_batch(&self, rows: Range<u64>, projection: &Projection) -> Result<RecordBatch> {
        let start = rows.start;
        let indices = Vec::from_iter(rows.take(2).filter(|index| *index < CELLS.len() as u64));
        let column = |cell: &dyn Fn(u64) -> Option<i64>| {
            let (valid_rows, null_rows) =
                (0..indices.len() as u32).partition(|row| cell(start + u64::from(*row)).is_some());
            let values = ColumnValues::Int(indices.iter().filter_map(|index| cell(*index)).collect());
            BatchColumn { values, valid_rows, null_rows }
        };
        let all = [("row", column(&|index| Some(index as i64))), ("n", column(&|index| CELLS[index as usize]))];
        let chosen = all.into_iter().filter(|(name, _)| projection.includes(name));
        let columns = chosen.map(|(name, column)| (name.to_owned(), column)).collect();
        Ok(RecordBatch { start, row_count: indices.len(), columns, ..RecordBatch::default() })
    }
}

#[test]
fn a_columnar_source_needs_only_its_schema_and_its_batches() {
    let table = Table::new(Rc::new(Columnar));
    assert_eq!(selected(&table, &Query { sort: sorted("n", true).sort, ..filtered("n", "!=4") }), [0, 4, 1, 2]);
    let node = Node::from(Content::Table(Rc::new(Columnar)));
    let dtype = |path| block_on(at(&node, path).unwrap().as_array()).unwrap().unwrap().dtype().to_string();
    assert_eq!(["/row", "/n"].map(dtype), ["int16", "float64"]);
    assert_eq!(exported(Format::Csv, node.clone()).unwrap(), b"row,n\n0,7\n1,-2\n2,\n3,4\n4,0\n");
    let lines = String::from_utf8(exported(Format::JsonLines, node).unwrap()).unwrap();
    assert_eq!(lines.lines().nth(2), Some(r#"{"row": 2, "n": null}"#));
}

#[test]
fn selected_records_keep_the_types_of_their_fields() {
    let folder = Scratch::with("np.save('in.npy', np.array([(3, 'ab'), (1, 'c')], [('n', '>i2'), ('t', 'U5')]))");
    let records = open("in.npy", std::fs::read(folder.path("in.npy")).unwrap()).unwrap();
    let table = Rc::new(Table::new(block_on(records.rows()).unwrap().unwrap()));
    let selection = block_on(export::selection(&records, table, sorted("n", false))).unwrap();
    std::fs::write(folder.path("out.npz"), exported(Format::Npz, selection).unwrap()).unwrap();
    folder.python(
        "out = np.load('out.npz')
np.testing.assert_array_equal(out['n'], np.array([1, 3], 'i2'), strict=True)
np.testing.assert_array_equal(out['t'], np.array(['c', 'ab'], 'U5'), strict=True)",
    );
}
