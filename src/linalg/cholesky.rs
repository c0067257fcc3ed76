//! Blocked Cholesky factorisation, a panel of rows at a time.
//!
//! Left of the diagonal, a new row of L is L⁻¹ times that row of A. So A is never stored: the
//! caller writes a few of its rows into a panel, which is solved and appended to the factor.

use core::ops::Range;

use super::{Factor, Panels, Strips, panel_len, row_start};
use crate::num::{
    Lanes, Real, Simd, WIDEST, among_threads, dispatch, for_each_chunk, repeat, threads_for, unroll,
};

/// A matrix was not positive definite, as far as the precision can tell.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[error("the kernel matrix is not positive definite (pivot {pivot:.1e} at point {row})")]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct NotPositiveDefinite {
    /// The row, from 0, that the rows before it left no variance in.
    pub row: usize,
    /// The variance that was left.
    pub pivot: f64,
}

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
    let threads = threads_for(order.saturating_mul(order).saturating_mul(4));
    among_threads(threads, || {
        if threads > 1 {
            touch_pages(threads, &mut packed[..row_start(order)]);
        }
        factorize_in_rounds(simd, order, packed, scratch, fill)
    })
}

#[inline(always)]
fn factorize_in_rounds<T: Real>(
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
        let finished = Factor { packed: &packed[..row_start(first)], order: first };
        for_each_chunk(threads, panels, panels_each * stride, |share, numbers| {
            for (p, panel) in numbers.chunks_mut(stride).enumerate() {
                let top = first + (share * panels_each + p) * width;
                fill(top, &mut panel[..(top + width) * width]);
            }
            Panels { numbers, stride }.solve_lower(simd, finished, 0..first);
        });

        for (p, panel) in panels.chunks_mut(stride).enumerate() {
            let top = first + p * width;
            if p > 0 {
                let factor = Factor { packed, order: top };
                Panels { numbers: panel, stride }.solve_lower(simd, factor, first..top);
            }
            let rows = &mut packed[..row_start(order.min(top + width))];
            finish_rows(simd, rows, top..order.min(top + width), panel)?;
        }
        first = end;
    }
    Ok(())
}

/// New memory costs a fault for each page, which would otherwise fall to one thread.
fn touch_pages<T: Real>(threads: usize, numbers: &mut [T]) {
    for_each_chunk(threads, numbers, numbers.len().div_ceil(threads), |_, share| {
        share.iter_mut().step_by(4096 / size_of::<T>()).for_each(|number| *number = T::ZERO);
    });
}

/// [`factorize`], for A plus `jitter` on its diagonal, where A's lower triangle is packed by rows.
pub fn factorize_packed<T: Real>(
    simd: Simd,
    order: usize,
    (lower, jitter): (&[T], T),
    packed: &mut [T],
    scratch: &mut [T],
) -> Result<(), NotPositiveDefinite> {
    let width = simd.width::<T>();
    factorize(simd, order, packed, scratch, &|first, panel| {
        panel.fill(T::ZERO);
        for (lane, row) in (first..order).take(width).enumerate() {
            for (strip, &entry) in panel.chunks_mut(width).zip(&lower[row_start(row)..][..=row]) {
                strip[lane] = entry;
            }
            panel[row * width + lane] += jitter;
        }
    })
}

/// Writes out the `rows` of a panel that is solved up to its diagonal square.
#[inline(never)]
fn finish_rows<T: Real>(
    simd: Simd,
    packed: &mut [T],
    rows: Range<usize>,
    panel: &mut [T],
) -> Result<(), NotPositiveDefinite> {
    let (top, width) = (rows.start, simd.width::<T>());
    let (solved, square) = panel.split_at_mut(top * width);
    let square = &mut square[..width * width];
    let mut floors = [T::ZERO; WIDEST];
    for (floor, &diagonal) in floors.iter_mut().zip(square.iter().step_by(width + 1)) {
        // A pivot within a few roundings of zero is itself rounding.
        *floor = (diagonal * (T::EPSILON * T::from_f64(8.0))).at_least(T::MIN_POSITIVE);
    }
    Strips { rows: solved, stride: width, offset: 0 }
        .transpose(simd, packed, |lane| row_start(top + lane));
    dispatch!(simd, T, |zero, rows = R| {
        subtract_squares::<T, _, _, R>(zero, zero.part(), solved, square);
        factorize_square(zero, square, &floors, packed, rows)
    })
}

/// Subtracts each solved strip's outer product from the square, `R` columns at a time.
/// Parts of the square that lie wholly above its diagonal are left out.
#[inline(always)]
fn subtract_squares<T: Real, V: Lanes<Real = T>, P: Lanes<Real = T>, const R: usize>(
    _: V,
    zero: P,
    solved: &[T],
    square: &mut [T],
) {
    let parts = V::WIDTH / P::WIDTH;
    let square = &mut zero.strips_mut(square)[..V::WIDTH * parts];
    unroll!(block in ..V::WIDTH / R, max 4 => {
        let mut sums = repeat::<_, R>(repeat::<_, 4>(zero));
        for strip in solved.chunks_exact(V::WIDTH) {
            unroll!(r in ..R, max 8 => {
                let column = block * R + r;
                unroll!(part in ..V::WIDTH / P::WIDTH, max 4 => {
                if part >= column / P::WIDTH {
                    let lanes = zero.load(&zero.strips(strip)[part]);
                    sums[r][part] = sums[r][part].plus_product(lanes, zero.splat(strip[column]));
                }
                });
            });
        }
        unroll!(r in ..R, max 8 => {
            let column = block * R + r;
            unroll!(part in ..V::WIDTH / P::WIDTH, max 4 => {
            if part >= column / P::WIDTH {
                let entries = &mut square[column * parts + part];
                (zero.load(entries) - sums[r][part]).store(entries);
            }
            });
        });
    });
}

/// Factorises the square into the ends of its `rows`.
#[inline(always)]
fn factorize_square<T: Real, V: Lanes<Real = T>>(
    zero: V,
    square: &mut [T],
    floors: &[T; WIDEST],
    packed: &mut [T],
    rows: Range<usize>,
) -> Result<(), NotPositiveDefinite> {
    let square = &mut square[..V::WIDTH * V::WIDTH];
    // The square's columns stay unscaled, as in L·D·Lᵀ, so that none waits for a square root.
    let (mut reciprocals, mut roots) = ([T::ZERO; WIDEST], [T::ZERO; WIDEST]);
    for (lane, row) in (0..V::WIDTH).zip(rows.clone()) {
        let end = &mut packed[row_start(row) + rows.start..][..=lane];
        let mut column = zero.load(&zero.strips(square)[lane]);
        // The same sum as in the column's own lane, but ready sooner.
        let mut pivot = square[lane * V::WIDTH + lane];
        for k in 0..lane {
            let entry = square[k * V::WIDTH + lane];
            end[k] = entry * roots[k];
            let earlier = zero.load(&zero.strips(square)[k]);
            let share = entry * reciprocals[k];
            column = column.minus_product(earlier, zero.splat(share));
            pivot -= entry * share;
        }
        column.store(&mut zero.strips_mut(square)[lane]);
        if pivot > floors[lane] {
            reciprocals[lane] = T::ONE / pivot;
            roots[lane] = reciprocals[lane].root();
            end[lane] = roots[lane];
        } else {
            return Err(NotPositiveDefinite { row, pivot: pivot.to_f64() });
        }
    }
    Ok(())
}
