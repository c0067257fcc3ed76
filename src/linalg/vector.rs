//! Sums over vectors.

use crate::num::{Lanes, Many, Number, Real, SMALL, Simd, dispatch, keep_rolled, repeat, unroll};

/// The dot products of `x` with each of `rows`, which are at least as long.
#[inline(always)]
pub(super) fn dots<T: Real, V: Lanes<Real = T>, const R: usize>(
    zero: V,
    mut rows: [&[T]; R],
    x: &[T],
) -> [T; R] {
    let heads = zero.strips(x);
    let mut row_heads: [&[V::Array]; R] = repeat(&[][..]);
    unroll!(r in ..R, max 8 => {
        let Some(row) = rows[r].get(..x.len()) else { return repeat(T::ZERO) };
        rows[r] = row;
        row_heads[r] = zero.strips(rows[r]);
    });
    let mut strips = repeat::<_, R>(zero);
    for k in 0..heads.len() {
        let head = zero.load(&heads[k]);
        unroll!(r in ..R, max 8 => {
            strips[r] = strips[r].plus_product(zero.load(&row_heads[r][k]), head);
        });
    }
    let mut sums = repeat::<_, R>(T::ZERO);
    unroll!(r in ..R, max 8 => {
        sums[r] = strips[r].sum();
    });
    for k in heads.len() * V::WIDTH..x.len() {
        unroll!(r in ..R, max 8 => {
            sums[r] += rows[r][k] * x[k];
        });
    }
    sums
}

/// Σ aᵢbᵢ over the shorter of the two.
pub fn dot<T: Real>(simd: Simd, a: &[T], b: &[T]) -> T {
    let b = b.get(..a.len()).unwrap_or(b);
    dispatch!(simd, T, |zero| dots(zero, [a], b)[0])
}

/// Copies as many numbers as both have.
#[inline]
pub fn copy<T: Copy>(from: &[T], to: &mut [T]) {
    to.iter_mut().zip(from).for_each(|(to, &from)| *to = from);
}

/// ‖x‖₂.
pub fn norm<T: Real>(simd: Simd, x: &[T]) -> T {
    dot(simd, x, x).root()
}

/// ‖x‖₁.
pub fn sum_of_sizes<T: Real>(x: &[T]) -> T {
    let (fours, rest) = if SMALL { (&[][..], x) } else { x.as_chunks() };
    let zero = Many([T::ZERO; 4]);
    let sum = fours.iter().fold(zero, |sum, four| sum + Many(*four).abs()).sum();
    rest.iter().fold(sum, |sum, value| sum + value.abs())
}

/// x ← x + factor·other, over the shorter of the two.
#[inline(always)]
pub fn add_multiple<T: Real>(x: &mut [T], factor: T, other: &[T]) {
    for (value, &other) in x.iter_mut().zip(other) {
        *value += factor * other;
        keep_rolled();
    }
}

/// The place of the first of the largest values, and that value.
pub fn largest<T: Real>(values: impl Iterator<Item = T>) -> (usize, T) {
    values.enumerate().fold((0, -T::MAX), |best, next| if next.1 > best.1 { next } else { best })
}
