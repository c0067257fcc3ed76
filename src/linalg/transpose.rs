//! Turning a panel's lanes into rows.

use crate::num::{Lanes, Part, Real, Simd, dispatch, unroll};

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

    /// Transposes in registers as many strips as make whole squares, and returns how many.
    #[inline(always)]
    fn shuffle_squares<P: Part<Real = T>>(
        self,
        zero: P,
        width: usize,
        out: &mut [T],
        row_start: &impl Fn(usize) -> usize,
    ) -> usize {
        if P::WIDTH == 1 || row_start(width - 1) >= out.len() {
            return 0;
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
                // A perfect shuffle, once for each bit of an index, swaps row and column.
                unroll!(_round in ..P::WIDTH.ilog2(), max 4 => {
                    let (upper, lower) = (square, &{ square }[P::WIDTH / 2..]);
                    unroll!(i in ..P::WIDTH / 2, max 8 => {
                        (square[2 * i], square[2 * i + 1]) = upper[i].interleave(lower[i]);
                    });
                });
                unroll!(i in ..P::WIDTH, max 16 => {
                    let to = &mut out[starts[i] + strip..][..P::WIDTH];
                    square[i].store(&mut zero.strips_mut(to)[0]);
                });
            }
        }
        squares * P::WIDTH
    }
}
