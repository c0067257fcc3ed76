//! Changing a factor in O(n²) by Givens rotations: adding x·xᵀ to its matrix, or deleting a row.
//!
//! Each rotation mixes one column of L with x. Here x is left unnormalised, as in Gentleman (1973),
//! which saves one product of the four. Rows are cells, since one may be written over another.

use core::array::from_fn;
use core::cell::Cell;

use crate::num::{Real, keep_rolled, repeat, unroll};

/// A rotation `[c, b, p]`, which takes (l, x) to (c·l + b·x, x − p·l).
pub type Rotation<T> = [T; 3];

/// The rows that are rotated together, to share the reading of each rotation.
const BLOCK: usize = 4;

/// The entries of a row that are still to be rotated, where they go, and its entry of x.
#[derive(Clone, Copy)]
struct Row<'a, T> {
    from: &'a [Cell<T>],
    to: &'a [Cell<T>],
    x: T,
}

/// Makes `packed` the factor of A + x·xᵀ, where `x` gives the entries from row `first` to the last,
/// and those before are zero. Writes a rotation for each of them.
pub fn add_outer_product<T: Real>(
    packed: &mut [T],
    first: usize,
    x: impl IntoIterator<Item = T>,
    rotations: &mut [Rotation<T>],
) {
    let mut rows = rows_from(packed, first).zip(x).map_while(|(row, x)| {
        row.get(first..).map(|entries| Row { from: entries, to: entries, x })
    });
    rotate_rows(&mut rows, rotations);
}

/// Makes `packed` the factor of A without its row and column `index`. Writes a rotation for each
/// later row.
pub fn delete_row<T: Real>(packed: &mut [T], index: usize, rotations: &mut [Rotation<T>]) {
    let mut rows = rows_from(packed, index);
    let mut above = rows.next().unwrap_or_default();
    // Each row loses one entry, and so fits the place of the one above.
    let mut rows = rows.map_while(|row| {
        let (kept, to) = core::mem::replace(&mut above, row).split_at_checked(index)?;
        kept.iter().zip(row).for_each(|(to, from)| to.set(from.get()));
        let (x, from) = row.get(index..)?.split_first()?;
        Some(Row { from, to, x: x.get() })
    });
    rotate_rows(&mut rows, rotations);
}

/// Takes L⁻¹b through [`add_outer_product`], where b gains x·`y`. It starts at row `first`.
pub fn follow_addition<T: Real>(rotations: &[Rotation<T>], solved: &mut [T], y: T) {
    let entries = Cell::from_mut(solved).as_slice_of_cells();
    Row { from: entries, to: entries, x: y }.rotate(rotations);
}

/// Takes L⁻¹b through [`delete_row`], where b loses that entry. It starts at the deleted row.
pub fn follow_deletion<T: Real>(rotations: &[Rotation<T>], solved: &mut [T]) {
    let to = Cell::from_mut(solved).as_slice_of_cells();
    if let [x, from @ ..] = to {
        Row { from, to, x: x.get() }.rotate(rotations);
    }
}

fn rows_from<T>(packed: &mut [T], first: usize) -> impl Iterator<Item = &[Cell<T>]> {
    let cells = Cell::from_mut(packed).as_slice_of_cells();
    let (mut rest, mut len) = (cells.get(first * (first + 1) / 2..).unwrap_or_default(), first);
    core::iter::from_fn(move || {
        len += 1;
        rest.split_off(..len)
    })
}

/// Rotates rows of 1, 2, 3, … entries, each of which gives the next rotation.
#[inline(always)]
fn rotate_rows<'a, T: Real>(
    rows: &mut impl Iterator<Item = Row<'a, T>>,
    rotations: &mut [Rotation<T>],
) -> Option<()> {
    let (mut known, mut scale) = (0, T::ONE);
    loop {
        let mut block = repeat::<_, BLOCK>(rows.next()?);
        let mut count = 1;
        for (place, row) in block[1..].iter_mut().zip(&mut *rows) {
            (*place, count) = (row, count + 1);
        }
        // A short block repeats its first row, which writes the same numbers again.
        let done = known;
        rotate_block(&mut block, rotations.get(..done)?)?;
        for row in block.iter_mut().take(count) {
            let (before, after) = rotations.split_at_mut_checked(known)?;
            let x = row.rotate(before.get(done..)?);
            let (reciprocal, to) = (row.from.last()?.get(), row.to.last()?);
            let tangent = scale * x * reciprocal;
            let cosine = T::ONE / (T::ONE + tangent * tangent).root();
            scale *= cosine;
            to.set(reciprocal * cosine);
            *after.first_mut()? = [cosine, tangent * scale, x * reciprocal];
            known += 1;
        }
    }
}

/// Applies some whole blocks of rotations to the start of each row, and leaves the rest of it.
#[inline(never)]
fn rotate_block<T: Real>(rows: &mut [Row<'_, T>; BLOCK], rotations: &[Rotation<T>]) -> Option<()> {
    let steps = rotations.as_chunks::<BLOCK>().0;
    let mut x: [T; BLOCK] = from_fn(|r| rows[r].x);
    let [mut from, mut to]: [[&[[Cell<T>; BLOCK]]; BLOCK]; 2] = [repeat(&[][..]); 2];
    unroll!(r in ..BLOCK, max 4 => {
        from[r] = rows[r].from.split_off(..rotations.len())?.as_chunks().0.get(..steps.len())?;
        to[r] = rows[r].to.split_off(..rotations.len())?.as_chunks().0.get(..steps.len())?;
    });
    for step in 0..steps.len() {
        unroll!(k in ..BLOCK, max 4 => {
            let ([c, b, p], mut l) = (steps[step][k], x);
            unroll!(r in ..BLOCK, max 4 => { l[r] = from[r][step][k].get() });
            unroll!(r in ..BLOCK, max 4 => {
                to[r][step][k].set((c * l[r]).plus_product(b, x[r]));
                x[r] = x[r].minus_product(p, l[r]);
            });
        });
    }
    unroll!(r in ..BLOCK, max 4 => { rows[r].x = x[r] });
    Some(())
}

impl<T: Real> Row<'_, T> {
    /// Applies rotations to its first entries, and returns what is left of x.
    #[inline(always)]
    fn rotate(self, rotations: &[Rotation<T>]) -> T {
        let entries = self.from.iter().zip(self.to).zip(rotations);
        entries.fold(self.x, |x, ((from, to), &[c, b, p])| {
            let l = from.get();
            to.set((c * l).plus_product(b, x));
            keep_rolled();
            x.minus_product(p, l)
        })
    }
}
