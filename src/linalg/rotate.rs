//! Changing a factor in O(n²) by Givens rotations: adding x·xᵀ to its matrix, or deleting a row.
//!
//! Each rotation mixes one column of L with x. Here x is left unnormalised, as in Gentleman (1973),
//! which saves one product of the four.

use core::cell::Cell;
use core::ops::Range;

use super::row_start;
use super::transpose::transposed;
use crate::num::{FEW_POINTERS, Lanes, Number, Part, Real, Simd, dispatch, keep_rolled, unroll};

/// A rotation `[c, b, p]`, which takes (l, x) to (c·l + b·x, x − p·l).
pub type Rotation<T> = [T; 3];

/// Makes `packed`, of `order` rows, the factor of A + x·xᵀ. `x` gives the entries from row `first`
/// on, and those before are zero. Writes a rotation for each of them.
pub fn add_outer_product<T: Real>(
    simd: Simd,
    (packed, order): (&mut [T], usize),
    (first, x): (usize, impl Iterator<Item = T>),
    rotations: &mut [Rotation<T>],
) -> Option<()> {
    let rotations = rotations.get_mut(..order.checked_sub(first)?)?;
    rotations.iter_mut().zip(x).for_each(|(rotation, x)| rotation[X] = x);
    Sweep::<T, 0>::new(packed, first, rotations).run(simd)
}

/// Makes `packed`, of `order` rows, the factor of A without its row and column `index`. Writes a
/// rotation for each later row.
pub fn delete_row<T: Real>(
    simd: Simd,
    (packed, order): (&mut [T], usize),
    index: usize,
    rotations: &mut [Rotation<T>],
) -> Option<()> {
    let rotations = rotations.get_mut(..order.checked_sub(index + 1)?)?;
    // Each row loses one entry, which is its x, and so fits the place of the one above.
    let cells = Cell::from_mut(&mut *packed).as_slice_of_cells();
    let mut rest = cells.get(row_start(index)..)?;
    for (len, rotation) in (index + 1..).zip(&mut *rotations) {
        let above = rest.split_off(..len)?;
        rotation[X] = rest.get(index)?.get();
        for (to, from) in above.get(..index)?.iter().zip(rest.get(..index)?) {
            to.set(from.get());
            keep_rolled();
        }
        keep_rolled();
    }
    Sweep::<T, 1>::new(packed, index, rotations).run(simd)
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
pub(super) fn rotate<V: Number>([c, b, p]: Rotation<V>, l: V, x: &mut V) -> V {
    let rotated = (c * l).plus_product(b, *x);
    *x = x.minus_product(p, l);
    rotated
}

/// Where a row keeps its x until it has given its rotation.
pub(super) const X: usize = 0;

/// A pass over the triangle from row and column `first` on, in which each row takes the rotations
/// of those before it and gives its own. Entries are read from `SHIFT` rows and columns further on.
pub(super) struct Sweep<'a, T, const SHIFT: usize> {
    /// Cells, since one row may be written over another.
    pub packed: &'a [Cell<T>],
    first: usize,
    pub rotations: &'a mut [Rotation<T>],
    pub norm: Norm<T>,
}

/// What x would be divided by to normalise it, and the square of that.
pub(super) struct Norm<T>(T, T);

impl<T: Real> Norm<T> {
    /// The next rotation, given x over the diagonal. The one after waits for no root or division.
    #[inline(always)]
    pub fn turn(&mut self, p: T) -> Rotation<T> {
        let Self(before, squared) = *self;
        *self = Self((squared + p * p).root(), squared + p * p);
        [before / self.0, p / (before * self.0), p]
    }
}

impl<'a, T: Real, const SHIFT: usize> Sweep<'a, T, SHIFT> {
    #[inline(always)]
    pub fn new(packed: &'a mut [T], first: usize, rotations: &'a mut [Rotation<T>]) -> Self {
        let packed = Cell::from_mut(packed).as_slice_of_cells();
        Self { packed, first, rotations, norm: Norm(T::ONE, T::ONE) }
    }

    #[cfg_attr(not(small), inline(never))]
    fn run(mut self, simd: Simd) -> Option<()> {
        if const { FEW_POINTERS } {
            return self.run_by_columns();
        }
        dispatch!(simd, T, |zero| self.run_by_rows(zero.part()))
    }

    #[inline(always)]
    fn run_by_rows<P: Part<Real = T>>(&mut self, zero: P) -> Option<()> {
        let count = self.rotations.len();
        if P::WIDTH == 1 {
            return self.finish(0..count);
        }
        for top in (0..count).step_by(P::WIDTH) {
            self.rotate_squares(zero, top)?;
            self.finish(top..count.min(top + P::WIDTH))?;
        }
        Some(())
    }

    /// Where an entry is read from, and where it is written.
    #[inline(always)]
    pub fn places(&self, row: usize, column: usize) -> (usize, usize) {
        let (row, column) = (self.first + row, self.first + column);
        let to = row_start(row) + column;
        (to + SHIFT * (row + 2), to)
    }

    /// Takes the rows from `top` on, one to a lane, through the rotations before theirs.
    /// Lanes past the last row repeat it.
    #[inline(always)]
    fn rotate_squares<P: Part<Real = T>>(&mut self, zero: P, top: usize) -> Option<()> {
        let (earlier, last) = (top / P::WIDTH, self.rotations.len().checked_sub(top + 1)?);
        let (mut ends, mut places) = ([T::ZERO; 16], [(0, 0); 16]);
        for lane in 0..P::WIDTH {
            let row = top + lane.min(last);
            (ends[lane], places[lane]) = (self.rotations[row][X], self.places(row, 0));
        }
        let mut x = zero.load(&zero.strips(&ends)[0]);
        for left in (0..earlier).map(|square| square * P::WIDTH) {
            let (mut square, mut run) = ([zero; 16], [T::ZERO; 16]);
            unroll!(lane in ..P::WIDTH, max 16 => {
                let from = &self.packed[places[lane].0 + left..][..P::WIDTH];
                run.iter_mut().zip(from).for_each(|(to, from)| *to = from.get());
                square[lane] = zero.load(&zero.strips(&run)[0]);
            });
            square = transposed(square);
            let rotations = &self.rotations[left..][..P::WIDTH];
            unroll!(k in ..P::WIDTH, max 16 => {
                let [c, b, p] = rotations[k];
                square[k] = rotate([zero.splat(c), zero.splat(b), zero.splat(p)], square[k], &mut x);
            });
            square = transposed(square);
            unroll!(lane in ..P::WIDTH, max 16 => {
                square[lane].store(&mut zero.strips_mut(&mut run)[0]);
                let to = &self.packed[places[lane].1 + left..][..P::WIDTH];
                to.iter().zip(run).for_each(|(to, entry)| to.set(entry));
            });
        }
        x.store(&mut zero.strips_mut(&mut ends)[0]);
        let own = self.rotations[top..].iter_mut().take(P::WIDTH);
        own.zip(ends).for_each(|(rotation, x)| rotation[X] = x);
        Some(())
    }

    /// Takes some rows, which have had the rotations before theirs, through each other's.
    #[inline(always)]
    pub fn finish(&mut self, rows: Range<usize>) -> Option<()> {
        for row in rows.clone() {
            let ((from, to), known) = (self.places(row, rows.start), row - rows.start);
            let (earlier, own) =
                self.rotations.get_mut(rows.start..)?.split_at_mut_checked(known)?;
            let (from, to) = (self.packed.get(from..)?, self.packed.get(to..)?);
            let (reciprocal, end, own) = (from.get(known)?.get(), to.get(known)?, own.first_mut()?);
            let mut x = own[X];
            for ((&rotation, from), to) in earlier.iter().zip(from).zip(to) {
                to.set(rotate(rotation, from.get(), &mut x));
                keep_rolled();
            }
            *own = self.norm.turn(x * reciprocal);
            end.set(reciprocal * own[0]);
        }
        Some(())
    }
}
