//! The one strided copy, behind transposes, slices, record fields and strided reads.

/// One axis of a strided walk.
#[derive(Clone, Copy, Debug)]
pub struct AxisStep {
    pub count: usize,
    pub stride: isize,
}

/// A transpose copies squares of this side, so that both sides stay in cache.
const SQUARE: usize = 32;

impl AxisStep {
    pub fn list(shape: &[u64], strides: &[u64]) -> Vec<Self> {
        let step = |(count, stride): (&u64, &u64)| Self { count: *count as usize, stride: *stride as isize };
        shape.iter().zip(strides).map(step).collect()
    }
}

/// Calls `visit` with the offset of each cell, in C order.
pub fn for_each_offset(base: usize, steps: &[AxisStep], visit: &mut dyn FnMut(usize)) {
    match steps {
        [] => visit(base),
        [first, rest @ ..] => (0..first.count).for_each(|at| for_each_offset(first.offset(base, at), rest, visit)),
    }
}

impl AxisStep {
    fn offset(self, base: usize, at: usize) -> usize {
        base.wrapping_add_signed(self.stride.wrapping_mul(at as isize))
    }
}

/// Appends the cells of `size` bytes that `steps` reach from `base`, in C order. Offsets count bytes.
pub fn gather(from: &[u8], mut size: usize, base: usize, steps: &[AxisStep], into: &mut Vec<u8>) {
    let mut steps: Vec<AxisStep> = steps.iter().copied().filter(|step| step.count != 1).collect();
    while let Some(last) = steps.pop_if(|last| last.stride == size as isize) {
        size *= last.count;
    }
    let filled = into.len();
    let bytes = steps.iter().fold(size, |bytes, step| bytes * step.count);
    if bytes == 0 {
        return;
    }
    if !matches!(size, 1 | 2 | 4 | 8 | 16) || steps.is_empty() {
        into.reserve(bytes);
        return for_each_offset(base, &steps, &mut |offset| into.extend_from_slice(&from[offset..offset + size]));
    }
    into.resize(filled + bytes, 0);
    let into = &mut into[filled..];
    match size {
        1 => gather_sized::<1>(from, base, &steps, into),
        2 => gather_sized::<2>(from, base, &steps, into),
        4 => gather_sized::<4>(from, base, &steps, into),
        8 => gather_sized::<8>(from, base, &steps, into),
        _ => gather_sized::<16>(from, base, &steps, into),
    }
}

fn gather_sized<const N: usize>(from: &[u8], base: usize, steps: &[AxisStep], into: &mut [u8]) {
    let (outer, rows, columns) = match steps {
        [outer @ .., rows, columns] => (outer, *rows, *columns),
        _ => (&[][..], AxisStep { count: 1, stride: 0 }, steps[0]),
    };
    let is_transpose = rows.count > 1 && rows.stride.abs() < columns.stride.abs();
    let width = if is_transpose { SQUARE } else { columns.count };
    let mut planes = into.as_chunks_mut::<N>().0.chunks_exact_mut(rows.count * columns.count);
    for_each_offset(base, outer, &mut |corner| {
        let bands = planes.next().into_iter().flat_map(|plane| plane.chunks_mut(SQUARE * columns.count));
        for (band_index, band) in bands.enumerate() {
            for left in (0..columns.count).step_by(width) {
                for (row, cells) in band.chunks_exact_mut(columns.count).enumerate() {
                    let mut offset = columns.offset(rows.offset(corner, band_index * SQUARE + row), left);
                    for cell in &mut cells[left..columns.count.min(left + width)] {
                        cell.copy_from_slice(&from[offset..offset + N]);
                        offset = offset.wrapping_add_signed(columns.stride);
                    }
                }
            }
        }
    });
}
