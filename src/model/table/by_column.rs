//! A table as the group of its columns, for a reader that takes them one after another.
//!
//! A pass for each column would cost the square of a wide table's width. So a pass keeps as many neighbouring
//! columns as fit in memory.

use std::cell::RefCell;
use std::ops::Range;
use std::rc::Rc;

use async_trait::async_trait;

use super::{BatchColumn, BatchReader, ColumnItems, Projection, RecordBatch, TableSchema, whole_schema};
use crate::Result;
use crate::model::{Items, Members, Node};

const MAX_PRELOADED_BYTES: usize = 64 << 20;
/// Fewer columns are read one by one.
const MIN_PRELOADED_COLUMNS: usize = 2;

pub struct ColumnGroup {
    rows: Rc<dyn Items>,
    schema: Rc<TableSchema>,
    max_bytes: usize,
    window: RefCell<ColumnWindow>,
}

/// Some neighbouring columns.
#[derive(Clone, Default)]
struct ColumnWindow {
    columns: Range<usize>,
    /// `None` if they are to be read one by one.
    cells: Option<Rc<RecordBatch>>,
}

impl ColumnGroup {
    pub async fn new(rows: Rc<dyn Items>) -> Result<Self> {
        Self::within(rows, MAX_PRELOADED_BYTES).await
    }

    /// Holds about `max_bytes` of cells at once.
    pub async fn within(rows: Rc<dyn Items>, max_bytes: usize) -> Result<Self> {
        Ok(Self { schema: whole_schema(&rows).await?, rows, max_bytes, window: RefCell::default() })
    }

    async fn window_with(&self, column: usize) -> Result<ColumnWindow> {
        if !self.window.borrow().columns.contains(&column) {
            // What fitted last time is the best guess at what will now.
            let width = match self.window.take().columns.len() {
                0 => self.count(),
                last_width => 2 * last_width,
            };
            let window = self.preload(column..self.count().min(column + width)).await?;
            self.window.replace(window);
        }
        Ok(self.window.borrow().clone())
    }

    /// Reads as many of `wanted` as fit, from the first on.
    async fn preload(&self, wanted: Range<usize>) -> Result<ColumnWindow> {
        let one_by_one = ColumnWindow { columns: wanted.start..wanted.start + 1, cells: None };
        let names = self.schema.columns[wanted.clone()].keys();
        let columns = names.map(|name| (name.clone(), BatchColumn::EMPTY)).collect();
        let mut all = RecordBatch { columns, ..RecordBatch::default() };
        let projection = |all: &RecordBatch| Projection::Only(all.columns.keys().cloned().collect());
        let mut reader = BatchReader::new(&*self.rows, projection(&all), "Reading the columns");
        while all.columns.len() >= MIN_PRELOADED_COLUMNS {
            let Some(batch) = reader.next().await? else {
                let columns = wanted.start..wanted.start + all.columns.len();
                return Ok(ColumnWindow { columns, cells: Some(Rc::new(all)) });
            };
            if !batch.unreadable_rows.is_empty() || batch.end() > u32::MAX.into() {
                break;
            }
            append(&mut all, batch);
            let fitting = self.columns_that_fit(&all);
            if fitting < all.columns.len() {
                all.columns.truncate(fitting);
                reader.set_projection(projection(&all));
            }
        }
        Ok(one_by_one)
    }

    /// How many of the columns read so far will fit, if the rest of the table is like its start.
    fn columns_that_fit(&self, so_far: &RecordBatch) -> usize {
        let growth = (self.rows.estimated_count() as f64 / so_far.row_count as f64).max(1.0);
        let mut bytes = 0.0;
        let fits = |column: &&BatchColumn| {
            bytes += size_of::<BatchColumn>() as f64 + column.heap_bytes() as f64 * growth;
            bytes <= self.max_bytes as f64
        };
        so_far.columns.values().take_while(fits).count()
    }
}

/// `all` begins at row 0, and `batch` follows it.
fn append(all: &mut RecordBatch, batch: RecordBatch) {
    let start = batch.start as u32;
    for (name, more) in &batch.columns {
        let Some(column) = all.columns.get_mut(name) else { continue };
        more.valid_cells().for_each(|(row, datum)| column.push(start + row as u32, datum));
        column.null_rows.extend(more.null_rows.iter().map(|row| start + row));
    }
    all.row_count += batch.row_count;
    all.decoder = batch.decoder;
}

#[async_trait(?Send)]
impl Members for ColumnGroup {
    fn count(&self) -> usize {
        self.schema.columns.len()
    }

    fn key(&self, index: usize) -> String {
        self.schema.columns.get_index(index).map(|(name, _)| name.clone()).unwrap_or_default()
    }

    async fn get(&self, index: usize) -> Result<Node> {
        let preloaded = self.window_with(index).await?.cells;
        Ok(Node::list(ColumnItems::new(self.rows.clone(), &self.key(index), &self.schema.columns[index], preloaded)))
    }

    fn index_of(&self, key: &str) -> Option<usize> {
        self.schema.columns.get_index_of(key)
    }
}
