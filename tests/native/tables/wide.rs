//! Work on a wide table is linear in its columns: the rows are read a few times, not once for each column.

use std::cell::Cell;
use std::ops::Range;
use std::rc::Rc;

use async_trait::async_trait;
use futures::executor::block_on;
use ndpeek::Result;
use ndpeek::analysis;
use ndpeek::analysis::diff::{Detail, Tolerance, TreeDiff};
use ndpeek::analysis::overview::Inventory;
use ndpeek::export::Format;
use ndpeek::model::{
    Array, ByteOrder, Cells, ColumnGroup, Content, DType, Field, Items, Members, Node, Profile, Projection, Record,
    RecordBatch, Region, Storage, Value,
};
use ndpeek::source::Inputs;

use super::{exported, rows};
use crate::json::{at, open};

const ROWS: u64 = 20;
const COLUMNS: u64 = 300;

/// A table or an array that counts the rows read from it.
struct Counted<T> {
    inner: T,
    rows_read: Rc<Cell<u64>>,
}

impl<T> Counted<T> {
    fn add(&self, rows: u64) {
        self.rows_read.set(self.rows_read.get() + rows);
    }
}

#[async_trait(?Send)]
impl Items for Counted<Rc<dyn Items>> {
    fn known_count(&self) -> Option<u64> {
        self.inner.known_count()
    }

    async fn count(&self) -> Result<u64> {
        self.inner.count().await
    }

    async fn get(&self, index: u64) -> Result<Option<Node>> {
        let row = self.inner.get(index).await?;
        self.add(row.is_some().into());
        Ok(row)
    }

    fn pass_bytes(&self) -> u64 {
        self.inner.pass_bytes()
    }

    async fn read_batch(&self, rows: Range<u64>, projection: &Projection) -> Result<RecordBatch> {
        let batch = self.inner.read_batch(rows, projection).await?;
        self.add(batch.row_count as u64);
        Ok(batch)
    }
}

#[async_trait(?Send)]
impl Storage for Counted<Array> {
    async fn read(&self, region: &Region) -> Result<Cells> {
        self.add(region.cell_count());
        self.inner.read(region).await
    }

    fn profile(&self) -> Profile {
        self.inner.profile()
    }

    fn inputs(&self) -> Inputs {
        self.inner.inputs()
    }
}

/// `cell` turns each cell's number into its JSON.
fn wide_lines(cell: impl Fn(u64) -> String, rows_read: &Rc<Cell<u64>>) -> Rc<dyn Items> {
    let line = |row: u64| {
        let cells = (0..COLUMNS).map(|column| format!("\"c{column}\": {}", cell(row * COLUMNS + column)));
        format!("{{{}}}\n", Vec::from_iter(cells).join(", "))
    };
    Rc::new(Counted { inner: rows(&String::from_iter((0..ROWS).map(line))), rows_read: rows_read.clone() })
}

fn wide_table(cell: impl Fn(u64) -> String, rows_read: &Rc<Cell<u64>>) -> Node {
    Content::Table(wide_lines(cell, rows_read)).into()
}

/// Each cell holds its own number, in eight bytes after `padding`.
fn wide_records(shape: &[u64], padding: usize, rows_read: &Rc<Cell<u64>>) -> Node {
    let field = |column: u64| Field {
        name: format!("c{column}"),
        dtype: DType::I64,
        byte_order: ByteOrder::Big,
        offset: padding + 8 * column as usize,
        shape: Vec::new(),
    };
    let size = padding + 8 * COLUMNS as usize;
    let dtype = DType::Record(Record { fields: Vec::from_iter((0..COLUMNS).map(field)).into(), size });
    let mut bytes = Vec::new();
    for row in 0..shape.iter().product() {
        bytes.resize(bytes.len() + padding, 0);
        (row * COLUMNS..(row + 1) * COLUMNS).for_each(|number| bytes.extend_from_slice(&number.to_be_bytes()));
    }
    let inner = Array::from_bytes(dtype.clone(), ByteOrder::Little, shape.to_vec(), bytes).unwrap();
    Array::new(dtype, shape.to_vec(), Counted { inner, rows_read: rows_read.clone() }).unwrap().into()
}

fn values(node: &Node) -> Vec<Value> {
    let array = block_on(node.as_array()).unwrap().unwrap();
    block_on(array.values(&array.whole())).unwrap()
}

fn column_numbers(column: u64, rows: u64) -> Vec<Value> {
    (0..rows).map(|row| Value::Int((row * COLUMNS + column).into())).collect()
}

#[test]
fn an_export_takes_a_few_passes() {
    for (cell, path) in [("#", "/c299"), ("[#]", "/c299"), ("{\"mean\": #}", "/c299~1mean")] {
        for format in [Format::Npz, Format::Zanj, Format::Csv, Format::Json, Format::JsonLines] {
            let rows_read = Rc::default();
            let table = wide_table(|number| cell.replace('#', &number.to_string()), &rows_read);
            let bytes = exported(format, table).unwrap();
            assert!(rows_read.get() <= 4 * ROWS, "{cell} to {format:?} read {} rows", rows_read.get());
            if format == Format::Npz {
                let npz = open("a.npz", bytes).unwrap();
                assert_eq!(values(&at(&npz, path).unwrap()), column_numbers(299, ROWS), "{cell}");
            }
        }
    }
}

#[test]
fn columns_that_do_not_fit_take_a_pass_for_each_part_that_does() {
    for (max_bytes, passes) in [(40_000, 3..6), (0, COLUMNS..3 * COLUMNS)] {
        let rows_read = Rc::default();
        let table = wide_lines(|number| number.to_string(), &rows_read);
        let columns = block_on(ColumnGroup::within(table, max_bytes)).unwrap();
        for column in 0..COLUMNS {
            assert_eq!(values(&block_on(columns.get(column as usize)).unwrap()), column_numbers(column, ROWS));
        }
        assert!(passes.contains(&(rows_read.get() / ROWS)), "{} rows in {max_bytes} bytes", rows_read.get());
    }
}

#[test]
fn an_overview_takes_one_pass() {
    let series = |number: u64| format!("{:?}", [number; 16]);
    for is_records in [true, false] {
        let rows_read = Rc::default();
        let node = if is_records { wide_records(&[ROWS], 0, &rows_read) } else { wide_table(series, &rows_read) };
        let mut arrays = Vec::new();
        block_on(Inventory::of(Default::default(), node, |array| arrays.push(array.clone()))).unwrap();
        assert_eq!(arrays.len() as u64, if is_records { COLUMNS } else { ROWS * COLUMNS });
        for array in &arrays[..COLUMNS as usize] {
            assert_eq!(block_on(analysis::statistics(array)).unwrap().finite(), array.cell_count());
        }
        assert!(rows_read.get() < 2 * ROWS, "{} rows were read", rows_read.get());
    }
}

#[test]
fn a_comparison_takes_one_pass_over_each_side() {
    let rows_read = Rc::default();
    let tables = [0, 1].map(|_| wide_table(|number| number.to_string(), &rows_read));
    let records = [0, 8].map(|padding| wide_records(&[ROWS], padding, &rows_read));
    for sides in [tables, records] {
        let mut walk = TreeDiff::new(sides, Tolerance::default(), Detail { max_same: 0, max_in_a_list: 9 });
        assert!(block_on(walk.next()).is_none(), "they differ");
        assert_eq!(rows_read.take(), 2 * ROWS);
    }
}

#[test]
fn records_share_their_list_of_fields() {
    let records = block_on(wide_records(&[1], 0, &Rc::default()).as_array()).unwrap().unwrap();
    let [DType::Record(one), DType::Record(copy)] = [0, 1].map(|_| records.dtype().clone()) else {
        panic!("these are not records");
    };
    assert!(std::ptr::eq(one.fields.named("c7").unwrap(), &copy.fields[7]));
}

/// So many records make bands of 2,048 bytes, and the padding lays c255 across the first two.
#[test]
fn a_field_is_right_in_any_band_and_across_two() {
    let rows_read = Rc::default();
    let records = wide_records(&[3, 3000], 4, &rows_read);
    for column in [0, 254, 255, 256, 299] {
        assert_eq!(values(&at(&records, &format!("/c{column}")).unwrap()), column_numbers(column, 9000));
    }
    assert_eq!(rows_read.get(), 3 * 9000);
    let field = block_on(at(&records, "/c1").unwrap().as_array()).unwrap().unwrap();
    let corner = block_on(field.values(&Region(vec![0..2, 0..1]))).unwrap();
    assert_eq!(corner, [Value::Int(1), Value::Int(3000 * 300 + 1)]);
}
