//! Blocked Cholesky factorisation, a panel of rows at a time.
//!
//! Left of the diagonal, a new row of L is L⁻¹ times that row of A. So A is never stored: the
//! caller writes a few of its rows into a panel, which is solved and appended to the factor.

use core::fmt;

use super::panel::eliminate;
use super::{Factor, Panels, packed_len, panel_len, transpose_panel};
use crate::num::{Lanes, Real, Simd, dispatch, for_each_chunk, threads_for};

/// A matrix was not positive definite, as far as the precision can tell.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct NotPositiveDefinite {
    /// The row, from 0, that the rows before it left no variance in.
    pub row: usize,
    /// The variance that was left.
    pub pivot: f64,
}

impl fmt::Display for NotPositiveDefinite {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { row, pivot } = self;
        write!(f, "the kernel matrix is not positive definite (pivot {pivot:.1e} at point {row})")
    }
}

impl core::error::Error for NotPositiveDefinite {}

/// Writes the factor of A into `packed`.
///
/// `fill(first, panel)` writes A's rows from `first` on, one per lane, for as many columns as the
/// panel has strips; what it writes beyond A's edge is ignored. `scratch` holds at least one panel,
/// and with two for each thread they all work. The result's bits do not depend on how many.
pub fn factorize<T: Real>(
    simd: Simd,
    order: usize,
    packed: &mut [T],
    scratch: &mut [T],
    fill: &(dyn Fn(usize, &mut [T]) + Sync),
) -> Result<(), NotPositiveDefinite> {
    let width = simd.width::<T>();
    let room = scratch.len() / panel_len(order, width);
    let mut first = 0;
    while first < order {
        let threads = threads_for((first * first).saturating_mul(2 * width)).min(room);
        let panels_each = (room / threads).min(2);
        let end = order.min(first + threads * panels_each * width);
        let stride = panel_len(end, width);
        let panels = &mut scratch[..(end - first).div_ceil(width) * stride];

        // Against the rows that are finished, panels are independent.
        let finished = Factor { packed, order: first };
        for_each_chunk(threads, panels, panels_each * stride, |share, numbers| {
            for (p, panel) in numbers.chunks_mut(stride).enumerate() {
                let top = first + (share * panels_each + p) * width;
                fill(top, &mut panel[..(top + width) * width]);
            }
            Panels { numbers, stride }.solve_lower(simd, finished, 0..first);
        });

        for (p, panel) in panels.chunks_mut(stride).enumerate() {
            let top = first + p * width;
            let factor = Factor { packed, order: top };
            Panels { numbers: panel, stride }.solve_lower(simd, factor, first..top);
            let count = width.min(order - top);
            let rows = &mut packed[..packed_len(top + count)];
            transpose_panel(simd, &panel[..top * width], rows, |lane| packed_len(top + lane));
            dispatch!(simd, T, |zero, STRIPS| {
                finish_rows::<T, _, STRIPS>(zero, packed, top, count, panel)
            })?;
        }
        first = end;
    }
    Ok(())
}

/// Factorises a panel's diagonal square, at `top`, and so ends its `count` rows.
#[inline(always)]
fn finish_rows<T: Real, V: Lanes<Real = T>, const R: usize>(
    zero: V,
    packed: &mut [T],
    top: usize,
    count: usize,
    panel: &mut [T],
) -> Result<(), NotPositiveDefinite> {
    let width = V::WIDTH;
    let count = count.min(width);
    let (solved, square) = panel.split_at_mut(top * width);
    let square = &mut square[..width * width];

    let mut diagonal = [T::ZERO; crate::num::WIDEST];
    for lane in 0..count {
        diagonal[lane] = square[lane * width + lane];
    }

    let factor = Factor { packed, order: top + count };
    for (block, strips) in square.chunks_exact_mut(R * width).enumerate() {
        let reduced = eliminate(zero, factor.rows::<R>(top + block * R), solved, strips);
        for r in 0..R {
            reduced[r].store(&mut strips[r * width..]);
        }
    }

    for lane in 0..count {
        let row = &mut packed[packed_len(top + lane) + top..][..=lane];
        let mut column = zero.load(&square[lane * width..]);
        for (entry, earlier) in row[..lane].iter_mut().zip(square.chunks_exact(width)) {
            *entry = earlier[lane];
            column = column.minus_product(zero.load(earlier), zero.splat(*entry));
        }
        let strip = &mut square[lane * width..][..width];
        column.store(strip);
        let pivot = strip[lane];
        // A pivot within a few roundings of zero is itself rounding.
        let floor = (diagonal[lane] * T::EPSILON * T::from_f64(8.0)).at_least(T::MIN_POSITIVE);
        if pivot > floor {
            row[lane] = T::ONE / pivot.root();
            (column * zero.splat(row[lane])).store(strip);
        } else {
            return Err(NotPositiveDefinite { row: top + lane, pivot: pivot.to_f64() });
        }
    }
    Ok(())
}
