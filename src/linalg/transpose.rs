//! Turning a panel's lanes into rows.

use core::cell::Cell;

use crate::num::{Lanes, PORTABLE_WIDTH, Part, Real, SMALL, Simd, dispatch, keep_rolled, unroll};

/// The strip at `offset` in each of some rows, which are `stride` numbers long.
#[derive(Clone, Copy)]
pub struct Strips<'a, T> {
    pub rows: &'a [T],
    pub stride: usize,
    pub offset: usize,
}

impl<T: Real> Strips<'_, T> {
    /// Copies each lane to a row of `out`, for as many of the rows as start inside it.
    #[inline(always)]
    pub fn transpose(self, simd: Simd, out: &mut [T], row_start: impl Fn(usize) -> usize) {
        dispatch!(simd, T, |zero| {
            let done = self.shuffle_squares(zero.part(), zero.width(), out, &row_start);
            for lane in 0..if done * self.stride < self.rows.len() { zero.width() } else { 0 } {
                let Some(row) = out.get_mut(row_start(lane) + done..) else { break };
                for (to, from) in
                    row.iter_mut().zip(self.rows[done * self.stride..].chunks_exact(self.stride))
                {
                    *to = from[self.offset + lane];
                }
            }
        })
    }

    /// Transposes all the strips of the portable path, and returns how many.
    #[inline(always)]
    fn copy_strips(self, out: &mut [T], row_start: &impl Fn(usize) -> usize) -> usize {
        let (out, strips) =
            (Cell::from_mut(out).as_slice_of_cells(), self.rows.chunks_exact(self.stride));
        let count = strips.len();
        let rows: [_; PORTABLE_WIDTH] =
            core::array::from_fn(|lane| &out[row_start(lane)..][..count]);
        for (index, strip) in (0..count).zip(strips) {
            let strip = &strip[self.offset..][..PORTABLE_WIDTH];
            unroll!(lane in ..PORTABLE_WIDTH, max 4 => { rows[lane][index].set(strip[lane]) });
            keep_rolled();
        }
        count
    }

    /// Transposes in registers as many strips as make whole squares, and returns how many.
    #[inline(always)]
    fn shuffle_squares<P: Part<Real = T>>(
        self,
        zero: P,
        width: usize,
        out: &mut [T],
        row_start: &impl Fn(usize) -> usize,
    ) -> usize {
        if SMALL || row_start(width - 1) >= out.len() {
            return 0;
        }
        if P::WIDTH == 1 {
            return self.copy_strips(out, row_start);
        }
        let squares = self.rows.len() / self.stride / P::WIDTH;
        for lane in (0..width).step_by(P::WIDTH) {
            let mut starts = [0; 16];
            unroll!(i in ..P::WIDTH, max 16 => { starts[i] = row_start(lane + i) });
            for strip in (0..squares).map(|square| square * P::WIDTH) {
                let mut square = [zero; 16];
                unroll!(i in ..P::WIDTH, max 16 => {
                    let from = &self.rows[(strip + i) * self.stride + self.offset + lane..][..P::WIDTH];
                    square[i] = zero.load(&zero.strips(from)[0]);
                });
                square = transposed(square);
                unroll!(i in ..P::WIDTH, max 16 => {
                    let to = &mut out[starts[i] + strip..][..P::WIDTH];
                    square[i].store(&mut zero.strips_mut(to)[0]);
                });
            }
        }
        squares * P::WIDTH
    }
}

/// Swaps row and column in a square of as many parts as each has lanes.
#[inline(always)]
pub(super) fn transposed<P: Part>(mut square: [P; 16]) -> [P; 16] {
    // A perfect shuffle, once for each bit of an index.
    unroll!(_round in ..P::WIDTH.ilog2(), max 4 => {
        let (upper, lower) = (square, &{ square }[P::WIDTH / 2..]);
        unroll!(i in ..P::WIDTH / 2, max 8 => {
            (square[2 * i], square[2 * i + 1]) = upper[i].interleave(lower[i]);
        });
    });
    square
}
