//! Solves and rotations in the order that suits a Cortex-M.
//!
//! Working on several rows at once takes a pointer for each, and it has too few. So these keep what
//! belongs to a block of *columns* in its float registers, and take one pointer down the rows.

use super::rotate::{Sweep, X, rotate};
use super::{Factor, row_start};
use crate::num::{Real, keep_rolled, unroll};

/// The columns in a block of a solve, and of rotations, which take three registers each.
const SOLVED: usize = 16;
const ROTATED: usize = 6;

impl<T: Real> Factor<'_, T> {
    /// [`whiten`](Self::whiten).
    pub(super) fn whiten_by_columns(self, x: &mut [T]) -> Option<T> {
        let (mut rest, mut first, mut energy) = (x.get_mut(..self.order)?, 0, T::ZERO);
        while rest.len() >= SOLVED {
            let own;
            (own, rest) = rest.split_first_chunk_mut::<SOLVED>()?;
            let (mut values, mut start) = (*own, row_start(first));
            unroll!(r in ..SOLVED, max 16 => {
                start += first + r;
                let row = self.packed.get(start..)?.get(..=r)?;
                unroll!(k in ..SOLVED, max 16 => { if k < r { values[r] -= row[k] * values[k] } });
                values[r] *= row[r];
                (own[r], energy) = (values[r], energy + values[r] * values[r]);
            });
            first += SOLVED;
            let mut step = first;
            for x in &mut *rest {
                (start, step) = (start + step, step + 1);
                let row = self.packed.get(start..)?.first_chunk::<SOLVED>()?;
                unroll!(k in ..SOLVED, max 16 => { *x -= row[k] * values[k] });
                keep_rolled();
            }
        }
        for r in 0..rest.len() {
            let (&reciprocal, row) = self.row_parts(first + r)?;
            let mut value = rest[r];
            for (&entry, &known) in row.get(first..)?.iter().zip(&*rest) {
                value -= entry * known;
                keep_rolled();
            }
            rest[r] = value * reciprocal;
            energy += rest[r] * rest[r];
        }
        Some(energy)
    }

    /// [`solve_upper`](Self::solve_upper).
    pub(super) fn solve_upper_by_columns(self, x: &mut [T]) -> Option<()> {
        let (x, blocked) = (x.get_mut(..self.order)?, self.order / SOLVED * SOLVED);
        for r in (blocked..x.len()).rev() {
            let (&reciprocal, row) = self.row_parts(r)?;
            x[r] *= reciprocal;
            let found = x[r];
            for (&entry, x) in row.get(blocked..)?.iter().zip(&mut x[blocked..]) {
                *x -= entry * found;
                keep_rolled();
            }
        }
        for first in (0..blocked / SOLVED).rev().map(|block| block * SOLVED) {
            let (own, later) = x.get_mut(first..)?.split_first_chunk_mut::<SOLVED>()?;
            let (mut values, mut start) = (*own, row_start(self.order) + first);
            let mut step = self.order;
            for &found in later.iter().rev() {
                (start, step) = (start - step, step - 1);
                let row = self.packed.get(start..)?.first_chunk::<SOLVED>()?;
                unroll!(k in ..SOLVED, max 16 => { values[k] -= row[k] * found });
                keep_rolled();
            }
            unroll!(back in ..SOLVED, max 16 => {
                let r = SOLVED - 1 - back;
                start -= first + r + 1;
                let row = self.packed.get(start..)?.get(..=r)?;
                values[r] *= row[r];
                unroll!(k in ..SOLVED, max 16 => { if k < r { values[k] -= row[k] * values[r] } });
                own[r] = values[r];
                keep_rolled();
            });
        }
        Some(())
    }
}

impl<T: Real, const SHIFT: usize> Sweep<'_, T, SHIFT> {
    #[inline(always)]
    pub fn run_by_columns(&mut self) -> Option<()> {
        let count = self.rotations.len();
        for block in 0..count / ROTATED {
            self.rotate_block(block * ROTATED)?;
        }
        self.finish(count / ROTATED * ROTATED..count)
    }

    /// Finds the rotations of a block of columns, and takes the rows below through them.
    #[inline(never)]
    fn rotate_block(&mut self, left: usize) -> Option<()> {
        let ((from, to), (next, _)) = (self.places(left, left), self.places(left + 1, left));
        // Each row is taken from the column where the next is written, if that is over it.
        let (mut rest, mut step) = (self.packed.get(from - SHIFT..)?, next - from);
        let mut above = self.packed.get(to..)?;
        let (own, below) = self.rotations.get_mut(left..)?.split_first_chunk_mut::<ROTATED>()?;
        let mut block = [[T::ZERO; 3]; ROTATED];
        unroll!(r in ..ROTATED, max 8 => {
            if r > 0 {
                (rest, step) = (rest.get(step..)?, step + 1);
            }
            let (row, mut x) = (rest.get(..r + 1 + SHIFT)?, own[r][X]);
            let places = if SHIFT == 0 { row } else { above.get(..=r)? };
            unroll!(k in ..ROTATED, max 8 => {
                if k < r { places[k].set(rotate(block[k], row[k + SHIFT].get(), &mut x)) }
            });
            let reciprocal = row[r + SHIFT].get();
            block[r] = self.norm.turn(x * reciprocal);
            places[r].set(reciprocal * block[r][0]);
            (own[r], above) = (block[r], row);
        });
        let mut above = above.first_chunk::<ROTATED>()?;
        for rotation in below {
            (rest, step) = (rest.get(step..)?, step + 1);
            let (row, mut x) = (rest.get(..ROTATED + SHIFT)?, rotation[X]);
            let places = if SHIFT == 0 { row } else { above };
            unroll!(k in ..ROTATED, max 8 => { places[k].set(rotate(block[k], row[k + SHIFT].get(), &mut x)) });
            (rotation[X], above) = (x, row.first_chunk()?);
            keep_rolled();
        }
        Some(())
    }
}
