//! Changing a factor in O(n²) by Givens rotations: adding x·xᵀ to its matrix, or deleting a row.
//!
//! Each rotation mixes one column of L with x. Here x is left unnormalised, as in Gentleman (1973),
//! which saves one product of the four. Rows are cells, since one may be written over another.

use core::cell::Cell;

use super::row_start;
use crate::num::{Real, SMALL, keep_rolled, repeat, unroll};

/// A rotation `[c, b, p]`, which takes (l, x) to (c·l + b·x, x − p·l).
pub type Rotation<T> = [T; 3];

/// The rows that are rotated together, to share the reading of each rotation.
const BLOCK: usize = 4;

type Rows<'a, T, const R: usize> = [&'a [Cell<T>]; R];
/// The row above a block, and then its own.
type Lines<'a, T> = Rows<'a, T, { BLOCK + 1 }>;

/// Makes `packed`, of `order` rows, the factor of A + x·xᵀ. `x` gives the entries from row `first`
/// on, and those before are zero. Writes a rotation for each of them.
pub fn add_outer_product<T: Real>(
    (packed, order): (&mut [T], usize),
    first: usize,
    mut x: impl Iterator<Item = T>,
    rotations: &mut [Rotation<T>],
) -> Option<()> {
    let mut rows = rows_from(packed, first);
    let mut sweep = Sweep::<T, false> { above: &[], rotations, known: 0, scale: T::ONE };
    sweep.run(order.checked_sub(first)?, || Some((rows.next()?.get(first..)?, x.next()?)))
}

/// Makes `packed`, of `order` rows, the factor of A without its row and column `index`. Writes a
/// rotation for each later row.
pub fn delete_row<T: Real>(
    (packed, order): (&mut [T], usize),
    index: usize,
    rotations: &mut [Rotation<T>],
) -> Option<()> {
    let mut rows = rows_from(packed, index);
    // Each row loses one entry, and so fits the place of the one above.
    let (mut kept, above) = rows.next()?.split_at_checked(index)?;
    let mut sweep = Sweep::<T, true> { above, rotations, known: 0, scale: T::ONE };
    sweep.run(order.checked_sub(index + 1)?, || {
        let (left, rest) = rows.next()?.split_at_checked(index)?;
        for (to, from) in core::mem::replace(&mut kept, left).iter().zip(left) {
            to.set(from.get());
            keep_rolled();
        }
        Some((rest, rest.first()?.get()))
    })
}

/// Takes L⁻¹b through [`add_outer_product`], where b gains x·`y`. It starts at row `first`.
pub fn follow_addition<T: Real>(rotations: &[Rotation<T>], solved: &mut [T], mut y: T) {
    for (entry, &rotation) in solved.iter_mut().zip(rotations) {
        *entry = rotate(rotation, *entry, &mut y);
    }
}

/// Takes L⁻¹b through [`delete_row`], where b loses that entry. It starts at the deleted row.
pub fn follow_deletion<T: Real>(rotations: &[Rotation<T>], solved: &mut [T]) {
    if let entries @ [x, later @ ..] = Cell::from_mut(solved).as_slice_of_cells() {
        let mut x = x.get();
        for ((to, from), &rotation) in entries.iter().zip(later).zip(rotations) {
            to.set(rotate(rotation, from.get(), &mut x));
        }
    }
}

#[inline(always)]
fn rotate<T: Real>([c, b, p]: Rotation<T>, l: T, x: &mut T) -> T {
    let rotated = (c * l).plus_product(b, *x);
    *x = x.minus_product(p, l);
    rotated
}

fn rows_from<T>(packed: &mut [T], first: usize) -> impl Iterator<Item = &[Cell<T>]> {
    let cells = Cell::from_mut(packed).as_slice_of_cells();
    let (mut rest, mut len) = (cells.get(row_start(first)..).unwrap_or_default(), first);
    core::iter::from_fn(move || {
        len += 1;
        rest.split_off(..len)
    })
}

/// A pass down a triangle, in which each row takes the rotations so far and gives the next.
/// If it `SHIFTS`, each row drops its first entry and is written over the one above.
struct Sweep<'a, T, const SHIFTS: bool> {
    above: &'a [Cell<T>],
    rotations: &'a mut [Rotation<T>],
    known: usize,
    /// What would normalise x.
    scale: T,
}

impl<'a, T: Real, const SHIFTS: bool> Sweep<'a, T, SHIFTS> {
    /// Rotates so many rows, which `next` gives with their entries of x.
    #[inline(always)]
    fn run(
        &mut self,
        count: usize,
        mut next: impl FnMut() -> Option<(&'a [Cell<T>], T)>,
    ) -> Option<()> {
        let blocks = if SMALL { 0 } else { count / BLOCK };
        for _ in 0..blocks {
            self.rotate_rows::<BLOCK>([next()?, next()?, next()?, next()?])?;
        }
        for _ in blocks * BLOCK..count {
            self.rotate_rows([next()?])?;
        }
        Some(())
    }

    #[cfg_attr(not(small), inline(never))]
    fn rotate_rows<const R: usize>(&mut self, rows: [(&'a [Cell<T>], T); R]) -> Option<()> {
        let (earlier, new) = self.rotations.split_at_mut_checked(self.known)?;
        let known = earlier.len();
        let (mut lines, mut x) = (repeat::<_, { BLOCK + 1 }>(self.above), repeat::<_, R>(T::ZERO));
        unroll!(r in ..R, max 4 => { (lines[r + 1], x[r]) = rows[r] });
        self.above = lines[R];

        let (from, to) = Self::sources_and_places::<R>(&lines)?;
        if R == BLOCK {
            Self::rotate_squares(&lines, earlier.as_chunks().0, &mut x)?;
        } else {
            for ((to, from), &rotation) in to[0].iter().zip(from[0]).zip(&*earlier) {
                to.set(rotate(rotation, from.get(), &mut x[0]));
            }
        }

        let new: &mut [_; R] = new.first_chunk_mut()?;
        let (mut ends, mut end_places) = (from, to);
        unroll!(r in ..R, max 4 => {
            (ends[r], end_places[r]) = (from[r].get(known..)?.get(..=r)?, to[r].get(known..)?.get(..=r)?);
        });
        let mut scale = self.scale;
        unroll!(k in ..R, max 4 => {
            let reciprocal = ends[k].get(k)?.get();
            let tangent = scale * x[k] * reciprocal;
            let cosine = T::ONE / (T::ONE + tangent * tangent).root();
            scale *= cosine;
            let rotation = [cosine, tangent * scale, x[k] * reciprocal];
            new[k] = rotation;
            end_places[k].get(k)?.set(reciprocal * cosine);
            for r in k + 1..R {
                end_places[r].get(k)?.set(rotate(rotation, ends[r].get(k)?.get(), &mut x[r]));
            }
        });
        (self.known, self.scale) = (known + R, scale);
        Some(())
    }

    /// Takes a block through the rotations of those before it.
    /// Alone in a function, it keeps its rows in registers.
    #[inline(never)]
    fn rotate_squares<const R: usize>(
        lines: &Lines<'a, T>,
        steps: &[[Rotation<T>; BLOCK]],
        ends: &mut [T; R],
    ) -> Option<()> {
        let mut x = *ends;
        let (sources, places) = Self::sources_and_places::<R>(lines)?;
        let (mut from, mut to) = (repeat::<&[[_; BLOCK]], R>(&[]), repeat::<&[[_; BLOCK]], R>(&[]));
        unroll!(r in ..R, max 4 => {
            from[r] = sources[r].as_chunks().0.get(..steps.len())?;
            to[r] = places[r].as_chunks().0.get(..steps.len())?;
        });
        for step in 0..steps.len() {
            unroll!(k in ..BLOCK, max 4 => {
                let rotation = steps[step][k];
                unroll!(r in ..R, max 4 => {
                    to[r][step][k].set(rotate(rotation, from[r][step][k].get(), &mut x[r]));
                });
            });
        }
        *ends = x;
        Some(())
    }

    /// Where each row is read from, and where it is written.
    #[inline(always)]
    fn sources_and_places<const R: usize>(
        lines: &Lines<'a, T>,
    ) -> Option<(Rows<'a, T, R>, Rows<'a, T, R>)> {
        let (mut from, mut to, shift) = (repeat(lines[0]), repeat(lines[0]), usize::from(SHIFTS));
        unroll!(r in ..R, max 4 => { (from[r], to[r]) = (lines[r + 1].get(shift..)?, lines[r + 1 - shift]) });
        Some((from, to))
    }
}
