//! A packed triangular factor, and solves with one right-hand side.

use super::vector::dots;
use crate::num::{Lanes, Real, Simd, Slices, dispatch, repeat, unroll};

/// The numbers in a packed triangle of `order` rows, and so where row `order` starts.
pub const fn packed_len(order: usize) -> usize {
    order.saturating_mul(order.saturating_add(1)) / 2
}

/// L, where L·Lᵀ = A, packed by rows: half the memory of a square, and a new point appends a row.
///
/// Each row ends in the *reciprocal* of its diagonal entry, so that no solve divides.
#[derive(Clone, Copy)]
pub struct Factor<'a, T> {
    pub packed: &'a [T],
    pub order: usize,
}

impl<'a, T: Real> Factor<'a, T> {
    /// Row `i`, with its `i + 1` entries.
    #[inline(always)]
    pub fn row(self, i: usize) -> &'a [T] {
        self.packed.part(i * (i + 1) / 2..).part(..i + 1)
    }

    /// `R` rows from `first`, repeating the last row where `packed` ends.
    #[inline(always)]
    pub(super) fn rows<const R: usize>(self, first: usize) -> [&'a [T]; R] {
        let mut rows = repeat::<_, R>(self.row(first));
        let mut start = first * (first + 1) / 2;
        for r in 1..R {
            start += first + r;
            rows[r] = self.packed.get(start..start + first + r + 1).unwrap_or(rows[r - 1]);
        }
        rows
    }

    /// The same rows, from column `left` on.
    #[inline(always)]
    pub(super) fn rows_from<const R: usize>(self, first: usize, left: usize) -> [&'a [T]; R] {
        let mut rows = self.rows::<R>(first);
        unroll!(r in ..R, max 8 => {
            rows[r] = rows[r].part(left..);
        });
        rows
    }

    /// 1/Lᵢᵢ for each row.
    pub fn reciprocal_diagonal(self) -> impl Iterator<Item = T> {
        let mut entries = self.packed.iter();
        (0..self.order).map_while(move |row| entries.nth(row).copied())
    }

    /// ln det A.
    pub fn log_determinant(self) -> T {
        // A logarithm costs dozens of products, so take one only before the product overflows.
        let safe = T::MIN_POSITIVE.root().root()..T::MAX.root().root();
        let (mut logs, mut product) = (T::ZERO, T::ONE);
        for reciprocal in self.reciprocal_diagonal() {
            product *= reciprocal;
            if !safe.contains(&product) {
                logs += product.ln();
                product = T::ONE;
            }
        }
        (logs + product.ln()) * T::from_f64(-2.0)
    }

    /// x ← A⁻¹x. Returns xᵀA⁻¹x.
    pub fn solve(self, simd: Simd, x: &mut [T]) -> T {
        self.solve_lower(simd, x);
        let energy = super::dot(simd, x.part(..self.order), x);
        self.solve_upper(simd, x);
        energy
    }

    /// x ← L⁻¹x.
    #[inline(never)]
    pub fn solve_lower(self, simd: Simd, x: &mut [T]) {
        dispatch!(simd, T, |zero, rows = R| {
            let grouped = self.order / R * R;
            for group in 0..grouped / R {
                self.forward::<_, R>(zero, R * group, x);
            }
            for row in grouped..self.order {
                self.forward::<_, 1>(zero, row, x);
            }
        })
    }

    /// x ← L⁻ᵀx.
    #[inline(never)]
    pub fn solve_upper(self, simd: Simd, x: &mut [T]) {
        dispatch!(simd, T, |zero, rows = R| {
            let grouped = self.order / R * R;
            for row in (grouped..self.order).rev() {
                self.backward::<_, 1>(zero, row, x);
            }
            for group in (0..grouped / R).rev() {
                self.backward::<_, R>(zero, R * group, x);
            }
        })
    }

    /// Finds `R` unknowns from `first` on, given those before.
    #[inline(always)]
    fn forward<V: Lanes<Real = T>, const R: usize>(self, zero: V, first: usize, x: &mut [T]) {
        let rows = self.rows::<R>(first);
        let (known, unknown) = x.cut(first);
        let Some(unknown) = unknown.first_chunk_mut::<R>() else { return };
        let mut values = dots(zero, rows, known);
        unroll!(r in ..R, max 8 => {
            let Some(corner) = rows[r].part(first..).get(..=r) else { return };
            values[r] = unknown[r] - values[r];
            for k in 0..r {
                values[r] -= corner[k] * values[k];
            }
            values[r] *= corner[r];
        });
        *unknown = values;
    }

    /// Finds `R` unknowns from `first` on, and takes their share out of those before.
    #[inline(always)]
    fn backward<V: Lanes<Real = T>, const R: usize>(self, zero: V, first: usize, x: &mut [T]) {
        let mut rows = self.rows::<R>(first);
        let (earlier, found) = x.cut(first);
        let Some(found) = found.first_chunk_mut::<R>() else { return };
        let mut values = *found;
        unroll!(back in ..R, max 8 => {
            let r = R - 1 - back;
            let Some(corner) = rows[r].part(first..).get(..=r) else { return };
            values[r] *= corner[r];
            for k in 0..r {
                values[k] -= corner[k] * values[r];
            }
        });
        *found = values;

        let mut row_strips: [&[V::Array]; R] = repeat(&[][..]);
        unroll!(r in ..R, max 8 => {
            let Some(row) = rows[r].get(..earlier.len()) else { return };
            rows[r] = row;
            row_strips[r] = zero.strips(rows[r]);
        });
        let strips = zero.strips_mut(earlier);
        for k in 0..strips.len() {
            let mut strip = zero.load(&strips[k]);
            unroll!(r in ..R, max 8 => {
                strip = strip.minus_product(zero.load(&row_strips[r][k]), zero.splat(values[r]));
            });
            strip.store(&mut strips[k]);
        }
        for k in strips.len() * V::WIDTH..earlier.len() {
            unroll!(r in ..R, max 8 => {
                earlier[k] -= rows[r][k] * values[r];
            });
        }
    }
}
