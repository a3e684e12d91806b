//! One column of the rows that a query selects, as an array of numbers to plot.

use std::rc::Rc;

use async_trait::async_trait;
use bytes::Bytes;
use indexmap::IndexSet;
use serde::{Deserialize, Serialize};

use super::Query;
use super::filter::Filter;
use crate::model::{Array, Cells, DType, Datum, Items, Profile, Region, Row, Storage};
use crate::source::cache::Shelf;
use crate::source::{Access, Inputs};
use crate::{Error, Result, task};

/// Its rows stay in stored order. A cell that is no number is NaN.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Series {
    /// `None` for the row's own index.
    pub column: Option<String>,
    pub query: Query,
}

struct Numbers {
    rows: Rc<dyn Items>,
    series: Series,
    /// Where each step of the first pass ended: in rows, and in numbers.
    ends: Vec<(u64, u64)>,
    steps: Shelf<Bytes>,
}

impl Series {
    pub(super) async fn read(&self, rows: Rc<dyn Items>) -> Result<Array> {
        let mut numbers = Numbers { rows, series: self.clone(), ends: Vec::new(), steps: Shelf::default() };
        loop {
            let ((row, count), mut cells) = (numbers.start_of(numbers.ends.len()), Vec::new());
            let visited = numbers.gather(row, &mut cells).await?;
            if visited == 0 {
                return Array::new(DType::F64, vec![count], numbers);
            }
            numbers.keep(numbers.ends.len(), &cells);
            numbers.ends.push((row + visited, count + cells.len() as u64));
            task::report("Reading the column", row, numbers.rows.estimated_count());
        }
    }
}

impl Numbers {
    fn start_of(&self, step: usize) -> (u64, u64) {
        step.checked_sub(1).map_or((0, 0), |before| self.ends[before])
    }

    /// Adds the numbers of some rows from `start`, and says how many rows that was.
    async fn gather(&self, start: u64, cells: &mut Vec<f64>) -> Result<u64> {
        let mut columns = IndexSet::from_iter(self.series.column.clone());
        let filter = Filter::new(&self.series.query, &mut columns);
        let number = |index: u64, row: Row| match row.unwrap_or_default().iter().find(|(column, _)| *column == 0) {
            _ if self.series.column.is_none() => Some(index as f64),
            Some((_, Datum::Scalar(value))) => value.as_f64(),
            _ => None,
        };
        let mut visit =
            |index, row: Row| cells.extend(filter.accepts(&row).then(|| number(index, row).unwrap_or(f64::NAN)));
        task::pace().await;
        self.rows.scan(start, &mut filter.scan(columns, &mut visit)).await
    }

    fn keep(&self, step: usize, cells: &[f64]) -> Rc<Bytes> {
        let bytes = Rc::new(cells.iter().flat_map(|number| number.to_le_bytes()).collect::<Bytes>());
        self.steps.put(step as u64, bytes.clone(), bytes.len());
        bytes
    }

    async fn step(&self, step: usize) -> Result<Rc<Bytes>> {
        if let Some(bytes) = self.steps.get(step as u64) {
            return Ok(bytes);
        }
        let ((mut row, first), mut cells) = (self.start_of(step), Vec::new());
        let count = (self.ends[step].1 - first) as usize;
        while cells.len() < count {
            row += Some(self.gather(row, &mut cells).await?).filter(|visited| *visited > 0).ok_or(Error::Changed)?;
        }
        Ok(self.keep(step, &cells[..count]))
    }
}

#[async_trait(?Send)]
impl Storage for Numbers {
    async fn read(&self, region: &Region) -> Result<Cells> {
        let (wanted, mut parts) = (&region.0[0], Vec::new());
        let step_with = |place: u64| self.ends.partition_point(|(_, end)| *end <= place);
        for step in step_with(wanted.start)..=step_with(wanted.end - 1) {
            let (first, end) = (self.start_of(step).1, self.ends[step].1);
            let [from, to] =
                [wanted.start, wanted.end].map(|place| (place.clamp(first, end) - first) as usize * size_of::<f64>());
            parts.push(Cells::Packed(self.step(step).await?.slice(from..to)));
        }
        Ok(Cells::concat(parts))
    }

    fn profile(&self) -> Profile {
        Profile { access: Access { in_memory: true, ..self.rows.access() }, ..Profile::default() }
    }

    /// The pass that found the steps has verified the rows.
    fn inputs(&self) -> Inputs {
        Inputs::none()
    }
}
