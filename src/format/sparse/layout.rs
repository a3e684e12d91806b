//! How each kind of index finds the entries of a band of rows.

use std::cell::RefCell;
use std::collections::HashMap;
use std::ops::{Range, RangeInclusive};

use super::{Indices, SparseEntries, malformed};
use crate::model::{Array, DType, IntType, Region, c_strides};
use crate::{Error, Result, limits, task};

/// About how many entries a band has, and how many indices are read at a time.
const STEP_ENTRIES: u64 = 1 << 17;
/// Unsorted coordinates must all be read again for each band, so those bands are larger.
const COORDINATE_BAND_ENTRIES: u64 = 1 << 21;

pub struct SparseLayout {
    indices: Indices,
    pub values: Array,
    /// By column, it is already reversed.
    shape: Vec<u64>,
    /// The rows that each step of coordinates touches, once it has been read.
    rows_of_step: RefCell<HashMap<u64, RangeInclusive<u64>>>,
}

impl SparseLayout {
    pub fn new(indices: Indices, values: Array, shape: Vec<u64>) -> Result<Self> {
        let layout = Self { indices, values, shape, rows_of_step: RefCell::default() };
        let all_integers = layout.parts().skip(1).all(|part| matches!(part.dtype(), DType::Int(_)));
        if all_integers && layout.shapes_agree() {
            return Ok(layout);
        }
        Err(malformed("its shape, indices and values do not suit each other"))
    }

    /// The values, then the indices.
    pub fn parts(&self) -> impl Iterator<Item = &Array> {
        let indices = match &self.indices {
            Indices::ByRow { pointers, columns: across } | Indices::ByColumn { pointers, rows: across } => {
                vec![pointers, across]
            }
            Indices::Coordinates(arrays) => arrays.iter().collect(),
            Indices::Diagonals(offsets) => vec![offsets],
        };
        std::iter::once(&self.values).chain(indices)
    }

    fn shapes_agree(&self) -> bool {
        match (&self.indices, self.values.shape(), self.shape.as_slice()) {
            (
                Indices::ByRow { pointers, columns: across } | Indices::ByColumn { pointers, rows: across },
                values,
                _,
            ) => {
                let ([height, width], (rows, columns)) = (self.block(), self.matrix());
                matches!((values.len(), self.shape.len()), (1, 1 | 2) | (3, 2))
                    && across.shape() == &values[..1]
                    && (rows.checked_rem(height), columns.checked_rem(width)) == (Some(0), Some(0))
                    && pointers.shape() == [(rows / height).saturating_add(1)]
            }
            (Indices::Coordinates(arrays), [count], [_, ..]) => {
                let axes_in = |array: &Array| match array.shape() {
                    [own] if own == count => Some(1),
                    [axes, own] if own == count => Some(*axes),
                    _ => None,
                };
                arrays.iter().map(axes_in).sum::<Option<u64>>() == Some(self.shape.len() as u64)
            }
            (Indices::Diagonals(offsets), [count, _], [_, _]) => offsets.shape() == [*count],
            _ => false,
        }
    }

    fn block(&self) -> [u64; 2] {
        if let [_, height, width] = *self.values.shape() { [height, width] } else { [1, 1] }
    }

    /// With one axis, it is a single row.
    fn matrix(&self) -> (u64, u64) {
        match self.shape[..] {
            [rows, columns] => (rows, columns),
            _ => (1, self.shape.first().copied().unwrap_or(0)),
        }
    }

    pub fn band_shape(&self) -> Vec<u64> {
        let bands = match self.indices {
            Indices::Coordinates(_) => self.values.cell_count() / COORDINATE_BAND_ENTRIES,
            _ if self.shape.len() == 1 => 1,
            _ => self.values.cell_count() / STEP_ENTRIES,
        };
        let mut shape = self.shape.clone();
        shape[0] = shape[0].div_ceil(bands.max(1)).max(1).next_multiple_of(self.block()[0]);
        shape
    }

    /// Of one band, with positions counted from its start.
    pub async fn entries(&self, rows: Range<u64>) -> Result<SparseEntries> {
        let mut entries = SparseEntries::new(self.values.dtype().size());
        match &self.indices {
            Indices::ByRow { pointers, columns: across } | Indices::ByColumn { pointers, rows: across } => {
                let rows = if self.shape.len() == 1 { 0..1 } else { rows };
                self.add_rows(pointers, across, rows, &mut entries).await?;
            }
            Indices::Coordinates(arrays) => self.add_coordinates(arrays, rows, &mut entries).await?,
            Indices::Diagonals(offsets) => self.add_diagonals(offsets, rows, &mut entries).await?,
        }
        Ok(entries)
    }

    async fn add_rows(
        &self,
        pointers: &Array,
        across: &Array,
        rows: Range<u64>,
        entries: &mut SparseEntries,
    ) -> Result<()> {
        let ([height, width], (_, row_cells)) = (self.block(), self.matrix());
        for first in (rows.start / height..rows.end / height).step_by(STEP_ENTRIES as usize) {
            let starts = integers(pointers, first..(first + STEP_ENTRIES).min(rows.end / height) + 1).await?;
            let stored = starts[0]..starts[starts.len() - 1];
            if !starts.is_sorted() || stored.end > across.cell_count() {
                return Err(malformed("its index pointers fall, or run past its values"));
            }
            check_band(entries, (stored.end - stored.start) * height * width)?;
            let columns = integers(across, stored.clone()).await?;
            check_below(&columns, row_cells / width)?;
            for (row, bounds) in (first..).zip(starts.windows(2)) {
                let corner = (row * height - rows.start) * row_cells;
                let columns = &columns[(bounds[0] - stored.start) as usize..(bounds[1] - stored.start) as usize];
                if height * width == 1 {
                    entries.positions.extend(columns.iter().map(|column| corner + column));
                    continue;
                }
                for left in columns.iter().flat_map(|column| (0..height).map(move |y| y * row_cells + column * width)) {
                    entries.positions.extend(corner + left..corner + left + width);
                }
            }
            let mut region = self.values.whole();
            region.0[0] = stored;
            entries.cells.extend_from_slice(self.values.read(&region).await?.bytes());
            task::pace().await;
        }
        Ok(())
    }

    async fn add_coordinates(&self, arrays: &[Array], rows: Range<u64>, entries: &mut SparseEntries) -> Result<()> {
        let count = self.values.cell_count();
        let strides = c_strides(&self.shape);
        let band = rows.start * strides[0]..rows.end * strides[0];
        for first in (0..count).step_by(STEP_ENTRIES as usize) {
            let is_elsewhere =
                |touched: &RangeInclusive<u64>| *touched.end() < rows.start || *touched.start() >= rows.end;
            if self.rows_of_step.borrow().get(&first).is_some_and(is_elsewhere) {
                continue;
            }
            let stored = first..count.min(first + STEP_ENTRIES);
            let positions = self.positions(arrays, stored.clone()).await?;
            let row_of = |position: Option<&u64>| position.map_or(0, |position| position / strides[0]);
            let touched = row_of(positions.iter().min())..=row_of(positions.iter().max());
            if !is_elsewhere(&touched) {
                let cells = self.values.read(&Region(vec![stored])).await?;
                let all = positions.into_iter().zip(cells.bytes().chunks_exact(self.values.dtype().size()));
                all.filter(|(at, _)| band.contains(at)).for_each(|(at, cell)| entries.push(at - band.start, cell));
                check_band(entries, 0)?;
            }
            self.rows_of_step.borrow_mut().insert(first, touched);
            task::pace().await;
        }
        Ok(())
    }

    /// In C order within the whole array.
    async fn positions(&self, arrays: &[Array], stored: Range<u64>) -> Result<Vec<u64>> {
        let mut positions = vec![0; (stored.end - stored.start) as usize];
        let mut lengths = self.shape.iter();
        for array in arrays {
            for (along, length) in integers(array, stored.clone()).await?.chunks(positions.len()).zip(&mut lengths) {
                check_below(along, *length)?;
                positions.iter_mut().zip(along).for_each(|(position, at)| *position = *position * length + at);
            }
        }
        Ok(positions)
    }

    async fn add_diagonals(&self, offsets: &Array, rows: Range<u64>, entries: &mut SparseEntries) -> Result<()> {
        let row_cells = self.matrix().1;
        let stored_columns = i128::from(row_cells.min(self.values.shape()[1]));
        for (diagonal, offset) in (0..).zip(integers(offsets, 0..offsets.cell_count()).await?) {
            let column_at =
                |row: u64| (i128::from(row) + i128::from(offset.cast_signed())).clamp(0, stored_columns) as u64;
            let columns = column_at(rows.start)..column_at(rows.end);
            check_band(entries, columns.end - columns.start)?;
            let cells = self.values.read(&Region(vec![diagonal..diagonal + 1, columns.clone()])).await?;
            entries.cells.extend_from_slice(cells.bytes());
            entries.positions.extend(columns.map(|at| (at.wrapping_sub(offset) - rows.start) * row_cells + at));
            task::pace().await;
        }
        Ok(())
    }
}

/// Those at `range` of the last axis. Negative ones wrap, and so are out of every bound.
async fn integers(array: &Array, range: Range<u64>) -> Result<Vec<u64>> {
    let mut region = array.whole();
    region.0.pop();
    region.0.push(range);
    let cells = array.read(&region).await?;
    let bytes = cells.bytes();
    Ok(match array.dtype() {
        DType::Int(IntType::I32) => bytes.as_chunks().0.iter().map(|cell| i32::from_le_bytes(*cell) as u64).collect(),
        DType::Int(int) if int.size() < 8 => bytes.chunks(int.size()).map(|cell| int.decode(cell) as u64).collect(),
        _ => bytes.as_chunks().0.iter().map(|cell| u64::from_le_bytes(*cell)).collect(),
    })
}

fn check_below(indices: &[u64], length: u64) -> Result<()> {
    let outside =
        |index: &u64| -> Error { malformed(format!("the index {} is outside its shape", index.cast_signed())) };
    indices.iter().find(|index| **index >= length).map(outside).map_or(Ok(()), Err)
}

fn check_band(entries: &SparseEntries, more: u64) -> Result<usize> {
    let count = (entries.positions.len() as u64).saturating_add(more);
    limits::check_whole("a band of sparse rows", count.saturating_mul(2 * size_of::<u64>() as u64))
}
