//! Forward substitution on many right-hand sides: the loop where fits and variances spend their time.
//!
//! A *panel* holds one right-hand side per SIMD lane: entry `k` of all of them is one strip. The
//! factor's entries are then broadcast straight from its packed rows, with no repacking.

use core::ops::Range;

use super::Factor;
use crate::num::{ABREAST, Lanes, Number, Real, Simd, dispatch, repeat, unroll};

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
        self.solve_lower_from(simd, factor, 0, rows);
    }

    /// Solves by L for panels that leave out their first `top` strips, which are zero.
    #[inline(never)]
    pub(super) fn solve_lower_from(
        self,
        simd: Simd,
        factor: Factor<'_, T>,
        top: usize,
        rows: Range<usize>,
    ) {
        dispatch!(simd, T, |zero, rows = R| {
            let mut first = rows.start;
            while first < rows.end {
                // Rows outermost, so that they come from memory once for all the panels.
                let block = factor.rows_from::<R>(first, top);
                for panel in self.numbers.chunks_mut(self.stride) {
                    solve_block(zero, block, first - top, zero.strips_mut(panel));
                }
                first += R;
            }
        })
    }
}

/// Takes from each strip of `out` the product of one of `rows`, each `stride` long, with a panel.
/// Strips past the last row are padding.
#[inline(never)]
pub fn subtract_products<T: Real>(
    simd: Simd,
    (rows, stride): (&[T], usize),
    panel: &[T],
    out: &mut [T],
) {
    dispatch!(simd, T, |zero, rows = R| {
        for (block, out) in rows.chunks(R * stride).zip(zero.strips_mut(out).as_chunks_mut::<R>().0) {
            let mut rows = repeat::<_, R>(block);
            rows.iter_mut().zip(block.chunks(stride)).for_each(|(to, row)| *to = row);
            let strips = eliminate(zero, rows, zero.strips(panel), out);
            unroll!(r in ..R, max 8 => { strips[r].store(&mut out[r]) });
        }
    })
}

/// In each lane of a panel, `Σ weights[k]·panel[k]`.
pub fn lane_dots<T: Real>(simd: Simd, panel: &[T], weights: &[T]) -> [T; crate::num::WIDEST] {
    let mut sums = [T::ZERO; crate::num::WIDEST];
    dispatch!(simd, T, |zero| {
        let mut sum = zero;
        for (strip, &weight) in zero.strips(panel).iter().zip(weights) {
            sum = sum.plus_product(zero.load(strip), zero.splat(weight));
        }
        sum.store(&mut zero.strips_mut(&mut sums)[0]);
    });
    sums
}

/// In each lane of a panel, `Σ panel[k]²`.
pub fn lane_squares<T: Real>(simd: Simd, panel: &[T]) -> [T; crate::num::WIDEST] {
    let mut sums = [T::ZERO; crate::num::WIDEST];
    dispatch!(simd, T, |zero| {
        let mut sum = zero;
        for strip in zero.strips(panel) {
            sum = sum.plus_product(zero.load(strip), zero.load(strip));
        }
        sum.store(&mut zero.strips_mut(&mut sums)[0]);
    });
    sums
}

/// Solves for the `R` strips from `first` on, given those before.
#[inline(always)]
fn solve_block<T: Real, V: Lanes<Real = T>, const R: usize>(
    zero: V,
    rows: [&[T]; R],
    first: usize,
    panel: &mut [V::Array],
) {
    let (solved, unsolved) = panel.split_at_mut(first);
    let unsolved = &mut unsolved[..R];
    let mut strips = eliminate(zero, rows, solved, unsolved);
    unroll!(r in ..R, max 8 => {
        // A repeat of the last row is too short, and stands for padding.
        if let Some(corner) = rows[r].get(first..first + r + 1) {
            unroll!(k in ..R, max 8 => {
                if k < r {
                    strips[r] = strips[r].minus_product(strips[k], zero.splat(corner[k]));
                }
            });
            strips[r] = strips[r] * zero.splat(corner[r]);
            strips[r].store(&mut unsolved[r]);
        }
    });
}

/// `start[r] − Σₖ rows[r][k]·solved[k]` for `R` strips at once, which stay in registers.
#[inline(always)]
fn eliminate<T: Real, V: Lanes<Real = T>, const R: usize>(
    zero: V,
    rows: [&[T]; R],
    solved: &[V::Array],
    start: &[V::Array],
) -> [V; R] {
    let solved = solved.as_chunks::<ABREAST>().0;
    let mut strips = repeat::<_, R>(zero);
    let mut twos: [&[[T; ABREAST]]; R] = repeat(&[][..]);
    unroll!(r in ..R, max 8 => {
        strips[r] = zero.load(&start[r]);
        twos[r] = &rows[r].as_chunks().0[..solved.len()];
    });
    for step in 0..solved.len() {
        unroll!(k in ..ABREAST, max 2 => {
            let known = zero.load(&solved[step][k]);
            unroll!(r in ..R, max 8 => {
                strips[r] = strips[r].minus_product(known, zero.splat(twos[r][step][k]));
            });
        });
    }
    strips
}
