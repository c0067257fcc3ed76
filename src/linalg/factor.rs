//! A packed triangular factor, and solves with one right-hand side.

use super::vector::dots;
use crate::num::{
    FEW_POINTERS, Lanes, PORTABLE_WIDTH, Real, Simd, Slices, dispatch, in_range, repeat, unroll,
};

/// The numbers in a packed triangle of `order` rows. It saturates rather than wraps.
pub const fn packed_len(order: usize) -> usize {
    order.saturating_mul(order.saturating_add(1)) / 2
}

/// Where a row starts in a packed triangle that has room for those before.
#[inline(always)]
pub const fn row_start(row: usize) -> usize {
    row * (row + 1) / 2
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
        self.packed.part(row_start(i)..).part(..i + 1)
    }

    /// Row `i`, as its last entry and those before.
    #[inline(always)]
    pub fn row_parts(self, i: usize) -> Option<(&'a T, &'a [T])> {
        let (row, rest) = self.packed.get(row_start(i)..)?.split_at_checked(i)?;
        Some((rest.first()?, row))
    }

    /// All that is packed from column `left` of each of `R` rows on. Past the last row, it repeats.
    #[inline(always)]
    pub(super) fn rows_from<const R: usize>(self, first: usize, left: usize) -> [&'a [T]; R] {
        let mut rest = self.packed.part(row_start(first) + left..);
        let mut rows = repeat::<_, R>(rest);
        unroll!(r in ..R, max 8 => {
            if r > 0 && first + r < rest.len() {
                rest = &rest[first + r..];
            }
            rows[r] = rest;
        });
        rows
    }

    /// 1/Lᵢᵢ for each row.
    pub fn reciprocal_diagonal(self) -> impl Iterator<Item = T> {
        let mut end = 0;
        (1..self.order + 1).map_while(move |len| {
            end += len;
            self.packed.get(end - 1).copied()
        })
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
        let energy = self.whiten(simd, x);
        self.solve_upper(simd, x);
        energy
    }

    /// x ← L⁻¹x. Returns its squared length, which is xᵀA⁻¹x.
    #[inline(never)]
    pub fn whiten(self, simd: Simd, x: &mut [T]) -> T {
        if const { FEW_POINTERS } {
            return in_range(self.whiten_by_columns(x));
        }
        dispatch!(simd, T, |zero, rows = R| {
            let (mut rest, mut energy, grouped) = (self.packed, T::ZERO, self.order / R * R);
            for group in 0..grouped / R {
                in_range(forward::<T, _, R>(zero, &mut rest, R * group, x, &mut energy));
            }
            for row in grouped..self.order {
                in_range(forward::<T, _, 1>(zero, &mut rest, row, x, &mut energy));
            }
            energy
        })
    }

    /// x ← L⁻ᵀx.
    #[inline(never)]
    pub fn solve_upper(self, simd: Simd, x: &mut [T]) {
        if const { FEW_POINTERS } {
            return in_range(self.solve_upper_by_columns(x));
        }
        let mut rest = self.packed.part(..row_start(self.order));
        dispatch!(simd, T, |zero, rows = R| {
            let grouped = self.order / R * R;
            for row in (grouped..self.order).rev() {
                in_range(backward::<T, _, 1>(zero, &mut rest, row, x));
            }
            for group in (0..grouped / R).rev() {
                in_range(backward::<T, _, R>(zero.part(), &mut rest, R * group, x));
            }
        })
    }
}

/// Finds `R` unknowns from `first` on, given those before. Their rows are the start of `rest`.
#[inline(always)]
fn forward<T: Real, V: Lanes<Real = T>, const R: usize>(
    zero: V,
    rest: &mut &[T],
    first: usize,
    x: &mut [T],
    energy: &mut T,
) -> Option<()> {
    let (known, unknown) = x.split_at_mut_checked(first)?;
    let unknown = unknown.first_chunk_mut::<R>()?;
    let (mut rows, mut corners) = (repeat::<&[T], R>(&[]), repeat::<&[T], R>(&[]));
    unroll!(r in ..R, max 8 => {
        (rows[r], corners[r]) = rest.split_off(..first + r + 1)?.split_at_checked(first)?;
    });
    // With several rows, one part of each is enough to hide the latency of their sums.
    let mut values = if const { R > 1 && V::WIDTH > PORTABLE_WIDTH } {
        dots(zero.part(), rows, known)
    } else {
        dots(zero, rows, known)
    };
    unroll!(r in ..R, max 8 => {
        let (&reciprocal, corner) = corners[r].get(..=r)?.split_last()?;
        values[r] = unknown[r] - values[r];
        for k in 0..r.saturating_sub(1) {
            values[r] -= corner[k] * values[k];
        }
        values[r] *= reciprocal;
        // The unknown before is the last to be ready, so it waits for the fewest steps.
        if let Some(k) = r.checked_sub(1) {
            values[r] -= corner[k] * reciprocal * values[k];
        }
        *energy += values[r] * values[r];
    });
    *unknown = values;
    Some(())
}

/// Finds `R` unknowns from `first` on, and takes their share out of those before. Their rows are
/// the end of `rest`.
#[inline(always)]
fn backward<T: Real, V: Lanes<Real = T>, const R: usize>(
    zero: V,
    rest: &mut &[T],
    first: usize,
    x: &mut [T],
) -> Option<()> {
    let (earlier, found) = x.split_at_mut_checked(first)?;
    let found = found.first_chunk_mut::<R>()?;
    let (mut values, mut rows) = (*found, repeat::<&[T], R>(&[]));
    unroll!(back in ..R, max 8 => {
        let r = R - 1 - back;
        let corner = rest.split_off(rest.len().checked_sub(r + 1)?..)?;
        rows[r] = rest.split_off(rest.len().checked_sub(first)?..)?.get(..first)?;
        values[r] *= *corner.get(r)?;
        for k in 0..r {
            values[k] -= *corner.get(k)? * values[r];
        }
    });
    *found = values;

    let mut row_strips: [&[V::Array]; R] = repeat(&[][..]);
    unroll!(r in ..R, max 8 => { row_strips[r] = zero.strips(rows[r]) });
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
    Some(())
}
