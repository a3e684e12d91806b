//! The stored entries of a part of a sparse array.

use crate::model::{BlockData, Cells, DType, Region, c_strides};

pub struct SparseEntries {
    /// In C order within the part.
    pub positions: Vec<u64>,
    /// One for each position.
    pub cells: Vec<u8>,
    cell_size: usize,
}

impl SparseEntries {
    pub fn new(cell_size: usize) -> Self {
        Self { positions: Vec::new(), cells: Vec::new(), cell_size }
    }

    pub fn push(&mut self, position: u64, cell: &[u8]) {
        self.positions.push(position);
        self.cells.extend_from_slice(cell);
    }

    pub fn iter(&self) -> impl Iterator<Item = (u64, &[u8])> {
        self.positions.iter().copied().zip(self.cells.chunks_exact(self.cell_size))
    }

    pub fn memory_bytes(&self) -> usize {
        self.positions.capacity() * size_of::<u64>() + self.cells.capacity()
    }

    fn cell(&self, index: usize) -> &[u8] {
        &self.cells[index * self.cell_size..][..self.cell_size]
    }

    /// With positions that rise, each once.
    pub fn sorted_and_summed(self, dtype: &DType) -> Self {
        if self.positions.is_sorted_by(|earlier, later| earlier < later) {
            return self;
        }
        let mut order: Vec<(u64, usize)> = self.positions.iter().copied().zip(0..).collect();
        // Ties keep their stored order, in which SciPy adds them.
        order.sort_unstable();
        let mut summed = Self::new(self.cell_size);
        for (position, index) in order {
            if summed.positions.last() == Some(&position) {
                let last = summed.cells.len() - self.cell_size;
                add(dtype, &mut summed.cells[last..], self.cell(index));
            } else {
                summed.push(position, self.cell(index));
            }
        }
        summed
    }

    /// These entries, which are sorted, lie in `own`; the result has those in `wanted`, which lies inside it.
    pub fn cropped(&self, own: &Region, wanted: &Region) -> Self {
        let own_strides = c_strides(&own.shape());
        let strides = c_strides(&wanted.shape());
        let ranges = wanted.0.iter().zip(own.start()).map(|(range, start)| range.start - start..range.end - start);
        let axes: Vec<_> = ranges.zip(own_strides).zip(strides).collect();
        let place_of = |mut position: u64| {
            axes.iter().try_fold(0, |place, ((range, own_stride), stride)| {
                let at = position / own_stride;
                position %= own_stride;
                range.contains(&at).then(|| place + (at - range.start) * stride)
            })
        };
        let ((rows, row_cells), _) = &axes[0];
        let first_of = |row: u64| self.positions.partition_point(|position| *position < row * row_cells);
        let mut cropped = Self::new(self.cell_size);
        for index in first_of(rows.start)..first_of(rows.end) {
            if let Some(place) = place_of(self.positions[index]) {
                cropped.push(place, self.cell(index));
            }
        }
        cropped
    }

    pub fn into_block_data(self) -> BlockData {
        let fill = Cells::Packed(vec![0; self.cell_size].into());
        BlockData::Sparse { fill, positions: self.positions, cells: Cells::Packed(self.cells.into()) }
    }
}

/// As NumPy adds: integers wrap, and floats round to their own type.
fn add(dtype: &DType, total: &mut [u8], cell: &[u8]) {
    match dtype {
        DType::Int(int) => total.copy_from_slice(&(int.decode(total) + int.decode(cell)).to_le_bytes()[..int.size()]),
        DType::Float(float) | DType::Complex(float) => {
            let mut sum = Vec::new();
            for (total, part) in total.chunks(float.size()).zip(cell.chunks(float.size())) {
                float.encode(float.decode(total) + float.decode(part), &mut sum);
            }
            total.copy_from_slice(&sum);
        }
        _ => total[0] |= cell[0],
    }
}
