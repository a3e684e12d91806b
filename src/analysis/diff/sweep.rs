//! The inner loop of a comparison, four cells at a time.

use wide::f64x4;

use super::Tolerance;
use crate::analysis::numbers::Real;

/// What can be known of a run without the places of its cells. It holds only if the sums are finite.
pub struct Swept {
    pub sums: [f64; 4],
    pub differing: u64,
    pub absolute: f64,
    pub relative: f64,
}

pub fn sweep<A: Real, B: Real>(a: &[A], b: &[B], tolerance: Tolerance) -> Swept {
    let atol = f64x4::splat(tolerance.atol);
    let rtol = f64x4::splat(tolerance.rtol);
    let (mut sums, [mut differing, mut absolute, mut relative]) = ([f64x4::ZERO; 4], [f64x4::ZERO; 3]);
    let mut add = |a: [A; 4], b: [B; 4]| {
        let a = f64x4::from_array([a[0].into(), a[1].into(), a[2].into(), a[3].into()]);
        let b = f64x4::from_array([b[0].into(), b[1].into(), b[2].into(), b[3].into()]);
        let gap = (a - b).abs();
        let size = b.abs();
        sums = [sums[0] + a * a, sums[1] + b * b, sums[2] + a * b, sums[3] + gap * gap];
        let differs = gap.simd_gt(atol + rtol * size);
        differing += differs & f64x4::ONE;
        absolute = absolute.fast_max(differs & gap);
        relative = relative.fast_max(differs & size.simd_gt(f64x4::ZERO) & (gap / size));
    };
    let ((a_fours, a_rest), (b_fours, b_rest)) = (a.as_chunks::<4>(), b.as_chunks::<4>());
    a_fours.iter().zip(b_fours).for_each(|(a, b)| add(*a, *b));
    add(padded(a_rest), padded(b_rest));
    let largest = |lanes: f64x4| lanes.to_array().into_iter().fold(0.0, f64::max);
    let differing = differing.reduce_add() as u64;
    Swept { sums: sums.map(f64x4::reduce_add), differing, absolute: largest(absolute), relative: largest(relative) }
}

fn padded<T: Real>(rest: &[T]) -> [T; 4] {
    std::array::from_fn(|lane| rest.get(lane).copied().unwrap_or(T::ZERO))
}
