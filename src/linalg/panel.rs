//! Forward substitution on many right-hand sides: the loop where fits and variances spend their time.
//!
//! A *panel* holds one right-hand side per SIMD lane: entry `k` of all of them is one strip. The
//! factor's entries are then broadcast straight from its packed rows, with no repacking.

use core::ops::Range;

use super::Factor;
#[cfg(feature = "alloc")]
use crate::num::Number;
use crate::num::{Lanes, Real, Simd, dispatch};

/// The numbers in a panel for a factor of this order. Its strips are padded to whole squares.
pub const fn panel_len(order: usize, width: usize) -> usize {
    order.div_ceil(width).saturating_mul(width * width)
}

/// Panels laid end to end, each `stride` numbers long.
pub struct Panels<'a, T> {
    pub numbers: &'a mut [T],
    pub stride: usize,
}

impl<T: Real> Panels<'_, T> {
    /// Goes on with X ← L⁻¹X over `rows`, which start at a multiple of the strip width.
    pub fn solve_lower(self, simd: Simd, factor: Factor<'_, T>, rows: Range<usize>) {
        dispatch!(simd, T, |zero, STRIPS| {
            let mut first = rows.start;
            while first < rows.end {
                // Rows outermost, so that they come from memory once for all the panels.
                let block = factor.rows::<STRIPS>(first);
                for panel in self.numbers.chunks_mut(self.stride) {
                    solve_block(zero, block, first, panel);
                }
                first += STRIPS;
            }
        })
    }
}

/// Copies each lane of a panel to a row of `out`, for as many of the rows as start inside it.
#[inline]
pub fn transpose_panel<T: Real>(
    simd: Simd,
    panel: &[T],
    out: &mut [T],
    row_start: impl Fn(usize) -> usize,
) {
    dispatch!(simd, T, |zero| {
        let width = zero.width();
        for lane in 0..width {
            let Some(row) = out.get_mut(row_start(lane)..) else { break };
            for (to, strip) in row.iter_mut().zip(panel.chunks_exact(width)) {
                *to = strip[lane];
            }
        }
    })
}

/// In each lane of a panel, `Σ weights[k]·panel[k]`.
#[cfg(feature = "alloc")]
pub fn lane_dots<T: Real>(simd: Simd, panel: &[T], weights: &[T]) -> [T; crate::num::WIDEST] {
    let mut sums = [T::ZERO; crate::num::WIDEST];
    dispatch!(simd, T, |zero| {
        let mut sum = zero;
        for (strip, &weight) in panel.chunks_exact(zero.width()).zip(weights) {
            sum = sum.plus_product(zero.load(strip), zero.splat(weight));
        }
        sum.store(&mut sums);
    });
    sums
}

/// In each lane of a panel, `Σ panel[k]²`.
#[cfg(feature = "alloc")]
pub fn lane_squares<T: Real>(simd: Simd, panel: &[T]) -> [T; crate::num::WIDEST] {
    let mut sums = [T::ZERO; crate::num::WIDEST];
    dispatch!(simd, T, |zero| {
        let mut sum = zero;
        for strip in panel.chunks_exact(zero.width()) {
            sum = sum.plus_product(zero.load(strip), zero.load(strip));
        }
        sum.store(&mut sums);
    });
    sums
}

/// Solves for the `R` strips from `first` on, given those before.
#[inline(always)]
fn solve_block<T: Real, V: Lanes<Real = T>, const R: usize>(
    zero: V,
    rows: [&[T]; R],
    first: usize,
    panel: &mut [T],
) {
    let (solved, unsolved) = panel.split_at_mut(first * V::WIDTH);
    let unsolved = &mut unsolved[..R * V::WIDTH];
    let mut strips = eliminate(zero, rows, solved, unsolved);
    for r in 0..R {
        // A repeat of the last row is too short, and stands for padding.
        if let Some(corner) = rows[r].get(first..first + r + 1) {
            for k in 0..r {
                strips[r] = strips[r].minus_product(strips[k], zero.splat(corner[k]));
            }
            strips[r] = strips[r] * zero.splat(corner[r]);
            strips[r].store(&mut unsolved[r * V::WIDTH..]);
        }
    }
}

/// `start[r] − Σₖ rows[r][k]·solved[k]` for `R` strips at once, which stay in registers.
/// The number of solved strips is a multiple of four.
#[inline(always)]
pub(super) fn eliminate<T: Real, V: Lanes<Real = T>, const R: usize>(
    zero: V,
    rows: [&[T]; R],
    solved: &[T],
    start: &[T],
) -> [V; R] {
    let steps = solved.len() / (4 * V::WIDTH);
    let mut strips = [zero; R];
    let mut fours: [&[[T; 4]]; R] = [&[]; R];
    for r in 0..R {
        strips[r] = zero.load(&start[r * V::WIDTH..]);
        fours[r] = &rows[r].as_chunks().0[..steps];
    }
    for (step, solved) in (0..steps).zip(solved.chunks_exact(4 * V::WIDTH)) {
        for k in 0..4 {
            let known = zero.load(&solved[k * V::WIDTH..]);
            for r in 0..R {
                strips[r] = strips[r].minus_product(known, zero.splat(fours[r][step][k]));
            }
        }
    }
    strips
}
