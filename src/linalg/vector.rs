//! Sums over vectors.

use crate::num::{Lanes, Real, Simd, dispatch};

/// The dot products of `x` with each of `rows`, which are at least as long.
#[inline(always)]
pub(super) fn dots<T: Real, V: Lanes<Real = T>, const R: usize>(
    zero: V,
    mut rows: [&[T]; R],
    x: &[T],
) -> [T; R] {
    let mut strips = [zero; R];
    let mut x = x;
    while let Some((head, rest)) = x.split_at_checked(V::WIDTH) {
        let head = zero.load(head);
        for r in 0..R {
            let (row_head, row_rest) = rows[r].split_at(V::WIDTH);
            strips[r] = strips[r].plus_product(zero.load(row_head), head);
            rows[r] = row_rest;
        }
        x = rest;
    }
    let mut sums = [T::ZERO; R];
    for r in 0..R {
        sums[r] = strips[r].sum();
        rows[r] = &rows[r][..x.len()];
    }
    for k in 0..x.len() {
        for r in 0..R {
            sums[r] += rows[r][k] * x[k];
        }
    }
    sums
}

/// Σ aᵢbᵢ over the shorter of the two.
pub fn dot<T: Real>(simd: Simd, a: &[T], b: &[T]) -> T {
    let len = a.len().min(b.len());
    dispatch!(simd, T, |zero| dots(zero, [&a[..len]], &b[..len])[0])
}

/// ‖x‖₂.
pub fn norm<T: Real>(simd: Simd, x: &[T]) -> T {
    dot(simd, x, x).root()
}

/// ‖x‖₁.
pub fn sum_of_sizes<T: Real>(x: &[T]) -> T {
    x.iter().fold(T::ZERO, |sum, value| sum + value.abs())
}
