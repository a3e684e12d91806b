//! One column of the rows that a query selects, as an array of numbers to plot.

use std::ops::Range;
use std::rc::Rc;

use async_trait::async_trait;
use bytes::Bytes;
use serde::{Deserialize, Serialize};

use super::Query;
use super::filter::RowFilter;
use crate::model::{Array, Cells, DType, Datum, Items, Profile, Region, Storage};
use crate::source::cache::CacheHandle;
use crate::source::{Access, Inputs};
use crate::{Error, Result, task};

/// Its rows stay in stored order. A cell that is no number is NaN.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Series {
    /// `None` for the row's own index.
    pub column: Option<String>,
    pub query: Query,
}

struct SeriesStorage {
    rows: Rc<dyn Items>,
    column: Option<String>,
    filter: RowFilter,
    /// Where each batch of the first pass ended: in rows, and in numbers.
    ends: Vec<(u64, u64)>,
    blocks: CacheHandle<Bytes>,
}

impl Series {
    pub(super) async fn read(&self, rows: Rc<dyn Items>) -> Result<Array> {
        let mut numbers = SeriesStorage {
            rows,
            column: self.column.clone(),
            filter: RowFilter::new(&self.query),
            ends: Vec::new(),
            blocks: CacheHandle::default(),
        };
        loop {
            let (row, count) = numbers.start_of(numbers.ends.len());
            let mut cells = Vec::new();
            let visited = numbers.gather(row..u64::MAX, &mut cells).await?;
            if visited == 0 {
                return Array::new(DType::F64, vec![count], numbers);
            }
            numbers.keep(numbers.ends.len(), &cells);
            numbers.ends.push((row + visited, count + cells.len() as u64));
            task::report("Reading the column", row, numbers.rows.estimated_count());
        }
    }
}

impl SeriesStorage {
    fn start_of(&self, block: usize) -> (u64, u64) {
        block.checked_sub(1).map_or((0, 0), |before| self.ends[before])
    }

    /// Adds the numbers of the first few of `rows`, and says how many rows that was.
    async fn gather(&self, rows: Range<u64>, numbers: &mut Vec<f64>) -> Result<u64> {
        task::pace().await;
        let batch = self.rows.read_batch(rows, &self.filter.projection(self.column.as_deref())).await?;
        let mut cells = self.column.as_deref().map(|name| batch.cells(name));
        for (index, is_selected) in (batch.start..).zip(self.filter.mask(&batch)) {
            let number = match cells.as_mut().map(|cells| cells.next().flatten()) {
                None => Some(index as f64),
                Some(Some(Datum::Scalar(value))) => value.as_f64(),
                Some(_) => None,
            };
            numbers.extend(is_selected.then_some(number.unwrap_or(f64::NAN)));
        }
        Ok(batch.row_count as u64)
    }

    fn keep(&self, block: usize, cells: &[f64]) -> Rc<Bytes> {
        let bytes = Rc::new(cells.iter().flat_map(|number| number.to_le_bytes()).collect::<Bytes>());
        self.blocks.put(block as u64, bytes.clone(), bytes.len());
        bytes
    }

    async fn block(&self, block: usize) -> Result<Rc<Bytes>> {
        if let Some(bytes) = self.blocks.get(block as u64) {
            return Ok(bytes);
        }
        let (mut row, first) = self.start_of(block);
        let (end_row, end) = self.ends[block];
        let mut cells = Vec::new();
        while let visited @ 1.. = self.gather(row..end_row, &mut cells).await? {
            row += visited;
        }
        if cells.len() as u64 != end - first {
            return Err(Error::Changed);
        }
        Ok(self.keep(block, &cells))
    }
}

#[async_trait(?Send)]
impl Storage for SeriesStorage {
    async fn read(&self, region: &Region) -> Result<Cells> {
        let wanted = &region.0[0];
        let mut parts = Vec::new();
        let block_with = |place: u64| self.ends.partition_point(|(_, end)| *end <= place);
        for block in block_with(wanted.start)..=block_with(wanted.end - 1) {
            let first = self.start_of(block).1;
            let end = self.ends[block].1;
            let [from, to] =
                [wanted.start, wanted.end].map(|place| (place.clamp(first, end) - first) as usize * size_of::<f64>());
            parts.push(Cells::Packed(self.block(block).await?.slice(from..to)));
        }
        Ok(Cells::concat(parts))
    }

    fn profile(&self) -> Profile {
        Profile { access: Access { in_memory: true, ..self.rows.access() }, ..Profile::default() }
    }

    /// The pass that found the blocks has verified the rows.
    fn inputs(&self) -> Inputs {
        Inputs::none()
    }
}
